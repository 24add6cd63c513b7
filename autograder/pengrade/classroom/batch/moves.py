"""Whose scores moved in a regrade."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from pengrade.classroom.gradebook.entries import Entry
from pengrade.system.files import replacing
from pengrade.system.sheets import write_csv

FILE_NAME = "score_changes.csv"

# By question. None is a submission with no score.
Scores = dict[str, float] | None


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


def scores_of(entries: Iterable[Entry]) -> dict[int, Scores]:
    return {
        entry.id: entry.summary.scores if entry.summary.status == "graded" else None
        for entry in entries
    }


def moves_since(before: Mapping[int, Scores], entries: list[Entry]) -> list[Move]:
    after = scores_of(entries)
    return [
        Move(entry.handin.file, before[entry.id], after[entry.id])
        for entry in entries
        if entry.id in before and before[entry.id] != after[entry.id]
    ]


def write_moves(moves: list[Move], grades: Path) -> None:
    if not moves:
        (grades / FILE_NAME).unlink(missing_ok=True)
        return
    rows = [(move.file, *change) for move in moves for change in move.questions]
    with replacing(grades / FILE_NAME) as draft:
        write_csv(draft, [("file", "question", "before", "after"), *rows])
