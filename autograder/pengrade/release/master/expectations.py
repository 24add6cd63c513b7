"""Turn test cells into the bodies of Otter's cases, and settle what each doctest must print."""

import ast
import re
from dataclasses import replace

from pengrade.notebooks.cases import without_numpy_types
from pengrade.release.master.parts import CaseCell, QuestionBlock
from pengrade.release.master.problems import Problems

_PLAIN_BOOLS = {"all", "any", "bool", "callable", "hasattr", "isinstance", "issubclass"}
_EQUALITIES = {"allclose", "array_equal", "equals", "isclose"}


def case_body(case: CaseCell, doctests: bool) -> str:
    statements = ast.parse(case.code).body
    return _doctest(statements, case.expected) if doctests else ast.unparse(statements[0])


def portable_body(case: CaseCell, question: QuestionBlock) -> str:
    """A doctest for stock Otter, which would tell `True` from NumPy's `np.True_`."""
    *before, last = statements = ast.parse(case.code).body
    verdict = _plain(case.expected)
    if verdict not in ("True", "False") or not isinstance(last, ast.Expr) or _is_bool(last.value):
        return _doctest(statements, case.expected)
    code = ast.unparse(last.value)
    if _is_answer(last.value, question):
        # Printed, the string "True" would pass as well.
        code, verdict = f"repr(({code})) in ('{verdict}', 'np.{verdict}_')", "True"
    else:
        code = f"print({code})"
    return _doctest([*before, *ast.parse(code).body], verdict)


def settle_expectations(
    question: QuestionBlock, outputs: list[str | None], problems: Problems
) -> None:
    """Expect of each doctest what the solution really gives. None means that it raised."""
    for index, (case, output) in enumerate(zip(question.cases, outputs, strict=True)):
        if output is None:
            continue
        if fault := _fault(case, output, question):
            problems.error(case.piece, *fault)
        question.cases[index] = replace(case, expected=output.removesuffix("\n"))


def _fault(case: CaseCell, output: str, question: QuestionBlock) -> tuple[str, str] | None:
    saved, real = _plain(case.expected), _plain(output)
    last = ast.parse(case.code).body[-1]
    if saved and saved != real:
        return (
            f"The saved output is stale: it shows {_quoted(case.expected)}, "
            f"but the solution gives {_quoted(output)}.",
            "If the solution is right, clear this cell's output or run the master again.",
        )
    # Any other answer is unequal too, and would earn the points.
    meant = saved and (
        not (isinstance(last, ast.Expr) and _is_equality(last.value))
        or case.points == 0
        or _is_answer(last.value, question)
    )
    if _plain(output.strip().rpartition("\n")[2]) == "False" and not meant:
        return (
            "On the solution this test gives False, which would become the right answer.",
            "Correct the solution or the test. If False is meant, write `not (...)` around it, "
            "and run the cell again.",
        )
    if re.search(r" at 0x[0-9a-fA-F]+>|^\{'[^':]*', ", output):
        return (
            f"The output, {_quoted(output)}, changes from run to run.",
            "Test something that does not, such as a comparison or `sorted(...)`. "
            "Put `_ = ` before a line whose value is not part of the test.",
        )
    return None


def _doctest(statements: list[ast.stmt], expected: str) -> str:
    lines = []
    for statement in statements:
        first, *rest = ast.unparse(statement).strip().split("\n")
        lines += [f">>> {first}", *(f"... {line}" for line in rest if line)]
    if expected:
        shown = expected.removesuffix("\n").split("\n")
        lines += [line if line.strip() else "<BLANKLINE>" for line in shown]
    return "\n".join(lines) if expected else "\n".join([*lines, ""])


def _plain(output: str) -> str:
    """Without what differs between Jupyter's display, `repr`, and versions of NumPy."""
    output = without_numpy_types(output)
    return re.sub(r"\s+", "", re.sub(r"<class '([\w.]+)'>", r"\1", output))


def _is_answer(expression: ast.expr, question: QuestionBlock) -> bool:
    """Whether it is the student's own value or call, as opposed to a check on one."""
    match expression:
        case ast.Name() | ast.Attribute() | ast.Subscript():
            root = ast.unparse(expression).partition("[")[0].rpartition(".")[2]
            pattern = rf"\b{re.escape(root)}\b[\w, ]*=(?!=)|def {re.escape(root)}\("
        case ast.Call(ast.Name(id=name) | ast.Attribute(attr=name)):
            pattern = rf"def {name}\(|(?m:^){name} *=(?!=)"
        case _:
            return False
    return any(re.search(pattern, piece.source) for piece in question.inside("solution", "code"))


def _is_equality(expression: ast.expr) -> bool:
    match expression:
        case ast.Compare(ops=[ast.Eq()], comparators=[ast.Constant(value=value)]):
            return value is not None and value is not ...
        case ast.Compare(ops=operators):
            return any(isinstance(operator, ast.Eq) for operator in operators)
        case ast.Call(ast.Name(id=name) | ast.Attribute(attr=name)) if name in _EQUALITIES:
            return True
        case ast.Call(ast.Name(id="any") | ast.Attribute(attr="any")):
            return False
    parts = (part for part in ast.iter_child_nodes(expression) if isinstance(part, ast.expr))
    return any(map(_is_equality, parts))


def _is_bool(expression: ast.expr) -> bool:
    match expression:
        case ast.UnaryOp(ast.Not()) | ast.Constant():
            return True
        case ast.Call(ast.Name(id=name)):
            return name in _PLAIN_BOOLS or name == "print"
        case ast.Compare(ast.Call(ast.Name(id="type" | "len" | "set" | "sorted" | "str" | "list"))):
            return True
        case ast.Compare(ops=operators):
            return all(isinstance(op, ast.In | ast.NotIn | ast.Is | ast.IsNot) for op in operators)
        case ast.BoolOp(values=values):
            return all(map(_is_bool, values))
    return False


def _quoted(output: str) -> str:
    text = output.strip()
    return f"`{text[:200]}{'...' * (len(text) > 200)}`" if text else "nothing"
