"""A worker that has run the homework's set-up, and from then on only forks other workers.

It is given supplied cells alone. So it is the same for every student, and holds no secret.
"""

import gc
import os
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle, send_handle
from pathlib import Path

from pengrade.sandbox.confinement.family import counted_again_in_each_fork
from pengrade.sandbox.confinement.leash import reap
from pengrade.sandbox.confinement.process import close_all_but
from pengrade.sandbox.confinement.sandbox import Sandbox
from pengrade.sandbox.worker import barred
from pengrade.sandbox.worker.large_arrays import ArrayStore
from pengrade.sandbox.worker.server import Server
from pengrade.sandbox.worker.uncopied import Uncopied
from pengrade.system.forks import fork
from pengrade.system.huge_pages import gather_pages

_FORK = 0


class Snapshot:
    """The spawner's end."""

    def __init__(self) -> None:
        # Under gVisor, one more process takes a fifth of all that Gradescope gives by default.
        is_cheap = sys.platform == "linux" and not counted_again_in_each_fork()
        self._cells: int | None = None if is_cheap else 0

    def start(self, become: Callable[[Connection], None]) -> int:
        self._control, theirs = (Connection(end.detach()) for end in socket.socketpair())
        with theirs:
            self._pid = fork(lambda: become(theirs))
        return self._pid

    def settle(self, cells: int) -> None:
        """Wait until it has kept what it needs of its folder."""
        self._cells = cells
        if cells:
            with suppress(EOFError):
                self._control.recv_bytes()

    def cells(self) -> int | None:
        """How many it has run, or None until one has been tried. A dead one has run none."""
        if self._cells and self._control.poll():
            self._cells = 0
            reap(self._pid)
        return self._cells

    def fork(self, judge: socket.socket) -> int:
        self._control.send(_FORK)
        send_handle(self._control, judge.fileno(), self._pid)
        try:
            answer: int | OSError = self._control.recv()
        except EOFError:
            raise ChildProcessError("the snapshot of the set-up has died") from None
        if isinstance(answer, OSError):
            raise answer
        return answer

    def reap(self, leader: int) -> tuple[int, float]:
        try:
            self._control.send(leader)
            ended: tuple[int, float] = self._control.recv()
        except (EOFError, ConnectionError):
            # Its children have come to us.
            return reap(leader)
        return ended


def live_as_snapshot(
    server: Server,
    judge: Connection,
    spawner: Connection,
    sandbox: Sandbox,
    folder: Path,
    store: ArrayStore,
) -> None:
    uncopied = Uncopied(folder)

    def can_be_forked() -> bool:
        barred.leave_family()
        return uncopied.is_all_there_is()

    def become_worker(connection: int) -> None:
        barred.leave_family()
        reopened = uncopied.put_back()
        held = sandbox.enter_from_snapshot()
        close_all_but([connection, *reopened, *held], uncopied.highest_descriptor)
        server.attend(Connection(connection))

    server.attend(judge, can_be_forked=can_be_forked)
    try:
        uncopied.keep()
        store.share(vars(sys.modules["__main__"]))
    except (OSError, MemoryError):
        return
    store.close()
    sandbox.shield_snapshot()
    gc.freeze()
    gather_pages()
    spawner.send_bytes(b"")
    while True:
        request = spawner.recv()
        spawner.send(_forked(spawner, become_worker) if request == _FORK else reap(request))


def _forked(spawner: Connection, become_worker: Callable[[int], None]) -> int | OSError:
    connection = recv_handle(spawner)
    try:
        pid = fork(lambda: become_worker(connection))
        os.setpgid(pid, pid)
    except OSError as error:
        return error
    finally:
        os.close(connection)
    return pid
