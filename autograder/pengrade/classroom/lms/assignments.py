"""Find a homework's column on a sheet that has one for each of a course's assignments."""

from dataclasses import dataclass

from pengrade.classroom.lms.grades import Target
from pengrade.classroom.lms.people import Roster
from pengrade.errors import PengradeError
from pengrade.system.advice import AS_ASSIGNMENT
from pengrade.system.sheets import folded, number
from pengrade.system.terminal import listing


@dataclass(frozen=True)
class Assignment:
    column: int
    heading: str
    title: str
    points: float | None


def find_assignment(roster: Roster, choices: list[Assignment], target: Target) -> Assignment | None:
    """The one that the user named, or else one that can only be the homework."""
    name = target.title
    named = [each for each in choices if name in (each.title, each.heading)] or [
        each for each in choices if folded(name) in (folded(each.title), folded(each.heading))
    ]
    if len(named) == 1:
        return named[0]
    if choices and (target.assignment or named):
        raise unknown_assignment(roster, named or choices, name, several=bool(named))
    if len(choices) == 1:
        [only] = choices
        # A lone assignment is this one, unless it is worth something else or is already graded.
        graded = any(number(person.row.text(only.column)) is not None for person in roster.people)
        if not graded and only.points in (None, target.possible):
            return only
    return None


def unknown_assignment(
    roster: Roster, choices: list[Assignment], name: str, *, several: bool = False
) -> PengradeError:
    return PengradeError(
        f"{roster.sheet.path} has {'several assignments' if several else 'no assignment'} called "
        f"{name}. Give one of these {AS_ASSIGNMENT}.\n"
        f"{listing('Its assignments', [each.heading for each in choices])}"
    )
