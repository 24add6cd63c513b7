"""What one homework's gradebook asks of the slip days, kept between requests.

Other processes write that gradebook, so its stamps are read each time. TAs also mark one homework
while the next is reviewed, so a mark or a decision costs only the students whom it touches.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Protocol

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.database import as_json
from pengrade.classroom.gradebook.decisions import (
    TOTAL,
    Decision,
    in_force,
    is_accepted,
    last_words,
)
from pengrade.classroom.gradebook.entries import Entry, Member
from pengrade.classroom.standing.course_roster import CourseRoster, Identity
from pengrade.classroom.standing.lateness import LateClock, Lateness
from pengrade.errors import PengradeError

# Beyond this many students, it is quicker to read the whole class.
_FEW = 100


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


class _Line(NamedTuple):
    entry: int | None
    # They have neither work nor a total.
    absent: bool
    # None unless the work is late, or may be.
    late: Lateness | None = None
    earned: float | None = None
    stray: bool = False


class _Review(NamedTuple):
    """What people have done in `review`."""

    stamp: str
    # By student.
    decisions: dict[int, list[Decision]]
    # By attempt, for late work alone.
    marks: dict[int, str]


@dataclass(frozen=True)
class Ledger:
    name: str
    clock: LateClock
    # All that it was worked out from, apart from the review.
    basis: object
    review: _Review
    # Both by student id.
    identities: dict[int, Identity]
    lines: dict[int, _Line]

    def spent(self, key: str, left: int) -> int:
        """By the student with this identity. Raises PengradeError where that is not known."""
        line = self._by_key.get(key, _Line(None, absent=True))
        if line.absent and self._has_late_strays:
            raise PengradeError(
                f"{self.name} has late work that matches nobody, and may be theirs. "
                "Settle it in that homework's review."
            )
        if line.late is None:
            return 0
        if line.late.unknown:
            raise PengradeError(f"their lateness in {self.name} is unknown. {line.late.unknown}")
        if line.earned is None:
            raise PengradeError(
                f"their work for {self.name} is late, and has no score yet. "
                "Settle it in that homework's review."
            )
        return self.clock.slipped(line.late, left, line.earned).slip_days

    @cached_property
    def _by_key(self) -> dict[str, _Line]:
        return {self.identities[student].key: line for student, line in self.lines.items()}

    @cached_property
    def _has_late_strays(self) -> bool:
        return any(line.stray for line in self.lines.values())


# By folder. A ledger is replaced whole, so threads need no lock.
_kept: dict[Path, Ledger] = {}


def ledger_of(book: Gradebook, clock: LateClock, roster: CourseRoster, read: ReadRows) -> Ledger:
    """Call it within one transaction."""
    basis = book.database.stamp("work"), clock.policy, clock.times, roster
    ledger = _kept.get(book.folder)
    if ledger and ledger.basis == basis:
        if ledger.review.stamp == book.database.stamp("review"):
            return ledger
        identities, lines = ledger.identities, _revised(ledger, book, read)
    else:
        rows = read(book, None, clock)
        identities = roster.identities(book, [row.member for row in rows])
        lines = dict(_lines(book, rows, clock, identities))
    ledger = Ledger(book.folder.name, clock, basis, _review(book, lines), identities, lines)
    _kept[book.folder] = ledger
    return ledger


def _revised(ledger: Ledger, book: Gradebook, read: ReadRows) -> dict[int, _Line]:
    old, new, lines = ledger.review, _review(book, ledger.lines), dict(ledger.lines)
    entries = set()
    for student, line in ledger.lines.items():
        decided = new.decisions.get(student, [])
        if line.entry is None:
            lines[student] = _Line(None, absent=TOTAL not in in_force(decided))
        elif decided != old.decisions.get(student, []) or (
            new.marks.get(line.entry) != old.marks.get(line.entry)
        ):
            entries.add(line.entry)
    for only in entries if len(entries) <= _FEW else [None]:
        lines.update(_lines(book, read(book, only, ledger.clock), ledger.clock, ledger.identities))
    return lines


def _lines(
    book: Gradebook, rows: Sequence[Row], clock: LateClock, identities: dict[int, Identity]
) -> Iterator[tuple[int, _Line]]:
    for row in rows:
        member, entry, late = row.member, row.entry, row.late
        if entry and row.earned is None and _may_yet_score(entry, row.decisions):
            team = [(each.member, each.decisions) for each in rows if each.entry is entry]
            late = clock.days(book.entry(member.timed or 0) or entry, team)
        if late.charged_days or late.unknown:
            stray = identities[member.id].is_stray(row.decisions)
            yield member.id, _Line(member.counted, False, late, row.earned, stray)
        else:
            yield member.id, _Line(member.counted, not entry and TOTAL not in row.decisions)


def _may_yet_score(entry: Entry, decisions: dict[str, Decision]) -> bool:
    return TOTAL not in decisions and not is_accepted(decisions, entry.summary.status)


def _review(book: Gradebook, lines: dict[int, _Line]) -> _Review:
    marks = book.database.run(
        "SELECT answers.submission, group_concat(answers.question || items || adjustment)"
        " FROM answers JOIN marks ON marks.id = mark"
        " WHERE answers.submission IN (SELECT value FROM json_each(?)) GROUP BY 1",
        as_json([line.entry for line in lines.values() if line.late]),
    )
    return _Review(book.database.stamp("review"), last_words(book.database), dict(marks))
