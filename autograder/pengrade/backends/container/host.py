"""The host's end of the container. It needs no fork and no Linux: only pipes and a thread."""

import secrets
import subprocess
import tempfile
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Self

import msgspec

from pengrade.backends.container.engine import ask, find_engine, last_lines
from pengrade.backends.container.frames import read_frames, write_frame
from pengrade.backends.container.image import ensure_image
from pengrade.errors import PengradeError
from pengrade.records import Job, Release, Result

_ANSWERS = msgspec.msgpack.Decoder(tuple[str, Result] | str)
_STOP_SECONDS = 10
# On Windows, Ctrl-C cannot interrupt a wait that has no timeout.
_WAIT_SECONDS = 0.5
_SHARED_MB = 1024
# Above what confinement allows one worker, so that one submission cannot starve another.
_TASKS_PER_WORKER = 1200
# Passed on where they are set, as for grading outside, since they choose how sums are rounded.
_BLAS_SETTINGS = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")


class ContainerGrader:
    def __init__(self, release: Release, workers: int = 1) -> None:
        self._release, self._workers = release, workers
        self.name = f"pengrade-{secrets.token_hex(6)}"
        # None says that the container has ended.
        self._inbox: SimpleQueue[bytes | None] = SimpleQueue()
        self._awaited = 0

    def __enter__(self) -> Self:
        self._engine = find_engine()
        image = ensure_image(self._engine, self._release)
        options = ["--name", self.name, *_restrictions(self._release, self._workers)]
        command = ["-P", "-m", "pengrade.backends.container.inside", str(self._workers)]
        with ExitStack() as cleanup:
            self._errors = cleanup.enter_context(tempfile.TemporaryFile())
            self._process = subprocess.Popen(
                [self._engine, "run", *options, "--entrypoint", "python", image, *command],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._errors,
                # If our group is killed, the engine's client lives to remove the container.
                start_new_session=True,
            )
            cleanup.callback(self._stop)
            threading.Thread(target=self._listen, daemon=True).start()
            self._send(self._release)
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_exception: object) -> None:
        self._cleanup.close()

    def grade(self, jobs: Iterable[Job]) -> Iterator[tuple[str, Result]]:
        while self._awaited:
            # Left from a batch that the caller gave up on.
            self._receive()
        # Inside, each free lane waits for its next job before its last result is sent.
        window = 2 * self._workers + 2
        waiting = iter(jobs)
        try:
            while True:
                for job in islice(waiting, window - self._awaited):
                    self._send(job)
                    self._awaited += 1
                if self._awaited < window:
                    break
                yield self._receive()
        except (Exception, GeneratorExit):
            self._send(None)
            raise
        self._send(None)
        while self._awaited:
            yield self._receive()

    def _send(self, message: Release | Job | None) -> None:
        assert self._process.stdin is not None
        # A dead container shows itself when its answer is awaited.
        with suppress(OSError, ValueError):
            write_frame(self._process.stdin, message)

    def _listen(self) -> None:
        assert self._process.stdout is not None
        try:
            with self._process.stdout as stream:
                for frame in read_frames(stream):
                    self._inbox.put(frame)
        finally:
            self._inbox.put(None)

    def _receive(self) -> tuple[str, Result]:
        while True:
            with suppress(Empty):
                frame = self._inbox.get(timeout=_WAIT_SECONDS)
                break
        answer = self._last_words() if frame is None else _ANSWERS.decode(frame)
        if isinstance(answer, str):
            self._inbox.put(frame)
            raise PengradeError(answer)
        self._awaited -= 1
        return answer

    def _last_words(self) -> str:
        self._stop()
        self._errors.seek(0)
        return (
            f"The grading container stopped (exit status {self._process.returncode}). Finished "
            "work is saved: run the same command to go on, with fewer --jobs if memory ran out.\n"
            f"{last_lines(self._errors.read())}"
        ).strip()

    def _stop(self) -> None:
        assert self._process.stdin is not None
        with suppress(OSError):
            self._process.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_STOP_SECONDS)
        if self._process.returncode != 0:
            ask(self._engine, "rm", "--force", self.name)
            self._process.kill()
            self._process.wait()


def _restrictions(release: Release, workers: int) -> list[str]:
    """The limits are a backstop. Each submission meets its own, lower ones first."""
    limits = release.limits
    files_mb = sum(map(len, (release.files | release.secret_files).values())) // 2**20 + 1
    scratch_mb = workers * 4 * (limits.disk_mb + files_mb)
    memory_mb = _SHARED_MB + scratch_mb + workers * 3 * (limits.memory_mb + files_mb)
    return [
        "--rm",
        "--interactive",
        "--pull=never",
        "--network=none",
        "--read-only",
        "--cap-drop=all",
        "--security-opt=no-new-privileges",
        "--user=65534:65534",
        # Or the engine would keep a copy of every result.
        "--log-driver=none",
        f"--tmpfs=/tmp:rw,nosuid,nodev,mode=1777,size={scratch_mb}m",
        f"--memory={memory_mb}m",
        f"--pids-limit={(workers + 1) * _TASKS_PER_WORKER}",
        *(f"--env={name}" for name in _BLAS_SETTINGS),
    ]
