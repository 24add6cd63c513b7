"""Grade the one submission in Gradescope's working directory: `python -m ...run TIMEOUT`."""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec.structs import replace

from pengrade.backends.gradescope.results import results_json, staff_text
from pengrade.backends.local import LocalGrader
from pengrade.classroom.intake.contents import read_one
from pengrade.errors import PengradeError, UngradableError
from pengrade.records import Job, Release, Result
from pengrade.release_files import load_release
from pengrade.sandbox.confinement.policy import Policy
from pengrade.sandbox.confinement.second_user import permissions_withheld, shared_folders_closed
from pengrade.system.files import replacing

# The metadata holds the hidden results of the student's last submission.
_PRIVATE = ("source", "results", "submission", "submission_metadata.json")
_MEMORY_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
# For the warm process, the judge and this one.
_OWN_MEMORY_MB = 300
_LEAST_MEMORY_MB = 128
# For each of the public and the full pass. The rest is for warming up and checking the solution.
_SHARE_OF_TIMEOUT = 0.35


def main(timeout: float) -> None:
    release = load_release(Path("source/release"))
    try:
        result = _grade(release, timeout)
    except UngradableError as error:
        result = Result("ungradable", str(error))
    except PengradeError as error:
        result = Result("fault", str(error))
    with replacing(Path("results/results.json")) as draft:
        draft.write_bytes(results_json(release, result))
    print(staff_text(result))


def _grade(release: Release, timeout: float) -> Result:
    contents = read_one(Path("submission"), release)
    job, notes = Job("", contents.submission, public_first=True), contents.notes
    # Saved figures can take more memory than there is to spare.
    del contents
    with (
        _closed_to_students() as policy,
        LocalGrader(
            _within_memory(release), policy=policy, wall_seconds=timeout * _SHARE_OF_TIMEOUT
        ) as grader,
    ):
        ((_, result),) = grader.grade([job])
    return replace(result, public=replace(result.public, notes=notes + result.public.notes))


@contextmanager
def _closed_to_students() -> Iterator[Policy]:
    python_is_public = all(
        folder.stat().st_mode & stat.S_IXOTH for folder in Path(os.__file__).resolve().parents
    )
    if os.geteuid() != 0 or not python_is_public:
        # A try-out on the instructor's own machine.
        yield "required"
        return
    with permissions_withheld(_PRIVATE, stat.S_IRWXG | stat.S_IRWXO), shared_folders_closed():
        yield "second user"


def _within_memory(release: Release) -> Release:
    """A greedy cell should get a MemoryError before the container as a whole runs out."""
    megabytes = release.limits.memory_mb
    for path in _MEMORY_LIMITS:
        # With no limit, the file says "max".
        with suppress(OSError, ValueError):
            spare = int(Path(path).read_text()) // 2**20 - _OWN_MEMORY_MB
            megabytes = min(megabytes, max(spare, _LEAST_MEMORY_MB))
    return replace(release, limits=replace(release.limits, memory_mb=megabytes))


if __name__ == "__main__":
    main(float(sys.argv[1]))
