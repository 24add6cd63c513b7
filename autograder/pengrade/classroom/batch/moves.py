"""Whose scores moved in a regrade."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.entries import Entry
from pengrade.classroom.gradebook.runs import Scores
from pengrade.system.files import replacing
from pengrade.system.sheets import write_csv

FILE_NAME = "score_changes.csv"


@dataclass(frozen=True)
class Move:
    file: str
    before: Scores
    after: Scores

    @property
    def questions(self) -> list[tuple[str, float | None, float | None]]:
        """Each question whose score changed, with the old and the new."""
        before, after = self.before or {}, self.after or {}
        pairs = ((name, before.get(name), after.get(name)) for name in before | after)
        return [(name, old, new) for name, old, new in pairs if old != new]


def scores_by_student(book: Gradebook) -> dict[int, Scores]:
    return {student: _scores(entry) for student, entry in _counted(book).items()}


def moves_since(before: Mapping[int, Scores], book: Gradebook) -> list[Move]:
    """A team's is told once. A student who is left with no work is told by name."""
    counted = _counted(book)
    moves = {
        entry.id: Move(entry.handin.file, before[student], _scores(entry))
        for student, entry in counted.items()
        if student in before and before[student] != _scores(entry)
    }
    bereft = (each for each in book.members() if each.id not in counted and before.get(each.id))
    return [*moves.values(), *(Move(each.name, before[each.id], None) for each in bereft)]


def _counted(book: Gradebook) -> dict[int, Entry]:
    entries = {entry.id: entry for entry in book.entries()}
    return {member.id: entries[member.counted] for member in book.members() if member.counted}


def _scores(entry: Entry) -> Scores:
    return entry.summary.scores if entry.summary.status == "graded" else None


def write_moves(moves: list[Move], grades: Path) -> None:
    if not moves:
        (grades / FILE_NAME).unlink(missing_ok=True)
        return
    rows = [(move.file, *change) for move in moves for change in move.questions]
    with replacing(grades / FILE_NAME) as draft:
        write_csv(draft, [("file", "question", "before", "after"), *rows])
