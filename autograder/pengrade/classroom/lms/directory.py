"""Look people up on a roster. A key that could name two of them names nobody."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property

from pengrade.classroom.lms.people import Person, Roster
from pengrade.system.sheets import folded

Keys = Callable[[Person], Iterable[str]]


def id_key(text: str) -> str:
    """An id, whatever its letter case, and without the zeros that spreadsheets drop."""
    key = _exact_key(text)
    return (key.lstrip("0") or "0") if key.isdecimal() else key


def name_key(text: str) -> str:
    # An LMS drops punctuation from the names that it puts in file names.
    return folded(unicodedata.normalize("NFC", text))


def name_words(text: str) -> list[str]:
    return [key for word in re.split(r"[\s,_]+", text) if (key := name_key(word))]


def _exact_key(text: str) -> str:
    return unicodedata.normalize("NFC", text).strip().casefold()


class Index:
    def __init__(self, people: Iterable[Person], keys: Keys) -> None:
        self._exact: dict[str, set[Person]] = defaultdict(set)
        self._without_zeros: dict[str, set[Person]] = defaultdict(set)
        for person in people:
            for key in filter(None, keys(person)):
                self._exact[_exact_key(key)].add(person)
                self._without_zeros[id_key(key)].add(person)

    def everyone(self, key: str) -> set[Person]:
        return self._exact.get(_exact_key(key)) or self._without_zeros.get(id_key(key), set())

    def only(self, *keys: str) -> list[Person]:
        """The one person whom these keys name. Nobody, if they name several."""
        named = [self.everyone(key) for key in keys]
        if any(len(people) > 1 for people in named):
            return []
        people = set().union(*named)
        return list(people) if len(people) == 1 else []


class Teams:
    def __init__(self, people: Iterable[Person], team_of: Callable[[Person], str]) -> None:
        self._teams: dict[str, dict[str, list[Person]]] = {}
        for person in people:
            if key := name_key(team := team_of(person)):
                self._teams.setdefault(key, {}).setdefault(_exact_key(team), []).append(person)

    def __bool__(self) -> bool:
        return bool(self._teams)

    def __contains__(self, name: str) -> bool:
        return name_key(name) in self._teams

    def members(self, name: str) -> list[Person]:
        alike = self._teams.get(name_key(name), {})
        if len(alike) == 1:
            return list(*alike.values())
        # Team 1.1 and Team 11 differ only in punctuation.
        return list(alike.get(_exact_key(name), ()))

    def around(self, person: Person, name: str) -> list[Person]:
        """The person's whole team if this is its name, and otherwise the person alone."""
        alike = self._teams.get(name_key(name), {})
        return list(alike.get(_exact_key(person.group), [person]))


def _letters(name: str) -> str:
    return "".join(sorted(name_key(name)))


class Directory:
    def __init__(self, roster: Roster) -> None:
        self.roster = roster
        self.by_file = Index(roster.people, lambda person: [person.file])
        self.by_lms_id = Index(roster.people, lambda person: [person.lms_id])
        self.by_id = Index(roster.people, lambda person: [*person.ids, person.email])
        self.by_any = Index(roster.people, lambda person: person.keys)
        self.teams = Teams(roster.people, lambda person: person.group)
        self._teams_by_column: dict[int, Teams] = {}

    def by_number_in(self, lms: str) -> Index:
        """For an LMS's internal numbers, which mean nothing on another LMS's sheet."""
        if self.roster.lms == lms:
            return self.by_lms_id
        return self.by_id if self.roster.lms in ("", "gradescope") else Index((), lambda _: ())

    def teams_in(self, column: int) -> Teams:
        if column not in self._teams_by_column:
            teams = Teams(self.roster.people, lambda person: person.row.text(column))
            self._teams_by_column[column] = teams
        return self._teams_by_column[column]

    def called(self, words: Iterable[str]) -> set[Person]:
        """Those whose whole name is these words, in any order."""
        return self._by_name.everyone(" ".join(sorted(words)))

    def spelt_with(self, letters: str) -> list[Person]:
        """Those whose name has just these letters, as when its words are run together."""
        return self._by_letters.get(_letters(letters), [])

    @cached_property
    def _by_letters(self) -> dict[str, list[Person]]:
        found: dict[str, list[Person]] = {}
        for person in filter(lambda each: each.name, self.roster.people):
            found.setdefault(_letters(person.name), []).append(person)
        return found

    @cached_property
    def by_name_word(self) -> Index:
        return Index(self.roster.people, lambda person: name_words(person.name))

    @cached_property
    def _by_name(self) -> Index:
        return Index(self.roster.people, lambda each: [" ".join(sorted(name_words(each.name)))])
