"""All of a worker's confinement, prepared in the spawner and entered in the fork."""

import os
import resource
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from pengrade.records import Limits
from pengrade.sandbox.confinement import files, process
from pengrade.sandbox.confinement.policy import Policy, refusal
from pengrade.sandbox.confinement.process import Capability
from pengrade.sandbox.confinement.second_user import NOBODY, can_change_user

_OPEN_FILES = 256
# The kernel counts threads by user, so leave room for whatever else that user starts meanwhile.
_SPARE_TASKS = 1024


class Sandbox:
    """For one worker at a time. Those that exist together must differ in `number`."""

    def __init__(
        self,
        policy: Policy,
        limits: Limits,
        scratch: Path,
        readable: Sequence[Path] = (),
        outlets: Sequence[Path] = (),
        number: int = 0,
    ) -> None:
        self._limits = limits
        self._files = self._syscalls = self._snapshot_syscalls = self._user = None
        self._capability = Capability.NONE
        if missing := _missing_support(policy):
            if policy != "if available":
                raise refusal(missing)
            return
        from pengrade.sandbox.confinement.syscalls import syscall_filter

        self._syscalls = syscall_filter()
        self._snapshot_syscalls = syscall_filter(for_snapshot=True)
        if files.has_landlock():
            self._files = files.FileRules(scratch, readable, outlets)
        if policy == "second user":
            self._user = NOBODY - number
        else:
            self._capability = _right_to_read()
            # RLIMIT_NPROC spares root, so its workers change user as well.
            if can_change_user():
                process.keep_capabilities_as_another_user()
                self._user = NOBODY
        if self._user is not None:
            for path in (scratch, *outlets):
                os.chown(path, self._user, self._user)

    @property
    def confines(self) -> bool:
        return self._syscalls is not None

    def enter(self) -> list[int]:
        """Confine this process and its descendants for good, and return descriptors to keep open.

        Any failure raises, and the caller must then exit.
        """
        self._enter_what_forks_share()
        return self._enter_the_rest()

    def enter_as_snapshot(self) -> list[int]:
        """For supplied code alone: it can read /proc, and give each fork a process group."""
        needed = self._enter_what_forks_share()
        process.adopt_orphans()
        if self._snapshot_syscalls:
            process.load_syscall_filter(self._snapshot_syscalls)
        return needed

    def shield_snapshot(self) -> None:
        """Where no Landlock does, keep workers out of the memory that later ones will get."""
        if self.confines and not self._files:
            process.open_to_own_user(False)

    def enter_from_snapshot(self) -> list[int]:
        """In a snapshot's fork. It is then confined exactly as after `enter`."""
        os.setpgid(0, 0)
        process.open_to_own_user(True)
        process.die_with_parent()
        return self._enter_the_rest()

    def _enter_what_forks_share(self) -> list[int]:
        os.setpgid(0, 0)
        process.lower_limit(resource.RLIMIT_CORE, 0)
        process.lower_limit(resource.RLIMIT_FSIZE, self._limits.disk_mb * 2**20, for_good=False)
        process.limit_memory_growth(self._limits.memory_mb)
        if self.confines:
            process.be_killed_first()
            if self._user is not None:
                process.become_user(self._user)
            process.keep_only_capability(self._capability)
            process.pass_on_capability(self._capability)
        process.die_with_parent()
        return self._files.apply() if self._files else []

    def _enter_the_rest(self) -> list[int]:
        process.lower_limit(resource.RLIMIT_FSIZE, self._limits.disk_mb * 2**20)
        if self._syscalls is None:
            return []
        tasks = int(process.words_in("/proc/loadavg")[3].partition(b"/")[2])
        process.lower_limit(resource.RLIMIT_NPROC, tasks + _SPARE_TASKS)
        held = self._files.close_others_proc() if self._files else []
        process.lower_limit(resource.RLIMIT_NOFILE, _OPEN_FILES)
        process.load_syscall_filter(self._syscalls)
        return held

    def inspecting(self) -> AbstractContextManager[None]:
        """In a container, not even root may read all of another user's entries in /proc."""
        return nullcontext() if self._user is None else process.opening_files_as(self._user)


def confine_judge(folder: Path, readable: Sequence[Path]) -> None:
    """The judge handles students' values, so it too is kept from all files but its own."""
    if sys.platform == "linux":
        process.keep_only_capability(_right_to_read())
        if files.has_landlock():
            files.FileRules(folder, readable).apply_without_programs()


def _right_to_read() -> Capability:
    """Landlock decides what can be opened. This lets root use a Python in a user's home folder."""
    held = process.capabilities()
    return held & Capability.DAC_READ_SEARCH or held & Capability.DAC_OVERRIDE


def _missing_support(policy: Policy) -> str:
    if sys.platform != "linux":
        return "this is not Linux"
    try:
        import pyseccomp  # noqa: F401
    except (RuntimeError, OSError):
        return "libseccomp is not installed"
    if policy == "second user":
        return "" if can_change_user() else "changing to a second user needs root"
    return "" if files.has_landlock() else "this kernel has no Landlock (Linux 5.13 or later)"
