"""The spawner's hold on a worker's process group: signals within it, and its end."""

import fcntl
import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from pengrade.sandbox.confinement.family import Family

_PIPE_BYTES = 2**16


def reap(leader: int) -> tuple[int, float]:
    """Wait for a killed group. Returns the leader's exit code, and everyone's CPU seconds."""
    code, seconds = 0, 0.0
    with suppress(ChildProcessError):
        while True:
            pid, status, usage = os.wait4(-leader, 0)
            seconds += usage.ru_utime + usage.ru_stime
            if pid == leader:
                code = os.waitstatus_to_exitcode(status)
    return code, seconds


class Leash:
    """For one worker at a time."""

    def __init__(self, path: Path) -> None:
        self.path, self._leader = path, 0
        os.mkfifo(path, 0o600)
        self.requests = os.open(path, os.O_RDWR | os.O_NONBLOCK)
        # When one end of this pipe closes, the kernel signals the owner of the other. So the
        # group is killed when this process ends, even if it is killed itself.
        self._ends = os.pipe() if sys.platform == "linux" else ()
        for end in self._ends:
            fcntl.fcntl(end, fcntl.F_SETSIG, signal.SIGKILL)
            fcntl.fcntl(end, fcntl.F_SETFL, os.O_ASYNC)

    def hold(self, leader: int) -> None:
        self._leader = leader
        # The worker does this too, and either may come first.
        with suppress(OSError):
            os.setpgid(leader, leader)
        for end in self._ends:
            fcntl.fcntl(end, fcntl.F_SETOWN, -leader)

    def pass_on_signals(self) -> None:
        """Student code may send none, since a filter cannot tell whose process an id names."""
        for line in self._take_requests().splitlines():
            with suppress(OSError, ValueError, OverflowError):
                pid, number = map(int, line.split())
                if pid > 0 and pid != self._leader and os.getpgid(pid) == self._leader:
                    os.kill(pid, number)

    def kill(self) -> None:
        """The kernel signals a whole group at once, so no fork can slip through."""
        # macOS refuses a group that has only ended processes.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._leader, signal.SIGKILL)

    def end(self, reap_in_parent: Callable[[int], tuple[int, float]]) -> tuple[int, float]:
        """Kill them all, and have the leader's parent `reap` them."""
        self.kill()
        code, seconds = reap_in_parent(self._leader)
        # Where orphans do not come to us, some may still be dying.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._leader, 0)
            while Family(self._leader).look():
                time.sleep(0.001)
        while self._take_requests():
            pass
        return code, seconds

    def _take_requests(self) -> bytes:
        try:
            return os.read(self.requests, _PIPE_BYTES)
        except BlockingIOError:
            return b""
