"""In a worker: try the solution and each survivor on the same inputs, each in a fork."""

import ast
import copy
import io
import random
import signal
import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import dataclass
from dis import opmap
from functools import partial
from itertools import islice, zip_longest
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from pengrade.system.forks import ForkDiedError, computed_in_fork

from .findings import Callee, Difference, Findings, Task
from .inputs import trials_from
from .literals import UnwritableError, literal
from .loading import namespace_for
from .outcomes import Parts, figure_parts, first_difference, parts_of
from .watch import Watch

_MOST_TRIALS = 400
_MOST_DIFFERENCES = 40
# CPU seconds for one of the solution's trials, and for all of them. A mutant gets a multiple.
_TRIAL_SECONDS, _ALL_SECONDS, _SLOWDOWN = 0.5, 2.0, 3
_LONGEST_VALUE = 120
_FILE = "<answer>"
_RAISES = "the exception"


class _OutOfTime(BaseException):
    pass


@dataclass(frozen=True)
class _Outcome:
    parts: Parts
    expected: str = ""
    # The input is one that the code was not written for.
    is_accident: bool = False


def study(names: dict[str, Any], encoded: bytes) -> str:
    """`names` are the notebook's, as they stand before the question's first answer cell."""
    task = msgspec.json.decode(encoded, type=Task)
    with warnings.catch_warnings(action="ignore"):
        callees, unreached, trials = computed_in_fork(partial(_watched, names, task))
        run = partial(_outcomes, names, task, task.cells)
        first = computed_in_fork(partial(run, trials, 1))
        again = computed_in_fork(partial(run, [code for code in trials if code in first], 1))
        # Only what the solution does each time can be held against a mutant.
        solution = {
            code: outcome
            for code, outcome in first.items()
            if code in again
            and not outcome.is_accident
            and not first_difference(outcome.parts, again[code].parts)
        }
        trials = [code for code in trials if code in solution]
        differences = []
        for cell, source in task.mutants:
            found: list[Difference] = []
            with suppress(ForkDiedError):
                cells = task.cells | {cell: source}
                found = computed_in_fork(partial(_against, solution, names, task, cells, trials))
            differences.append(found)
    return msgspec.json.encode(Findings(callees, unreached, differences)).decode()


def _watched(
    names: dict[str, Any], task: Task
) -> tuple[dict[str, list[Callee]], frozenset[str], list[str]]:
    watch = Watch(names)
    watch.run(task)
    constants = [
        node.value
        for source in task.cells.values()
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Constant) and type(node.value) in (int, float)
    ]
    each = [trials_from(steps, constants) for calls in watch.calls.values() for steps in calls]  # type: ignore[arg-type]
    in_turn = dict.fromkeys(code for row in zip_longest(*each) for code in row if code)
    return watch.callees, frozenset(watch.unreached), list(islice(in_turn, _MOST_TRIALS))


def _against(
    solution: dict[str, _Outcome],
    names: dict[str, Any],
    task: Task,
    cells: dict[int, str],
    trials: Sequence[str],
) -> list[Difference]:
    found = []
    mutant = _outcomes(names, task, cells, trials, _SLOWDOWN)
    for code, ours in solution.items():
        if code in mutant and (seen := first_difference(ours.parts, mutant[code].parts)):
            part, one, other = (text[:_LONGEST_VALUE] for text in seen)
            theirs = mutant[code]
            is_evident = ours.expected and theirs.expected not in ("", ours.expected)
            if is_evident or _RAISES in ours.parts or _RAISES in theirs.parts:
                contrast = _in_short(theirs)
            else:
                whole = "the result" if part[:1] in ".[" else ""
                contrast = f"{whole}{part} is {other}, not {one}"
            is_known = ours.expected or _RAISES in ours.parts
            found.append(Difference(code, _in_short(ours) if is_known else "", contrast))
    return found[:_MOST_DIFFERENCES]


def _in_short(outcome: _Outcome) -> str:
    return outcome.parts.get(_RAISES) or f"gives {outcome.expected or 'a result'}"


def _outcomes(
    names: dict[str, Any], task: Task, cells: dict[int, str], trials: Sequence[str], slowdown: int
) -> dict[str, _Outcome]:
    """The variables that the cells set, and then each trial, for as long as time allows."""
    _seed()
    with redirect_stdout(io.StringIO()):
        for cell, source in cells.items():
            with namespace_for(cell, task, names) as own:
                exec(compile(source, _FILE, "exec"), own)
    nodes = (n for tree in map(ast.parse, task.cells.values()) for n in _outside_functions(tree))
    results = dict.fromkeys(n.id for n in nodes if isinstance(n, ast.Name) and n.id in task.visible)
    outcomes = {"the figure": _Outcome(figure_parts())}
    for name in results:
        with suppress(Exception):
            value = names.get(name)
            # Looking at an iterator would use it up.
            if not isinstance(value, Iterator):
                outcomes[name] = _Outcome(parts_of(value), _written(value))
    end = time.process_time() + _ALL_SECONDS * slowdown
    for code in trials:
        if time.process_time() < end:
            outcomes[code] = _tried(code, names, task.printing_counts, _TRIAL_SECONDS * slowdown)
    return outcomes


def _outside_functions(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    if not isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Lambda):
        for child in ast.iter_child_nodes(node):
            yield from _outside_functions(child)


def _tried(code: str, names: dict[str, Any], printing_counts: bool, seconds: float) -> _Outcome:
    *steps, last = ast.parse(code).body
    assert isinstance(last, ast.Expr) and isinstance(last.value, ast.Call)
    call = last.value
    scope, printed = names | {"np": np, "pd": pd}, io.StringIO()
    _seed()
    try:
        with _time_limit(seconds), redirect_stdout(printed):
            exec(compile(ast.Module(steps, []), "<trial>", "exec"), scope)
            function = eval(ast.unparse(call.func), scope)
            arguments = [copy.deepcopy(eval(ast.unparse(a), scope)) for a in call.args]
            keywords = {str(k.arg): eval(ast.unparse(k.value), scope) for k in call.keywords}
            value = function(*arguments, **copy.deepcopy(keywords))
            expected = _written(value)
            parts = parts_of(value) | parts_of(arguments, "the arguments afterwards")
            parts |= parts_of(scope["it"], "it") if steps else {}
            parts |= figure_parts()
    except _OutOfTime:
        return _Outcome({_RAISES: "does not finish"}, is_accident=True)
    except Exception as error:
        figure_parts()
        return _Outcome(
            {_RAISES: f"raises {type(error).__name__}"}, is_accident=not _is_deliberate(error)
        )
    if printing_counts:
        parts["what it prints"] = printed.getvalue()
    # As for the root of a negative number.
    is_undefined = "float('nan')" in expected and "nan" not in code
    return _Outcome(parts, expected, is_accident=is_undefined or isinstance(value, complex))


def _is_deliberate(error: Exception) -> bool:
    """A `raise` of the answer's own."""
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    assert last
    code = last.tb_frame.f_code
    return code.co_filename == _FILE and code.co_code[last.tb_lasti] == opmap["RAISE_VARARGS"]


def _written(value: Any) -> str:
    with suppress(UnwritableError, RecursionError):
        return text if len(text := literal(value)) <= _LONGEST_VALUE else ""
    return ""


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
