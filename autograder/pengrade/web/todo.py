"""What needs a person, as one queue. A decided item keeps its place, so it can be taken back."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from pengrade.classroom.gradebook.decisions import ATTEMPT, CONCERN, DAYS_LATE, OWNER, Decision
from pengrade.classroom.standing.causes import counted_reason
from pengrade.classroom.standing.concerns import CONCERNS, open_reason
from pengrade.classroom.standing.holds import HoldStanding
from pengrade.classroom.standing.lateness import NO_TIME, LateClock
from pengrade.classroom.standing.slip_days import NO_SLIP_DAYS
from pengrade.classroom.standing.totals import Standing

# Beside an acceptance, the subject of the decision that answers a concern.
_OWN_SUBJECTS = {"attempts": [ATTEMPT], "late": [DAYS_LATE]}


class Item(NamedTuple):
    """One concern about one attempt, or about a student with none. A team's comes once."""

    concern: str
    # One of those for whom it still waits, if it does.
    row: Standing
    # Why it waits. Empty once it does not.
    waiting: str
    # What settled it, unless that was marking or grading.
    decision: Decision | None = None
    hold: HoldStanding | None = None

    @property
    def is_gone(self) -> bool:
        """Nothing is left of it, and it is listed only because a TA is looking at it."""
        return not (self.waiting or self.decision or self.hold)

    @property
    def is_personal(self) -> bool:
        """A student who has changed teams chooses apart from those who share their work."""
        decision = self.decision
        is_picked = bool(decision and decision.kind == "pick" and decision.personal)
        return self.concern == "attempts" and (self.row.member.doubt == "team" or is_picked)

    @property
    def undoable(self) -> Decision | None:
        """What settled it, or the score that was set before the work changed, or set again."""
        if self.concern == "changed" and not self.decision:
            scores = filter(None, [self.row.override, *self.row.overrides.values()])
            return _latest(*(each for each in scores if each.stale or self.is_gone))
        return self.decision

    @property
    def subject(self) -> str:
        return self.hold.subject if self.hold else ""

    @property
    def reason(self) -> str:
        """Why it came to need a person, where that can still be told."""
        return self.waiting or _undecided_reason(self.row, self.concern)


class Group(NamedTuple):
    concern: str
    # The reason that these holds share. Empty for any other concern.
    cause: str
    items: list[Item]

    @property
    def title(self) -> str:
        if self.cause:
            return counted_reason(len(self.items), self.cause)
        return CONCERNS[self.concern].title

    @property
    def waiting(self) -> list[Item]:
        return [item for item in self.items if item.waiting]

    @property
    def version(self) -> str:
        """Changes when an item comes, goes, or is decided or graded again."""
        real = (item.row for item in self.items if not item.is_gone)
        return _digest([(row.member.id, row.version) for row in real])

    @property
    def work(self) -> str:
        """As `version`, but decisions leave it alone."""
        return _digest([work_of(item.row) for item in self.items])


