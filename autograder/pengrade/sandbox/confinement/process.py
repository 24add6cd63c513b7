"""Linux's per-process controls that the standard library does not wrap."""

import ctypes
import os
import resource
import signal
import struct
import sys
from pathlib import Path

_libc = ctypes.CDLL(None, use_errno=True)
_PR_SET_PDEATHSIG = 1
_PR_SET_SECCOMP = 22
_PR_SET_CHILD_SUBREAPER = 36
_PR_SET_NO_NEW_PRIVS = 38
_SECCOMP_MODE_FILTER = 2
_BPF_INSTRUCTION_BYTES = 8
_CAPABILITY_VERSION_3 = 0x20080522
CAP_DAC_READ_SEARCH = 1 << 2


def die_with_parent() -> None:
    if sys.platform == "linux":
        _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def adopt_orphans() -> None:
    if sys.platform == "linux":
        _prctl(_PR_SET_CHILD_SUBREAPER, 1)


def lower_limit(which: int, limit: int) -> None:
    hard = resource.getrlimit(which)[1]
    limit = limit if hard == resource.RLIM_INFINITY else min(limit, hard)
    resource.setrlimit(which, (limit, limit))


def limit_memory_growth(megabytes: int) -> None:
    """Allow this much address space beyond what is mapped now. macOS enforces no such limit."""
    if sys.platform == "linux":
        pages = int(Path("/proc/self/statm").read_bytes().split()[0])
        lower_limit(resource.RLIMIT_AS, pages * resource.getpagesize() + megabytes * 2**20)


def keep_only_capabilities(wanted: int) -> None:
    header = ctypes.create_string_buffer(struct.pack("Ii", _CAPABILITY_VERSION_3, 0))
    held = ctypes.create_string_buffer(struct.calcsize("6I"))
    _check(_libc.capget(header, held))
    kept = struct.unpack("6I", held.raw)[0] & wanted
    _check(_libc.capset(header, struct.pack("6I", kept, kept, 0, 0, 0, 0)))


def load_syscall_filter(program: bytes) -> None:
    instructions = ctypes.create_string_buffer(program)
    count = len(program) // _BPF_INSTRUCTION_BYTES
    header = ctypes.create_string_buffer(struct.pack("HP", count, ctypes.addressof(instructions)))
    _prctl(_PR_SET_NO_NEW_PRIVS, 1)
    _prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.addressof(header))


def _prctl(option: int, first: int, second: int = 0) -> None:
    _check(_libc.prctl(option, *map(ctypes.c_ulong, (first, second, 0, 0))))


def _check(status: int) -> None:
    if status != 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
