"""The host's end of the containers. It needs no fork and no Linux: only pipes and threads."""

import io
import os
import secrets
import socket
import subprocess
import tempfile
import threading
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Self, cast

import msgspec

from pengrade.backends.container import relay
from pengrade.backends.container.engine import ask, find_engine, last_lines
from pengrade.backends.container.image import ensure_image
from pengrade.backends.local import LocalGrader
from pengrade.backends.pins import requirements_text
from pengrade.grading.processes.setup import LaneRefusal
from pengrade.records import Release
from pengrade.release_files import size_of

_COMMAND = ("-P", "-m", "pengrade.backends.container.inside")
_STOP_SECONDS = 10
_SHARED_MB = 1024
_TASKS = 1200
# What root needs to run workers as another user, and to clean up after them.
_CAPABILITIES = ("CHOWN", "DAC_OVERRIDE", "FOWNER", "KILL", "SETGID", "SETUID")
# Passed on where they are set, as for grading outside, since they choose how sums are rounded.
_BLAS_SETTINGS = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")


class Containers:
    """A container for each lane, so that students who are graded together share nothing."""

    def __init__(self) -> None:
        self._images: dict[str, str] = {}
        self._lock = threading.Lock()
        self.started: list[_Container] = []

    def __enter__(self) -> Self:
        self._engine = find_engine()
        return self

    def __exit__(self, *_exception: object) -> None:
        for container in self.started:
            container.wait()

    def connect(self, release: Release) -> Connection:
        with self._lock:
            if (needs := requirements_text(release)) not in self._images:
                self._images[needs] = ensure_image(self._engine, release)
        ours, theirs = socket.socketpair()
        self.started.append(_Container(self._engine, self._images[needs], release, theirs))
        return Connection(ours.detach())


class ContainerGrader(LocalGrader):
    def __enter__(self) -> Self:
        self.containers = self._warm = self._cleanup.enter_context(Containers())
        return self


class _Container:
    """It runs until the other end of `lane` closes."""

    def __init__(self, engine: str, image: str, release: Release, lane: socket.socket) -> None:
        self._engine, self._lane = engine, lane
        self.name = f"pengrade-{secrets.token_hex(6)}"
        options = ["--name", self.name, *_restrictions(release), "--entrypoint", "python"]
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(
            [engine, "run", *options, image, *_COMMAND],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            # If our group is killed, the engine's client lives to remove the container.
            start_new_session=True,
        )
        self._threads = [
            threading.Thread(target=task, daemon=True) for task in (self._speak, self._listen)
        ]
        for thread in self._threads:
            thread.start()

    def wait(self) -> None:
        with suppress(OSError):
            self._lane.shutdown(socket.SHUT_RDWR)
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_STOP_SECONDS)
        if self._process.returncode != 0:
            ask(self._engine, "rm", "--force", self.name)
            self._process.kill()
            self._process.wait()
        for thread in self._threads:
            thread.join()
        self._lane.close()
        self._errors.close()

    def _speak(self) -> None:
        assert self._process.stdin is not None
        relay.from_socket(self._lane, self._process.stdin)
        with suppress(OSError):
            self._process.stdin.close()
        # A dead container shows itself when its answer is awaited, so sending must not block.
        with open(os.devnull, "wb") as nowhere:
            relay.from_socket(self._lane, nowhere)

    def _listen(self) -> None:
        with cast(io.BufferedReader, self._process.stdout) as stream, suppress(OSError):
            if stream.peek():
                relay.to_socket(stream, self._lane)
            else:
                with Connection(self._lane.dup().detach()) as lane:
                    lane.send_bytes(msgspec.msgpack.encode(LaneRefusal(self._last_words())))
            self._lane.shutdown(socket.SHUT_WR)

    def _last_words(self) -> str:
        status = self._process.wait()
        self._errors.seek(0)
        return (
            f"A grading container did not start (exit status {status}). Finished work is saved: "
            "run the same command to go on, with fewer --jobs if memory ran out.\n"
            f"{last_lines(self._errors.read())}"
        ).strip()


def _restrictions(release: Release) -> list[str]:
    """The limits are a backstop. Each submission meets its own, lower ones first."""
    limits = release.limits
    files_mb = size_of(release.support_files) // 2**20 + 1
    scratch_mb = 4 * (limits.disk_mb + files_mb)
    memory_mb = _SHARED_MB + scratch_mb + 3 * (limits.memory_mb + files_mb)
    return [
        "--rm",
        "--interactive",
        "--pull=never",
        "--network=none",
        "--read-only",
        "--user=0:0",
        "--cap-drop=all",
        *(f"--cap-add={name}" for name in _CAPABILITIES),
        "--security-opt=no-new-privileges",
        # Or the engine would keep a copy of every result.
        "--log-driver=none",
        f"--tmpfs=/tmp:rw,exec,nosuid,nodev,size={scratch_mb}m",
        f"--memory={memory_mb}m",
        f"--pids-limit={_TASKS}",
        *(f"--env={name}" for name in _BLAS_SETTINGS),
    ]
