"""Join hand-ins to a roster. What is not certain matches nobody."""

from pengrade.classroom.lms.directory import Directory
from pengrade.classroom.lms.people import Person, Roster
from pengrade.classroom.lms.registry import SOURCE_BY_NAME
from pengrade.classroom.roster.typed_names import named_in
from pengrade.records import Handin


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
