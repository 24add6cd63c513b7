"""Find the homework among a student's files, and the modules and data that go with it."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

import msgspec
from msgspec.structs import replace

from pengrade.classroom.intake import zips
from pengrade.classroom.intake.answer_files import find_answer_files, stands_alone
from pengrade.classroom.intake.choice import (
    Damaged,
    choose,
    displaces,
    label,
    may_be_the_work,
    why_left_out,
)
from pengrade.classroom.intake.copies import Copy, LazyHomework
from pengrade.classroom.intake.helper_notebooks import as_module, is_run_by
from pengrade.classroom.intake.own_files import displaced_helpers, own_files
from pengrade.classroom.intake.scripts import homework_scripts, may_be_homework, read_script
from pengrade.classroom.intake.tree import File, Found, Node, from_disk, loose, walk
from pengrade.errors import UngradableError
from pengrade.grading.locate.supplied_files import lost_edits, notes_on
from pengrade.notebooks.ipynb import (
    HEAD_BYTES,
    EmptyNotebookError,
    read_submission,
    refuse_if_too_large,
    refuse_other_formats,
)
from pengrade.notebooks.script import as_notebook
from pengrade.records import Release, Submission, handout_cells

MAX_UNPACKED_BYTES = 400 * 2**20
MAX_ZIP_DEPTH = 4
MAX_NOTEBOOKS = 50
# Those nearest the top are read. Any more are a package of the student's.
_MOST_SCRIPTS = 20
_MOST_NOTES = 5

_NOTEBOOK_KEY = re.compile(rb'"(cells|nbformat|worksheets)"\s*:')

_Archives = tuple[PurePosixPath, ...]


@dataclass(frozen=True)
class Contents:
    submission: Submission
    # With its saved outputs.
    notebook: bytes
    # Sentences for the student and the TA about what was left out.
    notes: tuple[str, ...]
    # The file itself. How a script is made into a notebook depends on the release too.
    handed_in: bytes

    def digest(self) -> str:
        digest = hashlib.sha256(self.handed_in)
        rest = (self.submission.files, self.notes)
        digest.update(msgspec.msgpack.encode(rest, order="deterministic"))
        for spares in self.submission.spare_copies.values():
            digest.update(msgspec.msgpack.encode(spares))
        return digest.hexdigest()


def read_one(path: Path, release: Release) -> Contents:
    """Read a folder, a zip or one file as one student's work. Raises `UngradableError`."""
    return read_contents(loose(from_disk(path)), LazyHomework(release))


def read_contents(nodes: Iterable[Node], homework: LazyHomework) -> Contents:
    search = _Search(homework)
    search.look_through(nodes, ())
    return search.outcome()


def worked_copies(nodes: Iterable[Node], homework: LazyHomework) -> list[Copy]:
    """Every notebook and script that answers some of the homework, whoever they belong to."""
    search = _Search(homework)
    search.look_through(nodes, ())
    return [copy for copy in search.notebooks + search.read_scripts() if copy.answered]


