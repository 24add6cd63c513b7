"""What is wrong with a master, gathered so that its author hears all of it at once."""

import difflib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from pengrade.errors import PengradeError
from pengrade.release.master.parts import SHOWN_ON_PURPOSE, Piece
from pengrade.system.terminal import counted


@dataclass(frozen=True, order=True)
class Problem:
    # Counted from 1, or 0 for the master as a whole.
    cell: int
    question: str
    cause: str
    fix: str
    # A line to search the notebook for.
    excerpt: str = ""
    # Where the cell begins, if the master is a text file.
    line: int = 0

    def __str__(self) -> str:
        place = f"cell {self.cell}" if self.cell else ""
        if self.line:
            place = f"{place}, from line {self.line}"
        if self.question:
            place = f"{place} ({self.question})" if place else self.question
        text = f"{place}: {self.cause}" if place else self.cause
        lines = [
            text.replace("\n", "\n    "),
            self.excerpt and f"  In:  {self.excerpt}",
            self.fix and f"  Fix: {self.fix}",
        ]
        return "\n".join(filter(None, lines))


class MasterError(PengradeError):
    def __init__(self, master: Path, problems: Iterable[Problem]) -> None:
        self.problems = sorted(set(problems))
        count = counted(len(self.problems), "problem")
        heading = f"{master} was not released: {count}. Cells are counted from the top."
        super().__init__("\n\n".join([heading, *map(str, self.problems)]))


@dataclass
class Problems:
    master: Path
    errors: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    # The master cannot be turned into notebooks at all, so the later checks cannot run.
    blocked: bool = False
    # For a text master, the line on which each cell begins.
    lines: tuple[int, ...] = ()

    def error(self, place: Piece | None, cause: str, fix: str) -> None:
        self.errors.append(self._problem(place, cause, fix))

    def block(self, place: Piece | None, cause: str, fix: str) -> None:
        self.error(place, cause, fix)
        self.blocked = True

    def leak(self, place: Piece, cause: str, fix: str) -> None:
        """Students would read something in this cell, which its author may yet mean them to."""
        if not place.is_shown_on_purpose:
            self.error(place, cause, f"{fix} {how_to_allow(place)}")

    def warn(self, place: Piece | None, cause: str, fix: str = "") -> None:
        self.warnings.append(self._problem(place, cause, fix))

    def raise_errors(self) -> None:
        if self.errors:
            raise MasterError(self.master, self.errors)

    def _problem(self, place: Piece | None, cause: str, fix: str) -> Problem:
        if place is None:
            return Problem(0, "", cause, fix)
        line = self.lines[place.number - 1] if self.lines else 0
        return Problem(place.number, place.question, cause, fix, place.excerpt, line)


def how_to_allow(place: Piece) -> str:
    return (
        f"If students are meant to see it, end cell {place.number} with the line "
        f"`{SHOWN_ON_PURPOSE}`."
    )


def nearest(word: object, choices: Iterable[str], cutoff: float = 0.75) -> str:
    """The choice of which `word` looks like a misspelling, if any."""
    plain = str(word).lower().replace("-", "_").replace(" ", "_")
    return next(iter(difflib.get_close_matches(plain, list(choices), 1, cutoff)), "")
