"""Spot a test that changes its own process to catch an answer out, which the worker never feels.

Under `np.errstate(all="raise")`, an overflow fails plain Python's test and would pass the judge's.
"""

import ast
from collections.abc import Collection
from functools import cache

from pengrade.notebooks.cases import python_of
from pengrade.notebooks.python import parse_cell
from pengrade.records import Case

_SETTINGS = {
    *("errstate", "seterr", "simplefilter", "filterwarnings", "catch_warnings", "option_context"),
    *("patch", "setrecursionlimit", "settrace", "setprofile", "tracemalloc", "redirect_stderr"),
    *("Popen", "multiprocessing"),
}


def setting_changed_by(case: Case, modules: Collection[str]) -> str:
    """`modules` are the names that the master imports."""
    settings, assigned, imported = _changes(case)
    patched = (f"{owner}.{name}" for owner, name in assigned if owner in (*modules, *imported))
    return min((*settings, *patched), default="")


@cache
def _changes(case: Case) -> tuple[set[str], set[tuple[str, str]], set[str]]:
    used, assigned, imported = set(), set(), set()
    for statement in (s for source in python_of(case) for s in parse_cell(source).statements):
        for node in ast.walk(statement.node):
            match node:
                case ast.Attribute(ctx=ast.Store()):
                    owner, _, name = ast.unparse(node).partition(".")
                    assigned.add((owner, name))
                case ast.Call(func=ast.Attribute(value=called, attr="object" | "dict" | "start")):
                    used.add(ast.unparse(called).rpartition(".")[2])
                case (
                    ast.Attribute(value=ast.Name(id="mp" | "multiprocessing"))
                    | ast.ImportFrom(module="multiprocessing")
                ):
                    used.add("multiprocessing")
                case ast.Call(func=ast.Attribute(attr=name) | ast.Name(id=name)):
                    used.add(name)
                case ast.alias():
                    imported.add(node.asname or node.name.partition(".")[0])
    return used & _SETTINGS, assigned, imported
