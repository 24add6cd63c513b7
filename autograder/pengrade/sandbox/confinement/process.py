"""Linux's per-process controls that the standard library does not wrap."""

import ctypes
import enum
import errno
import mmap
import os
import resource
import signal
import struct
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import pairwise

_libc = ctypes.CDLL(None, use_errno=True)
_PR_SET_PDEATHSIG = 1
_PR_SET_DUMPABLE = 4
_PR_SET_KEEPCAPS = 8
_PR_SET_SECCOMP = 22
_PR_SET_SECUREBITS = 28
_PR_SET_CHILD_SUBREAPER = 36
_PR_SET_NO_NEW_PRIVS = 38
_PR_CAP_AMBIENT = 47
_PR_CAP_AMBIENT_RAISE = 2
_MAP_FIXED = 0x10
_MFD_CLOEXEC = 1
_SECBIT_NO_SETUID_FIXUP = 1 << 2
_SECCOMP_MODE_FILTER = 2
_BPF_INSTRUCTION_BYTES = 8
_CAPABILITY_VERSION_3 = 0x20080522


class Capability(enum.IntFlag):
    """From <linux/capability.h>."""

    NONE = 0
    CHOWN = 1 << 0
    DAC_OVERRIDE = 1 << 1
    DAC_READ_SEARCH = 1 << 2
    KILL = 1 << 5
    SETGID = 1 << 6
    SETUID = 1 << 7
    SETPCAP = 1 << 8


def die_with_parent() -> None:
    if sys.platform == "linux":
        _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def adopt_orphans() -> None:
    if sys.platform == "linux":
        # gVisor lacks this. Orphans are ended by their group, so they only go unreaped.
        with suppress(OSError):
            _prctl(_PR_SET_CHILD_SUBREAPER, 1)


def has_children() -> bool:
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return False
    return True


def words_in(path: str) -> list[bytes]:
    """By system calls alone. In a new fork, every library that is touched costs page copies."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        return os.read(descriptor, 4096).split()
    finally:
        os.close(descriptor)


def be_killed_first() -> None:
    """Where a container runs out of memory, the kernel should pick us, and not the judge."""
    with suppress(OSError):
        descriptor = os.open("/proc/self/oom_score_adj", os.O_WRONLY)
        os.write(descriptor, b"1000")
        os.close(descriptor)


def close_all_but(kept: list[int], highest: int) -> None:
    """The standard streams lead nowhere from then on."""
    null = os.open(os.devnull, os.O_RDWR)
    for standard in range(3):
        os.dup2(null, standard)
    for below, above in pairwise([2, *sorted(kept), max(highest, null, *kept) + 1]):
        os.closerange(below + 1, above)


def lower_limit(which: int, limit: int, *, for_good: bool = True) -> None:
    hard = resource.getrlimit(which)[1]
    limit = limit if hard == resource.RLIM_INFINITY else min(limit, hard)
    resource.setrlimit(which, (limit, limit if for_good else hard))


def limit_memory_growth(megabytes: int) -> None:
    """Allow this much address space beyond what is mapped now. macOS enforces no such limit."""
    if sys.platform == "linux":
        lower_limit(resource.RLIMIT_AS, _mapped_bytes() + megabytes * 2**20)


def room_left() -> int:
    """How many more bytes this process may map."""
    limit = resource.getrlimit(resource.RLIMIT_AS)[0]
    return sys.maxsize if limit == resource.RLIM_INFINITY else limit - _mapped_bytes()


def _mapped_bytes() -> int:
    return int(words_in("/proc/self/statm")[0]) * resource.getpagesize()


def file_in_memory() -> int:
    """Some builds of Python lack `os.memfd_create`, as conda's do."""
    if not hasattr(_libc, "memfd_create"):
        raise OSError(errno.ENOSYS, os.strerror(errno.ENOSYS))
    return _check(_libc.memfd_create(b"pengrade", _MFD_CLOEXEC))


def map_over(address: int, size: int, descriptor: int, offset: int) -> None:
    """Put a private copy of part of a file in the place of this memory."""
    rights, flags = mmap.PROT_READ | mmap.PROT_WRITE, mmap.MAP_PRIVATE | _MAP_FIXED
    _libc.mmap.restype = ctypes.c_long
    _check(_libc.mmap(*map(ctypes.c_long, (address, size, rights, flags, descriptor, offset))))


def capabilities() -> Capability:
    held = ctypes.create_string_buffer(struct.calcsize("6I"))
    _check(_libc.capget(_capability_header(), held))
    return Capability(struct.unpack("6I", held.raw)[0])


def keep_only_capability(kept: Capability) -> None:
    _check(_libc.capset(_capability_header(), struct.pack("6I", kept, kept, kept, 0, 0, 0)))


def pass_on_capability(kept: Capability) -> None:
    """Programs that this process runs get the same, and `forbid_new_privileges` bars any more."""
    if kept:
        _prctl(_PR_CAP_AMBIENT, _PR_CAP_AMBIENT_RAISE, kept.bit_length() - 1)


def keep_capabilities_as_another_user() -> None:
    if Capability.SETPCAP in capabilities():
        # Only this way do they also count for `os.access`.
        _prctl(_PR_SET_SECUREBITS, _SECBIT_NO_SETUID_FIXUP)
    else:
        _prctl(_PR_SET_KEEPCAPS, 1)


def forbid_new_privileges() -> None:
    _prctl(_PR_SET_NO_NEW_PRIVS, 1)


def become_user(user: int) -> None:
    os.setgroups([])
    os.setresgid(user, user, user)
    os.setresuid(user, user, user)
    # A change of user closes the process's entry in /proc, even to the new user.
    open_to_own_user(True)


def open_to_own_user(is_open: bool) -> None:
    """Whether other processes of this user may reach this one's memory through /proc."""
    _prctl(_PR_SET_DUMPABLE, is_open)


@contextmanager
def opening_files_as(user: int) -> Iterator[None]:
    group, own = _libc.setfsgid(user), _libc.setfsuid(user)
    try:
        yield
    finally:
        _libc.setfsuid(own)
        _libc.setfsgid(group)
        # Any change of user cancels this.
        die_with_parent()


def syscall(number: int, *arguments: int | bytes | None) -> int:
    wide = (ctypes.c_long(item) if isinstance(item, int) else item for item in (number, *arguments))
    return _check(_libc.syscall(*wide))


def load_syscall_filter(program: bytes) -> None:
    instructions = ctypes.create_string_buffer(program)
    count = len(program) // _BPF_INSTRUCTION_BYTES
    header = ctypes.create_string_buffer(struct.pack("HP", count, ctypes.addressof(instructions)))
    forbid_new_privileges()
    _prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.addressof(header))


def _prctl(option: int, first: int, second: int = 0) -> None:
    _check(_libc.prctl(option, *map(ctypes.c_ulong, (first, second, 0, 0))))


def _capability_header() -> ctypes.Array[ctypes.c_char]:
    return ctypes.create_string_buffer(struct.pack("Ii", _CAPABILITY_VERSION_3, 0))


def _check(status: int) -> int:
    if status < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return status
