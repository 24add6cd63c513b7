"""Spot test code that Otter would never run, or that could never fail."""

import ast
from collections.abc import Iterator

_PREDICATES = {"all", "allclose", "any", "array_equal", "bool", "equals", "isclose", "isinstance"}


def faults_in(tree: ast.Module, doctest: bool) -> list[tuple[str, str]]:
    """Each fault's cause and fix."""
    return [*(_doctest_faults(tree) if doctest else _function_faults(tree)), *_vacuous(tree)]


def _doctest_faults(tree: ast.Module) -> Iterator[tuple[str, str]]:
    for statement in tree.body:
        if isinstance(statement, ast.FunctionDef) and _is_uncalled_check(statement, tree):
            yield (
                f"`{statement.name}` is never called, so the test passes whatever is handed in.",
                "Call it on the cell's last line, or set `tests: {ok_format: false}`.",
            )


def _function_faults(tree: ast.Module) -> Iterator[tuple[str, str]]:
    match tree.body:
        case [ast.FunctionDef() as function, *call] if len(call) <= 1 and all(
            function.name in _names_in(statement) or not _checks(statement) for statement in call
        ):
            pass
        case _:
            yield (
                "With `ok_format: false`, a test cell holds one function and one call to it.",
                "Move everything else, imports too, inside the function, and call it by its name.",
            )
            return
    own = list(_own_nodes(function))
    if any(isinstance(node, ast.Yield | ast.YieldFrom) for node in own):
        yield f"`{function.name}` yields, so its body never runs.", "Use `assert`, not `yield`."
    # Otter drops the call, and with it any `assert` around the call.
    asserted = any(isinstance(statement, ast.Assert) for statement in call)
    for node in own:
        returned = isinstance(node, ast.Return) and (asserted or _is_verdict(node.value))
        if returned or (node in function.body and _is_comparison(node)):
            yield (
                f"Nothing looks at `{ast.unparse(node)}`: only an exception fails a test.",
                "Use `assert`.",
            )
        if isinstance(node, ast.FunctionDef) and _is_uncalled_check(node, function):
            yield f"`{node.name}` is never called, so it checks nothing.", "Call it."


def _checks(statement: ast.stmt) -> bool:
    """Otter drops what follows a test function, which matters only if that checks something."""
    return any(
        isinstance(n, ast.Assert | ast.Compare | ast.FunctionDef) for n in ast.walk(statement)
    )


def _is_verdict(value: ast.expr | None) -> bool:
    match value:
        case ast.Compare() | ast.BoolOp() | ast.UnaryOp(ast.Not()) | ast.Constant(False):
            return True
        case ast.Call(ast.Name(id=name) | ast.Attribute(attr=name)):
            return name in _PREDICATES
    return False


def _is_comparison(statement: ast.AST) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Compare)


def _is_uncalled_check(function: ast.FunctionDef, scope: ast.AST) -> bool:
    checks = any(isinstance(node, ast.Assert) for node in ast.walk(function))
    used = function.decorator_list or function.name in _names_in(scope)
    return (checks or function.name.startswith("test")) and not used


def _names_in(tree: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


def _vacuous(tree: ast.Module) -> Iterator[tuple[str, str]]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Assert) and isinstance(node.test, ast.Tuple):
            yield (
                f"`{ast.unparse(node)}` asserts a tuple, which is always true.",
                "Drop the brackets: `assert condition, message`.",
            )


def _own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """Walk a function's body, stopping at the functions inside it."""
    for child in ast.iter_child_nodes(node):
        yield child
        if not isinstance(
            child, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda | ast.ClassDef
        ):
            yield from _own_nodes(child)