@dataclass
class _Search:
    homework: LazyHomework
    notebooks: list[Copy] = field(default_factory=list)
    damaged: list[Damaged] = field(default_factory=list)
    others: list[Found] = field(default_factory=list)
    # Why each other file is not the homework. `suspects` were named as if they might be.
    suspects: list[str] = field(default_factory=list)
    causes: dict[PurePosixPath, str] = field(default_factory=dict)
    file_count: int = 0
    unpacked_bytes: int = 0

    def look_through(self, nodes: Iterable[Node], archives: _Archives) -> None:
        folder = archives[-1].parent if archives else PurePosixPath()
        found = list(walk(nodes, counted=self.file_count))
        self.file_count += len(found)
        if archives:
            self._count_bytes(sum(node.size for _, node in found if isinstance(node, File)))
        for path, node in found:
            if isinstance(node, File):
                self._look_at(Found(folder / path, archives, node))
            elif node.fatal:
                raise UngradableError(node.cause)
            else:
                self.suspects.append(node.cause)

    def outcome(self) -> Contents:
        scripts = [each for each in self.read_scripts() if displaces(each, self.notebooks)]
        handed_in = self.notebooks + scripts
        copies = handed_in or self._handout_for_files()
        if not copies:
            raise UngradableError(self._why_no_notebook())
        # Of identical copies, the largest has the saved figures.
        in_order = sorted(copies, key=lambda copy: (len(copy.data), copy.name_rank))
        distinct = [*{copy.text: copy for copy in in_order}.values()]
        chosen = choose(sorted(distinct, key=copies.index))
        for damaged in self.damaged:
            if may_be_the_work(damaged, chosen):
                raise UngradableError(damaged.cause)
        spare = [copy for copy in distinct if copy is not chosen]
        helpers = [copy for copy in spare if is_run_by(copy, chosen)]
        submission, notes = self._with_own_files(chosen, copies, helpers)
        unread = self.suspects + [damaged.cause for damaged in self.damaged]
        notes += [f"Left out: {cause}" for cause in unread[:_MOST_NOTES]]
        notes += _notes_on_choice(chosen, [copy for copy in spare if copy not in helpers])
        if not handed_in and any(c.role == "answer" for c in handout_cells(self.homework.release)):
            submission = replace(submission, lacks_notebook=True)
        notes += notes_on(
            lost_edits(submission, self.homework.release, lambda: self.homework.indexed)
        )
        return Contents(submission, chosen.notebook, tuple(notes), chosen.data)

    def read_scripts(self) -> list[Copy]:
        scripts = []
        for path, archives, file in self._scripts():
            try:
                scripts.append(read_script(self.homework, path, archives, file))
                # Only an export of a notebook can be told to be another homework's.
                why = scripts[-1].why_foreign if scripts[-1].has_checks else ""
                why = why or "The script is a module, or answers no question."
            except UngradableError as error:
                why = str(error)
            self.causes[path] = f"{file.name}: {why}"
        return homework_scripts(scripts, self.notebooks)

    def _handout_for_files(self) -> list[Copy]:
        """Answer files that come with no notebook are graded with the handout's."""
        release = self.homework.release
        cells = handout_cells(release)
        if self.damaged or self.suspects or not cells:
            return []
        found = find_answer_files(release, self.others, PurePosixPath())
        masters = (each for each in release.answer_files if each.name in found)
        if not any(stands_alone(each, found[each.name][0].content) for each in masters):
            return []
        data = as_notebook([cell.handout for cell in cells])
        path = PurePosixPath(f"{release.name}.ipynb")
        return [Copy(self.homework, path, (), data, data, read_submission(data))]

    def _scripts(self) -> list[Found]:
        release = self.homework.release
        scripts = [
            each for each in self.others if each.file.size and may_be_homework(each.path, release)
        ]
        return sorted(scripts, key=lambda each: len(each.path.parts))[:_MOST_SCRIPTS]

    def _with_own_files(
        self, chosen: Copy, copies: list[Copy], helpers: list[Copy]
    ) -> tuple[Submission, list[str]]:
        release = self.homework.release
        same = [copy for copy in copies if copy.text == chosen.text]
        packaging = {chosen.path, *(path for copy in copies for path in copy.archives)}
        # Where two zips hold a module of one name, it comes from the homework's own.
        others = sorted(
            self.others, key=lambda each: each.archives not in (c.archives for c in same)
        )
        candidates = [each for each in others if each.path not in packaging]
        candidates += map(as_module, helpers)
        files, notes = own_files(candidates, [copy.path.parent for copy in same])
        versions = find_answer_files(release, candidates, chosen.path.parent)
        answers, spares = {}, {}
        for name, (graded, *rest) in versions.items():
            answers[name] = graded.path, graded.content
            if graded.is_misnamed:
                notes.append(f"{graded.label} defines what {name} should, and was graded as that.")
            if rest := rest[:_MOST_NOTES]:
                spares[name] = {each.label: each.content for each in rest}
                renamed = "" if graded.label == name else f" as {name}"
                notes.append(
                    f"Graded {graded.label}{renamed}. Left out: {', '.join(spares[name])}."
                )
        code = [source for kind, source in chosen.text if kind == "code"]
        if release.answer_files:
            files |= displaced_helpers(release, answers, code, candidates, files)
        # A copy that the notebook imports under its new name has to keep that name too.
        words = {word for _, source in chosen.text for word in re.findall(r"\w+", source)}
        words -= {PurePosixPath(name).stem for name in answers}
        asked_for = {each.name for each in release.answer_files}
        copied = {each.content for found in versions.values() for each in found} - {b""}
        files = {name: content for name, (_, content) in answers.items()} | {
            name: content
            for name, content in files.items()
            if name not in asked_for
            and (content not in copied or PurePosixPath(name).stem in words)
        }
        return replace(chosen.submission, files=files, spare_copies=spares), notes

    def _count_bytes(self, size: int) -> None:
        self.unpacked_bytes += size
        if self.unpacked_bytes > MAX_UNPACKED_BYTES:
            limit = MAX_UNPACKED_BYTES >> 20
            raise UngradableError(f"Unpacked, the submission is over the limit of {limit} MB.")

    def _look_at(self, found: Found) -> None:
        path, _, file = found
        head = zips.read(file, HEAD_BYTES)
        if zips.is_zip(file.name, head):
            self._look_in_zip(found)
            return
        named_notebook = path.suffix.lower() == ".ipynb"
        try:
            refuse_other_formats(head)
        except UngradableError as error:
            if named_notebook or path.suffix.lower() == ".zip":
                self.suspects.append(f"{file.name}: {error}")
            else:
                self.causes[path] = f"{file.name}: {error}"
        else:
            if named_notebook or _NOTEBOOK_KEY.search(head):
                self._read_notebook(found, certain=named_notebook)
                return
            self.causes[path] = f"{file.name}: The file is not a notebook. Hand in the .ipynb file."
        self.others.append(found)

    def _look_in_zip(self, found: Found) -> None:
        path, archives, file = found
        if len(archives) == MAX_ZIP_DEPTH:
            raise UngradableError(f"Zips are nested past the limit of {MAX_ZIP_DEPTH}.")
        try:
            members = zips.unzip_in_memory(file)
        except zips.DamagedZipError as error:
            self.suspects.append(str(error))
            return
        self._count_bytes(0 if archives else file.size)
        self.look_through(members, (*archives, path))
        self.others.append(found)

    def _read_notebook(self, found: Found, *, certain: bool) -> None:
        path, archives, file = found
        data = b""
        try:
            refuse_if_too_large(file.size)
            data = zips.read(file)
            copy = Copy(self.homework, path, archives, data, data, read_submission(data))
        except UngradableError as error:
            cause = (
                str(error) if isinstance(error, zips.UnreadableError) else f"{file.name}: {error}"
            )
            if certain and not isinstance(error, EmptyNotebookError):
                self.damaged.append(Damaged(path, cause, data))
            else:
                self.causes[path] = cause
                self.others.append(found)
        else:
            if copy.text:
                self.notebooks.append(copy)
            else:
                self.causes[path] = f"{file.name}: The notebook is empty: its cells are all blank."
        self._count_bytes(0 if archives else len(data))
        if len(self.notebooks) > MAX_NOTEBOOKS:
            raise UngradableError(f"The submission is over the limit of {MAX_NOTEBOOKS} notebooks.")

    def _why_no_notebook(self) -> str:
        if named := [damaged.cause for damaged in self.damaged] + self.suspects:
            return named[0]
        if len(self.causes) < 2:
            return next(iter(self.causes.values()), "The submission is empty: it holds no files.")
        names = [each.path.name for each in self.others]
        listed = ", ".join(names[:5]) + (", ..." if len(names) > 5 else "")
        return f"No notebook was handed in, only {listed or 'blank ones'}. Hand in the .ipynb file."


def _notes_on_choice(chosen: Copy, left_out: list[Copy]) -> list[str]:
    reasons = [f"{label(each, chosen)} {why_left_out(each, chosen)}" for each in left_out]
    notes = []
    if reasons:
        more = ["and more"] * (len(reasons) > _MOST_NOTES)
        listed = "; ".join(sorted(reasons)[:_MOST_NOTES] + more)
        notes.append(f"Graded {label(chosen, left_out[0])}. Left out: {listed}.")
    if chosen.is_script:
        notes.append("A .py file was handed in. It was cut into cells, and graded as a notebook.")
    return notes
