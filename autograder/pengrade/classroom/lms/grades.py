"""What every upload starts from: each student's total, and their row on the LMS's sheet."""

import html
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from pengrade.classroom.lms.people import Person, Roster
from pengrade.points import points_text
from pengrade.records import Handin, Student

Recipient = TypeVar("Recipient", bound=Hashable)


@dataclass(frozen=True)
class Grade:
    """One student's. Teammates have one each, and share a hand-in."""

    student: Student
    # Their row in the roster that is given to the upload.
    person: Person | None
    # Their latest through an LMS, or else the one that counts.
    handin: Handin | None
    # After the late penalty. None is no score, and is never uploaded.
    total: float | None
    excused: bool = False
    # Why there is no score, or else the decisions and their reasons.
    note: str = ""

    @property
    def label(self) -> str:
        return ", ".join(filter(None, [str(self.student), self.handin.file if self.handin else ""]))

    @property
    def no_score_line(self) -> str:
        return f"{self.label}: no score. {self.note}".strip()


class Target(NamedTuple):
    """The homework that an upload is for."""

    homework: str
    possible: float
    # Its title in the LMS, if the user gave one.
    assignment: str | None = None

    @property
    def title(self) -> str:
        return self.assignment or self.homework


def other_scale(ours: float, theirs: float | None) -> float | None:
    return theirs if theirs and ours and abs(theirs - ours) >= 0.005 else None


@dataclass
class Upload:
    rows: list[list[str]] = field(default_factory=list)
    # How many scores and excusals the rows hold.
    count: int = 0
    # Each student whose score is not in the rows, with the reason.
    left_out: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # The LMS's points, where scores were scaled to them.
    out_of: float | None = None
    _factor: float = 1

    def by_recipient(
        self, grades: Iterable[Grade], recipient: Callable[[Grade], Recipient | None]
    ) -> dict[Recipient, Grade]:
        """The grade of each recipient with exactly one score or excusal. The rest are left out."""
        claims = defaultdict(list)
        for grade in grades:
            if grade.total is None and not grade.excused:
                self.left_out.append(grade.no_score_line)
            elif found := recipient(grade):
                claims[found].append(grade)
            else:
                self.left_out.append(f"{grade.label}: it matches nobody on this LMS's list.")
        for rivals in claims.values():
            if len(rivals) > 1:
                labels = " and ".join(grade.label for grade in rivals)
                self.left_out.append(f"{labels}: they belong to one student. Keep only one.")
        return {found: rivals[0] for found, rivals in claims.items() if len(rivals) == 1}

    def by_person(self, grades: Iterable[Grade], roster: Roster) -> dict[Person, Grade]:
        """As `by_recipient`, in the sheet's order."""
        found = self.by_recipient(grades, lambda grade: grade.person)
        return {person: found[person] for person in roster.people if person in found}

    def scale(self, ours: float, theirs: float | None) -> None:
        self.out_of = other_scale(ours, theirs)
        if self.out_of:
            self._factor = self.out_of / ours
            self.notes.append(f"Scores are scaled from {ours:g} points to the LMS's {theirs:g}.")

    def score(self, grade: Grade) -> str:
        """In the LMS's points."""
        return "" if grade.total is None else points_text(grade.total * self._factor)

    def comment(self, grade: Grade, existing: str) -> str:
        """The note as HTML, unless that would replace what somebody has written in the LMS."""
        note = html.escape(grade.note, quote=False)
        if note and not existing.strip():
            return note
        if note not in existing:
            self.notes.append(f"{grade.label}: the LMS's comment is kept, and lacks: {grade.note}")
        return existing

    def leave_excusal(self, grade: Grade, remedy: str) -> None:
        self.left_out.append(f"{grade.label}: excused, which an upload cannot say. {remedy}")
