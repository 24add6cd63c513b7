"""What a worker is asked to study, and what it finds."""

import ast

from pengrade.records import Record


class Task(Record, frozen=True):
    # The question's code by cell, from its first answer cell on.
    cells: dict[int, str]
    # Each survivor's cell, and that cell's text.
    mutants: list[tuple[int, str]]
    # Each case as statements. A function's last statement defines it.
    doctests: list[list[str]]
    functions: list[str]
    # The globals that count as results.
    visible: frozenset[str]
    printing_counts: bool
    # The module and the path of each of the `cells` that is really an answer file.
    files: dict[int, tuple[str, str]] = {}


class Callee(Record, frozen=True):
    module: str = ""
    name: str = ""
    is_library: bool = False
    # The `repr` of each parameter's default.
    defaults: dict[str, str] = {}


class Difference(Record, frozen=True):
    # An expression: a call with its inputs, or a variable of the notebook.
    code: str
    # What each does, such as "gives 4" or "raises ValueError". The first is empty if it is long.
    solution: str
    mutant: str


class Findings(Record, frozen=True):
    callees: dict[str, list[Callee]] = {}
    # The places of the statements and branches that neither the notebook nor a test ran.
    unreached: frozenset[str] = frozenset()
    # For each mutant of the task, with the inputs nearest to the tests' own first.
    differences: list[list[Difference]] = []
    # Why there are no findings, if the study did not finish.
    failure: str = ""


def place_of(cell: int, node: ast.AST) -> str:
    edges = ("lineno", "col_offset", "end_lineno", "end_col_offset")
    return ":".join(map(str, [cell, *(getattr(node, edge, "") for edge in edges)]))
