"""Tell when a failure is the answer's own, so that no other cells around it could help.

    import numpy as np
    def rmse(a, b): return np.mean((a - b) ** 2)

This is *self-contained*: it is made of functions, constants and computing libraries, and holds no
value that another cell could change. Only a library's settings, the random generators or the clock
could move its result. Where those are ruled out too, the same code will fail in the same way.
"""

import ast
import re
from collections.abc import Collection, Iterable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from pengrade.grading.homework import PLOTTING, Homework
from pengrade.grading.replay import Check, Run, Step
from pengrade.grading.replays.slicing import runs_in
from pengrade.grading.replays.trials import Trial
from pengrade.notebooks.cases import python_of
from pengrade.notebooks.library_changes import (
    may_set_in_a_library,
    modules_reached,
    name_acted_on,
    words_of,
)
from pengrade.notebooks.python import Statement, modules_imported_by, parse_cell
from pengrade.release_files import module_sources

_COMPUTING = {
    *("numpy", "pandas", "scipy", "sklearn", "torch", "math", "statistics", "random", "typing"),
    *("bisect", "collections", "copy", "functools", "heapq", "itertools", "operator", "re"),
}
# The libraries whose settings such code can feel.
_FELT = {*_COMPUTING, "warnings"}
# Through these, such a library can still reach the notebook's names, a file or a figure.
_REACHING_OUT = re.compile(r"^__|^(query|eval|hist|get_ipython)$|[Ff]ile|plot|Display")
_CLOCKS = {"time", "timeit", "datetime", "tracemalloc", "resource"}
_FIXED = (
    *(ast.Constant, ast.Name, ast.Attribute, ast.Tuple, ast.UnaryOp, ast.BinOp),
    *(ast.expr_context, ast.unaryop, ast.operator),
)


class OwnFailures:
    """The failed checks of self-contained answers, in one search."""

    def __init__(self, homework: Homework) -> None:
        self._homework = homework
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
            and trial.check_at(position).question not in helpers_of(self._homework).timed
            and not any(
                "MemoryError" in case.message or (case.obstacle and case.obstacle.kind != "library")
                for case in trial.checks[position].values()
            )
        )

    def _code_behind(
        self, names: Iterable[str], steps: Sequence[Step], setup_cells: int
    ) -> frozenset[str] | None:
        """None unless it is self-contained, and these steps leave the libraries alone."""
        homework, runs = self._homework, runs_in(steps)
        statements = [(run, each) for run in runs for each in parse_cell(run.source).statements]
        if self._may_change_a_library(statements, homework.setup[:setup_cells]):
            return None
        setters: dict[str, dict[str, Statement]] = {}
        for _, each in statements:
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
        return frozenset(code)

    def _may_change_a_library(
        self, statements: list[tuple[Run, Statement]], setup: Collection[Run]
    ) -> bool:
        """Otherwise than the set-up does, which every replay starts from if one has."""
        helpers, shared = helpers_of(self._homework), {(run.slot, run.source) for run in setup}
        libraries = _libraries_in((each for _, each in statements), helpers.modules)
        return any(
            each.names.opaque
            or _signs(each).acts_on(libraries)
            or not helpers.acting.isdisjoint(_signs(each).words)
            or (run.author == "student" and _signs(each).sets_attributes)
            for run, each in statements
            if each.is_definition or (run.slot, run.source) not in shared
        )


class Helpers:
    """What the release's modules can do, by the words with which code would call on them."""

    def __init__(self, homework: Homework) -> None:
        master = [each for slot in range(len(homework.cells)) for each in homework.solved(slot)]
        tests = {
            each: question.name
            for question in homework.questions.values()
            for case in question.cases
            for source in python_of(case)
            for each in parse_cell(source).statements
        }
        sources = modules_reached(module_sources(homework.release), [*master, *tests])
        homes = {
            each: module.partition(".")[0]
            for module, source in sources.items()
            for each in parse_cell(source).statements
        }
        self.modules = {*homes.values()}
        libraries = {name: each for name, each in _libraries_in(homes).items() if each in _FELT}
        acting: set[str] = set()
        for each, module in homes.items():
            if _signs(each).acts_on(libraries):
                acting.update(each.names.binds if each.is_definition else [module])
        self.acting = {"get_ipython", *_with_their_users(acting, homes)}
        tools = (each for each in master if each.is_definition or each.is_import)
        clocks = _with_their_users(_CLOCKS, [*homes, *tools])
        # The questions whose tests measure time or memory, and so may pass on another try.
        self.timed = {name for each, name in tests.items() if clocks & _signs(each).words}


helpers_of = cache(Helpers)


class _Signs(NamedTuple):
    words: set[str]
    # The names that it imports, each with its package.
    imports: dict[str, str]
    # The names that it sets something in, and those that it calls only for the effect.
    sets_in: set[str]
    calls_on: set[str]
    sets_attributes: bool

    def acts_on(self, libraries: dict[str, str]) -> bool:
        others = (name for name in self.calls_on if libraries.get(name) not in (None, *_COMPUTING))
        return any(name in libraries for name in self.sets_in) or any(others)


@lru_cache(2**12)
def _signs(statement: Statement) -> _Signs:
    nodes = list(ast.walk(statement.node))
    imports = {
        alias.asname or alias.name.partition(".")[0]: module.partition(".")[0]
        for node in nodes
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
        for module in [getattr(node, "module", None) or alias.name]
    }
    return _Signs(
        {word for node in nodes for word in words_of(node)},
        imports,
        {name_acted_on(node) for node in nodes if not isinstance(node, ast.Expr)},
        {name_acted_on(node) for node in nodes if isinstance(node, ast.Expr)},
        any(map(may_set_in_a_library, nodes)),
    )


def _libraries_in(statements: Iterable[Statement], own: Collection[str] = ()) -> dict[str, str]:
    """By name. What is done to a plotting library cannot reach an answer that does not draw."""
    imports = (item for each in statements for item in _signs(each).imports.items())
    harmless = {*PLOTTING, *own, "IPython"}
    return {"setattr": ""} | {name: each for name, each in imports if each not in harmless}


def _with_their_users(words: set[str], statements: Collection[Statement]) -> set[str]:
    users = (each.names.binds for each in statements if not words.isdisjoint(_signs(each).words))
    more = words.union(*users)
    return words if more == words else _with_their_users(more, statements)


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
        and all(module.partition(".")[0] in _COMPUTING for module in modules_imported_by(node))
        and not (statement.names.reads_files or statement.names.uses_files)
        and not any(map(_REACHING_OUT.search, _signs(statement).words))
    )
