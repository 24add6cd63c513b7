"""Slips that write in a value which the tests never vary, as a student does from an example.

The tests are only read. A wrong guess about what they pass makes a mutant that they catch.
"""

import ast
from collections.abc import Iterable, Iterator, Sequence

from pengrade.notebooks.cases import python_of
from pengrade.notebooks.python import parse_cell
from pengrade.records import Case
from pengrade.release.audit.slips import Slip, called


def calls_in(cases: Iterable[Case]) -> list[ast.Call]:
    sources = (s for c in cases for s in python_of(c))
    nodes = (n for s in sources for statement in parse_cell(s).statements for n in statement.nodes)
    return [node for node in nodes if isinstance(node, ast.Call)]


def hard_codings(tree: ast.Module, calls: Sequence[ast.Call]) -> Iterator[tuple[ast.AST, Slip]]:
    owners: list[ast.Module | ast.ClassDef] = [tree]
    owners += (each for each in tree.body if isinstance(each, ast.ClassDef))
    for owner in owners:
        for function in (each for each in owner.body if isinstance(each, ast.FunctionDef)):
            name = getattr(owner, "name", "") if function.name == "__init__" else function.name
            passed = _arguments(function, [call for call in calls if called(call) == name])
            for parameter, values in passed.items():
                if not all(isinstance(value, ast.Constant) for value in values):
                    yield from _lengths(function, values)
                elif len({*map(ast.unparse, values)}) == 1:
                    uses = _uses(function, parameter)
                    if function.name == "__init__":
                        others = (each for each in owner.body if each is not function)
                        uses += (u for each in others for u in _uses(each, f"self.{parameter}"))
                    for use in uses:
                        label = f"{ast.unparse(use)} to {ast.unparse(values[0])}"
                        yield use, Slip(label, values[0])


def _arguments(function: ast.FunctionDef, calls: Sequence[ast.Call]) -> dict[str, list[ast.expr]]:
    """What the calls pass for each parameter."""
    names = [each.arg for each in (*function.args.posonlyargs, *function.args.args)]
    defaults = dict(zip(reversed(names), reversed(function.args.defaults), strict=False))
    names = [name for name in names if name not in ("self", "cls")]
    passed: dict[str, list[ast.expr]] = {}
    for call in calls:
        if any(isinstance(each, ast.Starred) for each in call.args):
            return {}
        given = dict(zip(names, call.args, strict=False))
        given |= {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg}
        for name, value in (defaults | given).items():
            passed.setdefault(name, []).append(value)
    return passed


def _uses(code: ast.AST, name: str) -> list[ast.expr]:
    """Empty if the code sets it anew."""
    nodes = (node for node in ast.walk(code) if isinstance(node, ast.Name | ast.Attribute))
    uses = [node for node in nodes if ast.unparse(node) == name]
    return [*uses] if all(isinstance(use.ctx, ast.Load) for use in uses) else []


def _lengths(function: ast.AST, values: Sequence[ast.expr]) -> Iterator[tuple[ast.AST, Slip]]:
    lengths = {len(value.elts) if isinstance(value, ast.List) else 0 for value in values}
    if len(lengths) == 1 and (length := lengths.pop()):
        for node in ast.walk(function):
            if isinstance(node, ast.Call) and called(node) == "len":
                yield node, Slip(f"len() to {length}", ast.Constant(length))
