"""How late a piece of work is under a policy, and what that costs."""

import math
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cached_property
from typing import Literal

from msgspec.structs import replace

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.decisions import DAYS_LATE, EXTENSION, Decision
from pengrade.classroom.gradebook.entries import Entry, Member
from pengrade.classroom.lms.directory import id_key
from pengrade.classroom.lms.times import in_zone
from pengrade.classroom.standing.course_place import named_policy, policy_for
from pengrade.classroom.standing.policy import LatePolicy
from pengrade.classroom.standing.times_file import Arrival, keys_of, read_arrival, times_file
from pengrade.errors import PengradeError
from pengrade.records import Handin, Record

NO_TIME = "Nothing says when it came in."

# Each student whose work it is, with the decisions in force on them.
Team = Sequence[tuple[Member, dict[str, Decision]]]


class Lateness(Record, frozen=True, gc=False):
    # Either may be unknown, where the policy goes by days alone.
    handed_in: datetime | None = None
    due: datetime | None = None
    # Past the class's deadline, and how many of those an extension and slip days cover.
    days: int = 0
    extension_days: int = 0
    slip_days: int = 0
    percent_per_day: float = 0
    percent: float = 0
    capped: bool = False
    of: Literal["possible", "earned"] = "possible"
    penalty: float = 0
    # Why it cannot be told. There is then no penalty yet, and export refuses.
    unknown: str = ""
    # What the homework is out of, once there are days to charge.
    possible: float = 0

    @property
    def charged_days(self) -> int:
        return self.days - self.extension_days - self.slip_days


ON_TIME = Lateness()


class LateClock:
    """A late policy, applied. One that cannot be read leaves all lateness unknown."""

    def __init__(self, policy: LatePolicy | None, problem: str = "") -> None:
        self.policy, self.problem = policy, problem
        self.times = times_file(policy) if policy and policy.rules.times else None

    @classmethod
    def sound(cls, book: Gradebook) -> "LateClock":
        """Under the policy of the last export, so that the pages agree with what was uploaded."""
        return cls(policy_for(book, named_policy(book)))

    @classmethod
    def of(cls, book: Gradebook) -> "LateClock":
        """As `sound`, but it keeps a problem with the policy in place of raising it."""
        try:
            return cls.sound(book)
        except PengradeError as error:
            return cls(None, str(error))

    @property
    def penalises(self) -> bool:
        return bool(self.policy and self.policy.penalises)

    def days(self, timed: Entry, team: Team) -> Lateness:
        """With no penalty yet. A team has the longest extension of any of its members."""
        if self.policy is None:
            return Lateness(unknown=self.problem) if self.problem else ON_TIME
        try:
            arrival = self._arrival(self.policy, timed, team)
            if arrival is None:
                raise PengradeError(NO_TIME)
            days = left = _days_past(arrival, 0, self.policy)
            for member, decided in team if days else ():
                for extension in self._granted(self.policy, member, timed.handin, decided):
                    left = min(left, _days_past(arrival, extension, self.policy))
        except PengradeError as error:
            # What costs nothing holds nothing up.
            return Lateness(unknown=str(error)) if self.penalises else ON_TIME
        moment = arrival if isinstance(arrival, datetime) else None
        return Lateness(moment, self.policy.due, days, days - left)

    def charged(self, late: Lateness, earned: float, possible: float) -> Lateness:
        if self.policy is None or not late.charged_days:
            return late
        rules = self.policy.rules
        uncapped = late.charged_days * rules.percent_per_day
        percent = min(uncapped, rules.max_percent)
        penalty = min(earned, percent / 100 * (possible if rules.of == "possible" else earned))
        return replace(
            late,
            percent_per_day=rules.percent_per_day,
            percent=percent,
            capped=percent < uncapped,
            of=rules.of,
            penalty=round(penalty, 6),
            possible=possible,
        )

    def slipped(self, late: Lateness, left: int, earned: float) -> Lateness:
        """Charged again, after the slip days that it needs and has, unless they would not help."""
        plain = Lateness(late.handed_in, late.due, late.days, late.extension_days)
        covered = replace(plain, slip_days=min(left, plain.charged_days))
        choices = (self.charged(each, earned, late.possible) for each in (plain, covered))
        return min(choices, key=lambda each: each.penalty)

    @property
    def usual_deadline(self) -> datetime | None:
        """With the grace."""
        if self.policy is None or self.policy.due is None:
            return None
        return self.policy.due + timedelta(minutes=self.policy.rules.grace_minutes)

    def deadline(self, member: Member, decided: dict[str, Decision]) -> datetime | None:
        """One student's own, with their extension and the grace."""
        if self.policy is None or (due := self.policy.due) is None:
            return None
        granted = self._granted(self.policy, member, None, decided)
        dates = (due + timedelta(days=each) if isinstance(each, int) else each for each in granted)
        return max([due, *dates]) + timedelta(minutes=self.policy.rules.grace_minutes)

    def _arrival(self, policy: LatePolicy, timed: Entry, team: Team) -> Arrival | None:
        handin = timed.handin
        for _, decided in team:
            if DAYS_LATE in decided:
                return int(decided[DAYS_LATE].value)
        if handin.is_receipt:
            return in_zone(datetime.fromisoformat(handin.submitted_at), policy.zone)
        if self.times:
            listed = self.times.arrival(handin, [member for member, _ in team], policy)
            if listed is not None:
                return listed
        if timed.listed_arrival:
            try:
                return read_arrival(
                    timed.listed_arrival, policy, f"In the roster, for {team[0][0].name}"
                )
            except PengradeError as error:
                raise PengradeError(
                    f"{error} Give the sheet in English, or the times in the policy's `times` file."
                ) from error
        if handin.submitted_at:
            return in_zone(datetime.fromisoformat(handin.submitted_at), policy.zone)
        if handin.lms == "canvas":
            return policy.rules.flagged_days if handin.late else 0
        # A times file may list the late students alone.
        return 0 if self.times else None

    def _granted(
        self,
        policy: LatePolicy,
        member: Member,
        handin: Handin | None,
        decided: dict[str, Decision],
    ) -> list[int | datetime]:
        """A person's decision takes the place of the policy's own extension for that student."""
        if given := decided.get(EXTENSION):
            return [given.value if isinstance(given.value, int) else policy.deadline(given.value)]
        keys = keys_of(member, handin) & self._extensions.keys() if self._extensions else ()
        return [self._extensions[key] for key in keys]

    @cached_property
    def _extensions(self) -> dict[str, int | datetime]:
        listed = self.policy.extensions if self.policy else {}
        return {id_key(key): extension for key, extension in listed.items()}


def _days_past(arrival: Arrival, extension: int | datetime, policy: LatePolicy) -> int:
    if isinstance(arrival, int) and isinstance(extension, int):
        return max(0, arrival - extension)
    if policy.due is None:
        raise PengradeError(f"{policy.where} needs `due`, to compare the times of hand-in with.")
    due = policy.due + timedelta(days=extension) if isinstance(extension, int) else extension
    if isinstance(arrival, int):
        return max(0, arrival - _whole_days(due - policy.due))
    # Work that came in at 23:59:40 met a deadline of 23:59.
    overdue = arrival.replace(second=0, microsecond=0) - due
    return _whole_days(overdue - timedelta(minutes=policy.rules.grace_minutes))


def _whole_days(span: timedelta) -> int:
    return max(0, math.ceil(span / timedelta(days=1)))