class Queue:
    def __init__(
        self,
        rows: Sequence[Standing],
        clock: LateClock,
        *,
        has_roster: bool,
        keep: tuple[str, int] = ("", 0),
    ) -> None:
        """`keep` is a concern and a student whose item stays, even if nothing is left of it."""
        self.rows, self._clock, self._has_roster, self._keep = rows, clock, has_roster, keep
        self._rescored = {
            row.member.id for row in rows if row.decisions and (row.override or row.overrides)
        }
        self.problems = policy_problems(rows, clock)
        self.groups = [group for key in CONCERNS for group in self._groups(key) if group.items]
        self.items = [item for group in self.groups for item in group.items]

    def team(self, row: Standing) -> list[Standing]:
        counted = row.member.counted
        return [each for each in self.rows if each.member.counted == counted] if counted else [row]

    def group_of(self, item: Item) -> Group:
        key = item.concern, item.hold.hold.reason if item.hold else ""
        return next(group for group in self.groups if (group.concern, group.cause) == key)

    def _groups(self, key: str) -> list[Group]:
        found: dict[tuple[int, str], Item] = {}
        for item in self._holds() if key == "held" else self._items(key):
            member = item.row.member
            shared = None if item.is_personal else member.counted
            place = shared or -member.id, item.subject
            if place not in found or (item.waiting and not found[place].waiting):
                found[place] = item
        causes = defaultdict(list)
        for item in found.values():
            causes[item.hold.hold.reason if item.hold else ""].append(item)
        groups = (Group(key, cause, items) for cause, items in causes.items())
        return sorted(groups, key=lambda group: -len(group.items))

    def _holds(self) -> Iterator[Item]:
        for row in self.rows:
            for each in row.holds:
                if not each.settled_by:
                    yield Item("held", row, each.hold.reason, None, each)
                    continue
                decision = _latest(row.decisions.get(each.subject), row.override)
                if not decision and each.settled_by == "override":
                    decision = _latest(*map(row.overrides.get, each.hold.questions))
                yield Item("held", row, "", decision, each)

    def _items(self, key: str) -> Iterator[Item]:
        if key == "unmatched" and not self._has_roster:
            return
        kept = self._keep[1] if self._keep[0] == key else None
        subjects = {CONCERN + key, *_OWN_SUBJECTS.get(key, ())}
        if key == ("unmatched" if self._has_roster else "attempts"):
            subjects.add(OWNER)
        reason = CONCERNS[key].reason
        for row in self.rows:
            if (why := reason(row)) and (not row.decisions or open_reason(row, key)):
                if why not in self.problems:
                    yield Item(key, row, why)
            elif row.decisions and (decision := self._settling(row, key, subjects)):
                yield Item(key, row, "", decision)
            elif row.member.id == kept:
                yield Item(key, row, "")

    def _settling(self, row: Standing, key: str, subjects: set[str]) -> Decision | None:
        """The latest of the decisions on these subjects, and on a score that ended the concern."""
        is_rescored = row.member.id in self._rescored and self._applied(row, key)
        if not is_rescored and subjects.isdisjoint(row.decisions):
            return None
        given = (each for each in row.decisions.values() if each.subject in subjects)
        own = [each for each in given if not (each.stale and each.kind == "accept")]
        if is_rescored:
            return _latest(*own, row.override) or _latest(*row.overrides.values())
        return _latest(*own)

    def _applied(self, row: Standing, key: str) -> bool:
        """Whether the concern would be there, but for a decision on the score."""
        if key == "late" and row.entry:
            # A standing does not work out how late a zero or an excusal was.
            return self._clock.days(row.entry, [(row.member, row.decisions)]).unknown == NO_TIME
        return bool(_undecided_reason(row, key))


def policy_problems(rows: Sequence[Standing], clock: LateClock) -> list[str]:
    """What is wrong with the late policy itself, which no decision on a student would mend."""
    if clock.problem:
        return [clock.problem]
    unknown = {row.member.counted: row.late.unknown for row in rows if row.late.unknown}
    shared = [
        why for why, count in Counter(unknown.values()).items() if count > 1 and why != NO_TIME
    ]
    slips = [row.late.unknown for row in rows if row.late.unknown.startswith(NO_SLIP_DAYS)]
    return list(dict.fromkeys(shared + slips))


def open_concerns(
    row: Standing, keys: Iterable[str], problems: Sequence[str], *, has_roster: bool
) -> dict[str, str]:
    """By concern, why this student waits in the queue."""
    reasons = ((key, open_reason(row, key)) for key in keys if has_roster or key != "unmatched")
    return {key: why for key, why in reasons if why and why not in problems}


def work_of(row: Standing) -> str:
    return f"{row.entry.id} {row.entry.graded_at}" if row.entry else f"none {row.member.id}"


def _undecided_reason(row: Standing, key: str) -> str:
    return CONCERNS[key].reason(replace(row, decisions={}))


def _latest(*decisions: Decision | None) -> Decision | None:
    return max(filter(None, decisions), key=lambda each: each.id, default=None)


def _digest(parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]
