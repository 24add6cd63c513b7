"""Give Python what confinement closes, by other means: signals, shared memory, local sockets.

A worker calls this, and each Python that it starts runs a copy as `sitecustomize`, so it imports
nothing of pengrade's. None of it is a guard: code that goes around it is refused by the kernel.
"""

import _multiprocessing
import _posixshmem
import builtins
import ctypes
import errno
import io
import mmap
import multiprocessing.connection
import multiprocessing.heap
import os
import re
import sys
from functools import wraps
from typing import Any

# Two paths with a colon between: the worker's folder, and the pipe on which its spawner listens.
_PLACES = "PENGRADE_WORKER"
_SEMAPHORE_BYTES = 64
_NAME_BYTES = 8
_libc = ctypes.CDLL(None)
_open = io.open
_SemLock: Any = _multiprocessing.SemLock


def serve_worker(folder: os.PathLike[str], signals: os.PathLike[str]) -> None:
    """The part that the spawner cannot do for its forks beforehand."""
    os.environ[_PLACES] = f"{folder}:{signals}"
    _send_signals_by_request()


def install() -> None:
    # Only a fork knows the notebook's functions. A fork server would need a socket.
    contexts = vars(multiprocessing.context)
    contexts["_default_context"]._default_context = multiprocessing.get_context("fork")
    contexts["_concrete_contexts"]["forkserver"] = multiprocessing.get_context("spawn")
    multiprocessing.set_start_method(None, force=True)
    if sys.platform == "linux":
        vars(_multiprocessing).update(SemLock=_Semaphore, sem_unlink=_unlink)
        vars(_posixshmem).update(shm_open=_open_shared, shm_unlink=_unlink)
        vars(multiprocessing.heap.Arena)["_dir_candidates"].clear()
        vars(multiprocessing.connection).update(SocketListener=_Listener, SocketClient=_connect)
        if synchronize := sys.modules.get("multiprocessing.synchronize"):
            vars(synchronize)["sem_unlink"] = _unlink
        # As a class attribute it must stay unbound, like the built-in that it replaces.
        vars(builtins)["open"] = vars(io)["open"] = staticmethod(_open_own_proc)


def _send_signals_by_request() -> None:
    vars(os).update(kill=_kill, killpg=_kill)


def _kill(pid: int, signal: int, /) -> None:
    """Ask the spawner, which checks that the process is one of ours."""
    if pid <= 0 or os.getpgid(pid) != os.getpgrp() or pid == os.getpgrp():
        raise PermissionError(errno.EPERM, os.strerror(errno.EPERM))
    pipe = os.open(os.environ[_PLACES].partition(":")[2], os.O_WRONLY)
    try:
        os.write(pipe, b"%d %d\n" % (pid, signal))
    finally:
        os.close(pipe)


def _shared_path(name: str) -> str:
    """In place of /dev/shm, which every process on the machine shares."""
    return f"{os.environ[_PLACES].partition(':')[0]}/shared-{name.lstrip('/')}"


def _open_shared(path: str, flags: int, mode: int = 0o600) -> int:
    return os.open(_shared_path(path), flags, mode)


def _unlink(name: str) -> None:
    os.unlink(_shared_path(name))


class _Semaphore(_SemLock):  # type: ignore[misc]
    """Python's own, on a page that we map where the C library would have used /dev/shm."""

    name: str | None = None
    _page: mmap.mmap

    def __new__(cls, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> Any:
        self = cls._mapped(kind, maxvalue, None if unlink else name, os.O_CREAT | os.O_EXCL)
        _libc.sem_init(ctypes.c_void_p(self.handle), 1, value)
        return self

    @classmethod
    def _rebuild(cls, _handle: int, kind: int, maxvalue: int, name: str) -> Any:
        return cls._mapped(kind, maxvalue, name, 0)

    @classmethod
    def _mapped(cls, kind: int, maxvalue: int, name: str | None, flags: int) -> Any:
        if name is None:
            page = mmap.mmap(-1, _SEMAPHORE_BYTES)
        else:
            with _open(_open_shared(name, os.O_RDWR | flags), "r+b") as file:
                file.truncate(_SEMAPHORE_BYTES)
                page = mmap.mmap(file.fileno(), _SEMAPHORE_BYTES)
        address = ctypes.addressof(ctypes.c_char.from_buffer(page))
        self = vars(_SemLock)["_rebuild"](cls, address, kind, maxvalue, None)
        self._page, self.name = page, name
        return self


class _Listener:
    """Where a `Manager` would listen on a socket, it reads the names of callers' pipes."""

    _last_accepted = None

    def __init__(self, address: Any, family: str, _backlog: int = 1) -> None:
        if family != "AF_UNIX":
            raise PermissionError(errno.EPERM, os.strerror(errno.EPERM))
        os.mkfifo(address)
        self._address, self._callers = address, os.open(address, os.O_RDWR)

    def accept(self) -> "_PipePair":
        name = f"{self._address}-{os.read(self._callers, _NAME_BYTES).hex()}"
        reading = os.open(f"{name}-in", os.O_RDONLY)
        return _PipePair(reading, os.open(f"{name}-out", os.O_WRONLY))

    def close(self) -> None:
        os.close(self._callers)
        os.unlink(self._address)


def _connect(address: Any) -> "_PipePair":
    if not isinstance(address, str):
        raise PermissionError(errno.EPERM, os.strerror(errno.EPERM))
    caller = os.urandom(_NAME_BYTES)
    pipes = [f"{address}-{caller.hex()}-{way}" for way in ("in", "out")]
    listener = os.open(address, os.O_WRONLY | os.O_NONBLOCK)
    try:
        for pipe in pipes:
            os.mkfifo(pipe)
        os.write(listener, caller)
    finally:
        os.close(listener)
    writing = os.open(pipes[0], os.O_WRONLY)
    pair = _PipePair(os.open(pipes[1], os.O_RDONLY), writing)
    for pipe in pipes:
        os.unlink(pipe)
    return pair


class _PipePair(multiprocessing.connection.Connection):
    def __init__(self, reading: int, writing: int) -> None:
        super().__init__(reading)
        self._writer = multiprocessing.connection.Connection(writing)

    def _send_bytes(self, data: bytes) -> None:
        self._writer.send_bytes(data)

    def close(self) -> None:
        self._writer.close()
        super().close()


@wraps(_open)
def _open_own_proc(file: Any, *arguments: Any, **keywords: Any) -> Any:
    """Of /proc, only the worker's entry is open. To its children, that stands for their own."""
    try:
        return _open(file, *arguments, **keywords)
    except PermissionError:
        own = re.fullmatch(rf"/proc/(?:self|{os.getpid()})/(\w+)", str(file))
        if not own:
            raise
    # The worker's list of libraries would be untrue of another program.
    stand_in = os.devnull if own[1] == "maps" else f"/proc/{os.getpgrp()}/{own[1]}"
    return _open(stand_in, *arguments, **keywords)


if __name__ == "sitecustomize":
    install()
    _send_signals_by_request()
