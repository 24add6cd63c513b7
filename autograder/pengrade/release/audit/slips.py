"""The small slips that a mutant can hold: for one node, what could stand in its place."""

import ast
import copy
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar

from pengrade.release.audit.code_strings import string_slips

_Node = TypeVar("_Node", bound=ast.AST)


class Slip(NamedTuple):
    label: str
    replacement: ast.AST


def _both_ways(pairs: str) -> dict[str, str]:
    swaps = dict(pair.split("/") for pair in pairs.split())
    return {right: left for left, right in swaps.items()} | swaps


_OPERATORS: dict[type[ast.AST], tuple[str, list[type[Any]]]] = {
    ast.Add: ("+", [ast.Sub]),
    ast.Sub: ("-", [ast.Add]),
    ast.Mult: ("*", [ast.Div]),
    ast.Div: ("/", [ast.Mult, ast.FloorDiv]),
    ast.FloorDiv: ("//", [ast.Div]),
    ast.Mod: ("%", [ast.FloorDiv]),
    ast.Pow: ("**", [ast.Mult]),
    ast.MatMult: ("@", [ast.Mult]),
    ast.BitAnd: ("&", [ast.BitOr]),
    ast.BitOr: ("|", [ast.BitAnd]),
    ast.BitXor: ("^", [ast.BitOr]),
    ast.LShift: ("<<", [ast.RShift]),
    ast.RShift: (">>", [ast.LShift]),
    ast.And: ("and", [ast.Or]),
    ast.Or: ("or", [ast.And]),
    ast.Eq: ("==", [ast.NotEq]),
    ast.NotEq: ("!=", [ast.Eq]),
    ast.Lt: ("<", [ast.LtE, ast.Gt]),
    ast.LtE: ("<=", [ast.Lt, ast.GtE]),
    ast.Gt: (">", [ast.GtE, ast.Lt]),
    ast.GtE: (">=", [ast.Gt, ast.LtE]),
    ast.Is: ("is", [ast.IsNot]),
    ast.IsNot: ("is not", [ast.Is]),
    ast.In: ("in", [ast.NotIn]),
    ast.NotIn: ("not in", [ast.In]),
}
_ORDERED_OPERATORS = (ast.Sub, ast.Div, ast.FloorDiv, ast.MatMult)
_OPPOSITES = _both_ways(
    "min/max argmin/argmax idxmin/idxmax minimum/maximum nanmin/nanmax nsmallest/nlargest "
    "any/all mean/median nanmean/nanmedian std/var floor/ceil head/tail first/last sort/argsort "
    "isna/notna isnull/notnull zeros/ones zeros_like/ones_like hstack/vstack loc/iloc "
    "index/columns left/right inner/outer startswith/endswith"
) | {"sum": "mean", "transform": "fit_transform"}
_SYMMETRIC = {
    *("min", "max", "minimum", "maximum", "add", "multiply", "hypot", "gcd", "lcm", "dist"),
    *("allclose", "isclose", "array_equal", "logical_and", "logical_or", "intersect1d", "union1d"),
}
# Without one of these, a value only changes its type, and a fair test accepts either type.
_CONVERSIONS = {"float", "list", "tuple", "array", "asarray", "to_numpy", "tolist", "item"}
_PRINTERS = re.compile(r"(?i)p?print|display|log\w*\.(debug|info|warning|error)")


