"""Join hand-ins to a roster. What is not certain matches nobody."""

from collections.abc import Iterable
from dataclasses import dataclass

from msgspec.structs import replace

from pengrade.classroom.lms.directory import Directory, id_key
from pengrade.classroom.lms.people import Person, Roster
from pengrade.classroom.lms.registry import SOURCE_BY_NAME
from pengrade.classroom.roster.typed_names import named_in
from pengrade.records import Handin

__all__ = ["Finder", "Matching", "id_key", "match"]


class Finder:
    def __init__(self, roster: Roster) -> None:
        self._directory = Directory(roster)

    def owners(self, handin: Handin) -> list[Person]:
        """One person, the members of a team, or nobody."""
        if assigned := self._directory.by_file.only(handin.file):
            return assigned
        if handin.lms and handin.students:
            return SOURCE_BY_NAME[handin.lms].owners(handin, self._directory)
        return named_in(handin.file, self._directory)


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
    finder = Finder(roster)
    owners = {handin.file: finder.owners(handin) for handin in handins}
    found = {person for people in owners.values() for person in people}
    return Matching(owners, [person for person in roster.people if person not in found])
