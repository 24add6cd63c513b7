"""Choose where a batch is graded. Nothing is imported or started until there is work."""

import math
import os
import sys
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from pengrade.errors import PengradeError
from pengrade.grading.grader import Grader
from pengrade.records import Release

_CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")


def usable_cores() -> int:
    """The cores that this process may run on, within a container's quota."""
    cores = os.cpu_count() or 1
    if sys.platform == "linux":
        cores = len(os.sched_getaffinity(0))
        # With no quota, the first word is "max".
        with suppress(OSError, ValueError):
            quota, period = map(int, _CPU_QUOTA.read_text().split())
            cores = min(cores, math.ceil(quota / period))
    return cores


def refuse_both(container: bool, scheduler: str | None) -> None:
    if container and scheduler:
        raise PengradeError("Choose --container or --scheduler, not both.")


def make_grader(
    release: Release, workers: int, *, container: bool, scheduler: str | None
) -> AbstractContextManager[Grader]:
    if scheduler:
        from pengrade.backends.cluster import ClusterGrader

        return ClusterGrader(release, scheduler)
    if container:
        from pengrade.backends.container import ContainerGrader

        return ContainerGrader(release, workers=workers)
    from pengrade.backends.local import LocalGrader

    return LocalGrader(release, workers=workers)
