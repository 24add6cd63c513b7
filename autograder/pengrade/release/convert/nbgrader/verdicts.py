"""Make assertions of the other ways in which an nbgrader test loses points, and of no more."""

import ast
import copy
import re

from pengrade.failures import PARTIAL_CREDIT
from pengrade.release.convert.nbgrader.statements import (
    Step,
    called,
    is_assertion,
    root_of,
    steps_of,
)

_WARNS = re.compile(r"warnings\.warn|logging\.(warn|warning|error|critical|exception)")
_COMPLAINED = "The test fails because it wrote to stderr, as it would in nbgrader. It wrote:\n"
_GIVES_NO_NUMBER = re.compile(
    r"print|display|pprint|show|plot|seed|close|head|append|remove|write|isinstance|all|any"
    r"|allclose|isclose|array_equal|equals|str|repr|format|list|type|del\w*|run_\w+_magic"
)


def failing_on_stderr(steps: list[Step]) -> list[Step]:
    """nbgrader fails a test that writes to stderr, which some tests do in place of raising."""
    rewritten = [step.rewritten(_Complaints().visit(copy.deepcopy(step.node))) for step in steps]
    if rewritten == steps:
        return steps
    opening = steps_of("from io import StringIO\ncomplaints = StringIO()")
    closing = steps_of(f"assert not complaints.getvalue(), {_COMPLAINED!r} + complaints.getvalue()")
    # A complaint costs all the points, so it is looked at before any partial credit is given.
    end = len(steps) - (PARTIAL_CREDIT in steps[-1].text)
    # An earlier test's complaints have cost that test already.
    afresh = [each for step in rewritten[:end] for each in [step, *opening[1:] * step.is_repeat]]
    return [*opening, *afresh, *closing, *rewritten[end:]]


def last_value(steps: list[Step], source: str, definitions: list[Step]) -> ast.expr | None:
    """The expression that ends the cell, if it may be a number of points."""
    last = steps[-1].node if steps else None
    silenced = re.search(r";[ \t]*(#.*)?(\s*\n[ \t]*#.*)*\s*\Z", source)
    if not isinstance(last, ast.Expr) or is_assertion(last) or silenced:
        return None
    match last.value:
        case ast.Constant(value):
            return last.value if type(value) in (int, float) else None
        case ast.Call() as call:
            functions = [step.node for step in definitions if root_of(call) in step.names.binds]
            gives_nothing = functions and _never_returns(functions[-1])
            return None if gives_nothing or _GIVES_NO_NUMBER.fullmatch(called(call)) else call
        case (
            ast.Name()
            | ast.Attribute()
            | ast.Subscript()
            | ast.BinOp()
            | ast.IfExp()
            | ast.BoolOp()
        ):
            return last.value
    return None


def with_partial_credit(steps: list[Step], value: ast.expr, points: float) -> list[Step]:
    """As in nbgrader, a value that is not a number from 0 up earns all the points."""
    ending = (
        "from numbers import Real\n"
        f"earned = {ast.unparse(value)}\n"
        f"if isinstance(earned, Real) and not isinstance(earned, bool):\n"
        f'    assert not 0 <= earned < {points}, f"{PARTIAL_CREDIT}{{float(earned)}} of {points}"'
    )
    return [*steps[:-1], *steps_of(ending)]


def without_idle_checks(steps: list[Step]) -> tuple[list[Step], list[str]]:
    """`release` refuses checks that cannot fail. They stay harmless, and are listed."""
    idle: list[str] = []

    class Idle(ast.NodeTransformer):
        def visit_Assert(self, node: ast.Assert) -> ast.stmt:
            return discarded(node, node.test) if isinstance(node.test, ast.Tuple) else node

    def discarded(node: ast.stmt, value: ast.expr) -> ast.stmt:
        idle.append(ast.unparse(node))
        return ast.Assign([ast.Name("_", ast.Store())], value)

    def harmless(node: ast.stmt) -> ast.stmt:
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Compare):
            return discarded(node, node.value)
        visited: ast.stmt = Idle().visit(copy.deepcopy(node))
        return visited

    return [step.rewritten(harmless(step.node)) for step in steps], idle


def _never_returns(node: ast.stmt) -> bool:
    returns = (each for each in ast.walk(node) if isinstance(each, ast.Return) and each.value)
    return isinstance(node, ast.FunctionDef) and not any(returns)


class _Complaints(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        name, stream = ast.unparse(node.func), ast.Name("complaints", ast.Load())
        if _WARNS.fullmatch(name) or name in ("sys.stderr.write", "stderr.write"):
            return ast.Call(
                ast.Name("print", ast.Load()), node.args[:1], [ast.keyword("file", stream)]
            )
        if name == "traceback.print_exc" and not node.keywords:
            node.keywords.append(ast.keyword("file", stream))
        for keyword in node.keywords:
            if keyword.arg == "file" and ast.unparse(keyword.value) in ("sys.stderr", "stderr"):
                keyword.value = stream
        return node
