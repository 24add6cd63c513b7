"""Save what a slow statement did, so that a later worker with the same inputs need not run it.

A name whose value cannot be copied faithfully is *lost*. The saved effect then serves only the
replays that never read that name.
"""

import hashlib
import io
import math
import os
import pickle
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from types import CodeType
from typing import Any, NamedTuple

import numpy as np

from pengrade.sandbox.confinement.process import room_left
from pengrade.sandbox.wire.messages import MAX_EFFECT_BYTES, SPARING_SHARE, SlowCell, SlowStatement
from pengrade.sandbox.worker import barred
from pengrade.sandbox.worker.cells import chance, execute, set_chance
from pengrade.sandbox.worker.inputs import (
    Allowance,
    Inputs,
    memory_of,
    parts_of,
)
from pengrade.sandbox.worker.understood import UnfitError, require_understood, whole_reduction

# A copy of one of these would not do. Estimators keep the generator, and a NaN equals only itself.
_SINGLETONS = {"np.random": vars(np.random.mtrand)["_rand"], "np.nan": np.nan, "math.nan": math.nan}
# An effect is in memory this many times over while it arrives.
_COPIES = 5


class _Effect(NamedTuple):
    # One pickle for each of the names, in order.
    names: list[str]
    values: bytes
    changed_in_place: list[str]
    lost: set[str]
    chance: dict[str, bytes] | None
    barred: set[str]


