"""Tell a .py file that is the homework from the student's own modules."""

import re
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath

from pengrade.classroom.intake import zips
from pengrade.classroom.intake.answer_files import is_named_like
from pengrade.classroom.intake.copies import Copy, LazyHomework, letters
from pengrade.classroom.intake.tree import File
from pengrade.notebooks.ipynb import read_submission
from pengrade.notebooks.script import MAX_SCRIPT_BYTES, script_as_notebook
from pengrade.records import Release, handout_cells

_TEST = re.compile(r"(^|/)(tests/|test_[^/]*$)|_test\.py$")
_MODULE_NAME = re.compile(r"(my_?)?(helpers?|utils?|lib|tools|common|config|setup|__init__)(-\d+)?")


def may_be_homework(path: PurePosixPath, release: Release) -> bool:
    """By its name alone: it is a script, and neither a test nor one of the handout's modules."""
    supplied = (PurePosixPath(name).name for name in release.files)
    return (
        path.suffix.lower() == ".py"
        and not _TEST.search(str(path))
        and not any(is_named_like(path, name) for name in release.student_files)
        and (path.name not in supplied or letters(path.stem) == letters(release.name))
    )


def read_script(
    homework: LazyHomework, path: PurePosixPath, archives: tuple[PurePosixPath, ...], file: File
) -> Copy:
    data = zips.read(file, MAX_SCRIPT_BYTES + 1)
    handout = [cell.handout for cell in handout_cells(homework.release)]
    notebook = script_as_notebook(path.name, data, handout)
    return Copy(homework, path, archives, data, notebook, read_submission(notebook))


def homework_scripts(scripts: Sequence[Copy], notebooks: Sequence[Copy]) -> list[Copy]:
    """Those that are exports of the homework, or that answer some of it and are not modules."""

    def is_homework(script: Copy) -> bool:
        if script.has_handouts_cells and not script.why_foreign:
            return True
        others = [copy for copy in (*notebooks, *scripts) if copy.text != script.text]
        if letters(script.homework.release.name) in letters(script.path.stem):
            # A notebook that only tries the homework out does not make it a module.
            others = [copy for copy in others if copy.answered]
        return bool(script.answered) and not _is_module(script, others)

    return [*filter(is_homework, scripts)]


def _is_module(script: Copy, others: Iterable[Copy]) -> bool:
    # Canvas numbers a name that it has seen before.
    name = re.escape(re.sub(r"(?<=.)-\d+$", "", script.path.stem))
    use = re.compile(rf"(?m)^[ \t]*(?:from|import|%run)[ \t].*\b{name}\b|\b{name}\.py\b")
    code = (source for copy in others for kind, source in copy.text if kind == "code")
    return bool(_MODULE_NAME.fullmatch(script.path.stem.lower())) or any(map(use.search, code))
