"""What one student may do and see of one homework, at one moment."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.database import Database
from pengrade.classroom.gradebook.decisions import Decision, histories, in_force
from pengrade.classroom.gradebook.entries import Member, Particulars
from pengrade.classroom.site.accounts import Account, member_of
from pengrade.classroom.site.extensions import clock_for, extended_until
from pengrade.classroom.site.publishing import Level, publication
from pengrade.classroom.standing.course_file import Course, Homework

# Work that comes in at 23:59:40 has met a deadline of 23:59.
_LAST_MINUTE = timedelta(minutes=1)


def has_passed(deadline: datetime | None, at: datetime) -> bool:
    return deadline is not None and at >= deadline + _LAST_MINUTE


@dataclass
class Window:
    """While an extension runs, the homework stays open for that student, and unpublished."""

    store: Database
    course: Course
    homework: Homework
    book: Gradebook | None
    account: Account
    at: datetime

    def __post_init__(self) -> None:
        book, homework, who = self.book, self.homework, self.account
        number = member_of(book, self.course, who) if book else None
        # Its id is 0 if the gradebook has yet to hear of them.
        self.member = Member(0, Particulars(who.student, (who.email,)), who.name, True)
        self.decided: dict[str, Decision] = {}
        if book and number:
            self.member = next(iter(book.members(student=number)), self.member)
            self.decided = in_force(histories(book.database, [number])[number])
        self.clock = clock_for(homework, book if number else None)
        # Their own, with any extension and the grace.
        self.deadline = self.clock.deadline(self.member, self.decided)
        extended = extended_until(homework, self.clock, self.member, self.decided)
        own_end = extended or self.deadline
        self.closes = homework.closes and max(homework.closes, own_end or homework.closes)
        self.has_opened = not homework.opens or self.at >= homework.opens
        self.has_closed = has_passed(self.closes, self.at)
        is_waiting = extended and not has_passed(extended, self.at)
        self.published: Level = "" if is_waiting else publication(self.store, homework.name).level

    @property
    def is_released(self) -> bool:
        return bool(self.book or self.homework.release_stamp())

    @property
    def is_visible(self) -> bool:
        return self.is_released and self.has_opened
