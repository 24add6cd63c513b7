"""Find several guesses at one answer. One of them counts, and the others are its *rivals*.

    answer = 1      in the answer's own cell, so it counts
    answer = 2      in a cell below: a rival

A rival never earns a point. If it would have, the work is held for a person.
"""

import ast
from collections.abc import Sequence, Set
from itertools import takewhile
from typing import NamedTuple

from pengrade.grading.homework import BUILTINS, HandoutQuestion, Homework
from pengrade.grading.locate.cells import LocatedCell
from pengrade.notebooks.python import Statement, parse_cell

# A computed answer may be mended once further down. More versions than that are guesses too.
_MOST_VERSIONS = 2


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
        any_form = _is_choice(homework, question, name) or _versions(name, setters) > _MOST_VERSIONS
        guesses = [
            (c, s) for c in setters for s in _guesses_in(homework, question, name, c, any_form)
        ]
        if not guesses:
            continue
        if homework.is_stock:
            home = max(guesses, key=lambda g: (g[0].index <= checkpoint, g[0].index))[0]
        else:
            home = min(guesses, key=lambda g: (g[0].slot not in question.slots, g[0].index))[0]
        counted = _form(home, next(s for cell, s in reversed(guesses) if cell is home))
        rivals |= {Guess(cell.index, s.text) for cell, s in guesses if _form(cell, s) != counted}
    return frozenset(rivals)


def _is_choice(homework: Homework, question: HandoutQuestion, name: str) -> bool:
    """Where the solution is a literal, there is nothing to compute, however a guess is spelt."""
    solved = [
        s for slot in question.slots for s in homework.solved(slot) if name in s.names.changes
    ]
    return bool(solved) and all(
        s.names.uses <= BUILTINS and _is_literal(s, BUILTINS) for s in solved
    )


def _versions(name: str, cells: Sequence[LocatedCell]) -> int:
    """How many cells give `name` a value afresh, each in its own way."""
    return len(
        {
            cell.code.source.strip()
            for cell in cells
            if name not in cell.code.names.reads and not cell.unchanged
            if not any(s.is_definition and name in s.names.binds for s in cell.code.statements)
        }
    )


def _guesses_in(
    homework: Homework, question: HandoutQuestion, name: str, cell: LocatedCell, any_form: bool
) -> list[Statement]:
    """The values with which a cell leaves `name`: not the `total = 0` above a loop."""
    blanks = {
        statement.text
        for slot in question.slots
        for statement in parse_cell(homework.cells[slot].handout.source).statements
    }
    constants, literals = BUILTINS | homework.imported, []
    changes = [s for s in cell.code.readable_statements if name in s.names.changes]
    for statement in cell.code.readable_statements:
        if _is_literal(statement, constants):
            constants |= statement.names.binds - {name}
            literals.append(statement)
    guesses = [*takewhile(literals.__contains__, reversed(changes))][::-1]
    guesses = guesses or changes[-1:] * any_form
    return [s for s in guesses if s.text not in blanks and not s.text.endswith("...")]


def _form(cell: LocatedCell, guess: Statement) -> list[str]:
    """The guess, and the lines of its cell that it reads."""
    read = (s for s in cell.code.readable_statements if s.names.binds & guess.names.reads)
    return [ast.dump(statement.node) for statement in (*read, guess)]


def _is_literal(statement: Statement, constants: Set[str]) -> bool:
    """It gives a value that depends on no data and no argument, or picks one by its position."""
    match statement.node:
        case ast.Assign(
            value=ast.Subscript(
                ast.Name() | ast.Attribute(attr="index" | "columns"), ast.Constant(int())
            )
        ):
            return True
    return (
        isinstance(statement.node, ast.Assign | ast.AnnAssign | ast.FunctionDef)
        and statement.names.uses <= constants
        and not statement.names.reads_files
        and not any(isinstance(node, ast.arg) for node in statement.nodes)
    )
