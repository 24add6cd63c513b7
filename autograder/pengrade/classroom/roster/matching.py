"""Join hand-ins to a roster by exact ids. What is not certain matches nobody."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from msgspec.structs import replace

from pengrade.classroom.intake.lms_names import read_name
from pengrade.classroom.roster.class_list import Person, Roster
from pengrade.classroom.roster.spreadsheet import folded
from pengrade.records import Handin, Student


@dataclass(frozen=True)
class Matching:
    # By each hand-in's file name. Empty where it matches nobody.
    owners: dict[str, list[Person]]
    missing: list[Person]

    @property
    def unmatched(self) -> list[str]:
        return [file for file, people in self.owners.items() if not people]

    def named(self, handin: Handin) -> Handin:
        """With the roster's name for its owner. Its students stay, as matching goes by them."""
        people = self.owners[handin.file]
        # Gradescope names every partner in full, and the roster may lack one of them.
        if not people or handin.lms == "gradescope":
            return handin
        return replace(handin, roster_name=people[0].group if people[1:] else people[0].name)


def match(handins: Iterable[Handin], roster: Roster) -> Matching:
    finder = _Finder(roster)
    owners = {handin.file: finder.owners(handin) for handin in handins}
    found = {person for people in owners.values() for person in people}
    return Matching(owners, [person for person in roster.people if person not in found])


def id_key(text: str) -> str:
    """An id, whatever its letter case, and without the zeros that spreadsheets drop."""
    return re.sub(r"^0+(?=\d+$)", "", _exact_key(text))


def _exact_key(text: str) -> str:
    return unicodedata.normalize("NFC", text).strip().casefold()


def _name_key(text: str) -> str:
    # An LMS drops punctuation from the names that it puts in file names.
    return folded(unicodedata.normalize("NFC", text))


class _Index:
    def __init__(self, roster: Roster, keys: Callable[[Person], Iterable[str]]) -> None:
        self._exact: dict[str, set[Person]] = defaultdict(set)
        self._without_zeros: dict[str, set[Person]] = defaultdict(set)
        for person in roster.people:
            for key in filter(None, keys(person)):
                self._exact[_exact_key(key)].add(person)
                self._without_zeros[id_key(key)].add(person)

    def only(self, *keys: str) -> list[Person]:
        """The one person whom these keys name. Nobody, if they name several."""
        people: set[Person] = set()
        for key in keys:
            people |= self._exact.get(_exact_key(key)) or self._without_zeros.get(
                id_key(key), set()
            )
        return list(people) if len(people) == 1 else []


class _Finder:
    def __init__(self, roster: Roster) -> None:
        self._lms = roster.lms
        self._by_file = _Index(roster, lambda person: [person.file])
        self._by_lms_id = _Index(roster, lambda person: [person.lms_id])
        self._by_id = _Index(roster, lambda person: [*person.ids, person.email])
        self._by_any = _Index(roster, lambda person: person.keys)
        self._groups: dict[str, list[Person]] = defaultdict(list)
        for person in roster.people:
            if _name_key(person.group):
                self._groups[_name_key(person.group)].append(person)

    def owners(self, handin: Handin) -> list[Person]:
        if assigned := self._by_file.only(handin.file):
            return assigned
        if not handin.students:
            return self._by_any.only(re.sub(r"(?i)\.(ipynb|zip|pdf|html)$", "", handin.file))
        if handin.lms == "gradescope":
            found = (self._by_id.only(each.id, each.email) for each in handin.students)
            return list(dict.fromkeys(person for people in found for person in people))
        if self._lms not in ("", handin.lms):
            return []
        if handin.lms == "moodle":
            return self._moodle_owners(handin.students[0])
        return self._canvas_owners(handin)

    def _moodle_owners(self, student: Student) -> list[Person]:
        # A team's folder carries the group's id, which may also be some participant's.
        if _name_key(student.name) in self._groups:
            return self._team(student.name)
        people = (self._by_lms_id if self._lms else self._by_id).only(student.id)
        if self._lms and not self._groups:
            return people
        return [each for each in people if _is_called(each, student.name)]

    def _canvas_owners(self, handin: Handin) -> list[Person]:
        student = handin.students[0]
        readings = [(student.name, student.id)]
        named = read_name(handin.file)
        if named and re.match(r"\d+_", named.original):
            # In team_1_1234_98765_hw.ipynb, the name is team_1.
            readings.append((f"{student.name}_{student.id}", named.attachment))
        index = self._by_lms_id if self._lms else self._by_id
        found = [(name, person) for name, user in readings for person in index.only(user)]
        if len(found) != 1:
            return []
        [(name, person)] = found
        team = [
            each for each in self._groups.get(_name_key(name), ()) if each.group == person.group
        ]
        return team or [person]

    def _team(self, name: str) -> list[Person]:
        members = self._groups[_name_key(name)]
        if len({person.group for person in members}) == 1:
            return members
        # Team 1.1 and Team 11 differ only in punctuation.
        return [person for person in members if _exact_key(person.group) == _exact_key(name)]


def _is_called(person: Person, name: str) -> bool:
    """Whether every word of a person's name is in a file's. A blind worksheet has no names."""
    return all(_name_key(word) in _name_key(name) for word in person.name.split())
