"""Rewrite code so that two ways of writing the same arithmetic come out alike."""

import ast
import copy
import math
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress

from pengrade.notebooks.python import parse_cell
from pengrade.release.audit.harmless.flow import Flow
from pengrade.release.audit.slips import called

_FOLDED = {f.__name__: f for f in (abs, float, int, len, max, min, round, sorted, sum)}
_OPERATIONS = (ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.IfExp, ast.Subscript, ast.Call)
_LARGEST_EXPONENT = 1000


def normal_form(source: str, visible: Collection[str]) -> str:
    """`visible` names keep their assignments, since their values are results."""
    tree, before = ast.parse(source), ""
    while (shape := ast.dump(tree)) != before:
        before = shape
        _inline_constants(tree, visible)
        _Simplifier().visit(tree)
    return shape


def constants_of(cells: Sequence[str], own: str) -> str:
    """The assignments, in other cells than `own`, of numbers that the notebook never changes."""
    statements = [statement for source in cells for statement in parse_cell(source).statements]
    stores = Counter(
        node.id
        for statement in statements
        for node in statement.nodes
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load)
    )
    return "".join(
        f"{ast.unparse(node)}\n"
        for source in cells
        for node in (statement.node for statement in parse_cell(source).statements)
        if source != own
        and isinstance(node, ast.Assign)
        and _number(node.value) is not None
        and all(stores[getattr(target, "id", "")] == 1 for target in node.targets)
    )


def with_value(code: ast.expr, old: ast.expr, new: ast.expr) -> str:
    """The normal form of an expression, given that `old` equals `new`."""

    class Substitution(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> ast.AST:
            return new if ast.dump(node) == ast.dump(old) else self.generic_visit(node)

    return normal_form(ast.unparse(Substitution().visit(copy.deepcopy(code))), ())


def _inline_constants(tree: ast.AST, visible: Collection[str]) -> None:
    """Replace each variable that is only ever given one constant, before anything reads it."""
    flow, anywhere = Flow(tree, visible), Flow(tree, ())
    values: dict[ast.AST, ast.AST] = {}
    for store, scope in flow.parents.items():
        match store:
            case ast.Assign([ast.Name() as name], value) if _is_numbers(value):
                mentions = anywhere.mentions(name) or []
                reads = [m for m in mentions if isinstance(m.ctx, ast.Load)]
                if (
                    scope is flow.scope_of(store)
                    and len(mentions) == len(reads) + 1
                    # Anything else that is handed a list might change it.
                    and (
                        isinstance(value, ast.Constant)
                        or all(called(flow.parents[m]) in _FOLDED for m in reads)
                    )
                    and all(m.lineno > store.lineno and flow.scope_of(m) is scope for m in reads)
                ):
                    values |= dict.fromkeys(reads, value)
                    if flow.mentions(name) is not None:
                        values[store] = ast.Pass()

    class Inliner(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> ast.AST:
            return values.get(node) or self.generic_visit(node)

    Inliner().visit(tree)


class _Simplifier(ast.NodeTransformer):
    def visit(self, node: ast.AST) -> ast.AST | None:
        node = self.generic_visit(node)
        match node:
            case ast.Pass():
                return None
            case ast.For() | ast.While() if node.body and isinstance(node.body[-1], ast.Continue):
                node.body.pop()
            # In `.loc`, 0 is a label, which need not come first.
            case ast.Subscript(whole, index) if getattr(whole, "attr", "") != "loc":
                for part in getattr(index, "elts", [index]):
                    if isinstance(part, ast.Slice) and not part.step and _number(part.lower) == 0:
                        part.lower = None
            case ast.Slice(step=ast.Constant(1)):
                node.step = None
            case ast.BinOp(left, ast.Mult() | ast.Div(), ast.Constant(float(1))):
                return ast.BinOp(left, ast.Mult(), ast.Constant(1.0))
            case ast.BinOp(left, ast.Sub(), ast.Constant(0) as zero):
                return ast.BinOp(left, ast.Add(), zero)
            case ast.Call(ast.Name("max" | "min"), [_, _, *_], []) if not _is_closed(node):
                _drop_losers(node)
            case ast.Call() if called(node) == "reshape":
                # NumPy works out any negative length for itself.
                for shape in node.args:
                    for length in getattr(shape, "elts", [shape]):
                        if (number := _number(length)) is not None and number < 0:
                            length.value = -1
        return _folded(node)


def _number(node: ast.AST | None) -> float | None:
    value = node.value if isinstance(node, ast.Constant) else None
    return value if isinstance(value, int | float) else None


def _is_numbers(node: ast.AST) -> bool:
    items = node.elts if isinstance(node, ast.List | ast.Tuple) else [node]
    return all(_number(item) is not None for item in items)


def _drop_losers(call: ast.Call) -> None:
    if numbers := [number for argument in call.args if (number := _number(argument)) is not None]:
        winner = max(numbers) if called(call) == "max" else min(numbers)
        call.args = [*(a for a in call.args if _number(a) is None), ast.Constant(winner)]


def _is_closed(code: ast.AST) -> bool:
    """It is made of constants alone, and is quick to work out."""
    functions = [node.func for node in ast.walk(code) if isinstance(node, ast.Call)]
    for node in ast.walk(code):
        match node:
            case ast.Name(name) if name != "math" and not (name in _FOLDED and node in functions):
                return False
            case ast.Call(ast.Attribute(owner)) if getattr(owner, "id", "") != "math":
                return False
            case ast.BinOp(_, ast.Pow() | ast.LShift(), exponent):
                if (number := _number(exponent)) is None or number > _LARGEST_EXPONENT:
                    return False
    return True


def _folded(node: ast.AST) -> ast.AST:
    if isinstance(node, _OPERATIONS) and _is_closed(node):
        with suppress(Exception):
            expression = ast.fix_missing_locations(ast.Expression(copy.deepcopy(node)))
            names = {"__builtins__": _FOLDED, "math": math}
            value = eval(compile(expression, "<constants>", "eval"), names)
            if isinstance(value, int | float):
                return ast.Constant(value)
    return node
