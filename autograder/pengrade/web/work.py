"""The parts of a student's work that a marker looks at: answers, code and their own files."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

from msgspec.structs import replace

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.entries import Entry
from pengrade.grading.homework import Homework
from pengrade.grading.locate.answer_files import StudentsCopy
from pengrade.grading.locate.cells import align
from pengrade.grading.locate.written_files import with_written_files
from pengrade.records import Cell, Hold, Release, Submission, WrittenAnswer, handout_cells
from pengrade.web.markup import MAX_FORMATTED
from pengrade.web.saved_notebook import SavedNotebook

_MAX_CODE_BYTES = 200_000
_MAX_DATA_BYTES = 2_000
_homeworks: dict[int, Homework] = {}


class OwnFile(NamedTuple):
    name: str
    size: int
    # Its text, to show as a cell is shown. None if it is not text.
    cell: Cell | None
    clipped: bool
    # Which answer file it is another copy of, if it is one.
    spare_of: str = ""


def shown_work(book: Gradebook, entry: Entry | None) -> dict[str, Any]:
    """What a template needs to show an attempt. Each is None if there is none."""
    return {
        "entry": entry,
        "result": entry and book.result(entry.id),
        "notebook": entry and SavedNotebook(book.notebook(entry.id)),
        "submission": entry and book.submission(entry.id),
    }


def answer_cells(
    answer: WrittenAnswer, notebook: SavedNotebook, release: Release
) -> list[tuple[int, Cell]]:
    """By index, the answer's cells as they were typed, less the handout's own lines of prose."""
    if not answer.cells or max(answer.cells) >= len(notebook.cells):
        return [(len(notebook.cells), Cell("markdown", answer.text))]
    prose = (cell.handout for cell in handout_cells(release) if cell.handout.kind == "markdown")
    given = {line.strip() for cell in prose for line in cell.source.splitlines()}
    given -= {"", *map(str.strip, answer.text.splitlines())}

    def added(cell: Cell) -> Cell:
        lines = (line for line in cell.source.splitlines() if line.strip() not in given)
        return replace(cell, source="\n".join(lines)) if cell.kind == "markdown" else cell

    return [(index, added(notebook.cells[index])) for index in answer.cells]


def code_answers(notebook: SavedNotebook, release: Release) -> dict[str, list[int]]:
    """By question, the indexes of its code cells and of those added among or below them."""
    homework, found = homework_of(release), defaultdict(list)
    asks = {slot: q.name for q in homework.questions.values() if q.slots for slot in q.block}
    for each in align(homework, notebook.cells):
        is_own = each.slot in homework.question_at or not each.unchanged
        if each.cell.kind == "code" and each.cell.source.strip() and is_own:
            # Under "" is the student's code that is in no question's place.
            found[asks.get(each.previous, "")].append(each.index)
    return found


def file_answers(
    submission: Submission | None, release: Release
) -> dict[str, list[tuple[str, Cell | None]]]:
    """By question, where its answer is in the answer files, and the code there if any."""
    found: dict[str, list[tuple[str, Cell | None]]] = defaultdict(list)
    if submission is None:
        return found
    submission = with_written_files(homework_of(release), submission)
    for master in release.answer_files:
        copy = StudentsCopy(master, submission)
        for part in master.parts:
            shown: tuple[str, Cell | None] = f"{copy.name} has no {part.name}.", None
            if copy.is_missing:
                shown = f"{copy.name} was not handed in.", None
            elif lines := copy.lines_of(part.name):
                shown = f"{copy.name}, from line {lines[0]}", Cell("code", copy.text_of(*lines))
            for question in part.questions:
                found[question] += [shown] if shown not in found[question] else []
    return found


def is_about_files(hold: Hold | None, release: Release) -> bool:
    """Whether any of its questions is answered in an answer file."""
    needing = {name for file in release.answer_files for name in file.needed_by}
    answering = {name for f in release.answer_files for part in f.parts for name in part.questions}
    return bool(hold and not hold.is_prose and (answering or needing).intersection(hold.questions))


def homework_of(release: Release) -> Homework:
    """Indexing a release takes longer than a page may, so the latest one is kept."""
    key = hash((handout_cells(release), release.questions, release.answer_files))
    if not (homework := _homeworks.get(key)):
        _homeworks.clear()
        homework = _homeworks[key] = Homework(release)
    return homework


def files_to_show(submission: Submission) -> list[OwnFile]:
    """Each file that was graded, and after an answer file, its copies that were not."""
    shown = []
    for file in own_files(submission.files):
        spares = own_files(submission.spare_copies.get(file.name, {}))
        shown += [file, *(each._replace(spare_of=file.name) for each in spares)]
    return shown


def own_files(files: Mapping[str, bytes]) -> list[OwnFile]:
    """Modules first. Only the start of a data file is shown."""
    shown, coloured = [], 0
    for name in sorted(files, key=lambda name: (not name.lower().endswith(".py"), name)):
        is_code = name.lower().endswith(".py")
        start = files[name][: _MAX_CODE_BYTES if is_code else _MAX_DATA_BYTES]
        coloured += len(start)
        text = start.decode("utf-8-sig", errors="replace")
        cell = Cell("code" if is_code and coloured <= MAX_FORMATTED else "raw", text)
        size = len(files[name])
        shown.append(OwnFile(name, size, None if "\0" in text else cell, len(start) < size))
    return shown