def slips_of(node: ast.AST) -> Iterator[Slip]:
    if isinstance(node, ast.stmt):
        yield from _statement_slips(node)
    yield from _near_misses(node)
    match node:
        case ast.BinOp() | ast.BoolOp() | ast.AugAssign():
            for label, operator in _other_operators(node.op):
                yield Slip(label, _changed(node, op=operator))
            if isinstance(node, ast.BinOp) and isinstance(node.op, _ORDERED_OPERATORS):
                yield Slip("swap operands", _changed(node, left=node.right, right=node.left))
        case ast.Compare():
            for place, old in enumerate(node.ops):
                for label, operator in _other_operators(old):
                    yield Slip(label, _changed(node, ops=_spliced(node.ops, place, operator)))
        case ast.UnaryOp(op=ast.USub() | ast.Not() | ast.Invert()):
            symbol = {ast.USub: "-", ast.Not: "not", ast.Invert: "~"}[type(node.op)]
            yield Slip(f"drop {symbol}", node.operand)
        case ast.Constant():
            for value in _other_values(node.value):
                yield Slip(f"{node.value!r} to {value!r}", ast.parse(repr(value), mode="eval").body)
            if isinstance(node.value, str):
                for label, text in string_slips(node.value, node.value):
                    yield Slip(label, ast.Constant(text))
        case ast.JoinedStr(pieces):
            texts = [str(p.value) if isinstance(p, ast.Constant) else "" for p in pieces]
            whole = "".join(text or "_" for text in texts)
            for place, piece in enumerate(texts):
                for label, text in string_slips(piece, whole):
                    yield Slip(label, ast.JoinedStr(_spliced(pieces, place, ast.Constant(text))))
        case ast.keyword(arg="axis", value=ast.Constant(value=int(axis))):
            other = ast.Constant(abs(axis - 1))
            yield Slip(f"axis {axis} to {other.value!r}", _changed(node, value=other))
        case ast.Call():
            yield from _call_slips(node)
        case ast.Attribute(attr="T"):
            yield Slip("drop .T", node.value)
        case ast.Attribute(attr=name, ctx=ast.Load()) if name in _OPPOSITES:
            yield Slip(f"{name} to {_OPPOSITES[name]}", _changed(node, attr=_OPPOSITES[name]))
        case ast.IfExp():
            yield Slip("swap branches", _changed(node, body=node.orelse, orelse=node.body))
        case ast.Slice():
            for bound in ("lower", "upper", "step"):
                if getattr(node, bound):
                    yield Slip(f"drop the slice's {bound}", _changed(node, **{bound: None}))
        case ast.List(elts=[_, *_, _], ctx=ast.Load()):
            yield Slip("drop the last item", _changed(node, elts=node.elts[:-1]))


def early_returns(tree: ast.AST) -> Iterator[tuple[ast.AST, Slip]]:
    """Each loop, with the `return` below it indented into it."""
    for node in ast.walk(tree):
        for block in (getattr(node, field, None) for field in ("body", "orelse")):
            for loop, below in pairwise(block if isinstance(block, list) else ()):
                if isinstance(loop, ast.For | ast.While) and isinstance(below, ast.Return):
                    yield loop, Slip("return in the loop", _changed(loop, body=[*loop.body, below]))


def _near_misses(node: ast.AST) -> Iterator[Slip]:
    """Other formulas, which agree with this one on the inputs that first come to mind."""
    match node:
        case ast.AugAssign(target, operator, value):
            assignment = ast.copy_location(ast.Assign([target], value), node)
            yield Slip(f"{_OPERATORS[type(operator)][0]}= to =", assignment)
        case ast.Call(ast.Name("sum"), [terms], []):
            yield _formula("sum to its last term", "[0, *{}][-1]", terms)
        case ast.Call(args=[number]) if called(node) == "ceil":
            yield _formula("ceil to int() + 1", "int({}) + 1", number)
            if isinstance(node.func, ast.Name):
                yield _formula("ceil to floor", "int({})", number)
        case ast.BinOp(ast.Call(ast.Name("sum"), [items]), ast.Div(), ast.Call(ast.Name("len"))):
            yield _formula("mean to median", "sorted({0})[len([*{0}]) // 2]", items)
        # A half is mostly a midpoint, which may lie on either side.
        case ast.BinOp(left, ast.FloorDiv(), right) if ast.unparse(right) != "2":
            yield _formula("// to round()", "round({} / {})", left, right)
        case ast.Compare(left, [ast.LtE()], [ast.Constant(0)]) if called(left) != "len":
            yield Slip("<= to ==", _changed(node, ops=[ast.Eq()]))


