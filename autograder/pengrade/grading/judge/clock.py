"""Time limits that a busy machine cannot change: CPU time, plus time spent asleep by choice."""

import math
import signal
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property

from pengrade.grading.judge.workers import Worker
from pengrade.records import Limits
from pengrade.sandbox.wire.messages import LOOK_SECONDS, LOOKS_AFTER

_TICK = 0.05
# Plain loops may be hundreds of times slower than a quick solution, but not than a slow one.
_SLOW_SOLUTION_SECONDS = 30
_SLOW_SOLUTION_FACTOR = 10
# Repairs run the notebook several times over.
_REPLAYS = 5
# The worker's looks for an endless loop are not the student's time.
_LOOKING = len(LOOKS_AFTER) * LOOK_SECONDS


class Budget:
    """The time for one submission. `reference` is only called once a base limit is reached."""

    def __init__(
        self,
        limits: Limits,
        reference: Callable[[], Mapping[str, float]],
        wall_seconds: float = math.inf,
    ) -> None:
        self._limits, self._reference = limits, reference
        self._deadline = time.monotonic() + wall_seconds
        self._spent = -time.process_time()
        self._worker: Worker | None = None
        self._worker_seconds = 0.0
        self._step: str | None = None
        self._step_start: float | None = None

    @cached_property
    def spare(self) -> "Budget":
        """As much time again, for work that earns the student nothing and so must cost nothing."""
        return Budget(self._limits, self._reference, self._deadline - time.monotonic())

    def charge(self, seconds: float) -> None:
        self._spent += seconds

    def is_spent(self) -> bool:
        if time.monotonic() > self._deadline:
            return True
        return self._over(self._used(), self._limits.submission_seconds, self._total_allowance)

    @contextmanager
    def watching(self, worker: Worker) -> Iterator[None]:
        self._worker = worker
        signal.signal(signal.SIGALRM, self._tick)
        signal.setitimer(signal.ITIMER_REAL, _TICK, _TICK)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            self._worker = None

    def begin(self, step: str) -> None:
        """From here until `end`, passing a limit raises `WorkerLost` wherever the judge is."""
        self._step_start, self._step = self._used(), step

    def end(self) -> float:
        self._step = None
        return self._used() - (self._step_start or 0)

    def _used(self) -> float:
        running = self._worker.cpu_seconds() if self._worker else 0
        return self._spent + time.process_time() + running

    def _tick(self, _signal: int, _frame: object) -> None:
        step, worker = self._step, self._worker
        if step is None or worker is None:
            return
        self._step = None
        idle = worker.is_idle()
        # A main thread also sleeps while it waits for threads that are working.
        before, self._worker_seconds = self._worker_seconds, worker.cpu_seconds()
        if self._worker_seconds - before < _TICK / 20 and idle:
            self._spent += _TICK
        used = self._used() - (self._step_start or 0)
        if self._over(
            used - _LOOKING, self._limits.step_seconds, lambda: self._step_allowance(step)
        ):
            worker.lose("time")
        elif self.is_spent():
            worker.lose("budget")
        self._step = step
        if worker.lost:
            raise worker.lose(worker.lost)

    @staticmethod
    def _over(used: float, base: float, allowance: Callable[[], float]) -> bool:
        return used > base and used > base + allowance()

    def _step_allowance(self, step: str) -> float:
        reference = self._reference()
        # A cell of the student's own may be trying out any of the answers.
        return self._scaled(reference.get(step, max(reference.values(), default=0)))

    def _total_allowance(self) -> float:
        return _REPLAYS * self._scaled(sum(self._reference().values()))

    def _scaled(self, seconds: float) -> float:
        slow = _SLOW_SOLUTION_SECONDS + _SLOW_SOLUTION_FACTOR * seconds
        return min(self._limits.slowdown * seconds, slow)
