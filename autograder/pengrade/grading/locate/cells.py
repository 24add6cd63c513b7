"""Match a submission's cells to the handout's slots, by id and then by text.

masses = [3750, 3800]     the handout's text, so slot 0, unchanged
mean = 3775               the blank's id, so slot 1
print(mean)               added, so no slot: it lies between slots 1 and 2
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from pengrade.grading.homework import Homework, normalised
from pengrade.grading.locate.former_handout import as_if_from_the_master
from pengrade.notebooks.python import Code, parse_cell
from pengrade.records import Cell

_FENCED = re.compile(r"\s*```[ \t]*(?:py\w*)?\n(.*?)\n?```\s*", re.DOTALL)
# Shorter text could turn up inside a cell by chance.
_DISTINCTIVE_CHARACTERS = 40


@dataclass(eq=False)
class LocatedCell:
    index: int
    cell: Cell
    # The handout cell that this one is, or was before the student edited it.
    slot: int | None = None
    # Its text is the handout's: it is that cell, or a copy of it.
    unchanged: bool = False
    # The nearest matched handout cells: this or an earlier one, and a later one.
    previous: int = -1
    following: int = 0

    @cached_property
    def code(self) -> Code:
        fenced = self.cell.kind != "code" and _FENCED.fullmatch(self.cell.source)
        return parse_cell(fenced[1] if fenced else self.cell.source)


def align(homework: Homework, cells: Sequence[Cell]) -> list[LocatedCell]:
    cells = as_if_from_the_master(homework, cells)
    placed = [LocatedCell(index, cell) for index, cell in enumerate(cells)]
    texts = [normalised(cell.source) for cell in cells]
    taken: set[int] = set()
    _match_ids(homework, placed, texts, taken)
    _match_texts(homework, placed, texts, taken)
    _match_extended_prose(homework, placed, texts, taken)
    previous, following = -1, len(homework.cells)
    for cell in placed:
        cell.previous = previous = previous if cell.slot is None else cell.slot
    for cell in reversed(placed):
        cell.following = following
        following = following if cell.slot is None else cell.slot
    return placed


def _match_ids(
    homework: Homework, placed: list[LocatedCell], texts: list[str], taken: set[int]
) -> None:
    for cell, text in zip(placed, texts, strict=True):
        slot = homework.slot_by_id.get(cell.cell.id)
        # Some editors number cells anew, so another handout cell's text outweighs an id.
        if slot is not None and slot not in taken:
            same_text = homework.slots_by_text.get(text) if text else None
            if same_text is None or slot in same_text:
                cell.slot = slot
                taken.add(slot)


def _match_texts(
    homework: Homework, placed: list[LocatedCell], texts: list[str], taken: set[int]
) -> None:
    previous = -1
    for cell, text in zip(placed, texts, strict=True):
        slots = homework.slots_by_text.get(text, [])
        cell.unchanged = bool(slots) if cell.slot is None else cell.slot in slots
        if cell.slot is None and text:
            free = [slot for slot in slots if slot not in taken]
            # Text that the handout repeats, like a placeholder, only counts where it belongs.
            if len(slots) > 1:
                free = [slot for slot in free if 0 < slot - previous <= 3]
            if free:
                cell.slot = free[0]
                taken.add(free[0])
        previous = previous if cell.slot is None else cell.slot


def _match_extended_prose(
    homework: Homework, placed: list[LocatedCell], texts: list[str], taken: set[int]
) -> None:
    """A prompt that has lost its id is still the prompt when an answer was typed into it."""
    prose = [c for c in placed if c.slot is None and c.cell.kind == "markdown" and not c.unchanged]
    for text, (slot, *repeats) in homework.slots_by_text.items():
        if slot not in taken and not repeats and len(text) >= _DISTINCTIVE_CHARACTERS:
            for cell in prose:
                if cell.slot is None and text in texts[cell.index]:
                    cell.slot = slot
                    break
