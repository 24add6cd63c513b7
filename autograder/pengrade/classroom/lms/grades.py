"""What every export format starts from: each submission's total, and whose it is."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from typing import TypeVar

from pengrade.classroom.roster.class_list import Person
from pengrade.classroom.standing.totals import Standing
from pengrade.records import Handin

Recipient = TypeVar("Recipient", bound=Hashable)


@dataclass(frozen=True)
class Grade:
    standing: Standing
    # Those on the roster whose work it is.
    people: tuple[Person, ...] = ()
    days_late: int = 0
    penalty: float = 0

    @property
    def handin(self) -> Handin:
        return self.standing.entry.handin

    @property
    def total(self) -> float | None:
        """After the late penalty. None is no score, and is never uploaded."""
        return None if self.standing.total is None else round(self.standing.total - self.penalty, 6)

    @property
    def no_score_line(self) -> str:
        return f"{self.handin.file}: no score. {self.standing.entry.cause}"


@dataclass
class Upload:
    rows: list[list[str]] = field(default_factory=list)
    # How many scores the rows hold.
    count: int = 0
    # Each submission whose score is not in the rows, with the reason.
    left_out: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def scores_by_recipient(
        self, grades: Iterable[Grade], recipients: Callable[[Grade], Iterable[Recipient]]
    ) -> dict[Recipient, tuple[str, float]]:
        """The file and total of each recipient who has exactly one score. The rest are left out."""
        claims = defaultdict(list)
        for grade in grades:
            file, found = grade.handin.file, list(recipients(grade))
            if grade.total is None:
                self.left_out.append(grade.no_score_line)
                continue
            if not found:
                self.left_out.append(f"{file}: it matches nobody.")
            for recipient in found:
                claims[recipient].append((file, grade.total))
        for scores in claims.values():
            if len(scores) > 1:
                files = " and ".join(file for file, _ in scores)
                self.left_out.append(f"{files}: they belong to one student. Keep only one.")
        return {recipient: scores[0] for recipient, scores in claims.items() if len(scores) == 1}

    def scale(self, ours: float, theirs: float | None) -> float:
        """The factor that takes our points to the LMS's."""
        if not theirs or not ours or abs(theirs - ours) < 0.005:
            return 1
        self.notes.append(f"Scores are scaled from {ours:g} points to the LMS's {theirs:g}.")
        return theirs / ours
