"""In a worker: try the solution and each survivor on the same inputs, each in a fork."""

import ast
import copy
import io
import pickle
import random
import signal
import time
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import dataclass, replace
from dis import opmap
from functools import partial
from itertools import islice, zip_longest
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from pengrade.system.forks import ForkDiedError, computed_in_fork

from .findings import Callee, Difference, Findings, Reach, Task
from .inputs import trials_from
from .literals import UnwritableError, literal
from .loading import run_code
from .outcomes import Parts, figure_parts, first_difference, parts_of
from .ranges import Ranges
from .watch import Watch

_MOST_TRIALS = 400
_MOST_DIFFERENCES = 40
# CPU seconds for one of the solution's trials, and for all of them. A mutant gets a multiple.
_TRIAL_SECONDS, _ALL_SECONDS, _SLOWDOWN = 0.5, 2.0, 3
_LONGEST_VALUE = 120
_FILE = "<answer>"
_RAISES, _PRINTS, _OUTPUT = "the exception", "what it prints", "the cells' output"


class _OutOfTime(BaseException):
    pass


@dataclass(frozen=True)
class _Outcome:
    parts: Parts
    # Such as "gives 4", and whether that has the whole value.
    summary: str
    is_whole: bool = False
    # The input is one that the code was not written for.
    is_accident: bool = False


@dataclass(frozen=True)
class _Plan:
    trials: dict[str, Reach]
    # The pickled inputs that some trials name.
    kept: dict[str, bytes]
    seconds_each: float
    variables: list[str]

    def only(self, codes: Iterable[str]) -> "_Plan":
        return replace(self, trials={c: self.trials[c] for c in codes if c in self.trials})


def study(names: dict[str, Any], encoded: bytes) -> str:
    """`names` are the notebook's, as they stand before the question's first answer cell."""
    task = msgspec.json.decode(encoded, type=Task)
    with warnings.catch_warnings(action="ignore"):
        callees, unreached, plan = computed_in_fork(partial(_watched, names, task))
        run = partial(_outcomes, names, task, task.cells)
        first = computed_in_fork(partial(run, plan, 1))
        again = computed_in_fork(partial(run, plan.only(first), 1))
        # Only what the solution does each time can be held against a mutant.
        solution = {}
        for code, outcome in first.items():
            if code in again and not outcome.is_accident:
                if outcome.parts.get(_PRINTS) != again[code].parts.get(_PRINTS):
                    outcome.parts[_PRINTS] = again[code].parts[_PRINTS] = None
                if not first_difference(outcome.parts, again[code].parts):
                    solution[code] = outcome
        plan, blank = plan.only(solution), {}
        with suppress(ForkDiedError):
            blank = computed_in_fork(
                partial(_outcomes, names, task, task.cells | task.blank, plan, 1)
            )
        like_blank = {code for code in blank if _look_alike(blank[code], solution.get(code))}
        differences = []
        for cell, source in task.mutants:
            found: list[Difference] | None = None
            with suppress(ForkDiedError):
                cells = task.cells | {cell: source}
                found = computed_in_fork(
                    partial(_against, solution, like_blank, names, task, cells, plan)
                )
            differences.append(found)
    findings = Findings(callees, unreached, differences, bool(plan.trials))
    return msgspec.json.encode(findings).decode()


def _look_alike(blank: _Outcome, solution: _Outcome | None) -> bool:
    is_told = blank.is_whole or _RAISES in blank.parts
    return is_told and solution is not None and blank.summary == solution.summary


def _watched(
    names: dict[str, Any], task: Task
) -> tuple[dict[str, list[Callee]], frozenset[str], _Plan]:
    watch = Watch(names)
    watch.run(task)
    constants = [
        node.value
        for source in task.cells.values()
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Constant) and type(node.value) in (int, float)
    ]
    tested = [steps for calls in watch.calls.values() for steps in calls]
    ranges = Ranges(call.values for steps in tested for call in steps)
    each = [trials_from(steps, constants, ranges) for steps in tested]  # type: ignore[arg-type]
    in_turn = dict(trial for row in zip_longest(*each) for trial in row if trial)
    seconds = max(_TRIAL_SECONDS, min(2 * watch.slowest, 2 * _ALL_SECONDS))
    plan = _Plan(dict(islice(in_turn.items(), _MOST_TRIALS)), watch.kept, seconds, watch.variables)
    return watch.callees, frozenset(watch.unreached), plan


def _against(
    solution: dict[str, _Outcome],
    like_blank: set[str],
    names: dict[str, Any],
    task: Task,
    cells: dict[int, str],
    plan: _Plan,
) -> list[Difference]:
    found = []
    mutant = _outcomes(names, task, cells, plan, _SLOWDOWN)
    for code, ours in solution.items():
        if not (theirs := mutant.get(code)):
            continue
        # A printout that changes by itself, such as a time, shows nothing.
        if _PRINTS in ours.parts and ours.parts[_PRINTS] is None:
            theirs.parts[_PRINTS] = None
        if seen := first_difference(ours.parts, theirs.parts):
            part, one, other = (text[:_LONGEST_VALUE] for text in seen)
            is_evident = ours.is_whole and theirs.is_whole and ours.summary != theirs.summary
            if is_evident or _RAISES in ours.parts or _RAISES in theirs.parts:
                contrast, part = theirs.summary, ""
            else:
                whole = "the result" if part[:1] in ".[" else ""
                contrast = f"{whole}{part} is {other}, not {one}"
            reach, is_output = (
                plan.trials.get(code, Reach.WITHIN),
                code == _OUTPUT or part == _PRINTS,
            )
            found.append(
                Difference(code, ours.summary, contrast, reach, is_output, code in like_blank)
            )
    found.sort(key=lambda each: (each.is_output, each.reach, each.suits_blank))
    return found[:_MOST_DIFFERENCES]


