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
from pengrade.classroom.standing.lateness import LateClock

# Work that comes in at 23:59:40 has met a deadline of 23:59.
_LAST_MINUTE = timedelta(minutes=1)


@dataclass(frozen=True)
class Window:
    # Their student id in the gradebook, if it has one for them.
    member: int | None
    # Their own, with any extension and the grace.
    deadline: datetime | None
    closes: datetime | None
    has_opened: bool
    has_closed: bool
    published: Level
    # What their lateness goes by.
    enrolled: Member
    decided: dict[str, Decision]
    clock: LateClock

    @property
    def takes_work(self) -> bool:
        """Published results tell what the hidden tests found, so they end the hand-ins."""
        return self.has_opened and not self.has_closed and not self.published


def has_passed(deadline: datetime | None, at: datetime) -> bool:
    return deadline is not None and at >= deadline + _LAST_MINUTE


def window(
    store: Database,
    course: Course,
    homework: Homework,
    book: Gradebook | None,
    account: Account,
    at: datetime,
) -> Window:
    """While an extension runs, the homework stays open for that student, and unpublished."""
    number = member_of(book, course, account) if book else None
    unknown = Member(0, Particulars(account.student, (account.email,)), account.name, True)
    member, decided, clock = unknown, {}, clock_for(homework, book if number else None)
    if book and number:
        member = next(iter(book.members(student=number)), unknown)
        decided = in_force(histories(book.database, [number])[number])
    deadline = clock.deadline(member, decided)
    extended = extended_until(homework, clock, member, decided)
    closes = homework.closes and max(homework.closes, extended or deadline or homework.closes)
    is_waiting = extended and not has_passed(extended, at)
    return Window(
        number,
        deadline,
        closes,
        has_opened=not homework.opens or at >= homework.opens,
        has_closed=has_passed(closes, at),
        published="" if is_waiting else publication(store, homework.name).level,
        enrolled=member,
        decided=decided,
        clock=clock,
    )
