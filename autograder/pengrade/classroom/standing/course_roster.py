"""The course's roster, and who each gradebook's students are on it.

A gradebook may go by another list, such as a Moodle worksheet, whose ids hold for one assignment.
"""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.decisions import TOTAL, Decision, is_accepted
from pengrade.classroom.gradebook.enrolment import UNLISTED
from pengrade.classroom.gradebook.entries import Member
from pengrade.classroom.lms.directory import Directory, id_key, name_words
from pengrade.classroom.lms.people import Person, Roster
from pengrade.classroom.roster.class_list import parse_roster
from pengrade.classroom.standing.course_file import Course
from pengrade.classroom.standing.last_good import read_or_last_good
from pengrade.errors import PengradeError
from pengrade.system.advice import AS_ROSTER
from pengrade.system.sheets import sheet_bytes

_FACT = "course_roster"


class _Taken(NamedTuple):
    digest: str
    # By student id, the key of everyone who came from the course's roster, then or before.
    keys: dict[int, str]


class Identity(NamedTuple):
    # The same in every gradebook of the course.
    key: str
    # The course's roster has them, or had. Otherwise they may be anyone, under another name.
    known: bool

    def is_stray(self, decisions: dict[str, Decision]) -> bool:
        """Their work could be another student's, and no person has said otherwise."""
        total = decisions.get(TOTAL)
        dismissed = total and total.kind in ("zero", "excuse")
        return not (self.known or dismissed or is_accepted(decisions, "unmatched"))


class CourseRoster:
    def __init__(self, roster: Roster, digest: str) -> None:
        self.roster, self._digest, self._directory = roster, digest, Directory(roster)
        self._keys = {each: each.student.key or each.file for each in roster.people}
        self.people = {key: person for person, key in self._keys.items()}

    def key_of(self, login: str) -> str | None:
        """The one person who has this id, login or email."""
        return self._one(self._directory.by_id.only(login))

    def mentions(self, login: str) -> bool:
        return bool(self._directory.by_any.everyone(login))

    def give_to(self, book: Gradebook) -> bool:
        """Unless the gradebook has it, or would lose a sheet that was given as --roster."""
        database = book.database
        with database.transaction():
            taken = database.fact(_FACT, _Taken) or _Taken("", {})
            if taken.digest == self._digest or self._would_push_out(book, taken):
                return False
            book.register.remember(self.roster)
            ids = book.register.rosters[0].ids
            keys = {number: each.student.key or each.file for each, number in ids.items()}
            database.set_fact(_FACT, _Taken(self._digest, taken.keys | keys))
        return True

    def identities(self, book: Gradebook, members: Iterable[Member]) -> dict[int, Identity]:
        """By student id, for a whole class."""
        taken = book.database.fact(_FACT, _Taken) or _Taken("", {})
        members, origins = list(members), _origins(book)
        listed = [each for each in members if not origins[each.id].startswith(UNLISTED)]
        # A key that has left the roster is tried late, as the student's id may have been corrected.
        signs: list[Callable[[Member], str | None]] = [
            lambda each: key if (key := taken.keys.get(each.id)) in self.people else None,
            lambda each: self._one(self._directory.by_id.only(each.student.email)),
            lambda each: self._one(self._directory.by_id.only(*each.particulars.aliases)),
            lambda each: self._by_lms_id(each, origins[each.id]),
            lambda each: taken.keys.get(each.id),
            lambda each: self._by_name(each, origins[each.id]),
        ]
        found: dict[str, int] = {}
        for sign in signs:
            claims, done = defaultdict(list), set(found.values())
            for member in listed:
                if member.id not in done and (key := sign(member)) and key not in found:
                    claims[key].append(member.id)
            found |= {key: ids[0] for key, ids in claims.items() if len(ids) == 1}
        known = {number: Identity(key, True) for key, number in found.items()}
        return known | _own_identities([m for m in members if m.id not in known], origins)

    def _would_push_out(self, book: Gradebook, taken: _Taken) -> bool:
        """A roster takes the place of one of its kind, or of one that it does not know."""
        for lms, path, content in book.database.run("SELECT lms, path, content FROM rosters"):
            if _digest(content) in (taken.digest, self._digest):
                continue
            if lms == self.roster.lms:
                return True
            people = parse_roster(Path(path), content).people
            shared = sum(bool(self._directory.by_id.only(*p.ids, p.email)) for p in people)
            if 2 * shared <= len(people):
                return True
        return False

    def _by_lms_id(self, member: Member, origin: str) -> str | None:
        people = self._directory.by_any.only(member.student.id)
        if self.roster.lms and origin.startswith(f"{self.roster.lms}:"):
            return self._one(self._directory.by_lms_id.only(member.student.id))
        return self._one(set(people) & self._directory.called(name_words(member.student.name)))

    def _by_name(self, member: Member, origin: str) -> str | None:
        """On two lists of one kind, a namesake with another id is somebody else."""
        if origin.startswith(f"{self.roster.lms}:"):
            return None
        return self._one(self._directory.called(name_words(member.student.name)))

    def _one(self, people: Iterable[Person]) -> str | None:
        keys = [self._keys[each] for each in people]
        return keys[0] if len(keys) == 1 else None


def course_roster(course: Course) -> CourseRoster | None:
    if course.roster is None:
        return None
    read, parse = partial(_content, course.roster, course), partial(_parse, course.roster)
    return read_or_last_good(course.path.parent, "roster", read, parse)


def _content(path: Path, course: Course) -> bytes:
    if not path.is_file():
        raise PengradeError(
            f"In {course.path}, `roster` names {path}, which is not a file. "
            "Save the class list there, or correct the name."
        )
    return sheet_bytes(path)


def identities(
    roster: CourseRoster | None, book: Gradebook, members: list[Member]
) -> dict[int, Identity]:
    """With no roster for the course, whoever a gradebook's own roster has named is known."""
    if roster:
        return roster.identities(book, members)
    origins = _origins(book)
    own = _own_identities(members, origins).items()
    return {n: Identity(each.key, not origins[n].startswith(UNLISTED)) for n, each in own}


@lru_cache(maxsize=4)
def _parse(path: Path, content: bytes) -> CourseRoster:
    roster = parse_roster(path, content)
    timed = roster.time_column is not None or roster.sheet.column("dayslate") is not None
    if timed or roster.lms == "moodle":
        raise PengradeError(
            f"{path} is the sheet of one assignment, so it cannot be the course's `roster`. "
            f"Use a list of ids, names and emails there, and give this one to `grade` {AS_ROSTER}."
        )
    return CourseRoster(roster, _digest(content))


def _own_identities(members: list[Member], origins: dict[int, str]) -> dict[int, Identity]:
    """By whatever of their own is likeliest to be the same in the next homework."""
    found: dict[str, int] = {}
    for member in members:
        origin, student = origins[member.id].removeprefix(UNLISTED), member.student
        if origin.startswith("moodle:"):
            origin = student.name
        # No roster's key has a line break.
        key = f"\n{id_key(student.email or origin)}"
        found[f"{key}\n{member.id}" if key in found else key] = member.id
    return {number: Identity(key, False) for key, number in found.items()}


def _origins(book: Gradebook) -> dict[int, str]:
    """By student id: the kind of list that named them last, and their key on it."""
    return dict(book.database.run("SELECT id, key FROM students"))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
