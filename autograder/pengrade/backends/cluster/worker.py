"""What runs on a Dask worker: one warm process for each batch, and a lane for each thread."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

import msgspec

from pengrade import __version__
from pengrade.backends.source import digest, source_files
from pengrade.errors import PengradeError
from pengrade.records import Job, Release
from pengrade.release_files import decode_release

# A client that is killed cannot say that it has finished.
_IDLE_SECONDS = 60


@cache
def build() -> str:
    """Two checkouts can share a version and still grade differently."""
    return f"{__version__} ({digest(source_files())})"


def grade_job(batch: str, client_build: str, release: bytes, job: bytes) -> bytes:
    """The job's key and result. The build is checked here too, since workers can join late."""
    if client_build != build():
        raise PengradeError(mismatch(build(), client_build))
    with _in_use(batch, release) as graders:
        return msgspec.msgpack.encode(graders.grade(msgspec.msgpack.decode(job, type=Job)))


def end_batch(batch: str) -> None:
    with _lock:
        graders = _batches.pop(batch, None)
    if graders:
        graders.close()


def mismatch(worker_build: str, client_build: str) -> str:
    return (
        f"A worker has pengrade {worker_build}, and this machine has {client_build}. "
        "Install the same one on the workers, and restart them."
    )


class _Graders:
    def __init__(self, release: Release) -> None:
        # The client imports this module too, perhaps on Windows.
        from pengrade.backends.local import LocalGrader
        from pengrade.grading.processes.client import WarmProcess, modules_to_warm

        self._cleanup = ExitStack()
        warm = self._cleanup.enter_context(WarmProcess(modules_to_warm(release)))

        @cache
        def grader_of(_thread: int) -> LocalGrader:
            return self._cleanup.enter_context(LocalGrader(release, warm=warm))

        self._grader_of = grader_of
        self.users = 0
        self.idle_timer: threading.Timer | None = None

    def grade(self, job: Job) -> object:
        (answer,) = self._grader_of(threading.get_ident()).grade([job])
        return answer

    def close(self) -> None:
        self._cleanup.close()


_batches: dict[str, _Graders] = {}
_lock = threading.Lock()


@contextmanager
def _in_use(batch: str, release: bytes) -> Iterator[_Graders]:
    with _lock:
        if batch not in _batches:
            _batches[batch] = _Graders(decode_release(release))
        graders = _batches[batch]
        graders.users += 1
        if graders.idle_timer:
            graders.idle_timer.cancel()
    try:
        yield graders
    except Exception:
        # The warm process may have died. The next task starts another.
        with _lock:
            if _batches.get(batch) is graders:
                del _batches[batch]
        raise
    finally:
        with _lock:
            graders.users -= 1
            if not graders.users and _batches.get(batch) is not graders:
                graders.close()
            elif not graders.users:
                graders.idle_timer = threading.Timer(_IDLE_SECONDS, end_batch, [batch])
                graders.idle_timer.daemon = True
                graders.idle_timer.start()
