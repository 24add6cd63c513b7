"""Slip days: each student's allowance for the term, spent in order of deadline."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.standing.course_file import Course, Homework
from pengrade.classroom.standing.course_place import gradebook_of, place_of
from pengrade.classroom.standing.course_roster import CourseRoster, Identity, course_roster
from pengrade.classroom.standing.lateness import LateClock, Lateness
from pengrade.classroom.standing.ledger import Ledger, ReadRows, Row, ledger_of
from pengrade.errors import PengradeError

# Begins a reason that lies outside this work, so that stating how late it was would not mend it.
NO_SLIP_DAYS = "Slip days cannot be counted"

# By folder, each with what it was worked out from.
_identities: dict[Path, tuple[object, dict[int, Identity]]] = {}


def after_slip_days(
    book: Gradebook, rows: Sequence[Row], clock: LateClock, read: ReadRows
) -> dict[int, Lateness]:
    """The lateness of those whom slip days could help, by student id."""
    penalised = [row for row in rows if row.late.penalty]
    place = place_of(book) if penalised else None
    if not (place and place.homework and place.course.slip_days):
        return {}
    term = _Term(book, place.course, place.homework, read)
    found = {}
    for row in penalised:
        late, earned = row.late, row.earned or 0
        if clock.slipped(late, place.course.slip_days, earned).slip_days:
            left = term.left(row)
            found[row.member.id] = (
                clock.slipped(late, left, earned)
                if isinstance(left, int)
                else Lateness(unknown=left)
            )
    return found


@dataclass
class _Term:
    book: Gradebook
    course: Course
    homework: Homework
    read: ReadRows

    def left(self, row: Row) -> int | str:
        """Before this homework, or why that is not known."""
        left = self.course.slip_days
        for ledger in self._earlier:
            if not left:
                break
            if isinstance(ledger, str):
                return f"{NO_SLIP_DAYS}: {ledger}"
            try:
                left -= ledger.spent(self._key(row), left)
            except PengradeError as error:
                return f"{NO_SLIP_DAYS} for {row.member.name}: {error}"
        return left

    def _key(self, row: Row) -> str:
        identity = self._identities[row.member.id]
        if identity.is_stray(row.decisions):
            raise PengradeError(
                f"their work matches nobody on {self.course.roster}. Match it in `pengrade "
                "review`, or add them there and grade again."
            )
        return identity.key

    @cached_property
    def _earlier(self) -> list[Ledger | str]:
        """Each ledger, or why there is none."""
        if self.homework.policy.due is None:
            return [_undated(self.homework)]
        ledgers: list[Ledger | str] = []
        for homework in self.course.before(self.homework):
            try:
                ledgers += self._ledger(homework)
            except PengradeError as error:
                ledgers.append(str(error))
        return ledgers

    def _ledger(self, homework: Homework) -> list[Ledger]:
        """An empty list for a homework whose lateness is free."""
        with gradebook_of(homework) as book:
            if book is None:
                if not (homework.policy.penalises and homework.policy.due):
                    return []
                raise PengradeError(
                    f"{homework.name} is due earlier, and is not graded yet. Grade it into "
                    f"{homework.grades}, or take it out of {self.course.path}."
                )
            clock = LateClock.of(book)
            if clock.problem:
                raise PengradeError(clock.problem)
            if not clock.penalises:
                return []
            if homework.policy.due is None:
                raise PengradeError(_undated(homework))
            if book.runs.unfinished:
                raise PengradeError(f"`pengrade grade` has not finished with {homework.name}.")
            return [ledger_of(book, clock, self._roster, self.read)]

    @cached_property
    def _roster(self) -> CourseRoster:
        roster = course_roster(self.course)
        assert roster, "a course with slip days has a roster"
        return roster

    @cached_property
    def _identities(self) -> dict[int, Identity]:
        basis = self.book.database.stamp("students"), self._roster
        kept = _identities.get(self.homework.grades)
        if kept is None or kept[0] != basis:
            kept = basis, self._roster.identities(self.book, self.book.members())
            _identities[self.homework.grades] = kept
        return kept[1]


def _undated(homework: Homework) -> str:
    return f"they are spent in order of deadline, and {homework.policy.where} has no `due`."
