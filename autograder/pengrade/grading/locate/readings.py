"""The ways to read an answer: which of the cells that bear on it make it up.

    [1] total = 0
    [2] total += masses.sum()
    [3] total = 0               scratch, perhaps

The readings are all three cells, and the first two, which are the answer until it starts afresh.
"""

import re
from collections.abc import Collection
from typing import TypeAlias

from pengrade.grading.homework import HandoutQuestion, Homework
from pengrade.grading.locate.cells import LocatedCell
from pengrade.grading.locate.guesses import Guess
from pengrade.notebooks.python import Statement

_MAX_RIVALS = 10

Reading: TypeAlias = tuple[LocatedCell, ...]


def readings_of(
    question: HandoutQuestion, own: list[LocatedCell], related: set[LocatedCell]
) -> tuple[Reading, ...]:
    """From the cells in the answer's own space, and those with any others that set its names."""
    everything = sorted(related, key=lambda cell: cell.index)

    def is_core(cell: LocatedCell) -> bool:
        names = cell.code.names
        bears = (
            not question.answer_names
            or names.opaque
            or not names.touches.isdisjoint(question.shown_names)
        )
        return cell.slot is not None or bears

    if _is_complete(question, own):
        last = max((n for n, cell in enumerate(own) if is_core(cell)), default=len(own))
        readings = [own[: last + 1], *_versions(question, [*filter(is_core, own)])]
        if _is_complete(question, handed_out := [cell for cell in own if cell.slot is not None]):
            readings.append(handed_out)
    else:
        readings = [*_versions(question, everything), own]
    # Beside working code, code in a text cell is likelier an attempt that was set aside.
    runnable = [cell for cell in readings[0] if cell.cell.kind == "code"]
    if question.answer_names and _is_complete(
        question, [cell for cell in runnable if not cell.unchanged]
    ):
        readings.insert(0, runnable)
    distinct = [*dict.fromkeys(tuple(reading) for reading in readings if reading)]
    last_word = tuple(everything)
    return (*distinct, last_word) if distinct[-1:] != [last_word] else (*distinct,)


def with_alternatives(
    readings: tuple[Reading, ...],
    rivals: Collection[Guess],
    candidates: list[LocatedCell],
    strays: Reading,
    all_strays: Collection[LocatedCell],
) -> tuple[Reading, ...]:
    """Add readings for rival guesses, and for cells that seem to lie in the wrong place."""
    everything, indexes = readings[-1], sorted({rival.cell for rival in rivals})
    counted = tuple(cell for cell in everything if cell.index not in indexes)
    added = [
        counted,
        *((*counted, cell) for cell in candidates if cell.index in indexes[:_MAX_RIVALS]),
        tuple(cell for cell in readings[0] if cell not in all_strays),
        strays,
    ]
    new = [reading for reading in dict.fromkeys(added) if reading and reading not in readings]
    return (*readings, *new, everything) if new else readings


def likest_question(homework: Homework, statement: Statement) -> HandoutQuestion | None:
    """Where several questions change one table in turn, only its words say whose a line is."""
    names = statement.names
    shared = [homework.asked_by.get(name, []) for name in sorted(names.changes & names.reads)]
    likeness = {}
    for question in (question for askers in shared if askers[1:] for question in askers):
        solution = " ".join(s.text for slot in question.slots for s in homework.solved(slot))
        ours, theirs = (set(re.findall(r"\w+", text)) for text in (solution, statement.text))
        likeness[question] = len(ours & theirs) / len(ours | theirs)
    return max(likeness, key=likeness.__getitem__, default=None)


def _is_complete(question: HandoutQuestion, cells: list[LocatedCell]) -> bool:
    return question.answer_names <= {name for cell in cells for name in cell.code.names.touches}


def _versions(question: HandoutQuestion, cells: list[LocatedCell]) -> list[list[LocatedCell]]:
    """The answer until a later cell starts it afresh, and as soon as it was complete."""
    missing = {
        *question.answer_names,
        *(cell.slot for cell in cells if cell.slot in question.slots),
    }
    complete = None
    for count, cell in enumerate(cells):
        names = cell.code.names
        if complete and (names.replaces - names.reads) & question.answer_names:
            return [cells[:count], complete]
        missing -= {*names.changes, cell.slot}
        if not missing and not complete:
            complete = cells[: count + 1]
    return [cells, complete or cells]
