"""Measure a worker and all its descendants: a process group that none of them can leave."""

import os
import sys
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

import psutil

from pengrade.sandbox.confinement.process import words_in

_ASLEEP = (psutil.STATUS_SLEEPING, psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE)
# Asking about more ids than this takes longer than listing the machine's processes.
_FEW_IDS = 256


class Member(NamedTuple):
    process: psutil.Process
    status: str
    threads: int

    @property
    def asleep(self) -> bool:
        return self.status in _ASLEEP


class Family:
    def __init__(self, leader: int) -> None:
        self._leader = leader
        # The last id that the kernel had given out, for as long as the leader is known to be alone.
        self._alone_at: int | None = leader
        self._last_seen: dict[psutil.Process, float] = {}
        self._descendants_seconds = 0.0

    def look(self) -> list[Member]:
        """Those that are alive now. This also brings their CPU time up to date."""
        members, seconds = [], 0.0
        for pid in filter(self._includes, [self._leader] if self._is_alone() else psutil.pids()):
            with suppress(OSError, psutil.Error):
                process = psutil.Process(pid)
                with process.oneshot():
                    times = process.cpu_times()
                    member = Member(process, process.status(), process.num_threads())
                seconds += times.children_user + times.children_system
                if pid != self._leader:
                    self._last_seen[process] = times.user + times.system
                    seconds += self._last_seen[process]
                # A process whose first thread has ended looks dead, though others may run on.
                if member.status != psutil.STATUS_ZOMBIE or member.threads > 1:
                    members.append(member)
        # An ended child's time passes to the parent that waits for it, and is lost if none does.
        self._descendants_seconds = max(seconds, sum(self._last_seen.values()))
        return members

    def cpu_seconds(self) -> float:
        """The leader's until now, and the others' as of the last look."""
        try:
            if sys.platform == "linux":
                # What clock_getcpuclockid(3) returns. /proc only counts hundredths of a second.
                own = time.clock_gettime((~self._leader << 3) | 2)
            else:
                own = float(sum(psutil.Process(self._leader).cpu_times()[:2]))
        except (OSError, psutil.Error):
            own = 0.0
        return own + self._descendants_seconds

    def has_lost_its_leader(self) -> bool:
        try:
            return bool(psutil.Process(self._leader).status() == psutil.STATUS_ZOMBIE)
        except psutil.Error:
            return True

    def _is_alone(self) -> bool:
        """Ids are given out in order, so any descendant has one of the few after the leader's."""
        before, self._alone_at = self._alone_at, None
        with suppress(OSError, ValueError, IndexError):
            last = int(words_in("/proc/sys/kernel/ns_last_pid")[0])
            is_near = before is not None and before <= last < self._leader + _FEW_IDS
            if is_near and not any(map(self._includes, range(self._leader + 1, last + 1))):
                self._alone_at = last
        return self._alone_at is not None

    def _includes(self, pid: int) -> bool:
        try:
            return os.getpgid(pid) == self._leader
        except OSError:
            return False


def hold_more_than(members: list[Member], memory_bytes: int) -> bool:
    """A page that several of them share counts once."""
    resident = {}
    for member in members:
        with suppress(psutil.Error):
            resident[member] = member.process.memory_info().rss
    # While it starts a program, a parent waits like this, and its child seems to hold all it does.
    lending = [member for member in resident if member.status == psutil.STATUS_DISK_SLEEP]
    if lending:
        del resident[max(lending, key=resident.__getitem__)]
    # Shares are slow to work out, so first see whether they can matter.
    if sum(resident.values()) <= memory_bytes:
        return False
    held = sum(_share(member.process, size) for member, size in resident.items())
    return held - (len(resident) - 1) * counted_again_in_each_fork() > memory_bytes


def written_by(members: list[Member]) -> int:
    """Bytes that went to files, with those of the children that they have waited for."""
    total = 0
    for member in members:
        # Some systems keep no such count.
        with suppress(OSError):
            words = Path(f"/proc/{member.process.pid}/io").read_text().split()
            counts = dict(zip(words[::2], map(int, words[1::2]), strict=True))
            total += max(counts.get("write_bytes:", 0), counts.get("wchar:", 0))
    return total


@cache
def counted_again_in_each_fork() -> int:
    """gVisor charges each fork for all that it shares. The caller is a fork, and so can tell."""
    own = psutil.Process()
    resident = int(own.memory_info().rss)
    return resident if _share(own, 0) > 0.95 * resident else 0


def _share(process: psutil.Process, resident: int) -> int:
    try:
        return int(process.memory_full_info().pss)
    except psutil.NoSuchProcess:
        return 0
    except (psutil.Error, AttributeError):
        return resident
