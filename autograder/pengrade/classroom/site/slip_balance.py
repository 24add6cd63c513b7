"""A student's slip days, as they may know them.

Work that earns nothing spends none. So that the balance tells no score, unpublished work is taken
to earn full marks.
"""

from collections.abc import Callable

from msgspec.structs import replace

from pengrade.classroom.site.coursework import Coursework
from pengrade.classroom.standing.course_file import Homework
from pengrade.classroom.standing.lateness import Lateness
from pengrade.classroom.standing.slip_days import Term
from pengrade.classroom.standing.totals import before_slip_days
from pengrade.errors import PengradeError

WorkOn = Callable[[Homework], Coursework]


def slip_days_before(work: Coursework, work_on: WorkOn) -> int | None:
    """What earlier homeworks have left them. None where export could not count that either."""

    def unpublished(name: str, left: int) -> int | None:
        earlier = work_on(work.course.homeworks[name])
        if earlier.standing:
            return None
        return at_full_marks(earlier, earlier.lateness_so_far, left).slip_days

    term, who = Term(work.course, work.homework, before_slip_days), work.account
    try:
        return term.left(who.id if who.id in term.roster.people else None, who.name, unpublished)
    except PengradeError:
        return None


def slip_days_used(work: Coursework, work_on: WorkOn) -> int | None:
    """By this homework. None while they cannot be counted."""
    if work.standing:
        return None if work.standing.late.unknown else work.standing.late.slip_days
    late = work.lateness_so_far
    if not at_full_marks(work, late, work.course.slip_days).slip_days:
        return 0
    left = slip_days_before(work, work_on)
    return None if left is None else at_full_marks(work, late, left).slip_days


def at_full_marks(work: Coursework, late: Lateness, slip_days_left: int) -> Lateness:
    """With the slip days that it would use, and the percentage that it would lose."""
    return work.clock.slipped(replace(late, possible=100), slip_days_left, 100)
