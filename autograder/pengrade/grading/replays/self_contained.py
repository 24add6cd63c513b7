"""Tell when a failure is the answer's own, so that no other cells around it could help.

    import numpy as np
    def rmse(a, b): return np.mean((a - b) ** 2)

This is *self-contained*: it is made of functions, constants and computing libraries, and holds no
value that another cell could change. Only a library's settings, the random generators or the clock
could move its result. Where those are ruled out too, the same code will fail in the same way.
"""

import ast
import re
from collections.abc import Iterable, Sequence

from pengrade.grading.homework import Homework
from pengrade.grading.replay import Check, Replay, Step
from pengrade.grading.replays.slicing import runs_in
from pengrade.grading.replays.trials import Trial
from pengrade.grading.replays.unseen import statements_in, unseen_in
from pengrade.notebooks.library_changes import words_in
from pengrade.notebooks.python import Statement

_COMPUTING = {
    *("numpy", "pandas", "scipy", "sklearn", "torch", "math", "statistics", "random", "typing"),
    *("bisect", "collections", "copy", "functools", "heapq", "itertools", "operator", "re"),
}
# Through these, such a library can still reach the notebook's names, a file or a figure.
_REACHING_OUT = re.compile(r"^__|^(query|eval|hist|get_ipython)$|[Ff]ile|plot|Display")
_FIXED = (
    *(ast.Constant, ast.Name, ast.Attribute, ast.Tuple, ast.UnaryOp, ast.BinOp),
    *(ast.expr_context, ast.unaryop, ast.operator),
)


class OwnFailures:
    """The failed checks of self-contained answers, in one search."""

    def __init__(self, homework: Homework) -> None:
        self._homework, self._unseen = homework, unseen_in(homework)
        self._seen: list[tuple[Trial, int]] = []

    def note(self, trial: Trial, position: int) -> None:
        self._seen.append((trial, position))

    def would_recur(self, steps: Sequence[Step], check: Check, every_error_counts: bool) -> bool:
        """Where every cell's error counts, one may show that a library failed only here."""
        before = steps[: steps.index(check)]
        for trial, position in self._seen:
            if trial.steps[position] != check or not self._is_steady(trial, position):
                continue
            if every_error_counts and any(c.obstacle for c in trial.checks[position].values()):
                continue
            question = self._homework.questions[check.question]
            tested = question.tested - self._homework.imported - {*question.trusted_names}
            names, setup_cells = tested | trial.traceless[position].keys(), trial.setup_cells
            code = self._code_behind(names, trial.steps[:position], setup_cells)
            finished = {statement.text for _, statement in trial.finished_statements(position)}
            if code and code <= finished and code == self._code_behind(names, before, setup_cells):
                return True
        return False

    def _is_steady(self, trial: Trial, position: int) -> bool:
        """It owed nothing to chance, the clock or the machine. A draw would have left a trace."""
        return (
            position in trial.traceless
            and trial.check_at(position).question not in self._unseen.timed
            and not any(
                "MemoryError" in case.message or (case.obstacle and case.obstacle.kind != "library")
                for case in trial.checks[position].values()
            )
        )

    def _code_behind(
        self, names: Iterable[str], steps: Sequence[Step], setup_cells: int
    ) -> frozenset[str] | None:
        """None unless it is self-contained, and these steps leave the libraries alone."""
        homework, statements = self._homework, statements_in(steps)
        if not self._leaves_libraries_alone(steps, setup_cells):
            return None
        setters: dict[str, dict[str, Statement]] = {}
        for each in statements:
            for name in each.names.binds | (each.names.mutates - homework.imported):
                setters.setdefault(name, {})[each.text] = each
        code, waiting = set[str](), [*names]
        for name in waiting:
            found = setters.pop(name, {})
            # Which of two versions counts can hang on an error elsewhere. Any cell may set `_`.
            if len(found) > 1 or name == "_" or not all(map(_holds_nothing, found.values())):
                return None
            code |= found.keys()
            waiting += (used for each in found.values() for used in each.names.uses)
        timing = self._unseen.reading_clocks(Replay(tuple(steps)))
        return None if any(each.text in code for each in timing) else frozenset(code)

    def _leaves_libraries_alone(self, steps: Sequence[Step], setup_cells: int) -> bool:
        """But for what the set-up does, which every replay starts from if one has."""
        shared = {(run.slot, run.source) for run in self._homework.setup[:setup_cells]}
        later = [run for run in runs_in(steps) if (run.slot, run.source) not in shared]
        return not self._unseen.touching_libraries(statements_in(later))


def _holds_nothing(statement: Statement) -> bool:
    match node := statement.node:
        case ast.Import() | ast.ImportFrom(level=0):
            held: list[ast.expr | None] = []
        case ast.Assign(targets=[ast.Name()]):
            held = [node.value]
        case ast.FunctionDef(decorator_list=[]):
            held = [*node.args.defaults, *node.args.kw_defaults]
        case _:
            return False
    return (
        all(isinstance(part, _FIXED) for each in filter(None, held) for part in ast.walk(each))
        and all(module.partition(".")[0] in _COMPUTING for module in statement.modules)
        and not (statement.names.reads_files or statement.names.uses_files)
        and not any(map(_REACHING_OUT.search, words_in(statement.nodes)))
    )