def _outcomes(
    names: dict[str, Any], task: Task, cells: dict[int, str], plan: _Plan, slowdown: int
) -> dict[str, _Outcome]:
    """The variables that the cells set, and then each trial, for as long as time allows."""
    _seed()
    scope, output = _run_cells(names, task, cells)
    outcomes = {"the figure": _Outcome(figure_parts(), "draws it")}
    for name in plan.variables:
        try:
            value = eval(name, scope | {"__builtins__": {}})
        except (NameError, AttributeError):
            outcomes[name] = _raising("is not defined", is_accident=True)
            continue
        # Looking at an iterator would use it up.
        if not isinstance(value, Iterator):
            with suppress(Exception):
                outcomes[name] = _giving(value, parts_of(value))
    outcomes[_OUTPUT] = output
    end = time.process_time() + _ALL_SECONDS * slowdown
    for code in plan.trials:
        if time.process_time() < end:
            outcomes[code] = _tried(code, scope, plan.kept, plan.seconds_each * slowdown)
    return outcomes


def _run_cells(
    names: dict[str, Any], task: Task, cells: dict[int, str]
) -> tuple[dict[str, Any], _Outcome]:
    """As a notebook would: an error ends one, and its last value is shown."""
    errors: list[str] = []
    shown: Parts = {}

    def run(cell: int, own: dict[str, Any]) -> None:
        try:
            tree = ast.parse(cells[cell])
            last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
            exec(compile(tree, _FILE, "exec"), own)
            if isinstance(last, ast.Expr):
                value = eval(compile(ast.Expression(last.value), _FILE, "eval"), own)
                if value is not None and not isinstance(value, Iterator):
                    shown.update(parts_of(value, f"the value of cell {cell + 1}"))
        except Exception as raised:
            errors.append(f"raises {type(raised).__name__}")

    with redirect_stdout(io.StringIO()) as printed:
        scope = run_code(task, names, run)
    if errors:
        return scope, _raising(errors[0], is_accident=True)
    return scope, _Outcome(shown | {_PRINTS: printed.getvalue()}, "runs without an error")


def _giving(value: Any, parts: Parts) -> _Outcome:
    with suppress(UnwritableError, RecursionError):
        if len(text := literal(value)) <= _LONGEST_VALUE:
            return _Outcome(parts, f"gives {text}", is_whole=True)
    shape = f", with shape {parts['.shape']}" if ".shape" in parts else ""
    return _Outcome(parts, f"gives a value of type {type(value).__name__}{shape}")


def _raising(summary: str, *, is_accident: bool) -> _Outcome:
    return _Outcome({_RAISES: summary}, summary, is_accident=is_accident)


def _tried(code: str, names: dict[str, Any], kept: dict[str, bytes], seconds: float) -> _Outcome:
    tree = ast.parse(code)
    *steps, last = tree.body
    assert isinstance(last, ast.Expr) and isinstance(last.value, ast.Call)
    call = last.value
    scope, printed = names | {"np": np, "pd": pd}, io.StringIO()
    _seed()
    try:
        with _time_limit(seconds), redirect_stdout(printed):
            used = {getattr(node, "id", "") for node in ast.walk(tree)}
            scope |= {name: pickle.loads(kept[name]) for name in sorted(used & kept.keys())}
            exec(compile(ast.Module(steps, []), "<trial>", "exec"), scope)
            function = eval(ast.unparse(call.func), scope)
            arguments = [copy.deepcopy(eval(ast.unparse(a), scope)) for a in call.args]
            keywords = {str(k.arg): eval(ast.unparse(k.value), scope) for k in call.keywords}
            keywords = copy.deepcopy(keywords)
            value = function(*arguments, **keywords)
            outcome = _giving(value, parts := parts_of(value))
            parts |= parts_of([*arguments, *keywords.values()], "the arguments afterwards")
            parts |= parts_of(scope["it"], "it") if steps else {}
            parts |= figure_parts() | {_PRINTS: printed.getvalue()}
    except _OutOfTime:
        return _raising("does not finish", is_accident=True)
    except Exception as error:
        figure_parts()
        return _raising(f"raises {type(error).__name__}", is_accident=not _is_deliberate(error))
    # As for the root of a negative number.
    is_undefined = "float('nan')" in outcome.summary and "nan" not in code
    return replace(outcome, is_accident=is_undefined or isinstance(value, complex))


def _is_deliberate(error: Exception) -> bool:
    """A `raise` of the answer's own."""
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    assert last
    code = last.tb_frame.f_code
    return code.co_filename == _FILE and code.co_code[last.tb_lasti] == opmap["RAISE_VARARGS"]


def _seed() -> None:
    random.seed(0)
    np.random.seed(0)


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    def stop(*_: object) -> None:
        raise _OutOfTime

    signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
