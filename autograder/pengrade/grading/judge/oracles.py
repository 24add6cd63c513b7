"""Make `functools.cache` in a helper module last for the class, wherever that is safe.

Each cache is emptied after every submission, so none can pass on what a student's code did. Below
it lies a store of slow results. A call uses the store only if it has plain arguments and finds the
instructor's state untouched, and adds to it only if it neither drew at random nor asked the worker.
"""

import pickle
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache, partial, wraps
from types import FunctionType
from typing import Any

from pengrade.grading.judge.fingerprints import (
    CachedFunction,
    fingerprint,
    is_instructors,
)
from pengrade.grading.judge.traces import TRACES
from pengrade.sandbox.wire.digests import plain_bytes
from pengrade.sandbox.worker.cells import chance
from pengrade.sandbox.worker.describing import names_in

_SLOW_SECONDS = 0.005
_STORE_BYTES = 64 * 2**20
# In one submission. Watching the calls counts towards a student's time, so it stops at either.
_MAX_CALLS = 1000
MAX_WATCHING_SECONDS = 0.25

Results = dict[bytes, bytes]


class Oracles:
    def __init__(self, namespaces: Iterable[dict[str, Any]]) -> None:
        self.caches: list[Any] = []
        self._results: Results = {}
        self._new: Results = {}
        self._is_untouched: Callable[[], bool] | None = None
        # What the caches hold for this submission, each with its fingerprint when it was made.
        self._given: list[tuple[object, bytes | None]] = []
        self._seconds = 0.0
        renewed: dict[int, Any] = {}
        for namespace, name, old in [(n, *item) for n in namespaces for item in n.items()]:
            is_cache = type(old) is CachedFunction and is_instructors(old.__module__)
            if is_cache and not old.cache_info().currsize:
                namespace[name] = renewed[id(old)] = renewed.get(id(old)) or self._renewed(old)

    def begin(self, is_untouched: Callable[[], bool]) -> None:
        self._is_untouched = is_untouched

    def end(self) -> Results:
        """Forget the submission, and give the results that it added."""
        for cached in self.caches:
            cached.cache_clear()
        new, self._new, self._given, self._seconds = self._new, {}, [], 0
        return new

    def keep(self, results: Results) -> None:
        self._results |= results

    def _renewed(self, old: Any) -> Any:
        function = old.__wrapped__
        # If it calls itself, a frame of ours at each level would bring the recursion limit nearer.
        is_function = type(function) is FunctionType
        if is_function and function.__name__ not in names_in(function.__code__):
            watched = wraps(function)(partial(self._call, len(self.caches), function))
            old = lru_cache(**old.cache_parameters())(watched)
        self.caches.append(old)
        return old

    def _call(self, number: int, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        if not self._is_watching():
            return function(*arguments, **keywords)
        key = plain_bytes((number, arguments, keywords))
        if key in self._results and self._may_share():
            value = pickle.loads(self._results[key])
        else:
            before, started = (TRACES.exchanges, chance()), time.process_time()
            value = function(*arguments, **keywords)
            is_slow = time.process_time() - started > _SLOW_SECONDS
            if key and is_slow and (TRACES.exchanges, chance()) == before and self._may_share():
                self._store(key, value)
        with self._timed():
            self._given.append((value, fingerprint(value)))
        return value

    def _is_watching(self) -> bool:
        is_affordable = len(self._given) < _MAX_CALLS and self._seconds < MAX_WATCHING_SECONDS
        return is_affordable and self._is_untouched is not None

    @contextmanager
    def _timed(self) -> Iterator[None]:
        started = time.process_time()
        yield
        self._seconds += time.process_time() - started

    def _may_share(self) -> bool:
        assert self._is_untouched is not None
        unchanged = (mark and fingerprint(value) == mark for value, mark in self._given)
        with self._timed():
            return self._is_watching() and all(unchanged) and self._is_untouched()

    def _store(self, key: bytes, value: object) -> None:
        with suppress(Exception):
            saved = pickle.dumps(value, 5)
            if sum(map(len, [*self._results, *self._results.values(), key, saved])) < _STORE_BYTES:
                self._results[key] = self._new[key] = saved
