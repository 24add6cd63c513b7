"""Take each task in a fork of the judge, which takes the next one too if it is still as it was."""

import os
import resource
import socket
import sys
from collections.abc import Callable, Mapping
from functools import cache
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

import psutil

from pengrade.grading.judge.folder import Folder
from pengrade.grading.judge.oracles import Results
from pengrade.grading.judge.reuse import Baseline
from pengrade.records import Limits
from pengrade.system.forks import ForkDiedError, computed_in_fork, fork

Timings = Callable[[], Mapping[str, float]]

# For a test that is stuck in compiled code, where the clock cannot interrupt it.
_JUDGE_CPU_FACTOR = 10


class _Report(NamedTuple):
    # None if it might have been otherwise in a new fork.
    answer: Any
    learnt: Results
    goes_on: bool


class Forks:
    def __init__(
        self,
        perform: Callable[[Any, Timings], object],
        time_solution: Timings,
        baseline: Baseline,
        folder: Folder,
        limits: Limits,
    ) -> None:
        self._perform, self._baseline, self._folder = perform, baseline, folder
        self._limits = limits

        def time_within_limits() -> Mapping[str, float]:
            _renew_limits(limits)
            return time_solution()

        # Always in a new fork: a used one would find its oracles already paid for.
        self._timings = cache(lambda: computed_in_fork(time_within_limits))
        self._current: tuple[int, Connection] | None = None

    def run(self, task: object) -> Any:
        self._current = pid, connection = self._current or self._start()
        try:
            connection.send(task)
            while (report := connection.recv()) is None:
                connection.send(self._timings())
        except (EOFError, ConnectionError):
            if status := os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]):
                raise ForkDiedError(f"exit status {status}") from None
            raise
        self._baseline.oracles.keep(report.learnt)
        if not report.goes_on:
            self._retire()
        return self.run(task) if report.answer is None else report.answer

    def stop_reusing(self) -> bool:
        """Says whether anything could outlast a task until now."""
        self._retire()
        return self._baseline.abandon()

    def _start(self) -> tuple[int, Connection]:
        ours, theirs = (Connection(end.detach()) for end in socket.socketpair())
        with theirs:
            return fork(lambda: self._serve(theirs, ours)), ours

    def _retire(self) -> None:
        if self._current:
            (pid, connection), self._current = self._current, None
            connection.close()
            os.waitpid(pid, 0)
            self._folder.restore()

    def _serve(self, judge: Connection, judges_end: Connection) -> None:
        judges_end.close()

        @cache
        def timings() -> Any:
            judge.send(None)
            return judge.recv()

        while True:
            task = judge.recv()
            _renew_limits(self._limits)
            self._baseline.begin()
            answer = self._perform(task, timings)
            if self._baseline.was_misled():
                judge.send(_Report(None, {}, goes_on=False))
            else:
                judge.send(_Report(answer, *self._baseline.end()))


def _renew_limits(limits: Limits) -> None:
    """They count from now. Only soft limits can be moved again, and passing one dumps core."""
    seconds = int(sum(os.times()[:2]) + _JUDGE_CPU_FACTOR * limits.submission_seconds) + 60
    wanted = {resource.RLIMIT_CORE: 0, resource.RLIMIT_CPU: seconds}
    if sys.platform == "linux":
        mapped = psutil.Process().memory_info().vms
        wanted[resource.RLIMIT_AS] = mapped + 2 * limits.memory_mb * 2**20
    for which, limit in wanted.items():
        hard = resource.getrlimit(which)[1]
        resource.setrlimit(
            which, (limit if hard == resource.RLIM_INFINITY else min(limit, hard), hard)
        )
