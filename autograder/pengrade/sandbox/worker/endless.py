"""End a loop at once when it is sure to run past any time limit, since its state repeats.

    while i < len(masses):      `i` and `masses` are the same each time round.
        total += masses[i]      `total` grows, but nothing depends on it.

The verdict is the one that the limit would have given. Any other loop is left to run.
"""

import ast
import linecache
import os
import resource
import signal
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import islice
from traceback import walk_stack
from types import FrameType
from typing import Any

import numpy as np

from pengrade.sandbox.confinement.process import has_children
from pengrade.sandbox.wire.messages import EXIT_CODES, LOOK_SECONDS, LOOKS_AFTER
from pengrade.sandbox.worker.cells import chance
from pengrade.sandbox.worker.fingerprints import HIDDEN_GLOBALS, fingerprint, is_own_file

_MAX_LOOPS = 8
_MAX_ROUNDS = 16
# Twice could be by chance, where what a counter feeds stands still for one round.
_SIGHTINGS = 3
# Their compiled functions depend on no clock, file or hidden generator.
_SELF_CONTAINED = {
    *("builtins", "math", "cmath", "numpy", "pandas", "scipy", "sklearn", "sys", "re", "abc"),
    *("operator", "functools", "itertools", "collections", "heapq", "bisect", "struct"),
    *("warnings", "contextvars", "weakref"),
}
_UNKNOWABLE = {*HIDDEN_GLOBALS, "locals", "vars", "id", "now", "today", "datetime64"}
_EMPTY_LOOPS = [["while", test, body] for test in ("True:", "1:") for body in ("pass", "...")]
_TALLIES = (int, float, str, list, np.number, np.ndarray)
# Since Python 3.12, these run in their statement's frame, with a state that has no name.
_COMPREHENSIONS = ast.ListComp | ast.SetComp | ast.DictComp


class LoopWatch:
    """Takes a few short looks at a step that is taking long."""

    def __init__(self) -> None:
        self._waits: Iterator[float] = iter(())
        self._loops: list[_Loop] = []
        self._is_looking = False
        signal.signal(signal.SIGVTALRM, self._on_time)
        signal.siginterrupt(signal.SIGVTALRM, False)

    def begin_step(self) -> None:
        self._look_away()
        self._waits = (wait for seconds in LOOKS_AFTER for wait in (seconds, LOOK_SECONDS))
        self._is_looking = False
        signal.setitimer(signal.ITIMER_VIRTUAL, next(self._waits))

    def _on_time(self, _signal: int, frame: FrameType | None) -> None:
        self._look_away()
        self._is_looking = not self._is_looking
        with suppress(Exception):
            if self._is_looking and not (sys.gettrace() or sys.getprofile()):
                self._loops = [*islice(_loops_around(frame), _MAX_LOOPS)]
        signal.setitimer(signal.ITIMER_VIRTUAL, next(self._waits, 0))
        for loop in self._loops:
            loop.frame.f_trace = self._on_line
        if self._loops:
            sys.settrace(lambda *_: None)
            sys.setprofile(self._on_call)

    def _look_away(self) -> None:
        if self._loops:
            sys.setprofile(None)
            sys.settrace(None)
        self._loops = []

    def _on_line(self, frame: FrameType, event: str, _argument: object) -> Any:
        for loop in [loop for loop in self._loops if loop.frame is frame]:
            try:
                loop.follow(event)
            except Exception:
                loop.is_given_up = True
        if all(loop.is_given_up for loop in self._loops):
            self._look_away()
        return self._on_line

    def _on_call(self, _frame: FrameType, event: str, function: Any) -> None:
        if event == "c_call" and _home_of(function) not in _SELF_CONTAINED:
            for loop in self._loops:
                loop.states.clear()


