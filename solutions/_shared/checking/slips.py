"""Recognise slips in the student's source that an error's own message does not point to."""

import ast
import inspect
import re
from collections.abc import Iterator
from types import FrameType, FunctionType
from typing import Any

import numpy as np
import pandas as pd

from checking.source import is_students_function, own_nodes, tree_of
from checking.values import outline

# These return a new value, and leave their object as it was.
_COPYING = {"astype", "copy", "dropna", "fillna", "reshape", "round", "sort_values"}


def on_the_way(frames: list[tuple[FrameType, int]]) -> list[str]:
    """Slips on the lines that led to an error, which may be far from where it was raised."""
    found: list[str] = []
    for frame, line in frames:
        tree = tree_of(frame.f_code)
        nodes = [node for node in own_nodes(tree) if getattr(node, "lineno", None) == line]
        for node in nodes:
            match node:
                case ast.Call(ast.Name(name), args) if callee := _own_function(name, frame):
                    found += _wrong_arguments(callee, args, frame)
                case ast.Assign([ast.Tuple(targets)], ast.Call(ast.Name(name))) if (
                    callee := _own_function(name, frame)
                ):
                    found += _wrong_unpacking(callee, targets)
        if isinstance(tree, ast.FunctionDef):
            found += _outside_arrays(tree.name, nodes, frame)
        if (frame, line) == frames[-1]:
            found += _rows_for_numbers(tree, nodes, frame)
    return list(dict.fromkeys(found))


def misused_name(error: BaseException, nodes: list[ast.expr], frame: FrameType) -> str:
    """For a name that is read before it is set, or called although it is not a function."""
    if isinstance(error, UnboundLocalError) and (quoted := re.search(r"'(\w+)'", str(error))):
        name = quoted[1]
        if callable(frame.f_globals.get(name)):
            return (
                f"A variable here is named `{name}`, which hides the function of that name. "
                "Give the variable another name."
            )
        return f"`{name}` is read before any line has set it. Does it need a starting value?"
    if "object is not callable" not in str(error):
        return ""
    known = {**frame.f_globals, **frame.f_locals}
    for node in nodes:
        match node:
            case ast.Call(ast.Name(name)) if name in known and not callable(known[name]):
                return (
                    f"`{name}(...)` calls `{name}`, which is {outline(known[name])} and not a "
                    "function. Multiplying needs `*`, and indexing needs square brackets. "
                    "If it was a function, a later line has reused its name."
                )
            case ast.Call(ast.Attribute(ast.Name(name), part)) if _is_table(known.get(name)):
                if not callable(getattr(known[name], part, callable)):
                    return (
                        f"`{name}.{part}` is a value and not a method, so it takes no `()`. "
                        "Indexing needs square brackets."
                    )
    return ""


def discarded_result(function: Any) -> str:
    nodes = own_nodes(tree_of(function.__code__)) if is_students_function(function) else ()
    for node in nodes:
        match node:
            case ast.Expr(ast.Call(ast.Attribute(_, method), _, keywords) as call) if (
                method in _COPYING and not {"inplace", "out"} & {word.arg for word in keywords}
            ):
                return (
                    f"`{ast.unparse(call)}` makes a new value and changes nothing. "
                    "Assign it to a name, or it is lost."
                )
    return ""


def _own_function(name: str, frame: FrameType) -> FunctionType | None:
    value = frame.f_globals.get(name)
    return value if is_students_function(value) else None


def _names(nodes: list[ast.expr]) -> list[str]:
    return [ast.unparse(node) for node in nodes]


def _out_of_order(given: list[str], wanted: list[str]) -> bool:
    """Whether two names have changed places. `new_centers` counts as `centers`."""

    def alike(one: str, other: str) -> bool:
        return one == other or one.endswith(f"_{other}") or other.endswith(f"_{one}")

    pairs = [pair for pair in zip(given, wanted, strict=False) if not alike(*pair)]
    return any(alike(a, d) and alike(c, b) for a, b in pairs for c, d in pairs)


def _wrong_arguments(callee: FunctionType, args: list[ast.expr], frame: FrameType) -> Iterator[str]:
    given, wanted = _names(args), list(inspect.signature(callee).parameters)
    if _out_of_order(given, wanted):
        yield (
            f"`{callee.__name__}` takes `({', '.join(wanted)})`, in that order, "
            f"but is given `({', '.join(given)})`."
        )
    for name, parameter in zip(given, wanted, strict=False):
        value = frame.f_locals.get(name)
        if isinstance(value, tuple) and len(value) == 2 and all(map(_is_table, value)):
            yield (
                f"`{name}` is a pair, and `{callee.__name__}` gets all of it as `{parameter}`. "
                "Does it need only one half?"
            )


def _wrong_unpacking(callee: FunctionType, targets: list[ast.expr]) -> Iterator[str]:
    for node in own_nodes(tree_of(callee.__code__)):
        match node:
            case ast.Return(ast.Tuple(parts)) if _out_of_order(_names(targets), _names(parts)):
                yield (
                    f"`{callee.__name__}` returns `{', '.join(_names(parts))}`, in that order, "
                    f"but they are stored as `{', '.join(_names(targets))}`."
                )


def _is_table(value: Any) -> bool:
    return isinstance(value, np.ndarray | pd.DataFrame | pd.Series)


def _outside_arrays(function: str, nodes: list[ast.AST], frame: FrameType) -> Iterator[str]:
    code = frame.f_code
    own = {*code.co_varnames, *code.co_cellvars, *code.co_freevars}
    for node in nodes:
        match node:
            case ast.Name(name) if name not in own and _is_table(frame.f_globals.get(name)):
                yield (
                    f"`{name}` comes from outside `{function}`, "
                    "so it stays the same whatever the arguments are."
                )


def _rows_for_numbers(tree: ast.AST, nodes: list[ast.AST], frame: FrameType) -> Iterator[str]:
    """A loop over a table's rows, whose variable is then used as an index or in one."""
    indices = [node.slice for node in nodes if isinstance(node, ast.Subscript)]
    used = {node.id for index in indices for node in ast.walk(index) if isinstance(node, ast.Name)}
    for node in own_nodes(tree):
        match node:
            case ast.For(ast.Name(name), ast.Name(table)) if name in used:
                row = frame.f_locals.get(name)
                if isinstance(row, np.ndarray) and row.dtype.kind == "f":
                    yield (
                        f"`for {name} in {table}` makes `{name}` a whole row, not its number. "
                        f"`range(len({table}))` gives the numbers."
                    )
