"""End a loop at once when it is sure to run past any time limit, since all that steers it repeats.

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
from types import CodeType, FrameType
from typing import Any

import numpy as np

from pengrade.sandbox.confinement.process import has_children
from pengrade.sandbox.wire.messages import EXIT_CODES, LOOK_SECONDS, LOOKS_AFTER
from pengrade.sandbox.worker.cells import chance
from pengrade.sandbox.worker.fingerprints import HIDDEN_GLOBALS, fingerprint, is_own_file
from pengrade.sandbox.worker.tallies import TAIL, Tallies, as_while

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
_TALLIES = (int, float, str, list, dict, np.number, np.ndarray)
# Since Python 3.12, these run in their statement's frame, with a state that has no name.
_COMPREHENSIONS = ast.ListComp | ast.SetComp | ast.DictComp
_CATCHERS = ast.Try | ast.TryStar | ast.With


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
        if event == "c_call" and (home := _home_of(function)) not in _SELF_CONTAINED:
            for loop in self._loops:
                if not (home == "random" and loop.tallies.take_all_draws):
                    loop.states.clear()


class _Loop:
    def __init__(self, frame: FrameType, node: ast.While, may_catch: bool) -> None:
        self.frame, self._node, self._rounds = frame, node, 0
        # At its head, since anything outside the process could last have had a say.
        self.states: list[bytes | None] = []
        nodes = [*ast.walk(node)]
        self._names = sorted({each.id for each in nodes if isinstance(each, ast.Name)})
        # A total that overflows could be the way out.
        others = [name for name, value in self._values().items() if not _is_tally(value)]
        self.tallies = Tallies(node, self._names if may_catch else others)
        self._gaps: dict[ast.Compare, Any] = dict.fromkeys(self.tallies.comparisons)
        words = {*self._names, *(each.attr for each in nodes if isinstance(each, ast.Attribute))}
        self.is_given_up = (
            node.test.end_lineno != node.lineno
            or not _UNKNOWABLE.isdisjoint(words)
            or any(isinstance(n, _COMPREHENSIONS) and n.lineno == node.lineno for n in nodes)
        )

    def follow(self, event: str) -> None:
        line = self.frame.f_lineno
        self.is_given_up |= event == "return" or not _is_inside(self._node, line)
        if self.is_given_up or event != "line":
            return
        for comparison in [each for each in self._gaps if each.lineno == line]:
            self._measure(comparison)
        if line == self._node.lineno:
            self._rounds += 1
            self.states.append(state := self._state())
            if self.states.count(state) >= _SIGHTINGS and _is_alone():
                os._exit(EXIT_CODES["time"])
            self.is_given_up |= state is None or self._rounds >= _MAX_ROUNDS

    def _measure(self, comparison: ast.Compare) -> None:
        """Sides that draw closer, or cross, may yet change the way that the loop goes."""
        difference, values = _difference(comparison), self._values()
        if not all(_is_inert(values[name]) for name in values.keys() & difference.co_names):
            raise TypeError
        before, gap = self._gaps[comparison], eval(difference, values)
        self._gaps[comparison] = gap
        if not (before is None or gap == before or 0 < before < gap or 0 > before > gap):
            self.states.clear()

    def _values(self) -> dict[str, Any]:
        scope = {**self.frame.f_globals, **self.frame.f_locals}
        return {name: scope[name] for name in self._names if name in scope}

    def _state(self) -> bytes | None:
        values, tallies = self._values(), self.tallies
        for name, value in values.items():
            if name in tallies.names and name in tallies.keyed:
                values[name] = list(value) if issubclass(type(value), dict) else value
            elif name in tallies.names and name in tallies.tails:
                values[name] = value[-TAIL:] if type(value) is list else value
            elif (name in tallies.names and _is_tally(value)) or (
                tallies.take_all_draws and type(value) is np.random.Generator
            ):
                values[name] = type(value)
        # One that is filling up memory will meet that limit first, and is told so.
        memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 8
        return fingerprint((self.frame.f_lasti, values, memory, tallies.take_all_draws or chance()))


def _loops_around(frame: FrameType | None) -> Iterator[_Loop]:
    own = [each for each, _ in walk_stack(frame) if is_own_file(each.f_code.co_filename)]
    around = [
        (each, node)
        for each in reversed(own)
        for node in _blocks_in(each.f_code.co_filename)
        if _is_inside(node, each.f_lineno)
    ]
    is_guarded = any(isinstance(node, _CATCHERS) for _, node in around)
    for each, node in around:
        if isinstance(node, ast.While):
            # Python 3.11 cannot trace a loop that is one instruction long.
            if ast.unparse(node).split() in _EMPTY_LOOPS and _is_alone():
                os._exit(EXIT_CODES["time"])
            may_catch = is_guarded or any(isinstance(n, _CATCHERS) for n in ast.walk(node))
            yield _Loop(each, node, may_catch)


@cache
def _blocks_in(file: str) -> list[ast.stmt]:
    """Its loops that might not end, and what might catch their errors."""
    nodes = ast.walk(ast.parse("".join(linecache.getlines(file))))
    blocks = (as_while(node) if isinstance(node, ast.For) else node for node in nodes)
    return [block for block in blocks if isinstance(block, ast.While | _CATCHERS)]


@cache
def _difference(comparison: ast.Compare) -> CodeType:
    left, right = map(ast.unparse, (comparison.left, *comparison.comparators))
    return compile(f"({left}) - ({right})", "<difference>", "eval")


def _is_inside(block: ast.stmt, line: int | None) -> bool:
    last = block.body[-1] if isinstance(block, ast.While) else block
    return block.lineno <= (line or 0) <= (last.end_lineno or 0)


def _is_inert(value: object) -> bool:
    """Measuring it runs none of the notebook's code."""
    return type(value).__module__.partition(".")[0] in ("builtins", "numpy", "pandas")


def _is_tally(value: object) -> bool:
    is_standard = type(value).__module__ in ("builtins", "collections", "numpy")
    return is_standard and issubclass(type(value), _TALLIES)


def _home_of(function: Any) -> str:
    owner = function.__self__
    cls = owner if issubclass(type(owner), type) else type(owner)
    return str(function.__module__ or cls.__module__).partition(".")[0].lstrip("_")


def _is_alone() -> bool:
    """No thread, child process or alarm could break in."""
    if has_children():
        return False
    return len(sys._current_frames()) == 1 and not signal.getitimer(signal.ITIMER_REAL)[0]
