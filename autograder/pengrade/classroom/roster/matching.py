"""Join hand-ins to a roster. What is not certain matches nobody."""

from pengrade.classroom.lms.directory import Directory, name_words
from pengrade.classroom.lms.people import Person, Roster
from pengrade.classroom.lms.registry import SOURCE_BY_NAME
from pengrade.classroom.roster.typed_names import named_in
from pengrade.records import Handin, Student


class Finder:
    def __init__(self, roster: Roster) -> None:
        self._directory = Directory(roster)

    def owners(self, handin: Handin) -> list[Person]:
        """One person, the members of a team, or nobody."""
        if handin.is_receipt:
            return self._signed_in(handin.students[0])
        if assigned := self._directory.by_file.only(handin.file):
            return assigned
        if handin.lms and handin.students:
            return SOURCE_BY_NAME[handin.lms].owners(handin, self._directory)
        return named_in(handin.file, self._directory)

    def _signed_in(self, student: Student) -> list[Person]:
        """On a list other than the course's, the same id may be somebody else's."""
        directory = self._directory
        by_id = directory.by_any.everyone(student.id)
        by_email = directory.by_id.everyone(student.email)
        named = {each for each in by_id if each.name in ("", student.name)}
        named |= by_id & directory.called(name_words(student.name))
        exact = {each for each in named if each.student.key == student.id}
        # All that is known of someone who came by a hub's group is their login.
        is_login = student == Student(student.id, student.id)
        by_login = set(directory.by_id.only(student.id)) if is_login else set()
        signs = (by_id & by_email, exact, named, by_email, by_login)
        sure = (each for each in signs if len(each) == 1)
        return list(next(sure, ()))
