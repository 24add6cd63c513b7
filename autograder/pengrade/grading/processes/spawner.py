"""Fork a confined worker whenever the judge asks, and see that it leaves nothing behind.

The spawner never holds a test, a solution or a submission, so no worker inherits one.
"""

import errno
import os
import py_compile
import select
import shutil
import signal
import socket
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from mmap import PAGESIZE, mmap
from multiprocessing.connection import Connection
from multiprocessing.reduction import send_handle
from pathlib import Path
from typing import Any

import msgspec
import psutil

from pengrade.grading.processes.setup import LaneSetup
from pengrade.grading.processes.snapshot import Snapshot, live_as_snapshot
from pengrade.sandbox.confinement.family import Family
from pengrade.sandbox.confinement.leash import Leash, reap
from pengrade.sandbox.confinement.policy import refusal
from pengrade.sandbox.confinement.process import close_all_but
from pengrade.sandbox.confinement.sandbox import Sandbox
from pengrade.sandbox.confinement.usage import Needs, limit_exceeded
from pengrade.sandbox.wire.messages import (
    EXIT_CODES,
    AskAboutSnapshot,
    KeepAsSnapshot,
    StartWorker,
    StopWorker,
    WorkerEnd,
)
from pengrade.sandbox.worker.large_arrays import ArrayStore
from pengrade.sandbox.worker.main import WorkerMain
from pengrade.sandbox.worker.programs import install_programs
from pengrade.sandbox.worker.server import Server
from pengrade.system.files import write_files
from pengrade.system.forks import fork
from pengrade.system.scratch import remove

_POLL_SECONDS = 0.05
# Larger handout files are linked, read-only, instead of being copied for every replay.
_COPY_BYTES = 4 * 2**20
_NEARLY_FULL_BYTES = 2**20
_REQUESTS = msgspec.msgpack.Decoder(StartWorker | StopWorker | AskAboutSnapshot | KeepAsSnapshot)


@dataclass
class _Berth:
    folder: Path
    sandbox: Sandbox
    leash: Leash
    pid: int = 0
    family: Family = field(init=False)
    # A whole page, so that all which one worker can write there is wiped for the next.
    progress: mmap = field(default_factory=lambda: mmap(-1, PAGESIZE))
    reap: Callable[[int], tuple[int, float]] = reap
    killed_for: str = ""
    needs: Needs | None = None


