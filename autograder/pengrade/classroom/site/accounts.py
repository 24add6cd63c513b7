"""Who belongs to the course: the roster's students, and the staff of course.toml."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Literal

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.database import Database, as_json
from pengrade.classroom.gradebook.enrolment import UNLISTED
from pengrade.classroom.standing.course_file import Course
from pengrade.classroom.standing.course_roster import CourseRoster, course_roster
from pengrade.records import Record, Student

Role = Literal["student", "ta", "instructor"]


class Account(Record, frozen=True):
    id: str
    name: str
    role: Role
    email: str = ""

    @property
    def is_staff(self) -> bool:
        return self.role != "student"

    @property
    def key(self) -> str:
        """Stored with what is theirs. No student has a staff member's, whatever their id."""
        return f"{'staff' if self.is_staff else 'student'}:{self.id}"

    @property
    def student(self) -> Student:
        return Student(self.id, self.name, self.email)


def accounts(course: Course) -> Mapping[str, Account]:
    """By key, the staff first."""
    return _accounts(course, course_roster(course))


def member_of(book: Gradebook, course: Course, account: Account) -> int | None:
    """Their student id in this gradebook, unless it has never heard of them."""
    roster = course_roster(course)

    def by_key() -> dict[str, int]:
        found = roster.identities(book, book.members()) if roster else {}
        return {each.key: number for number, each in found.items() if each.known}

    [size] = book.database.run("SELECT max(id), (SELECT max(id) FROM rosters) FROM students")
    known = book.database.kept("members", by_key, basis=(roster, size))
    if account.id in known:
        return known[account.id]
    rows = book.database.run(
        "SELECT id FROM students WHERE key = ?", f"{UNLISTED}site:{account.id}"
    )
    return int(rows[0][0]) if rows else None


def carry_over(store: Database, unlisted: Account, listed: Account) -> None:
    """What a student did before the roster had them stays theirs, under the roster's id."""
    query = "SELECT 1 FROM receipts WHERE account = ? AND student = ? LIMIT 1"
    if unlisted.key != listed.key and store.run(query, unlisted.key, as_json(unlisted.student)):
        with store.transaction():
            for table in ("receipts", "hints", "requests"):
                change = f"UPDATE OR IGNORE {table} SET account = ? WHERE account = ?"
                store.run(change, listed.key, unlisted.key)


@lru_cache(maxsize=4)
def _accounts(course: Course, roster: CourseRoster | None) -> Mapping[str, Account]:
    staff = [Account(key, each.name or key, each.role) for key, each in course.staff.items()]
    people = roster.people.items() if roster else ()
    students = [Account(key, each.name or key, "student", each.email) for key, each in people]
    return {each.key: each for each in (*staff, *students)}
