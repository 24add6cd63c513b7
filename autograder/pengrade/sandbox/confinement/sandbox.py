"""All of a worker's confinement, prepared in the spawner and entered in the fork."""

import os
import resource
import sys
from contextlib import suppress
from pathlib import Path

from pengrade.records import Limits
from pengrade.sandbox.confinement import process
from pengrade.sandbox.confinement.policy import Policy, refusal

NOBODY = 65534
_OPEN_FILES = 256
# The kernel counts threads by user, so leave room for whatever else that user starts meanwhile.
_SPARE_TASKS = 1024


class Sandbox:
    def __init__(self, policy: Policy, limits: Limits, scratch: Path, handout: Path) -> None:
        self._policy, self._limits = policy, limits
        self._files = self._syscalls = None
        missing = _missing_support(policy)
        if missing and policy != "if available":
            raise refusal(missing)
        if not missing:
            from pengrade.sandbox.confinement.files import file_rules, has_landlock
            from pengrade.sandbox.confinement.syscalls import syscall_filter

            self._syscalls = syscall_filter()
            if has_landlock():
                self._files = file_rules(scratch, [handout])
        if policy == "second user":
            os.chown(scratch, NOBODY, NOBODY)

    @property
    def confines(self) -> bool:
        return self._syscalls is not None

    def enter(self) -> None:
        """Confine this process for good. Any failure raises, and the caller must then exit."""
        process.lower_limit(resource.RLIMIT_CORE, 0)
        process.lower_limit(resource.RLIMIT_FSIZE, self._limits.disk_mb * 2**20)
        process.limit_memory_growth(self._limits.memory_mb)
        if self._syscalls is None:
            process.die_with_parent()
            return
        # Where a container runs out of memory first, the kernel should pick us, not the judge.
        with suppress(OSError):
            Path("/proc/self/oom_score_adj").write_bytes(b"1000")
        tasks = int(Path("/proc/loadavg").read_bytes().split()[3].partition(b"/")[2])
        self._drop_privileges()
        process.lower_limit(resource.RLIMIT_NPROC, tasks + _SPARE_TASKS)
        process.die_with_parent()
        if self._files is not None:
            self._files.apply()
        process.lower_limit(resource.RLIMIT_NOFILE, _OPEN_FILES)
        process.load_syscall_filter(self._syscalls)

    def _drop_privileges(self) -> None:
        if self._policy == "second user":
            os.setgroups([])
            os.setresgid(NOBODY, NOBODY, NOBODY)
            os.setresuid(NOBODY, NOBODY, NOBODY)
        elif os.getuid() == 0:
            # RLIMIT_NPROC spares a real uid of 0. The effective one stays, since Python may be
            # installed under /root. A user namespace may have no other uid, and needs none.
            with suppress(OSError):
                os.setresuid(NOBODY, -1, -1)
        # Landlock decides what can be read. This lets root use a Python in a user's home folder.
        process.keep_only_capabilities(process.CAP_DAC_READ_SEARCH)


def confine_judge(folder: Path, own_source: Path) -> None:
    """The judge handles students' values, so it too is kept from all files but its own."""
    if sys.platform == "linux":
        from pengrade.sandbox.confinement.files import file_rules, has_landlock

        if has_landlock():
            file_rules(folder, [Path("/proc"), own_source]).apply()


def _missing_support(policy: Policy) -> str:
    if sys.platform != "linux":
        return "this is not Linux"
    from pengrade.sandbox.confinement.files import has_landlock

    try:
        import pyseccomp  # noqa: F401
    except (RuntimeError, OSError):
        return "libseccomp is not installed"
    if policy == "second user":
        return "" if os.geteuid() == 0 else "changing to a second user needs root"
    return "" if has_landlock() else "this kernel has no Landlock (Linux 5.13 or later)"
