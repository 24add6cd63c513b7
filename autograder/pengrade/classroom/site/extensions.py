"""Whose deadline is later than the class's, and until when."""

from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.decisions import EXTENSION, Decision, in_force, last_words
from pengrade.classroom.gradebook.entries import Member
from pengrade.classroom.standing.course_file import Homework
from pengrade.classroom.standing.course_place import named_policy
from pengrade.classroom.standing.lateness import LateClock
from pengrade.classroom.standing.policy import DEFAULT_FILE_NAME


class Extension(NamedTuple):
    member: Member
    # None if it moves nothing, as when the class's deadline has since overtaken it.
    until: datetime | None
    # None if a file gives it.
    decision: Decision | None


def clock_for(homework: Homework, book: Gradebook | None) -> LateClock:
    """Finding the course again is slow, and only a policy file can change what it says."""
    has_file = book and (named_policy(book) or (book.folder / DEFAULT_FILE_NAME).exists())
    own = LateClock.of(book) if book and has_file else None
    return own if own and own.policy else LateClock(homework.policy)


def extended_until(
    homework: Homework, clock: LateClock, member: Member, decided: dict[str, Decision]
) -> datetime | None:
    """With no `due`, an extension counts from `closes`."""
    if clock.policy and not clock.policy.due:
        clock = LateClock(replace(clock.policy, due=homework.closes))
    deadline, usual = clock.deadline(member, decided), clock.usual_deadline
    return deadline if deadline and usual and deadline > usual else None


def extensions(homework: Homework, book: Gradebook) -> list[Extension]:
    clock, found = clock_for(homework, book), []
    given = last_words(book.database, f"subject = '{EXTENSION}'")
    for member in book.members():
        decided = in_force(given.get(member.id, ()))
        if (until := extended_until(homework, clock, member, decided)) or decided:
            found.append(Extension(member, until, decided.get(EXTENSION)))
    return sorted(found, key=lambda each: each.member.name)
