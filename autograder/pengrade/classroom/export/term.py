"""Each student's term: their standing in every homework, and what those come to."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from fractions import Fraction
from functools import cached_property
from typing import Literal, NamedTuple

from pengrade.classroom.export.average import Part, best_average
from pengrade.classroom.gradebook.entries import Member, Particulars
from pengrade.classroom.lms.people import Person
from pengrade.classroom.standing.course_file import Course, Homework
from pengrade.classroom.standing.course_roster import CourseRoster, Identity
from pengrade.classroom.standing.lateness import LateClock
from pengrade.classroom.standing.sentences import no_score_text
from pengrade.classroom.standing.totals import Standing


@dataclass(frozen=True)
class Graded:
    """One homework's gradebook, at one moment."""

    homework: Homework
    clock: LateClock
    possible: float
    rows: list[Standing]
    identities: dict[int, Identity]

    @cached_property
    def by_key(self) -> dict[str, Standing]:
        return {self.identities[row.member.id].key: row for row in self.rows}

    @cached_property
    def strays(self) -> list[Standing]:
        """Work that may be that of a student who seems to have none."""
        with_work = (row for row in self.rows if row.entry)
        return [row for row in with_work if self.identities[row.member.id].is_stray(row.decisions)]


class Outcome(NamedTuple):
    graded: Graded
    row: Standing | None
    # While one is "open", the student has no total for the term.
    kind: Literal["scored", "excused", "missing", "not due", "open"]
    why_open: str = ""

    @property
    def name(self) -> str:
        return self.graded.homework.name


@dataclass
class StudentTerm:
    member: Member
    on_roster: bool
    outcomes: list[Outcome] = field(default_factory=list)
    # A percentage.
    total: float | None = None
    dropped: list[str] = field(default_factory=list)

    @property
    def slip_days_used(self) -> int:
        return sum(each.row.late.slip_days for each in self.outcomes if each.row)

    def homeworks(self, kind: str) -> list[str]:
        return [each.name for each in self.outcomes if each.kind == kind]


def student_terms(
    course: Course, roster: CourseRoster | None, graded: Sequence[Graded], now: datetime
) -> Iterator[StudentTerm]:
    """The roster's students in its order, and then whoever else has work or a total."""
    people = roster.people if roster else {}
    students = {key: StudentTerm(_member(person), True) for key, person in people.items()}
    for each in graded:
        for key, row in each.by_key.items():
            if key not in students and (row.entry or row.override or not roster):
                students[key] = StudentTerm(row.member, False)
    for key, term in students.items():
        term.outcomes = [_outcome(each, each.by_key.get(key), term, now) for each in graded]
        if not term.homeworks("open"):
            average, term.dropped = best_average([*_parts(term.outcomes)], course.drop_lowest)
            term.total = None if average is None else float(100 * average)
        yield term


def _outcome(graded: Graded, row: Standing | None, term: StudentTerm, now: datetime) -> Outcome:
    if row and row.excused:
        return Outcome(graded, row, "excused")
    if row and row.total is not None:
        return Outcome(graded, row, "scored")
    if row and row.entry:
        return Outcome(graded, row, "open", no_score_text(row))
    if graded.strays:
        return Outcome(graded, row, "open", "Work that matches nobody may be theirs.")
    if not (row or term.on_roster):
        return Outcome(graded, row, "open", "Neither work nor a roster names them.")
    deadline = graded.clock.deadline(*((row.member, row.decisions) if row else (term.member, {})))
    return Outcome(graded, row, "not due" if deadline and now <= deadline else "missing")


def _parts(outcomes: Sequence[Outcome]) -> Iterator[Part]:
    for graded, row, kind, _ in outcomes:
        homework = graded.homework
        if kind in ("scored", "missing") and homework.weight and graded.possible:
            share = _exact(row.total or 0 if row else 0) / _exact(graded.possible)
            yield Part(homework.name, share, _exact(homework.weight))


def _exact(number: float) -> Fraction:
    """As it is written: 0.1 is a tenth."""
    return Fraction(str(number))


def _member(person: Person) -> Member:
    particulars = Particulars(person.student, tuple(filter(None, person.keys)))
    name = person.student.display_name or person.file
    return Member(0, particulars, name, listed=True)
