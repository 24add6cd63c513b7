"""Slip days: each student's allowance for the term, spent in order of deadline.

What one homework may spend depends on the gradebooks before it, which other processes write. What
each of those says about lateness is kept while its stamps, policy and roster stay the same.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Protocol

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.database import as_json
from pengrade.classroom.gradebook.decisions import TOTAL, Decision, is_accepted
from pengrade.classroom.gradebook.entries import Entry, Member
from pengrade.classroom.standing.course_file import Course, Homework
from pengrade.classroom.standing.course_place import gradebook_of, place_of
from pengrade.classroom.standing.course_roster import CourseRoster, Identity, course_roster
from pengrade.classroom.standing.lateness import LateClock, Lateness
from pengrade.errors import PengradeError
from pengrade.system.terminal import counted


class Row(Protocol):
    """A standing before slip days."""

    @property
    def member(self) -> Member: ...
    @property
    def entry(self) -> Entry | None: ...
    @property
    def decisions(self) -> dict[str, Decision]: ...
    @property
    def earned(self) -> float | None: ...
    @property
    def late(self) -> Lateness: ...


# A gradebook's rows: all of them, or those for one attempt.
ReadRows = Callable[[Gradebook, int | None, LateClock], Sequence[Row]]


class _Claim(NamedTuple):
    """Work that is late, or may be."""

    student: int
    entry: int
    late: Lateness
    earned: float | None


@dataclass(frozen=True)
class _Ledger:
    """What one homework asks of the slip days. Students go by their identity's key."""

    name: str
    clock: LateClock
    claims: dict[str, _Claim]
    # Those who have work or a total.
    settled: set[str]
    has_late_strays: bool
    # What it was worked out from.
    basis: object
    marks_stamp: str
    marks: dict[int, str]

    def spent(self, key: str, left: int) -> int:
        claim = self.claims.get(key)
        if claim is None:
            if self.has_late_strays and key not in self.settled:
                raise PengradeError(f"{self.name} has late work that matches nobody on the roster.")
            return 0
        if claim.late.unknown:
            raise PengradeError(f"their lateness in {self.name} is unknown. {claim.late.unknown}")
        if claim.earned is None:
            raise PengradeError(f"their work for {self.name} is late, and has no score yet.")
        return self.clock.slipped(claim.late, left, claim.earned).slip_days


# An entry is replaced whole, so threads need no lock.
_ledgers: dict[Path, _Ledger] = {}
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
            try:
                found[row.member.id] = clock.slipped(late, term.left(row), earned)
            except PengradeError as error:
                who = f"{row.member.name} is {counted(late.charged_days, 'day')} late"
                why = f"{who}, and their slip days cannot be told: {error}"
                found[row.member.id] = Lateness(unknown=why)
    return found


@dataclass
class _Term:
    book: Gradebook
    course: Course
    homework: Homework
    read: ReadRows

    def left(self, row: Row) -> int:
        """Before this homework. Raises PengradeError where that is not known."""
        left = self.course.slip_days
        for ledger in self._earlier:
            if not left:
                break
            if isinstance(ledger, str):
                raise PengradeError(ledger)
            if (identity := self._identities[row.member.id]).is_stray(row.decisions):
                raise PengradeError(
                    f"they are not on {self.course.roster}. Add them there and grade again, or "
                    "settle whose work it is in `pengrade review`."
                )
            left -= ledger.spent(identity.key, left)
        return left

    @cached_property
    def _earlier(self) -> list[_Ledger | str]:
        """Each ledger, or why there is none."""
        if self.homework.policy.due is None:
            return [_undated(self.homework)]
        ledgers: list[_Ledger | str] = []
        for homework in self.course.before(self.homework):
            try:
                ledgers += self._ledger(homework)
            except PengradeError as error:
                ledgers.append(str(error))
        return ledgers

    def _ledger(self, homework: Homework) -> list[_Ledger]:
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
            basis = book.database.stamp("work"), clock.policy, clock.times, self._roster
            ledger = _ledgers.get(homework.grades)
            if ledger is None or ledger.basis != basis:
                ledger = _new_ledger(homework.name, book, clock, self._roster, self.read, basis)
            elif ledger.marks_stamp != book.database.stamp("marks"):
                ledger = _with_new_marks(ledger, book, self.read)
            _ledgers[homework.grades] = ledger
            return [ledger]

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


def _new_ledger(
    name: str,
    book: Gradebook,
    clock: LateClock,
    roster: CourseRoster,
    read: ReadRows,
    basis: object,
) -> _Ledger:
    rows = read(book, None, clock)
    identities = roster.identities(book, [row.member for row in rows])
    teams = defaultdict(list)
    for row in rows:
        teams[row.member.counted].append((row.member, row.decisions))
    claims, settled, strays = {}, set(), False
    for row in rows:
        identity, late = identities[row.member.id], row.late
        if row.entry or TOTAL in row.decisions:
            settled.add(identity.key)
        if row.entry and row.earned is None and _may_yet_score(row.entry, row.decisions):
            late = clock.days(book.entry(row.member.timed or 0) or row.entry, teams[row.entry.id])
        if row.entry and (late.charged_days or late.unknown):
            claims[identity.key] = _Claim(row.member.id, row.entry.id, late, row.earned)
            strays |= identity.is_stray(row.decisions)
    stamp, marks = book.database.stamp("marks"), _marks(book, claims)
    return _Ledger(name, clock, claims, settled, strays, basis, stamp, marks)


def _undated(homework: Homework) -> str:
    return f"they are spent in order of deadline, and {homework.policy.where} has no `due`."


def _may_yet_score(entry: Entry, decisions: dict[str, Decision]) -> bool:
    return TOTAL not in decisions and not is_accepted(decisions, entry.summary.status)


def _with_new_marks(ledger: _Ledger, book: Gradebook, read: ReadRows) -> _Ledger:
    """TAs mark one homework while the next is reviewed, so a mark must not cost a whole class."""
    marks, claims = _marks(book, ledger.claims), dict(ledger.claims)
    for key, claim in ledger.claims.items():
        if marks.get(claim.entry) != ledger.marks.get(claim.entry):
            rows = read(book, claim.entry, ledger.clock)
            [earned] = (row.earned for row in rows if row.member.id == claim.student)
            claims[key] = claim._replace(earned=earned)
    return replace(ledger, claims=claims, marks=marks, marks_stamp=book.database.stamp("marks"))


def _marks(book: Gradebook, claims: dict[str, _Claim]) -> dict[int, str]:
    query = (
        "SELECT answers.submission, group_concat(answers.question || items || adjustment)"
        " FROM answers JOIN marks ON marks.id = mark"
        " WHERE answers.submission IN (SELECT value FROM json_each(?)) GROUP BY 1"
    )
    return dict(book.database.run(query, as_json([claim.entry for claim in claims.values()])))
