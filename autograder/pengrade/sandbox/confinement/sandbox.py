"""All of a worker's confinement, prepared in the spawner and entered in the fork."""

import os
import resource
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path

from pengrade.records import Limits
from pengrade.sandbox.confinement import files, process
from pengrade.sandbox.confinement.policy import Policy, refusal

NOBODY = 65534
_OPEN_FILES = 256
# The kernel counts threads by user, so leave room for whatever else that user starts meanwhile.
_SPARE_TASKS = 1024
# From <linux/capability.h>.
_CHOWN, _DAC_OVERRIDE, _DAC_READ_SEARCH, _KILL, _SETGID, _SETUID, _SETPCAP = 0, 1, 2, 5, 6, 7, 8
_TO_MANAGE_A_USER = sum(1 << power for power in (_CHOWN, _DAC_OVERRIDE, _KILL, _SETGID, _SETUID))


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
        self._files = self._syscalls = self._user = self._capability = None
        if missing := _missing_support(policy):
            if policy != "if available":
                raise refusal(missing)
            return
        from pengrade.sandbox.confinement.syscalls import syscall_filter

        self._syscalls = syscall_filter()
        if files.has_landlock():
            self._files = files.FileRules(scratch, readable, outlets)
        if policy == "second user":
            self._user = _given_to(NOBODY - number, [scratch, *outlets])
            if self._user is None:
                raise refusal("changing to a second user needs root, and a second user id")
            return
        held = process.capabilities()
        # Landlock decides what can be opened. This lets root use a Python in a home folder.
        self._capability = next(
            (power for power in (_DAC_READ_SEARCH, _DAC_OVERRIDE) if held >> power & 1), None
        )
        # RLIMIT_NPROC spares root.
        if held >> _SETPCAP & 1:
            process.keep_capabilities_as_another_user()
        if held >> _SETPCAP & 1 or self._capability is None:
            self._user = _given_to(NOBODY, [scratch, *outlets])

    @property
    def confines(self) -> bool:
        return self._syscalls is not None

    def enter(self) -> list[int]:
        """Confine this process and its descendants for good, and return descriptors to keep open.

        Any failure raises, and the caller must then exit.
        """
        os.setpgid(0, 0)
        process.lower_limit(resource.RLIMIT_CORE, 0)
        process.lower_limit(resource.RLIMIT_FSIZE, self._limits.disk_mb * 2**20)
        process.limit_memory_growth(self._limits.memory_mb)
        if self._syscalls is None:
            process.die_with_parent()
            return []
        # Where a container runs out of memory first, the kernel should pick us, not the judge.
        with suppress(OSError):
            Path("/proc/self/oom_score_adj").write_bytes(b"1000")
        tasks = int(Path("/proc/loadavg").read_bytes().split()[3].partition(b"/")[2])
        if self._user is not None:
            process.become_user(self._user)
        process.keep_only_capability(self._capability)
        process.lower_limit(resource.RLIMIT_NPROC, tasks + _SPARE_TASKS)
        process.die_with_parent()
        held = self._files.apply_with_own_proc_only() if self._files else []
        process.lower_limit(resource.RLIMIT_NOFILE, _OPEN_FILES)
        process.load_syscall_filter(self._syscalls)
        return held

    def inspecting(self) -> AbstractContextManager[None]:
        """In a container, not even root may read all of another user's entries in /proc."""
        return nullcontext() if self._user is None else process.opening_files_as(self._user)


def confine_judge(folder: Path, own_source: Path) -> None:
    """The judge handles students' values, so it too is kept from all files but its own."""
    if sys.platform == "linux" and files.has_landlock():
        files.FileRules(folder, [own_source]).apply_without_programs()


def _given_to(user: int, paths: Sequence[Path]) -> int | None:
    """That user, if we can run workers as it. A user namespace may have no id but our own."""
    if ~process.capabilities() & _TO_MANAGE_A_USER:
        return None
    try:
        for path in paths:
            os.chown(path, user, user)
    except OSError:
        return None
    return user


def _missing_support(policy: Policy) -> str:
    if sys.platform != "linux":
        return "this is not Linux"
    try:
        import pyseccomp  # noqa: F401
    except (RuntimeError, OSError):
        return "libseccomp is not installed"
    if policy == "second user" or files.has_landlock():
        return ""
    return "this kernel has no Landlock (Linux 5.13 or later)"
