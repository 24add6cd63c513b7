"""A student's slip days, as they may know them.

Work that earns nothing spends none. So that the balance tells no score, unpublished work is taken
to earn full marks.
"""

from collections.abc import Iterable

from msgspec.structs import replace

from pengrade.classroom.site.coursework import Coursework
from pengrade.classroom.standing.lateness import Lateness


def slip_days_spent(works: Iterable[Coursework]) -> dict[str, int]:
    """By homework. Give them in the course's order, from its first."""
    spent: dict[str, int] = {}
    for work in works:
        if work.standing:
            late = work.standing.late
        elif (late := work.lateness_so_far).charged_days:
            late = at_full_marks(work, late, work.course.slip_days - sum(spent.values()))
        spent[work.homework.name] = late.slip_days
    return spent


def at_full_marks(work: Coursework, late: Lateness, slip_days_left: int) -> Lateness:
    """With the slip days that it would use, and the percentage that it would lose."""
    return work.clock.slipped(replace(late, possible=100), max(0, slip_days_left), 100)
