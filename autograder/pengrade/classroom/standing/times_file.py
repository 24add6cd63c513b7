"""The table that a late policy names as `times`: when each student's work came in."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import lru_cache
from pathlib import Path

from pengrade.classroom.gradebook.entries import Member
from pengrade.classroom.lms.directory import id_key
from pengrade.classroom.lms.people import Person
from pengrade.classroom.lms.times import read_time
from pengrade.classroom.roster.class_list import read_roster
from pengrade.classroom.roster.matching import Finder
from pengrade.classroom.standing.policy import LatePolicy
from pengrade.errors import PengradeError
from pengrade.records import Handin
from pengrade.system.advice import A_ROSTER
from pengrade.system.sheets import number

# When work came in, or else how many days after the class's deadline.
Arrival = datetime | int

# Headings as `folded` gives them.
_DAYS_HEADINGS = ("dayslate", "latedays", "days")
_TIME_HEADINGS = ("time", "timestamp", "date")
# Enough for a term of a large class, whose pages would otherwise read every time again.
_REMEMBERED = 50_000
_MOST_DAYS = 10_000

_read_time = lru_cache(_REMEMBERED)(read_time)
_id_key = lru_cache(_REMEMBERED)(id_key)


class TimesFile:
    def __init__(self, path: Path) -> None:
        self.path, self._table = path, read_roster(path)
        sheet, times = self._table.sheet, self._table.time_column
        self._days = sheet.column(*_DAYS_HEADINGS)
        self._times = sheet.column(*_TIME_HEADINGS) if times is None else times
        if self._days is None and self._times is None:
            raise PengradeError(f"{path} needs a column headed Submitted at or Days late.")
        self._owners = lru_cache(_REMEMBERED)(Finder(self._table).owners)
        self._by_key: dict[str, set[Person]] = defaultdict(set)
        for person in self._table.people:
            for key in _key_set([*person.keys, person.file]):
                self._by_key[key].add(person)

    def arrival(self, handin: Handin, team: Sequence[Member], policy: LatePolicy) -> Arrival | None:
        listed = (self._arrival(person, policy) for person in self.lines(handin, team))
        return next((each for each in listed if each is not None), None)

    def lines(self, handin: Handin | None, team: Sequence[Member]) -> list[Person]:
        """The table may know a student by their file, or by any id that a roster has."""
        found = list(self._owners(handin)) if handin else []
        for member in team if len(found) < len(team) else ():
            people = {p for key in keys_of(member, handin) for p in self._by_key.get(key, ())}
            found += people if len(people) == 1 else ()
        return found

    def refuse_strangers(self, known: set[Person], policy: LatePolicy) -> None:
        """A mistyped id would silently spare a late student."""
        for person in self._table.people:
            if person not in known and self._arrival(person, policy):
                raise PengradeError(
                    f"{self.path}, line {person.row.line} matches no one submission. Correct "
                    f"its id, remove the line, or give {A_ROSTER} that has that kind of id."
                )

    def _arrival(self, person: Person, policy: LatePolicy) -> Arrival | None:
        cell = person.row.first_filled(self._days, self._times)
        return read_arrival(cell, policy, f"{self.path}, line {person.row.line}") if cell else None


def times_file(policy: LatePolicy) -> TimesFile:
    path = policy.path.parent / policy.rules.times
    return _read_once(path, path.read_bytes() if path.is_file() else b"")


@lru_cache(maxsize=32)
def _read_once(path: Path, _content: bytes) -> TimesFile:
    return TimesFile(path)


def read_arrival(cell: str, policy: LatePolicy, place: str) -> Arrival:
    days = number(cell)
    # A larger number is a date, as a spreadsheet counts them.
    if days is not None and days <= _MOST_DAYS:
        return math.ceil(days)
    try:
        return _read_time(cell, policy.zone, day_first=policy.rules.day_first)
    except ValueError as error:
        raise PengradeError(f"{place}: {error}.") from error


def keys_of(member: Member, handin: Handin | None) -> set[str]:
    """Each id, login, address and file name that a policy may know a student by."""
    if handin is None:
        return _key_set(member.keys)
    own = [key for student in handin.students for key in (student.id, student.email)]
    plain = [] if own else [handin.file.rpartition(".")[0]]
    return _key_set([*member.keys, handin.file, *own, *plain])


def _key_set(keys: Iterable[str]) -> set[str]:
    return {_id_key(key) for key in keys if key}