class Shortcuts:
    """Runs the statements of one cell that may be slow."""

    def __init__(
        self, namespace: dict[str, Any], folder: Path, cell: SlowCell, pinned: Collection[str]
    ) -> None:
        self._pinned = pinned
        self._namespace, self._folder, self._cell = namespace, folder, cell
        self._pid, self._allowance = os.getpid(), Allowance(cell.allowance)

    def execute(self, number: int, code: CodeType) -> None:
        statement, inputs = self._cell.statements.get(number), None
        # A fork that student code made, and let run on, must not speak to the judge.
        if statement and os.getpid() == self._pid:
            with suppress(Exception):
                inputs = Inputs(
                    self._namespace, self._folder, code, statement.reads, self._allowance
                )
        if not (statement and inputs):
            self._run(code)
            return
        key, before, drawn_from = inputs.key(), dict(self._namespace), chance()
        lucky_key = hashlib.sha256(key + b"".join(drawn_from.values())).digest()
        with suppress(Exception):
            if saved := self._cell.recall(number, room_left() // _COPIES, key, lucky_key):
                self._apply(pickle.loads(saved), number, inputs)
                return
        if (seconds := self._run(code)) >= self._cell.least_seconds and os.getpid() == self._pid:
            self._allowance.leave_at_least(SPARING_SHARE * seconds)
            with suppress(Exception):
                draws = inputs.seeds or chance() != drawn_from
                saved = pickle.dumps(self._effect(statement, inputs, before, draws))
                self._cell.keep(number, lucky_key if draws else key, saved)

    def _run(self, code: CodeType) -> float:
        """How long it took. That is not taken from the allowance."""
        started, cpu_before = time.monotonic(), time.process_time()
        try:
            execute(self._namespace, code)
        finally:
            self._allowance.deadline += time.process_time() - cpu_before
        return time.monotonic() - started

    def _effect(
        self, statement: SlowStatement, inputs: Inputs, before: dict[str, Any], draws: bool
    ) -> _Effect:
        now, changed = self._namespace, inputs.changed()
        if any(
            callable(inputs.values[n]) and hasattr(inputs.values[n], "__name__") for n in changed
        ):
            # A function or a class would be saved by its name alone.
            raise UnfitError
        bound = {name for name in now if name not in before or now[name] is not before[name]}
        bound |= statement.replaces & now.keys()
        names = sorted({*changed} & now.keys() | bound, key=lambda name: name not in changed)
        lost = (before.keys() - now.keys()) | (statement.binds - {*names})
        kept = {name: value for name, value in inputs.values.items() if name not in changed}
        stale = self._sharing_with(changed, inputs) - {*names}
        others = [*kept.values(), *(now[name] for name in now.keys() - {*names} - stale)]
        foreign = parts_of(others, self._allowance)
        known = {id(value): name for name, value in (kept | _SINGLETONS).items()}
        while True:
            saver = _Saver(known, foreign, inputs.own_modules, self._allowance)
            if (unfit := saver.first_unfit({name: now[name] for name in names})) is None:
                values, left = saver.saved.getvalue(), chance() if draws else None
                return _Effect(names, values, changed, lost, left, set(barred.called))
            self._allowance.check()
            names.remove(unfit)
            lost.add(unfit)

    def _apply(self, effect: _Effect, number: int, inputs: Inputs) -> None:
        """Raises, with nothing changed, if the effect will not do."""
        gone = effect.lost | self._sharing_with(effect.changed_in_place, inputs) - {*effect.names}
        last_reads = self._cell.last_reads
        if any(last_reads is None or last_reads.get(name, -1) > number for name in gone):
            raise UnfitError
        # A pin would put the old object back.
        if not gone.union(effect.changed_in_place).isdisjoint(self._pinned):
            raise UnfitError
        loader = _Loader(io.BytesIO(effect.values))
        loader.known = inputs.values | _SINGLETONS
        self._namespace |= {name: loader.load() for name in effect.names}
        for name in gone:
            self._namespace.pop(name, None)
        set_chance(effect.chance or {})
        barred.called.update(effect.barred)

    def _sharing_with(self, changed: Collection[str], inputs: Inputs) -> set[str]:
        """The names that would go on seeing the old objects, once these are bound to new ones."""
        parts = set().union(*(inputs.parts[name] for name in changed))
        parts -= set().union(*(inputs.parts[name] for name in inputs.parts.keys() - {*changed}))
        values = self._namespace.items() if parts else ()
        return {
            name for name, value in values if not parts.isdisjoint(parts_of(value, self._allowance))
        }


class _Saver(pickle.Pickler):
    """It refers to a `known` value by name, and refuses to copy a part of any other name's."""

    def __init__(
        self, known: dict[int, str], foreign: set[int], own_modules: set[str], allowance: Allowance
    ) -> None:
        super().__init__(self, 5)
        self.saved = io.BytesIO()
        self._known = known
        self._foreign, self._own_modules, self._allowance = foreign, own_modules, allowance
        self._storages: set[int] = set()

    def write(self, data: Any) -> None:
        self._allowance.check()
        if self.saved.tell() + memoryview(data).nbytes > MAX_EFFECT_BYTES:
            raise UnfitError
        self.saved.write(pickle.PickleBuffer(data).raw())

    def first_unfit(self, values: dict[str, Any]) -> str | None:
        for name, value in values.items():
            try:
                self.dump(value)
            except Exception:
                return name
        return None

    def persistent_id(self, value: object) -> str | None:
        if id(value) in self._known:
            return self._known[id(value)]
        if id(value) in self._foreign or _changes_in_copying(value):
            raise UnfitError
        return None

    def reducer_override(self, value: Any) -> Any:
        require_understood(value, self._own_modules)
        if view := _as_view(value):
            return view
        storages = {*memory_of(value)}
        if storages & self._foreign or storages & self._storages:
            raise UnfitError
        self._storages |= storages
        return whole_reduction(value) or NotImplemented


class _Loader(pickle.Unpickler):
    known: dict[str, Any]

    def persistent_load(self, name: str) -> Any:
        return self.known[name]


def _changes_in_copying(value: Any) -> bool:
    """A set's order comes from its history, and `in` finds a NaN by its identity."""
    cls = type(value)
    if cls is set or cls is frozenset:
        return list(cls(tuple(value))) != list(value)
    return cls is float and math.isnan(value)


def _as_view(array: object) -> tuple[Callable[..., Any], tuple[Any, ...]] | None:
    """An array that lies in another's memory has to do so again."""
    if not (type(array) is np.ndarray and type(base := array.base) is np.ndarray):
        return None
    if array.dtype.hasobject or not (base.flags.forc and array.size):
        return None
    offset = memory_of(array)[0] - memory_of(base)[0]
    return _view, (array.shape, array.dtype, base, offset, array.strides, array.flags.writeable)


def _view(*place: Any) -> np.ndarray:
    view = np.ndarray(*place[:-1])
    view.flags.writeable = place[-1]
    return view