def _formula(label: str, template: str, *parts: ast.expr) -> Slip:
    # A starred argument would not parse in brackets.
    text = template.format(*(f"({ast.unparse(part).lstrip('*')})" for part in parts))
    return Slip(label, ast.parse(text, mode="eval").body)


def _statement_slips(node: ast.stmt) -> Iterator[Slip]:
    # Dropping the one statement under an `if` is the same slip as dropping the `if`.
    is_guard = isinstance(node, ast.If) and not (len(node.body) == 1 and _is_simple(node.body[0]))
    if is_guard or _is_simple(node):
        yield Slip("drop the statement", ast.Pass())
    if isinstance(node, ast.Return) and isinstance(node.value, ast.Tuple):
        values = _changed(node.value, elts=node.value.elts[::-1])
        yield Slip("reverse the values", _changed(node, value=values))


def _is_simple(node: ast.stmt) -> bool:
    return isinstance(node, ast.Assign | ast.AugAssign | ast.Expr | ast.Break | ast.Continue)


def _call_slips(call: ast.Call) -> Iterator[Slip]:
    function, name = call.func, called(call)
    if isinstance(function, ast.Name) and name in ("min", "max", "any", "all"):
        other = _OPPOSITES[name]
        yield Slip(f"{name} to {other}", _changed(call, func=ast.Name(other)))
    for place, keyword in enumerate(call.keywords):
        if keyword.arg:
            kept = _spliced(call.keywords, place)
            yield Slip(f"drop keyword {keyword.arg}", _changed(call, keywords=kept))
    if is_printing(call):
        return
    if name not in _SYMMETRIC:
        for place in range(len(call.args) - 1):
            swapped = list(call.args)
            swapped[place : place + 2] = call.args[place + 1], call.args[place]
            yield Slip(f"swap arguments {place + 1} and {place + 2}", _changed(call, args=swapped))
    if name and name not in _CONVERSIONS:
        # `x.round(2)` leaves x, but `np.sqrt(x)` leaves its argument.
        on_value = isinstance(function, ast.Attribute) and not _is_module(function.value)
        subjects = (
            [function.value] if isinstance(function, ast.Attribute) and on_value else call.args
        )
        if subjects and not isinstance(subjects[0], ast.Starred):
            # Whoever forgets to sort still makes a list.
            left = ast.Call(ast.Name("list"), subjects[:1], []) if name == "sorted" else subjects[0]
            yield Slip(f"drop {name}()", left)


def called(node: ast.AST) -> str:
    """The last part of the name that a call calls. Empty for any other node."""
    function = node.func if isinstance(node, ast.Call) else None
    return getattr(function, "attr", None) or getattr(function, "id", "")


def is_printing(node: ast.AST) -> bool:
    name = ast.unparse(node.func) if isinstance(node, ast.Call) else ""
    return bool(_PRINTERS.fullmatch(name))


def _is_module(node: ast.expr) -> bool:
    while isinstance(node, ast.Attribute):
        node = node.value
    return isinstance(node, ast.Name) and node.id in ("np", "numpy", "pd", "pandas", "math")


def _other_operators(operator: ast.AST) -> Iterator[tuple[str, ast.AST]]:
    symbol, others = _OPERATORS[type(operator)]
    return ((f"{symbol} to {_OPERATORS[other][0]}", other()) for other in others)


def _other_values(value: object) -> list[object]:
    match value:
        case bool():
            return [not value]
        case int():
            return [value + 1, *([value - 1] if value > 0 else [])]
        case float():
            return [value * 2 or 1.0]
        case str() if value in _OPPOSITES:
            return [_OPPOSITES[value]]
    return []


def _changed(node: _Node, **fields: object) -> _Node:
    twin = copy.copy(node)
    vars(twin).update(fields)
    return twin


def _spliced(items: list[Any], place: int, *new: object) -> list[Any]:
    return [*items[:place], *new, *items[place + 1 :]]
