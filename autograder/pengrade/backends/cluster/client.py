"""The client's end of the cluster: keep every thread fed, and try again what a worker loses."""

import secrets
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from itertools import islice
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Any, Self

import msgspec

from pengrade.backends.cluster import worker
from pengrade.backends.cluster.connection import check_workers, connect
from pengrade.errors import PengradeError
from pengrade.records import Job, Release, Result
from pengrade.release_files import content_of, with_files_as

if TYPE_CHECKING:
    from distributed import Future

_ANSWERS = msgspec.msgpack.Decoder(tuple[str, Result])
_TRIES = 4
# Enough waiting at the scheduler to hide the round trips, while the class stays on disk.
_JOBS_PER_THREAD = 3
_CENSUS_SECONDS = 2
# How long a batch waits for a new worker once the last has gone.
_NO_WORKER_SECONDS = 60
_GO_ON = "Finished work is saved: run the same command to go on."


@dataclass
class _Task:
    job: Job
    release: "Future[bytes]"
    tries: int


class ClusterGrader:
    def __init__(self, release: Release, address: str) -> None:
        self._release, self._address = release, address
        self._batch = secrets.token_hex(8)
        self._scattered: Future[bytes] | None = None

    def __enter__(self) -> Self:
        with ExitStack() as cleanup:
            self._client = connect(self._address)
            cleanup.callback(self._client.close)
            self._threads = check_workers(self._client, self._address)
            self._counted = self._last_worker_seen = time.monotonic()
            cleanup.callback(self._end_batch)
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_exception: object) -> None:
        self._cleanup.close()

    def grade(self, jobs: Iterable[Job]) -> Iterator[tuple[str, Result]]:
        waiting = iter(jobs)
        tasks: dict[Future[bytes], _Task] = {}
        finished: SimpleQueue[Future[bytes]] = SimpleQueue()

        def submit(job: Job, tries: int) -> None:
            release = self._release_on_workers()
            future = self._call(
                self._client.submit,
                worker.grade_job,
                self._batch,
                worker.build(),
                release,
                msgspec.msgpack.encode(job),
                pure=False,
            )
            tasks[future] = _Task(job, release, tries)
            future.add_done_callback(finished.put)

        try:
            while True:
                self._count_threads()
                for job in islice(waiting, max(0, _JOBS_PER_THREAD * self._threads - len(tasks))):
                    submit(job, 1)
                if not tasks:
                    return
                try:
                    future = finished.get(timeout=_CENSUS_SECONDS)
                except Empty:
                    continue
                task = tasks.pop(future)
                if answer := self._answer(future, task):
                    yield answer
                else:
                    submit(task.job, task.tries + 1)
        finally:
            for future in tasks:
                future.release()

    def _answer(self, future: "Future[bytes]", task: _Task) -> tuple[str, Result] | None:
        """None means that the job is to be tried again."""
        try:
            return _ANSWERS.decode(future.result(timeout=_NO_WORKER_SECONDS))
        except Exception as error:
            if isinstance(error, CancelledError) and task.release is self._scattered:
                # The workers that held the release have gone.
                self._scattered = None
            if task.tries < _TRIES:
                return None
            if isinstance(error, PengradeError):
                raise PengradeError(f"On a worker of {self._address}: {error}") from error
            cause = f"The cluster failed {_TRIES} times on this submission ({error!r})."
            return task.job.key, Result("fault", cause)

    def _release_on_workers(self) -> "Future[bytes]":
        failures = 0
        while self._scattered is None or self._scattered.status != "finished":
            encoded = msgspec.msgpack.encode(with_files_as(content_of, self._release))
            try:
                # Straight to the workers, so that the scheduler never has the hidden tests.
                self._scattered = self._client.scatter(
                    encoded,
                    direct=True,
                    broadcast=True,
                    hash=False,
                    timeout=_NO_WORKER_SECONDS,
                )
            except Exception as error:
                # It may have gone to a worker that had just died.
                failures += 1
                if failures == 2 or not self._call(self._client.nthreads):
                    raise PengradeError(
                        f"The release could not be sent to the workers of {self._address} "
                        f"({error}). This machine must reach their ports too. {_GO_ON}"
                    ) from error
        return self._scattered

    def _count_threads(self) -> None:
        """Workers come and go."""
        now = time.monotonic()
        if now - self._counted < _CENSUS_SECONDS:
            return
        self._counted = now
        if threads := sum(self._call(self._client.nthreads).values()):
            self._threads, self._last_worker_seen = threads, now
        elif now - self._last_worker_seen > _NO_WORKER_SECONDS:
            raise PengradeError(f"Every worker has left {self._address}. Start one. {_GO_ON}")

    def _call(self, method: Any, *arguments: object, **options: object) -> Any:
        try:
            return method(*arguments, **options)
        except Exception as error:
            raise PengradeError(f"Lost the scheduler at {self._address}. {_GO_ON}") from error

    def _end_batch(self) -> None:
        # A worker that misses this cleans up once it has been idle for a while.
        with suppress(Exception):
            if self._client.status == "running":
                self._client.run(worker.end_batch, self._batch, on_error="ignore")
