"""Tell a call that only checks the student's own result from one that makes it.

def accuracy(y, guesses):
    mine = np.mean(y == guesses)
    theirs = accuracy_score(y, guesses)     a check: `theirs` reaches only the assertion
    assert np.isclose(mine, theirs)
    return mine
"""

import ast
import linecache
from functools import cache
from types import FrameType
from typing import Literal

from pengrade.notebooks.names import names_in
from pengrade.sandbox.worker.obstacles import is_students

_Fate = Literal["checked", "returned", "used"]
_Function = ast.FunctionDef | ast.AsyncFunctionDef
_SHOWING = ("print", "display", "warn", "assert", "debug", "info")


def is_self_check(frame: FrameType | None) -> bool:
    """Follow a call's result out through the student's functions that return it."""
    while frame is not None:
        if is_students(file := frame.f_code.co_filename):
            fate = _fate_at("".join(linecache.getlines(file)), frame.f_lineno)
            if fate != "returned":
                return fate == "checked"
        frame = frame.f_back
    return False


@cache
def _fate_at(source: str, line: int) -> _Fate:
    try:
        nodes = ast.walk(ast.parse(source))
    except SyntaxError:
        return "used"
    around = [
        n for n in nodes if isinstance(n, ast.stmt) and n.lineno <= line <= (n.end_lineno or 0)
    ]
    functions = [node for node in around if isinstance(node, _Function)]
    # What follows a failed check in a `try` may depend on it.
    if not functions or any(isinstance(node, ast.Try) for node in around):
        return "used"
    shared = [node for node in around if node.lineno == around[-1].lineno and node not in functions]
    fates = {_fate(statement, functions[-1], frozenset()) for statement in shared or around[-1:]}
    return _worst(fates)


def _fate(statement: ast.stmt, function: _Function, seen: frozenset[str]) -> _Fate:
    if _only_reports(statement):
        return "checked"
    if isinstance(statement, ast.Return):
        return "returned"
    names = names_in(statement)
    escapes = any(isinstance(node, ast.Global | ast.Nonlocal) for node in ast.walk(function))
    if not isinstance(statement, ast.Assign | ast.AnnAssign) or names.mutates or escapes:
        return "used"
    readers = (
        other
        for other in ast.walk(function)
        if isinstance(other, ast.stmt) and _header_reads(other) & (names.binds - seen)
    )
    return _worst({_fate(reader, function, seen | names.binds) for reader in readers})


def _worst(fates: set[_Fate]) -> _Fate:
    return "used" if "used" in fates else "returned" if "returned" in fates else "checked"


def _only_reports(statement: ast.stmt) -> bool:
    match statement:
        case ast.Assert() | ast.Raise() | ast.Pass():
            return not names_in(statement).changes
        case ast.Expr(value=ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name))):
            return name.startswith(_SHOWING) and not names_in(statement).changes
        case ast.If(test=test, body=body, orelse=otherwise):
            return all(map(_only_reports, [ast.Assert(test), *body, *otherwise]))
    return False


def _header_reads(statement: ast.stmt) -> set[str]:
    """The names that it reads itself, and not in the statements under it."""
    parts = (part for part in ast.iter_child_nodes(statement) if not isinstance(part, ast.stmt))
    nodes = (node for part in parts for node in ast.walk(part))
    return {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}
