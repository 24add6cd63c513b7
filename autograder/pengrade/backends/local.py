"""Hand each job to a free lane, and replace a lane that dies."""

import math
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from itertools import islice
from multiprocessing.connection import wait
from typing import Any, Self

import msgspec

from pengrade.grading.processes.client import Lane, LaneSource, WarmProcess, modules_to_warm
from pengrade.records import Job, Release, Result
from pengrade.sandbox.confinement.policy import Policy, refusal

_TRIES = 2
_LANE_DIED = Result("fault", "The grader's own process died twice on this submission.")


@dataclass
class _Assignment:
    lane: Lane
    job: Job
    tries: int = 1


class LocalGrader:
    """Grades on this machine. Pass `warm` to share one source of lanes between several releases.

    `wall_seconds` also ends each of a submission's budgets by the clock, for a host that would
    otherwise kill the grader. Only there can a busy machine change a grade.
    """

    def __init__(
        self,
        release: Release,
        workers: int = 1,
        policy: Policy = "required",
        warm: LaneSource | None = None,
        wall_seconds: float = math.inf,
    ) -> None:
        self._release, self._workers, self._policy, self._warm = release, workers, policy, warm
        self._wall_seconds = wall_seconds
        self._idle: list[Lane] = []
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        if self._warm is None:
            if sys.platform != "linux" and self._policy != "if available":
                raise refusal("this is not Linux")
            self._warm = self._cleanup.enter_context(WarmProcess(modules_to_warm(self._release)))
        return self

    def __exit__(self, *_exception: object) -> None:
        while self._idle:
            self._idle.pop().close()
        self._cleanup.close()

    def grade(self, jobs: Iterable[Job]) -> Iterator[tuple[str, Result]]:
        waiting = iter(jobs)
        busy: dict[Any, _Assignment] = {}
        finished: list[tuple[str, Result]] = []
        try:
            while True:
                # Lanes get their next job before the caller spends time on the last result.
                batch = list(islice(waiting, self._workers - len(busy)))
                tasks = [_Assignment(self._free_lane(), job) for job in batch]
                busy |= {task.lane.connection: task for task in tasks}
                for task in tasks:
                    _send(task)
                yield from finished
                if not busy:
                    return
                finished = [
                    (task.job.key, result)
                    for task in [busy.pop(connection) for connection in wait(busy)]
                    if (result := self._receive(task, busy))
                ]
        finally:
            for task in busy.values():
                task.lane.close()

    def _free_lane(self) -> Lane:
        # With no look first, since another thread may take the last one.
        with suppress(IndexError):
            return self._idle.pop()
        return self._open()

    def _open(self) -> Lane:
        assert self._warm is not None, "use LocalGrader in a `with` statement"
        return Lane(self._warm, self._release, self._policy, self._wall_seconds)

    def _receive(self, task: _Assignment, busy: dict[Any, _Assignment]) -> Result | None:
        try:
            result = msgspec.msgpack.decode(task.lane.connection.recv_bytes(), type=Result)
        except (EOFError, OSError):
            task.lane.close()
            if task.tries == _TRIES:
                return _LANE_DIED
            retry = _Assignment(self._open(), task.job, task.tries + 1)
            busy[retry.lane.connection] = retry
            _send(retry)
            return None
        self._idle.append(task.lane)
        return result


def _send(task: _Assignment) -> None:
    # A dead lane shows itself when its answer is awaited.
    with suppress(EOFError, ConnectionError):
        task.lane.send(task.job)
