"""Slip days: each student's allowance for the term, spent in order of deadline."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.standing.course_file import Course, Homework
from pengrade.classroom.standing.course_place import gradebook_of, place_of
from pengrade.classroom.standing.course_roster import CourseRoster, course_roster
from pengrade.classroom.standing.lateness import LateClock, Lateness
from pengrade.classroom.standing.ledger import Ledger, ReadRows, Row, ledger_of
from pengrade.errors import PengradeError
from pengrade.system.advice import IN_REVIEW, Advice

# Begins a reason that lies outside this work, so that stating how late it was would not mend it.
NO_SLIP_DAYS = "Slip days cannot be counted"


def after_slip_days(
    book: Gradebook, rows: Sequence[Row], clock: LateClock, read: ReadRows
) -> dict[int, Lateness]:
    """The lateness of those whom slip days could help, by student id."""
    penalised = [row for row in rows if row.late.penalty]
    place = place_of(book) if penalised else None
    if not (place and place.homework and place.course.slip_days):
        return {}
    term, found = Term(place.course, place.homework, read), {}
    identities = book.database.kept(
        "identities",
        lambda: term.roster.identities(book, book.members()),
        "students",
        basis=term.roster,
    )
    for row in penalised:
        late, earned, identity = row.late, row.earned or 0, identities[row.member.id]
        if clock.slipped(late, place.course.slip_days, earned).slip_days:
            key = None if identity.is_stray(row.decisions) else identity.key
            try:
                found[row.member.id] = clock.slipped(late, term.left(key, row.member.name), earned)
            except PengradeError as error:
                found[row.member.id] = Lateness(unknown=str(error))
    return found


@dataclass
class Term:
    """The homeworks before one. Its standings and its students' pages both count by this."""

    course: Course
    homework: Homework
    read: ReadRows

    def left(
        self,
        key: str | None,
        name: str,
        unpublished: Callable[[str, int], int | None] | None = None,
    ) -> int:
        """For the student with this key on the roster. Raises PengradeError where it is not known.

        Given a homework and the days left before it, `unpublished` may say what it uses instead.
        """
        left = self.course.slip_days
        for ledger in self._earlier:
            if not left:
                break
            if isinstance(ledger, str):
                raise PengradeError(f"{NO_SLIP_DAYS}: {ledger}")
            try:
                if key is None:
                    raise PengradeError(
                        f"their work matches nobody on {self.course.roster}. Match it "
                        f"{IN_REVIEW}, or add them there and grade again."
                    )
                spent = ledger.spent(key, left)
            except PengradeError as error:
                raise PengradeError(f"{NO_SLIP_DAYS} for {name}: {error}") from error
            instead = unpublished(ledger.name, left) if unpublished else None
            left -= spent if instead is None else instead
        return left

    @cached_property
    def roster(self) -> CourseRoster:
        roster = course_roster(self.course)
        assert roster, "a course with slip days has a roster"
        return roster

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
                grade = Advice(
                    f"Grade it into {homework.grades}",
                    site="If nobody handed it in, excuse the class or give zeros on its pages",
                )
                raise PengradeError(
                    f"{homework.name} is due earlier, and is not graded yet. {grade}, or take it "
                    f"out of {self.course.path}."
                )
            clock = LateClock.sound(book)
            if not clock.penalises:
                return []
            if homework.policy.due is None:
                raise PengradeError(_undated(homework))
            if book.runs.unfinished:
                grading = Advice("`pengrade grade`", site="Grading")
                raise PengradeError(f"{grading} has not finished with {homework.name}.")
            return [ledger_of(book, clock, self.roster, self.read)]


def _undated(homework: Homework) -> str:
    return f"they are spent in order of deadline, and {homework.policy.where} has no `due`."
