"""Match the untested values of a failed answer with those of its stand-in.

    as handed in                         the stand-in
    train, test, labels, _ = split(0.5)  train, test, _solution_y, _solution_z = split(0.2)

No test reads `labels`, but a later answer does. It only suits the stand-in's `train` as `y` does.
"""

import ast
from collections.abc import Iterable

from pengrade.grading.homework import HandoutQuestion
from pengrade.grading.locate.answers import Layout
from pengrade.notebooks.modules import HIDING_PREFIX
from pengrade.notebooks.python import Statement, parse_cell


def by_products(layout: Layout, question: HandoutQuestion) -> dict[str, str]:
    """By the student's name: the stand-in's that is spelled alike, or unpacked in its place."""
    theirs = _students_values(layout, question)
    ours = _of_values(s for source in question.stand_in for s in parse_cell(source).statements)
    bound = {name for statement in ours for name in statement.names.binds}
    unpacked = dict(map(_unpacking, ours))
    found = {name: HIDING_PREFIX + name for each in theirs for name in each.names.binds}
    for source, names in map(_unpacking, theirs):
        found |= zip(names, unpacked.get(source, ()), strict=False)
    return {
        name: other
        for name, other in sorted(found.items())
        if other in bound and name not in bound and not layout.homework.reserves(name)
    }


def _students_values(layout: Layout, question: HandoutQuestion) -> list[Statement]:
    cells = next(iter(layout.answers[question.name].readings), ())
    return _of_values(s for cell in cells for s in cell.code.readable_statements)


def _of_values(statements: Iterable[Statement]) -> list[Statement]:
    return [each for each in statements if not (each.is_definition or each.is_import)]


def _unpacking(statement: Statement) -> tuple[tuple[str, int], list[str]]:
    """The function whose results it unpacks with their number, and the names that take them."""
    match statement.node:
        case ast.Assign([ast.Tuple(targets) | ast.List(targets)], ast.Call(called)):
            names = [each.id for each in targets if isinstance(each, ast.Name)]
            if len(names) == len(targets):
                return (ast.unparse(called).rpartition(".")[2], len(names)), names
    return ("", 0), []


def sources_of_answer(layout: Layout, question: HandoutQuestion) -> set[str]:
    """The student's own values that this answer was computed from, and that have no twin."""
    theirs = _students_values(layout, question)
    live: set[str] = set()
    for names in (statement.names for statement in reversed(theirs)):
        if names.changes & (live | question.answer_names):
            live |= names.reads
    own = {name for statement in theirs for name in statement.names.binds} & live
    return own - question.shown_names - by_products(layout, question).keys()
