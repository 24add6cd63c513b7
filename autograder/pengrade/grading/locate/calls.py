"""Count what a function does to global names as the doing of the statement that calls it.

def add_bmi():
    df["bmi"] = df.weight / df.height**2
add_bmi()                                   changes `df`, so it may be an answer
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from pengrade.grading.homework import BUILTINS, Homework
from pengrade.grading.locate.cells import LocatedCell
from pengrade.notebooks.names import Names, through_calls
from pengrade.notebooks.python import Code, Statement


@dataclass(frozen=True, eq=False)
class _Caller(Statement):
    followed: Names = field(default_factory=Names)

    @property
    def names(self) -> Names:
        return self.followed


@dataclass(frozen=True, eq=False)
class _CodeWithCallers(Code):
    followed: tuple[Statement, ...] = ()

    @property
    def readable_statements(self) -> tuple[Statement, ...]:
        return self.followed


def with_calls_followed(
    statements: Sequence[Statement], is_skipped: Callable[[str], bool] = lambda _name: False
) -> list[Statement]:
    followed = through_calls([statement.names for statement in statements], is_skipped)
    return [
        each if names is each.names else _Caller(each.node, each.lines, names)
        for each, names in zip(statements, followed, strict=True)
    ]


def follow_calls(homework: Homework, cells: Sequence[LocatedCell]) -> None:
    """Only to the student's own functions: the solution's calls to the others are not followed."""
    written = [statement for cell in cells for statement in cell.code.readable_statements]
    found = iter(with_calls_followed(written, lambda n: homework.reserves(n) and n not in BUILTINS))
    for cell in cells:
        code = cell.code
        if (
            own := tuple(next(found) for _ in code.readable_statements)
        ) != code.readable_statements:
            cell.code = _CodeWithCallers(code.source, () if code.error else own, code.error, own)
