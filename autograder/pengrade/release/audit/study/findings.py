"""What a worker is asked to study, and what it finds."""

import ast
from collections.abc import Mapping, Sequence
from enum import IntEnum

from pengrade.records import Record


class Task(Record, frozen=True):
    # The question's code by cell, from its first answer cell on.
    cells: dict[int, str]
    # Each survivor's cell, and that cell's text.
    mutants: list[tuple[int, str]]
    # Each case as statements. A function's last statement defines it.
    doctests: list[list[str]]
    functions: list[str]
    # The module and the path of each of the `cells` that is really an answer file.
    files: dict[int, tuple[str, str]] = {}
    # The `cells` that are otherwise when the question is unanswered.
    blank: dict[int, str] = {}


class Callee(Record, frozen=True):
    module: str = ""
    name: str = ""
    is_library: bool = False
    # The `repr` of each parameter's default.
    defaults: dict[str, str] = {}
    # The parameters whose default is another for an array than for a Series or a table.
    by_type: frozenset[str] = frozenset()


class Reach(IntEnum):
    """How far an input lies from the tests' own, and so how likely the question forbids it."""

    WITHIN = 0
    # Within the range of all the function's arguments together.
    SHARED = 1
    ZERO_OR_ONE = 2
    BEYOND = 3
    # Negative, empty or missing, where the tests have nothing of the kind.
    ODD = 4


class Difference(Record, frozen=True):
    # An expression: a call with its inputs, or a variable of the notebook.
    code: str
    # What each does, such as "gives 4" or "raises ValueError".
    solution: str
    mutant: str
    reach: Reach = Reach.WITHIN
    # They differ only in what they print or display.
    is_output: bool = False
    # An unanswered question does there what the solution does.
    suits_blank: bool = False

    @property
    def variable(self) -> str:
        """Its bare name, if the code is a variable."""
        return self.code.rpartition(".")[2] if self.code.replace(".", "").isidentifier() else ""


class Findings(Record, frozen=True):
    callees: dict[str, list[Callee]] = {}
    # The places of the statements and branches that neither the notebook nor a test ran.
    unreached: frozenset[str] = frozenset()
    # For each mutant of the task, with the inputs nearest to the tests' own first.
    # None where the mutant's process died.
    differences: list[list[Difference] | None] = []
    # Some call ran on the solution, and so could be tried on the mutants.
    has_trials: bool = False
    # Why there are no findings, if the study did not finish.
    failure: str = ""


def place_of(cell: int, node: ast.AST) -> str:
    edges = ("lineno", "col_offset", "end_lineno", "end_col_offset")
    return ":".join(map(str, [cell, *(getattr(node, edge, "") for edge in edges)]))


def callees_of(
    callees: Mapping[str, Sequence[Callee]], cell: int, call: ast.AST
) -> Sequence[Callee]:
    """A call that never ran has one callee, of which nothing is known."""
    return callees.get(place_of(cell, call)) or [Callee()]
