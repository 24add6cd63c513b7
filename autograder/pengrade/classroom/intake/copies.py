"""What a notebook's cells and name say about whether it is the homework."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from pengrade.classroom.lms.source import OTTER_EXPORT_TIME
from pengrade.grading.homework import Homework
from pengrade.grading.locate.answers import Layout
from pengrade.grading.locate.screening import why_ungradable
from pengrade.records import Release, Submission

_SET_ASIDE = re.compile(
    r"(?<![a-z])(checkpoints?|backups?|bak|old|draft|scratch\w*|untitled|copy(?! of))(?![a-z])"
)
_FINAL = re.compile(r"(?<![a-z])(final|latest|new|fixed|v\d+|submi\w+)(?![a-z])")
# How handouts leave an answer blank: in any line, or as a statement's last words.
_BLANK = re.compile(
    r"(?m)(=|return) *\.\.\. *(#.*)?$|(\.\.\.|\bpass|= None|raise NotImplementedError.*)\Z"
)


@dataclass(frozen=True, eq=False)
class Copy:
    """A notebook, or a script made into one."""

    homework: "LazyHomework"
    path: PurePosixPath
    # The zips around it, outermost first. They are no part of `path`.
    archives: tuple[PurePosixPath, ...]
    # The file as it was handed in, and as a notebook. They differ for a script.
    data: bytes
    notebook: bytes
    submission: Submission

    @property
    def is_script(self) -> bool:
        return self.data is not self.notebook

    @cached_property
    def text(self) -> tuple[tuple[str, str], ...]:
        """What two copies have in common, whatever their outputs, ids and blank cells."""
        cells = self.submission.cells
        return tuple((cell.kind, cell.source.strip()) for cell in cells if cell.source.strip())

    @cached_property
    def _layout(self) -> Layout:
        return Layout(self.homework.indexed, self.submission)

    @cached_property
    def why_foreign(self) -> str:
        return why_ungradable(self._layout, self.submission)

    @property
    def has_checks(self) -> bool:
        return bool(self._layout.checked_questions)

    @cached_property
    def has_handouts_cells(self) -> bool:
        layout = self._layout
        if layout.homework.is_stock:
            return not layout.checked_questions.keys().isdisjoint(layout.homework.questions)
        return 2 * sum(cell.unchanged for cell in layout.cells) >= len(layout.homework.cells)

    @cached_property
    def answered(self) -> int:
        """How many of this homework's questions it attempts."""
        layout, questions = self._layout, self._layout.homework.questions.values()
        if self.why_foreign:
            return 0
        if not layout.homework.is_stock:
            code = {
                q.name for q in questions if q.has_open_cell and layout.answers[q.name].readings
            }
            below = {c.previous for c in layout.cells if c.cell.source.strip() and not c.unchanged}
            prose = {q.name for q in questions if q.manual and not below.isdisjoint(q.block)}
            return len(code | prose)
        # With no handout to compare it with, the names that the tests read have to tell.
        return sum(
            self._is_filled_in(q.tested, layout.answers[q.name].checkpoint) for q in questions
        )

    def _is_filled_in(self, tested: frozenset[str], checkpoint: int) -> bool:
        """Whether the last statement to set a tested name before its check is more than a blank."""
        setters = (
            statement.text
            for cell in reversed(self._layout.code)
            for statement in reversed(cell.code.readable_statements)
            if cell.index <= checkpoint
            and statement.names.changes & tested
            and not statement.is_import
        )
        return not _BLANK.search(next(setters, "..."))

    @cached_property
    def work(self) -> tuple[str, ...]:
        """All that the student wrote which could bear on a grade, without prints and comments."""
        parts = []
        for cell in self._layout.cells:
            if cell.unchanged or not cell.cell.source.strip():
                continue
            if cell.cell.kind != "code" or cell.code.error:
                parts.append(cell.cell.source.strip())
            else:
                statements = cell.code.statements
                parts += [s.text for s in statements if s.names.touches or s.names.opaque]
        is_stock = self._layout.homework.is_stock
        return tuple(part for part in parts if not (is_stock and _BLANK.search(part)))

    @property
    def name_rank(self) -> int:
        return name_rank(self.path, self.homework.release)

    @property
    def exported_at(self) -> str:
        """The time in the name of the Otter export that holds it, if one does."""
        found = OTTER_EXPORT_TIME.search(self.archives[-1].name) if self.archives else None
        return found[0] if found else ""


@dataclass(frozen=True)
class LazyHomework:
    """A release, indexed only for a choice between a student's files, or for a regrade."""

    release: Release

    @cached_property
    def indexed(self) -> Homework:
        return Homework(self.release)


def name_rank(path: PurePosixPath, release: Release) -> int:
    """1 for the homework's own name or a final version's, -1 for one set aside, and else 0."""
    words = str(path).lower().replace(release.name.lower(), " ")
    if _SET_ASIDE.search(words):
        return -1
    return int(letters(release.name) in letters(path.stem) or bool(_FINAL.search(words)))


def without_version(stem: str) -> str:
    """`ana_knn` for `ana_knn_final` and `ana_knn (1)`."""
    return re.sub(
        rf"{_SET_ASIDE.pattern}|{_FINAL.pattern}|\(\d+\)|(?<=[a-z])-\d$", "", stem.lower()
    )


def letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())
