"""Give the solution room to run, and then give students room in proportion to what it used."""

import shutil
import tempfile
from collections.abc import Collection, Mapping

import psutil
from msgspec.structs import replace

from pengrade.grading.replay import Cause
from pengrade.grading.replays.accidents import EXPLANATIONS
from pengrade.records import Limits
from pengrade.release.master.settings import SETTINGS_FILE

# A solution that wants more than this is far more often a runaway than meant.
_MOST_MB = {"memory_mb": 8192, "disk_mb": 4096}
_MACHINES_SHARE = 0.75
_HEADROOM = 2


def roomy(limits: Limits, chosen: Collection[str]) -> Limits:
    """For the solution's first run. A limit that the instructor has `chosen` is never raised."""
    machine = {
        "memory_mb": psutil.virtual_memory().total,
        "disk_mb": shutil.disk_usage(tempfile.gettempdir()).free,
    }
    most = {
        key: min(_MOST_MB[key], int(_MACHINES_SHARE * machine[key]) // 2**20) for key in machine
    }
    return _raised(limits, most, chosen)


def scaled(limits: Limits, chosen: Collection[str], needs_mb: Mapping[str, int]) -> Limits:
    """Powers of two, so that the small differences between runs do not change a release."""
    wanted = {key: 1 << (_HEADROOM * need).bit_length() for key, need in needs_mb.items()}
    return _raised(limits, wanted, chosen)


def overrun(cause: Cause, limits: Limits) -> tuple[str, str]:
    """What the solution did under these limits, and the fix."""
    seconds = limits.for_solution().step_seconds
    if cause in ("time", "budget"):
        what = f"does not end within the limit of {seconds:g} s for one cell"
        setting = f"solution_seconds = {4 * seconds:g}"
    elif cause in ("memory", "disk"):
        megabytes = getattr(limits, f"{cause}_mb")
        what = f"needs more {cause} than the limit of {megabytes} MB"
        setting = f"{cause}_mb = {4 * megabytes}"
    else:
        return EXPLANATIONS[cause], "Correct the cell: a student's copy would be stopped too."
    return what, (
        f"Correct the cell. If it does need more, set `{setting}` under `[limits]` in "
        f"{SETTINGS_FILE}, beside the master."
    )


def _raised(limits: Limits, wanted: Mapping[str, int], chosen: Collection[str]) -> Limits:
    raised = {key: max(getattr(limits, key), wanted[key]) for key in wanted if key not in chosen}
    return replace(limits, **raised)
