"""Make a notebook of a .py file, with the handout's cells wherever the file has their text.

masses = [3750, 3800]     the handout's statement, so that supplied cell again
total = sum(masses)       these two lie where only the blank `mean = ...` is missing,
mean = total / 2          so together they are its cell
grader.check("q1")        the handout's again
"""

import ast
import io
import json
import re
import warnings
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby

from pengrade.errors import UngradableError
from pengrade.notebooks.exports import (
    Piece,
    code_pieces,
    marks_cells,
    pieces_of_script,
    prose_pieces,
)
from pengrade.records import Cell

MAX_SCRIPT_BYTES = 10 * 2**20
MAX_SCRIPT_LINES = 20_000

_SETS_NAMES = (ast.Assign, ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)


def script_as_notebook(name: str, data: bytes, handout: Sequence[Cell]) -> bytes:
    """An .ipynb file's bytes. `handout` is empty for a stock Otter zip."""
    text = io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", errors="replace").read()
    if len(data) > MAX_SCRIPT_BYTES or text.count("\n") > MAX_SCRIPT_LINES:
        limit = f"{MAX_SCRIPT_BYTES >> 20} MB and {MAX_SCRIPT_LINES:,} lines"
        raise UngradableError(f"The script is over the limit of {limit}.")
    if "\0" in text:
        raise UngradableError("The script is not UTF-8 text.", "Hand in the .ipynb file.")
    code = (cell.source for cell in handout if cell.kind == "code")
    pieces = pieces_of_script(text, {line.strip() for each in code for line in each.splitlines()})
    cells = [*_cells(pieces, _slots(pieces, handout, marked=marks_cells(text)), handout)]
    if "__file__" in text:
        # Python gives a script this name, and a notebook has none.
        cells.insert(0, Cell("code", f"__file__ = {name!r}"))
    return as_notebook(cells)


def as_notebook(cells: Sequence[Cell]) -> bytes:
    saved = [{"cell_type": cell.kind, "id": cell.id, "source": cell.source} for cell in cells]
    return json.dumps({"cells": saved, "nbformat": 4}).encode()


def _slots(pieces: list[Piece], handout: Sequence[Cell], *, marked: bool) -> list[int | None]:
    """For each piece, the handout cell that it is a part of, if any."""
    given = [(slot, each) for slot, cell in enumerate(handout) for each in _apart(cell, marked)]
    theirs = [(each.kind, _bare(each.text)) for _, each in given]
    ours = [(each.kind, _bare(each.text)) for each in pieces]
    changes = SequenceMatcher(None, theirs, ours, autojunk=False).get_opcodes()
    slots: list[int | None] = [None] * len(pieces)
    for change, start, end, first, last in changes:
        if change == "equal":
            slots[first:last] = [slot for slot, _ in given[start:end]]
            continue
        within_one_cell = start > 0 and end < len(given) and given[start - 1][0] == given[end][0]
        replaced = given[start : end + within_one_cell]
        for kind in ("code", "markdown"):
            homes = {slot for slot, each in replaced if each.kind == kind}
            new = [place for place in range(first, last) if pieces[place].kind == kind]
            if len(homes) == 1 and (len(new) == 1 or not any(pieces[n].is_cell for n in new)):
                for place in new:
                    slots[place] = min(homes)
    return slots


def _apart(cell: Cell, marked: bool) -> list[Piece]:
    if cell.kind != "code":
        return prose_pieces(cell.source)
    if cell.source.strip() and (marked or cell.source.lstrip().startswith("%%")):
        return [Piece("code", cell.source, is_cell=True)]
    return [*code_pieces(cell.source)]


def _cells(pieces: list[Piece], slots: list[int | None], handout: Sequence[Cell]) -> Iterator[Cell]:
    def cell_of(place: int) -> tuple[int | None, int | None]:
        # Statements with no home stay apart, since each may answer another question.
        alone = slots[place] is None and pieces[place].kind == "code"
        return slots[place], place if alone else None

    for (slot, _), places in groupby(range(len(pieces)), cell_of):
        parts = [pieces[place] for place in places]
        text = re.sub(r"\A\s*\n", "", "".join(part.text for part in parts)).rstrip()
        if slot is not None:
            original = handout[slot]
            same = _bare(text) == _bare(original.source)
            yield original if same else Cell(original.kind, text, original.id)
        elif parts[0].kind == "markdown" and _is_code(text):
            # The grader would run it as an answer typed into a text cell. Python would not.
            yield Cell("code", re.sub(r"(?m)^", "# ", text))
        else:
            yield Cell(parts[0].kind, text)


def _bare(text: str) -> tuple[str, ...]:
    """Without what an export may change: blank lines, and spaces at the ends of lines."""
    return tuple(line.rstrip() for line in text.splitlines() if line.strip())


def _is_code(text: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            return any(isinstance(node, _SETS_NAMES) for node in ast.walk(ast.parse(text)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
