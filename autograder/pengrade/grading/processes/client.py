"""Start a warm process, and talk to its lanes. This side imports no library of the homework's."""

import math
import os
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterable
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.reduction import send_handle
from pathlib import Path
from typing import Protocol, Self

import msgspec

import pengrade
from pengrade.errors import PengradeError, UnwatchableError
from pengrade.grading.judge.transfer import send_files
from pengrade.grading.processes.setup import LaneRefusal, LaneSetup
from pengrade.grading.replay import Replay
from pengrade.records import Job, Release
from pengrade.release_files import with_files_as
from pengrade.sandbox.confinement.policy import Policy

_BOOT = (
    "import sys; sys.path[:] = sys.argv[2].split(':'); "
    "from pengrade.grading.processes.warm import main; "
    "main(int(sys.argv[1]), sys.stdin.read().split())"
)
_THREAD_POOLS = ("OMP", "OPENBLAS", "MKL", "NUMEXPR", "NUMBA")
_SETTINGS = {
    **{f"{pool}_NUM_THREADS": "1" for pool in _THREAD_POOLS},
    # A fork hangs in OpenMP if its parent has used a second thread there.
    "OMP_THREAD_LIMIT": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "LOKY_MAX_CPU_COUNT": "1",
    "POLARS_MAX_THREADS": "1",
    "RAYON_NUM_THREADS": "1",
    # Or each download would be tried again for half a minute.
    "HF_HUB_OFFLINE": "1",
    "GIT_CONFIG_NOSYSTEM": "1",
    "USER": "student",
    "LANG": "C.UTF-8",
    # Address space is what is limited, so allocators must not reserve it by the gigabyte.
    "MALLOC_ARENA_MAX": "1",
    "ARROW_DEFAULT_MEMORY_POOL": "system",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "TZ": "UTC",
    "MPLBACKEND": "agg",
    "PLOTLY_RENDERER": "json",
    "OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES",
    "PATH": os.defpath,
}
# Nothing else of the environment is passed on, since it may hold secrets.
_INHERITED = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")


class LaneSource(Protocol):
    """Where lanes run: in forks of a warm process here, or each in a container."""

    def __enter__(self) -> Self: ...

    def __exit__(self, *exception: object) -> None: ...

    def connect(self, release: Release, /) -> Connection: ...


class WarmProcess:
    """Warms up in the background from the moment that it is entered."""

    def __init__(self, modules: Iterable[str]) -> None:
        self._modules = list(modules)
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        if not hasattr(os, "fork"):
            raise PengradeError(
                "Notebooks cannot be run on Windows itself. Add --container to `grade` or "
                "`audit`, and use WSL for the other commands."
            )
        ours, theirs = socket.socketpair()
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        with theirs, tempfile.TemporaryFile() as modules:
            modules.write(" ".join(self._modules).encode())
            modules.seek(0)
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _BOOT, str(theirs.fileno()), _import_path()],
                stdin=modules,
                stdout=subprocess.DEVNULL,
                env=environment | _SETTINGS | {"TMPDIR": tempfile.gettempdir()},
                pass_fds=[theirs.fileno()],
                # Out of reach of Ctrl-C and of a kill aimed at our group, so that it can clean up.
                start_new_session=True,
            )
        self._control = Connection(ours.detach())
        return self

    def __exit__(self, *_exception: object) -> None:
        self._control.close()
        self._process.wait()

    def connect(self, _release: Release | None = None) -> Connection:
        ours, theirs = socket.socketpair()
        with theirs, self._lock:
            try:
                send_handle(self._control, theirs.fileno(), self._process.pid)
            except OSError as error:
                ours.close()
                raise PengradeError(
                    "The grader's warm process has died. Run this again."
                ) from error
        return Connection(ours.detach())


class Lane:
    """A judge and a spawner for one release. It takes one task at a time."""

    def __init__(
        self, warm: LaneSource, release: Release, policy: Policy, wall_seconds: float = math.inf
    ) -> None:
        self.connection = warm.connect(release)
        self._release, self._ready = release, False
        modules, by_hand = modules_to_warm(release), _by_hand(release)
        setup = LaneSetup(
            policy, release.limits, modules, by_hand, list(release.files), wall_seconds
        )
        # A dead lane shows itself at the first task.
        with suppress(ConnectionError):
            self.connection.send_bytes(msgspec.msgpack.encode(setup))
            send_files(self.connection, release.files)

    def send(self, task: Job | Replay) -> None:
        """The first task waits for the lane to be ready."""
        if not self._ready:
            self._start()
        self.connection.send_bytes(msgspec.msgpack.encode(task))

    def close(self) -> None:
        self.connection.close()

    def _start(self) -> None:
        refused = msgspec.msgpack.decode(self.connection.recv_bytes(), type=LaneRefusal | None)
        if refused and refused.unwatchable:
            raise UnwatchableError(refused.unwatchable)
        if refused:
            raise PengradeError(refused.reason)
        # Only the judge is listening now.
        names_alone = with_files_as(lambda _: b"", self._release)
        self.connection.send_bytes(msgspec.msgpack.encode(names_alone))
        send_files(self.connection, self._release.secret_files)
        self._ready = True


def modules_to_warm(release: Release) -> tuple[str, ...]:
    """Barred libraries too, which each lane would otherwise import in order to watch them."""
    return (*release.preload, *_by_hand(release))


def _by_hand(release: Release) -> list[str]:
    return sorted({entry for question in release.questions for entry in question.by_hand})


def _import_path() -> str:
    """Ours, without the folder that we were started in or from: it may hold students' modules."""
    home = str(Path(pengrade.__file__).parents[1])
    local = {"", ".", os.getcwd(), *([] if sys.flags.safe_path else sys.path[:1])} - {home}
    entries = [os.path.abspath(entry) for entry in sys.path if entry not in local]
    return ":".join(dict.fromkeys([*entries, home]))
