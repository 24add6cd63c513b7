"""Read the student's own code: its frames, its functions and the cells that set a name."""

import ast
import linecache
import re
from collections.abc import Iterator
from types import CodeType, FrameType, FunctionType
from typing import Any


def is_students(frame: FrameType) -> bool:
    return frame.f_globals.get("__name__") == "__main__"


def is_students_function(value: Any) -> bool:
    return isinstance(value, FunctionType) and value.__globals__.get("__name__") == "__main__"


def tree_of(code: CodeType) -> ast.AST:
    """The `def` that this code is in, or else its whole cell. Empty if there is no source."""
    try:
        cell = ast.parse("".join(linecache.getlines(code.co_filename)))
    except SyntaxError:
        return ast.Module([], [])
    around = [
        node
        for node in ast.walk(cell)
        if isinstance(node, ast.FunctionDef)
        and code.co_name != "<module>"
        and min(n.lineno for n in [node, *node.decorator_list])
        <= code.co_firstlineno
        <= (node.end_lineno or 0)
    ]
    return around[-1] if around else cell


def own_nodes(tree: ast.AST) -> Iterator[ast.AST]:
    """Everything in it, but not in the functions that it defines."""
    for child in ast.iter_child_nodes(tree):
        yield child
        if not isinstance(child, ast.FunctionDef):
            yield from own_nodes(child)


def is_blank(function: Any) -> bool:
    """Whether it is as the handout left it, with nothing but `...` for its work."""
    tree = tree_of(function.__code__) if is_students_function(function) else None
    return isinstance(tree, ast.FunctionDef) and all(
        isinstance(statement, ast.Pass)
        or (
            isinstance(value := getattr(statement, "value", None), ast.Constant)
            and (value.value is ... or isinstance(statement, ast.Expr))
        )
        for statement in tree.body
    )


def blank_helpers(function: Any, seen: frozenset[Any] = frozenset()) -> list[str]:
    """The unanswered functions that it calls, directly or through others."""
    if not is_students_function(function) or function in seen:
        return []
    found = []
    for node in ast.walk(tree_of(function.__code__)):
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
            helper = function.__globals__.get(node.func.id)
            deeper = blank_helpers(helper, seen | {function})
            found += [node.func.id] if is_blank(helper) else deeper
    return list(dict.fromkeys(found))


def unused_parameters(function: Any) -> list[str]:
    tree = tree_of(function.__code__) if is_students_function(function) else None
    if not isinstance(tree, ast.FunctionDef) or tree.name != function.__name__:
        return []
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    used = {node.id for node in names}
    return [parameter.arg for parameter in tree.args.args if parameter.arg not in used]


def lines_setting(name: str, cell: str) -> list[int]:
    """The lines, counted from 1, on which a cell gives the notebook this name."""
    try:
        nodes = list(own_nodes(ast.parse(cell)))
    except SyntaxError:
        pattern = rf"\s*def\s+{name}\b|(\w+, *)*{name}(, *\w+)* *=(?!=)"
        return [n for n, text in enumerate(cell.split("\n"), 1) if re.match(pattern, text)]
    return [
        node.lineno
        for node in nodes
        if (isinstance(node, ast.FunctionDef) and node.name == name)
        or (isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and node.id == name)
        or (isinstance(node, ast.alias) and (node.asname or node.name) == name)
    ]
