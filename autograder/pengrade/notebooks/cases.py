"""What a test case's text says about it: its parts, and the notebook's names that it reads."""

import ast
import doctest
import re
from functools import cache

from pengrade.notebooks.names import Names
from pengrade.notebooks.python import parse_cell
from pengrade.records import Case, Question

ALL_GLOBALS = "env"
_NUMPY_SCALAR = re.compile(r"\bnp\.(True|False)_|\bnp\.(?:u?int\d+|float\d+|str_)\(([^()]*)\)")


def without_numpy_types(output: str) -> str:
    """NumPy 2 prints `np.int64(3)` for 3, which says nothing about whether 3 is right."""
    return _NUMPY_SCALAR.sub(r"\1\2", output)


@cache
def examples_of(case: Case) -> list[doctest.Example]:
    return doctest.DocTestParser().get_examples(case.source, case.name)


def function_of(case: Case) -> ast.FunctionDef:
    function = parse_cell(case.source).statements[-1].node
    assert isinstance(function, ast.FunctionDef)
    return function


@cache
def parameters_of(case: Case) -> list[str]:
    function = function_of(case)
    return [parameter.arg for parameter in [*function.args.args, *function.args.kwonlyargs]]


def python_of(case: Case) -> list[str]:
    return [e.source for e in examples_of(case)] if case.kind == "doctest" else [case.source]


@cache
def names_read_by(case: Case) -> frozenset[str]:
    sources = python_of(case)
    if case.kind == "doctest":
        names = Names.of_sequence(parse_cell(source).names for source in sources)
        read, by_string = names.reads | names.reads_later, names.opaque or "dir" in names.calls
    else:
        read = set(parameters_of(case)) - {ALL_GLOBALS}
        by_string = ALL_GLOBALS in parameters_of(case)
    if by_string:
        for text in strings_in(*sources):
            read |= set(re.findall(r"[^\W\d]\w*", text)) if len(text.split()) < 4 else set()
    return frozenset(read)


def names_tested_by(question: Question) -> frozenset[str]:
    return frozenset().union(*map(names_read_by, question.cases))


def packages_imported_by(case: Case) -> set[str]:
    return {module.partition(".")[0] for module in modules_imported_by_case(case)}


def modules_imported_by_case(case: Case) -> set[str]:
    return {
        module
        for source in python_of(case)
        for statement in parse_cell(source).statements
        for module in statement.modules
    }


def strings_in(*sources: str) -> set[str]:
    return {
        node.value
        for source in sources
        for statement in parse_cell(source).statements
        for node in statement.nodes
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    }