class Spawner:
    def __init__(
        self, setup: LaneSetup, folder: Path, namespace: dict[str, Any], store: ArrayStore
    ) -> None:
        self._setup, self._folder, self._handout = setup, folder, folder / "handout"
        sizes = {name: (self._handout / name).stat().st_size for name in setup.files}
        self._sizes = sizes | _bytecode(self._handout, setup.files)
        copied = sum(size for size in sizes.values() if size <= _COPY_BYTES)
        self._supplied_bytes = copied + len(setup.files) * 2**15
        self._resident_bytes = psutil.Process().memory_info().rss
        self._disk_bytes = setup.limits.disk_mb * 2**20 + self._supplied_bytes
        self._memory_bytes = setup.limits.memory_mb * 2**20 + self._resident_bytes
        self._programs = folder / "programs"
        install_programs(self._programs, self._handout)
        self._main = WorkerMain(namespace, setup.files, setup.by_hand, self._disk_bytes)
        self._berths: list[_Berth] = []
        self._snapshot, self._store = Snapshot(), store
        if self._disk_is_full():
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        self._prove_confinement(self._free_berth())

    def serve(self, judge: Connection) -> None:
        due = time.monotonic()
        while True:
            running = [berth for berth in self._berths if berth.pid]
            if running and not self._watch(running, judge, due):
                due = time.monotonic() + _POLL_SECONDS
                continue
            match _REQUESTS.decode(judge.recv_bytes()):
                case StartWorker() as request:
                    self._start(request, judge)
                    due = time.monotonic() + _POLL_SECONDS
                case StopWorker(pid):
                    self._stop(next(berth for berth in running if berth.pid == pid), judge)
                case KeepAsSnapshot(cells):
                    self._snapshot.settle(cells)
                    self._vacate(self._berths[0])
                case AskAboutSnapshot():
                    # Its forks can only use the first berth's folder.
                    held = 0 if self._berths[0].pid else self._snapshot.cells()
                    judge.send_bytes(msgspec.msgpack.encode(held))

    def _watch(self, running: list[_Berth], judge: Connection, due: float) -> bool:
        """Whether the judge spoke before the limits were due to be enforced."""
        leashes = {berth.leash.requests: berth.leash for berth in running}
        while (left := due - time.monotonic()) > 0:
            for ready in select.select([judge.fileno(), *leashes], [], [], left)[0]:
                if ready not in leashes:
                    return True
                leashes[ready].pass_on_signals()
        for berth in running:
            self._enforce_limits(berth)
        return False

    def _free_berth(self) -> _Berth:
        # A second one is only needed to time the solution while a student's worker runs on.
        if all(berth.pid for berth in self._berths):
            folder = self._folder / f"scratch-{len(self._berths)}"
            folder.mkdir(mode=0o700)
            leash = Leash(folder.with_suffix(".signals"))
            readable = [self._handout, self._programs]
            policy, limits = self._setup.policy, self._setup.limits
            sandbox = Sandbox(policy, limits, folder, readable, [leash.path], len(self._berths))
            self._berths.append(_Berth(folder, sandbox, leash))
        return next(berth for berth in self._berths if not berth.pid)

    def _start(self, request: StartWorker, judge: Connection) -> None:
        ours, theirs = socket.socketpair()
        with ours, theirs:
            try:
                berth = self._free_berth()
                berth.progress[:] = bytes(len(berth.progress))
                berth.killed_for, berth.reap, berth.needs = "", reap, None
                if request.measured:
                    berth.needs = Needs(self._resident_bytes, self._supplied_bytes)
                if request.kind == "fresh":
                    berth.pid = fork(partial(self._become_worker, berth, theirs))
                elif request.kind == "for the set-up":
                    berth.pid = self._snapshot.start(partial(self._become_worker, berth, theirs))
                else:
                    berth.pid, berth.reap = self._snapshot.fork(theirs), self._snapshot.reap
            except OSError as error:
                judge.send_bytes(msgspec.msgpack.encode(str(error)))
                return
            berth.leash.hold(berth.pid)
            berth.family = Family(berth.pid)
            judge.send_bytes(msgspec.msgpack.encode(berth.pid))
            send_handle(judge, ours.fileno(), 0)

    def _become_worker(
        self, berth: _Berth, theirs: socket.socket, control: Connection | None = None
    ) -> None:
        """With a `control` connection to the spawner, it may go on to be the snapshot."""
        judge, sandbox = Connection(theirs.detach()), berth.sandbox
        highest = max(map(int, os.listdir("/dev/fd")))
        kept = [control.fileno(), *self._store.descriptors] if control else []
        kept += sandbox.enter_as_snapshot() if control else sandbox.enter()
        close_all_but([judge.fileno(), *kept], highest)
        server = self._move_in(berth)
        if control:
            self._store.wait_for_turn(sum(self._sizes.values()))
            live_as_snapshot(server, judge, control, sandbox, berth.folder, self._store)
        else:
            server.attend(judge)

    def _move_in(self, berth: _Berth) -> Server:
        notebook = berth.folder / "notebook"
        notebook.mkdir()
        for name, size in self._sizes.items():
            if size <= _COPY_BYTES:
                write_files(notebook, {name: (self._handout / name).read_bytes()})
            else:
                (notebook / name).parent.mkdir(parents=True, exist_ok=True)
                (notebook / name).symlink_to(self._handout / name)
        return self._main.begin(notebook, berth.leash.path, berth.progress)

    def _enforce_limits(self, berth: _Berth) -> None:
        self._measure(berth)
        if not berth.killed_for:
            with berth.sandbox.inspecting():
                berth.killed_for = limit_exceeded(
                    berth.family, berth.folder, self._disk_bytes, self._memory_bytes
                )
            # Its children hold its end of the socket, so the judge would not hear it die.
            if berth.killed_for or berth.family.has_lost_its_leader():
                berth.leash.kill()

    def _measure(self, berth: _Berth) -> dict[str, int]:
        if not berth.needs:
            return {}
        with berth.sandbox.inspecting():
            berth.needs.note(berth.family, berth.folder)
        return berth.needs.megabytes()

    def _stop(self, berth: _Berth, judge: Connection) -> None:
        needs_mb = self._measure(berth)
        code, cpu_seconds = berth.leash.end(berth.reap)
        progress = int.from_bytes(berth.progress[:4])
        owned_up = next((name for name, number in EXIT_CODES.items() if number == code), "")
        cause = berth.killed_for or owned_up or ("killed" if code == -signal.SIGKILL else "")
        was_full = self._disk_is_full()
        self._vacate(berth)
        if was_full and (cause != "disk" or self._disk_is_full()):
            cause = "host disk full"
        end = WorkerEnd(cpu_seconds, progress, cause, needs_mb)
        judge.send_bytes(msgspec.msgpack.encode(end))

    def _vacate(self, berth: _Berth) -> None:
        for entry in berth.folder.iterdir():
            remove(entry)
        berth.pid = 0

    def _disk_is_full(self) -> bool:
        return shutil.disk_usage(self._folder).free < _NEARLY_FULL_BYTES

    def _prove_confinement(self, berth: _Berth) -> None:
        """Fail closed: try the sandbox on a dummy file and a socket before trusting it."""
        if not berth.sandbox.confines:
            return
        canary = self._folder / "canary"
        canary.touch(mode=0o600)

        def probe() -> None:
            berth.sandbox.enter()
            Path(os.__file__).read_bytes()
            (berth.folder / "probe").touch()
            for forbidden in (canary.read_bytes, socket.socket):
                with suppress(PermissionError):
                    forbidden()
                    os._exit(errno.EACCES)

        if os.waitpid(fork(probe), 0)[1]:
            raise refusal("a trial worker could not be set up, or was not held in")
        (berth.folder / "probe").unlink()


def _bytecode(folder: Path, names: Iterable[str]) -> dict[str, int]:
    """Compile the handout's modules once, and give the sizes. Python checks each by a hash."""
    mode = py_compile.PycInvalidationMode.CHECKED_HASH
    compiled = (
        py_compile.compile(str(folder / name), invalidation_mode=mode, quiet=2)
        for name in names
        if name.endswith(".py")
    )
    paths = [Path(path) for path in compiled if path]
    return {path.relative_to(folder).as_posix(): path.stat().st_size for path in paths}
