"""Find several guesses at one answer. One of them counts, and the others are its *rivals*.

    answer = 1      in the answer's own cell, so it counts
    answer = 2      in a cell below: a rival

A rival never earns a point. If it would have, the work is held for a person.
"""

import ast
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from pengrade.grading.homework import BUILTINS, HandoutQuestion, Homework
from pengrade.grading.locate.cells import LocatedCell
from pengrade.notebooks.python import Statement, parse_cell


class Guess(NamedTuple):
    cell: int
    text: str


def rival_guesses(
    homework: Homework, question: HandoutQuestion, cells: Sequence[LocatedCell], checkpoint: int
) -> frozenset[Guess]:
    rivals: set[Guess] = set()
    for name in question.tested if homework.is_stock else question.answer_names:
        setters = [cell for cell in cells if name in cell.code.names.binds]
        if sum(name in s.names.binds for c in setters for s in c.code.readable_statements) < 2:
            continue
        guesses = [(c, s) for c in setters for s in _guesses_in(homework, question, name, c)]
        if not guesses:
            continue
        if homework.is_stock:
            home = max(guesses, key=lambda g: (g[0].index <= checkpoint, g[0].index))[0]
        else:
            home = min(guesses, key=lambda g: (g[0].slot not in question.slots, g[0].index))[0]
        counted = ast.dump(next(s for cell, s in reversed(guesses) if cell is home).node)
        rivals |= {Guess(cell.index, s.text) for cell, s in guesses if ast.dump(s.node) != counted}
    return frozenset(rivals)


def _guesses_in(
    homework: Homework, question: HandoutQuestion, name: str, cell: LocatedCell
) -> list[Statement]:
    """The literals with which a cell leaves `name`: not the `total = 0` above a loop."""
    blanks = {
        statement.text
        for slot in question.slots
        for statement in parse_cell(homework.cells[slot].handout.source).statements
    }
    solved = [
        s for slot in question.slots for s in homework.solved(slot) if name in s.names.changes
    ]
    # Where the solution is a literal, there is nothing to compute, however a guess is spelt.
    is_choice = bool(solved) and all(map(_is_literal, solved))
    changes = [s for s in cell.code.readable_statements if name in s.names.changes]
    last = takewhile(lambda s: is_choice or _is_literal(s), reversed(changes))
    guesses = [s for s in last if s.text not in blanks and not s.text.endswith("...")][::-1]
    # A choice may be built in steps, of which the last says what the cell leaves.
    return guesses if all(map(_is_literal, guesses)) else guesses[-1:]


def _is_literal(statement: Statement) -> bool:
    """It gives a value that depends on no data and on no argument."""
    return (
        isinstance(statement.node, ast.Assign | ast.AnnAssign | ast.FunctionDef)
        and statement.names.uses <= BUILTINS
        and not any(isinstance(node, ast.arg) for node in ast.walk(statement.node))
    )
