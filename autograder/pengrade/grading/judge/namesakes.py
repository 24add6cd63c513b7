"""Tell from a stock zip's tests alone when an answer has the name of a builtin.

`abs(3, 4) == 7` asks for the student's `abs`. `abs(mean - 4) < 0.1` asks for their `mean`, and
redefining `abs` must gain nothing.
"""

import ast
import builtins
import inspect
from collections.abc import Collection, Iterator

from pengrade.grading.homework import BUILTINS
from pengrade.notebooks.cases import names_tested_by, parameters_of, python_of
from pengrade.notebooks.python import parse_cell
from pengrade.records import Question


def builtins_asked_for(question: Question, modules: Collection[str]) -> set[str]:
    tested = names_tested_by(question)
    parameters = {n for c in question.cases if c.kind == "function" for n in parameters_of(c)}
    statements = [
        statement.node
        for case in question.cases
        for source in python_of(case)
        for statement in parse_cell(source).statements
    ]
    calls = (node for top in statements for node in ast.walk(top) if isinstance(node, ast.Call))
    certain = (parameters | {name for call in calls for name in _misfit(call)}) & tested & BUILTINS
    if certain or tested - BUILTINS - set(modules):
        return certain
    # The tests read nothing else, so they are about the first builtin that they use.
    used = (name for statement in statements for name in _names_as_used(statement))
    return set([name for name in used if name in tested & BUILTINS][:1])


def _misfit(call: ast.Call) -> Iterator[str]:
    """The name, if the builtin of that name could not take these arguments."""
    starred = any(isinstance(argument, ast.Starred) for argument in call.args)
    keywords = {keyword.arg: None for keyword in call.keywords if keyword.arg}
    if isinstance(call.func, ast.Name) and not starred and len(keywords) == len(call.keywords):
        try:
            inspect.signature(vars(builtins)[call.func.id]).bind(*call.args, **keywords)
        except TypeError:
            yield call.func.id
        except (KeyError, ValueError):
            return


def _names_as_used(node: ast.AST) -> Iterator[str]:
    """A call's arguments come before the function that is given them."""
    if isinstance(node, ast.Name):
        yield node.id
    children = list(ast.iter_child_nodes(node))
    for child in [*children[1:], children[0]] if isinstance(node, ast.Call) else children:
        yield from _names_as_used(child)
