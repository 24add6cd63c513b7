"""Read from a loop's text which of its changing values cannot bring it to an end.

while at != 7:              `at` is only compared, so it matters only while it nears 7.
    at += 2
    seen.append(at ** 2)    `seen` is a *tally*: nothing but other tallies depends on it.
"""

import ast
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

_DRAW = re.compile(
    r"(\w+\.)?(random|rng)\.(random|rand|randn|randint|integers|normal|gauss|uniform|choice)"
)
_PURE = re.compile(
    r"print|len|str|float|abs|round|sum|min|max|(np|numpy)\.(abs|sqrt|sum|mean|append|vstack)"
)
# How far back a loop may look in a list that it appends to, as in `losses[-1] == losses[-2]`.
TAIL = 3


class _Flow(NamedTuple):
    # What it sets or adds to, or "" if it only prints or leaves the loop.
    target: str
    # The names and calls whose values cannot make it fail.
    terms: list[ast.AST]
    # What it adds, if that is all that it does. Appending adds to the length alone.
    step: list[ast.AST] | None = None
    sets_an_item: bool = False


class Tallies:
    def __init__(self, loop: ast.While, others: Collection[str]) -> None:
        """`others` hold values that are no plain numbers, texts or containers."""
        nodes = [*ast.walk(loop)]
        flows = [flow for node in nodes if (flow := _flow(node))]
        tests = [node.test for node in nodes if isinstance(node, ast.If | ast.While)]
        self.names = {flow.target for flow in flows} - {"", *others}
        logs = self.names - {flow.target for flow in flows if flow.step != []}
        glances = {name for node in nodes if (name := _glance(node)) and name.id in logs}
        tables = self.names - {flow.target for flow in flows if not flow.sets_an_item}
        searches = {name for node in nodes if (name := _search(node)) and name.id in tables}
        # The dictionaries whose keys matter, and the lists whose last few items do.
        self.keyed = {name.id for name in searches}
        self.tails: set[str] = set()
        while True:
            harmless = {
                term
                for flow in flows
                if flow.target in (*self.names, "")
                for term in flow.terms[: 2 if flow.target in self.tails else None]
            }
            # Those that a tally takes part in. They hold for good only while their sides part.
            self.comparisons = [
                comparison
                for test in tests
                for comparison in _comparisons(test)
                if comparison not in harmless and self._is_steady(comparison, flows)
            ]
            harmless.update(searches, *map(ast.walk, self.comparisons))
            rest = [node for node in nodes if node not in harmless]
            used = {node.id for node in rest if isinstance(node, ast.Name) and node not in glances}
            tails = {name.id for name in glances - harmless}
            if self.names.isdisjoint(used) and tails <= self.tails:
                break
            self.names -= used
            self.tails |= tails
        calls = (ast.unparse(node.func) for node in rest if isinstance(node, ast.Call))
        # Whether whatever it draws at random goes into tallies alone.
        self.take_all_draws = any(map(_is_draw, harmless)) and all(map(_PURE.fullmatch, calls))

    def _is_steady(self, comparison: ast.Compare, flows: list[_Flow]) -> bool:
        """Whether it has tallies, and they move by steps that repeat when all else does."""
        compared = self._among([*ast.walk(comparison)])
        sides = comparison.left, *comparison.comparators
        steps = [flow.step for flow in flows if flow.target in compared]
        return (
            bool(compared)
            and all(map(self._is_linear, sides))
            and all(s is not None and not (self._among(s) or any(map(_is_draw, s))) for s in steps)
        )

    def _is_linear(self, value: ast.expr) -> bool:
        match value:
            case ast.Name() | ast.Call(ast.Name("len"), [ast.Name()]):
                return True
            case ast.BinOp(left, ast.Add() | ast.Sub(), right):
                return self._is_linear(left) and self._is_linear(right)
        nodes = [*ast.walk(value)]
        return not (
            self._among(nodes) or any(isinstance(n, ast.Call | ast.NamedExpr) for n in nodes)
        )

    def _among(self, nodes: list[ast.AST]) -> set[str]:
        return {node.id for node in nodes if isinstance(node, ast.Name)} & self.names


