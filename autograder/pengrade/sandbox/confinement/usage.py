"""Measure what no kernel limit bounds: a folder's size, and all that a worker's processes use."""

import os
from contextlib import suppress
from pathlib import Path

from pengrade.sandbox.confinement.family import Family, hold_more_than, written_by
from pengrade.sandbox.confinement.process import words_in

MAX_THREADS = 64
MAX_PROCESSES = 64
# Charging this much for each entry also bounds their number, and so the time to count them.
_ENTRY_BYTES = 2**15
# Files that are deleted but held open fill a disk unseen, so total writing has a limit too.
_REWRITES = 8
_ANY_SIZE = 2**50


def room_in(folder: Path, limit: int) -> int:
    """How many bytes it is short of the limit. Negative if it holds more."""
    pending = [str(folder)]
    while pending and limit >= 0:
        try:
            with os.scandir(pending.pop()) as entries:
                for entry in entries:
                    limit -= max(entry.stat(follow_symlinks=False).st_size, _ENTRY_BYTES)
                    if limit < 0:
                        break
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            # A folder too deep or too private to list could hold anything.
            return -1
    return limit


class Needs:
    """The most that a worker has used, counted as its limits count it. Its parent makes this."""

    def __init__(self, resident_bytes: int, supplied_bytes: int) -> None:
        self._resident, self._supplied = resident_bytes, supplied_bytes
        self._mapped = _status_bytes(os.getpid(), b"VmSize:")
        self._memory = self._disk = 2**20

    def note(self, family: Family, folder: Path) -> None:
        members = family.look()
        for member in members:
            reserved = _status_bytes(member.process.pid, b"VmPeak:") - self._mapped
            self._memory = max(self._memory, reserved)
        while len(members) > 1 and hold_more_than(members, self._resident + self._memory):
            self._memory += self._memory // 2
        room = room_in(folder, _ANY_SIZE)
        stored = _ANY_SIZE - room - self._supplied if room >= 0 else 0
        self._disk = max(self._disk, stored, written_by(members) // _REWRITES)

    def megabytes(self) -> dict[str, int]:
        return {"memory_mb": self._memory // 2**20, "disk_mb": self._disk // 2**20}


def _status_bytes(pid: int, label: bytes) -> int:
    """Nothing for a process that has ended, or on a system with no such count."""
    with suppress(OSError, ValueError):
        words = words_in(f"/proc/{pid}/status")
        return int(words[words.index(label) + 1]) * 1024
    return 0


def limit_exceeded(family: Family, folder: Path, disk_bytes: int, memory_bytes: int) -> str:
    """A worker owns up at its limits of disk and threads. One that does not gets twice as much."""
    members = family.look()
    if len(members) > MAX_PROCESSES or sum(each.threads for each in members) > 2 * MAX_THREADS:
        return "threads"
    # The kernel limits each process on its own.
    if len(members) > 1 and hold_more_than(members, memory_bytes):
        return "memory"
    if room_in(folder, 2 * disk_bytes) < 0 or written_by(members) > _REWRITES * disk_bytes:
        return "disk"
    return ""