class _Loop:
    def __init__(self, frame: FrameType, node: ast.While, may_catch: bool) -> None:
        self.frame, self._node, self._rounds = frame, node, 0
        # At its head, since anything outside the process could last have had a say.
        self.states: list[bytes | None] = []
        nodes = [*ast.walk(node)]
        self._names = sorted({each.id for each in nodes if isinstance(each, ast.Name)})
        # A total that overflows could be the way out.
        self._idle = set() if may_catch else _idle_names(node)
        words = {*self._names, *(each.attr for each in nodes if isinstance(each, ast.Attribute))}
        self.is_given_up = (
            node.test.end_lineno != node.lineno
            or not _UNKNOWABLE.isdisjoint(words)
            or any(isinstance(n, _COMPREHENSIONS) and n.lineno == node.lineno for n in nodes)
        )

    def follow(self, event: str) -> None:
        self.is_given_up |= event == "return" or not _is_inside(self._node, self.frame.f_lineno)
        if self.is_given_up or (event, self.frame.f_lineno) != ("line", self._node.lineno):
            return
        self._rounds += 1
        self.states.append(state := self._state())
        if self.states.count(state) >= _SIGHTINGS and _is_alone():
            os._exit(EXIT_CODES["time"])
        self.is_given_up = state is None or self._rounds >= _MAX_ROUNDS

    def _state(self) -> bytes | None:
        scope = {**self.frame.f_globals, **self.frame.f_locals}
        values = {name: scope[name] for name in self._names if name in scope}
        if all(_is_tally(values[name]) for name in self._idle & values.keys()):
            values |= {name: type(values[name]) for name in self._idle & values.keys()}
        # One that is filling up memory will meet that limit first, and is told so.
        memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 8
        return fingerprint((self.frame.f_lasti, values, memory, chance()))


def _loops_around(frame: FrameType | None) -> Iterator[_Loop]:
    own = [each for each, _ in walk_stack(frame) if is_own_file(each.f_code.co_filename)]
    may_catch = any(each.f_code.co_exceptiontable for each in own)
    for each in reversed(own):
        for node in _loops_in(each.f_code.co_filename):
            if _is_inside(node, each.f_lineno):
                # Python 3.11 cannot trace a loop that is one instruction long.
                if ast.unparse(node).split() in _EMPTY_LOOPS and _is_alone():
                    os._exit(EXIT_CODES["time"])
                yield _Loop(each, node, may_catch)


@cache
def _loops_in(file: str) -> list[ast.While]:
    source = "".join(linecache.getlines(file))
    nodes = ast.walk(ast.parse(source)) if "while" in source else ()
    return [node for node in nodes if isinstance(node, ast.While)]


def _is_inside(loop: ast.While, line: int | None) -> bool:
    return loop.lineno <= (line or 0) <= (loop.body[-1].end_lineno or 0)


def _idle_names(loop: ast.While) -> set[str]:
    """The counters, totals and logs: what is only added to, printed, or put into another such."""
    nodes = [*ast.walk(loop)]
    flows = [flow for node in nodes if (flow := _flow(node))]
    idle = {target for target, _ in flows if target}
    while True:
        harmless = {name for target, names in flows if target in (*idle, "") for name in names}
        used = {n.id for n in nodes if isinstance(n, ast.Name) and n not in harmless}
        if idle.isdisjoint(used):
            return idle
        idle -= used


def _flow(statement: ast.AST) -> tuple[str, list[ast.Name]] | None:
    """The name that it adds to, if any, and the names whose values cannot make it fail."""
    match statement:
        case ast.AugAssign(ast.Name() as target, ast.Add() | ast.Sub() | ast.Mult(), value):
            return target.id, [target, *_terms(value)]
        case ast.Assign([ast.Name() as target], ast.BinOp() as value):
            return target.id, [target, *_terms(value)]
        case ast.Expr(ast.Call(ast.Attribute(ast.Name() as target, "append"), [value], [])):
            return target.id, [target, *_terms(value)]
        case ast.Expr(ast.Call(ast.Name("print"), values)):
            return "", [name for value in values for name in _terms(value)]
    return None


def _terms(value: ast.expr) -> list[ast.Name]:
    match value:
        case ast.Name():
            return [value]
        case ast.BinOp(left, ast.Add() | ast.Sub() | ast.Mult(), right):
            return _terms(left) + _terms(right)
        case ast.BinOp(part, ast.Div()) | ast.FormattedValue(part):
            return _terms(part)
        case ast.Tuple(parts) | ast.List(parts) | ast.JoinedStr(parts):
            return [name for part in parts for name in _terms(part)]
    return []


def _is_tally(value: object) -> bool:
    return issubclass(type(value), _TALLIES) and type(value).__module__ in ("builtins", "numpy")


def _home_of(function: Any) -> str:
    owner = function.__self__
    cls = owner if issubclass(type(owner), type) else type(owner)
    return str(function.__module__ or cls.__module__).partition(".")[0].lstrip("_")


def _is_alone() -> bool:
    """No thread, child process or alarm could break in."""
    if has_children():
        return False
    return len(sys._current_frames()) == 1 and not signal.getitimer(signal.ITIMER_REAL)[0]