def as_while(loop: ast.For) -> ast.While | None:
    """The same as a `while True`, if what it goes through has no end."""
    inside = [node for statement in loop.body for node in ast.walk(statement)]
    stored = {n.id for n in inside if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    appended = {flow.target for flow in map(_flow, loop.body) if flow and flow.step == []}
    may_skip = any(isinstance(node, ast.Continue) for node in inside)
    match loop.target, ast.unparse(loop.iter):
        case ast.Name(name), "itertools.count()" | "itertools.count(1)":
            head = f"{name} += 1" if name not in stored else ""
        case ast.Name(name), items if items in appended - stored and not may_skip:
            head = f"{name} = {items}"
        case _:
            head = ""
    if not head:
        return None
    test = ast.copy_location(ast.Constant(True), loop.iter)
    return ast.copy_location(ast.While(test, [*ast.parse(head).body, *loop.body], []), loop)


def _glance(node: ast.AST) -> ast.Name | None:
    match node:
        case ast.Subscript(
            ast.Name() as name, ast.UnaryOp(ast.USub(), ast.Constant(int(back))), ast.Load()
        ) if 0 < back <= TAIL:
            return name
    return None


def _search(node: ast.AST) -> ast.Name | None:
    match node:
        case ast.Compare(_, [ast.In() | ast.NotIn()], [ast.Name() as name]):
            return name
    return None


def _comparisons(test: ast.expr) -> Iterator[ast.Compare]:
    match test:
        case ast.Compare(_, [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE() | ast.Eq() | ast.NotEq()]):
            yield test
        case ast.UnaryOp(ast.Not(), operand):
            yield from _comparisons(operand)
        case ast.BoolOp(_, parts):
            for part in parts:
                yield from _comparisons(part)


def _flow(statement: ast.AST) -> _Flow | None:
    match statement:
        case ast.AugAssign(ast.Name() as target, ast.Add() | ast.Sub(), value):
            return _Flow(target.id, [target, *_terms(value)], [*ast.walk(value)])
        case ast.Assign(
            [ast.Name() as target], ast.BinOp(ast.Name(name), ast.Add() | ast.Sub(), step) as value
        ) if name == target.id:
            return _Flow(name, [target, *_terms(value)], [*ast.walk(step)])
        case ast.Assign([ast.Name() as target], value) | ast.AugAssign(
            ast.Name() as target, ast.Mult(), value
        ):
            return _Flow(target.id, [target, *_terms(value)])
        case ast.Assign([ast.Subscript(ast.Name() as target)], value) | ast.AugAssign(
            ast.Subscript(ast.Name() as target), ast.Add() | ast.Sub() | ast.Mult(), value
        ):
            return _Flow(target.id, [target, *_terms(value)], sets_an_item=True)
        case ast.Expr(ast.Call(ast.Attribute(ast.Name() as target, "append"), [value], []) as call):
            return _Flow(target.id, [target, call, *_terms(value)], [])
        case ast.Expr(ast.Call(ast.Attribute(ast.Name() as target, "extend"), [value], [])):
            return _Flow(target.id, [target], [*ast.walk(value)])
        case ast.Expr(ast.Call(ast.Name("print")) as call):
            return _Flow("", _terms(call))
        case ast.Return() | ast.Raise():
            return _Flow("", [*ast.walk(statement)])
        case ast.If(test, [ast.Expr(ast.Call(ast.Name("print")) as call)], []):
            calls = (ast.unparse(n.func) for n in ast.walk(call) if isinstance(n, ast.Call))
            return _Flow("", _terms(test)) if all(map(_PURE.fullmatch, calls)) else None
    return None


def _terms(value: ast.expr) -> list[ast.AST]:
    match value:
        case ast.Name():
            return [value]
        case ast.BinOp(left, ast.Add() | ast.Sub() | ast.Mult(), right):
            return _terms(left) + _terms(right)
        case ast.BinOp(ast.Constant(str()), ast.Mod(), part):
            return _terms(part)
        case ast.Call(ast.Attribute(ast.Constant(str()), "format"), parts):
            return [value, *_terms(ast.Tuple(parts, ast.Load()))]
        case ast.Compare(left, [_], [right]):
            return [value, *_terms(left), *_terms(right)]
        case (
            ast.BinOp(part, ast.Div() | ast.FloorDiv() | ast.Mod() | ast.Pow())
            | ast.UnaryOp(ast.USub(), part)
            | ast.FormattedValue(part)
            | ast.Subscript(part)
            | ast.Call(ast.Attribute(part, "get" | "copy"))
        ):
            return _terms(part)
        case ast.Tuple(parts) | ast.List(parts) | ast.JoinedStr(parts):
            return [term for part in parts for term in _terms(part)]
        case ast.Call(function, parts) if _PURE.fullmatch(ast.unparse(function)):
            return [term for part in parts for term in _terms(part)]
    return [value] if _is_draw(value) else []


def _is_draw(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and bool(_DRAW.fullmatch(ast.unparse(node.func)))
