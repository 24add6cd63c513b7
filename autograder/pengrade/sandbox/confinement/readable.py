"""Which files make up "the Python installation" that student code may read and run."""

import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import pengrade

_SYSTEM = (
    "/bin",
    "/lib",
    "/lib64",
    "/usr/bin",
    "/usr/include",
    "/usr/lib",
    "/usr/lib64",
    "/usr/libexec",
    "/usr/local/lib",
    "/usr/share/fonts",
    "/usr/share/zoneinfo",
    "/etc/fonts",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/etc/mime.types",
    "/dev/random",
    "/dev/urandom",
    "/dev/zero",
    # Libraries size their thread pools from these, and fail if one exists but will not open.
    "/proc/cpuinfo",
    "/proc/meminfo",
    "/proc/stat",
    "/proc/sys/vm/overcommit_memory",
    "/sys/devices/system/cpu",
    "/sys/devices/system/node",
    "/sys/kernel/mm/transparent_hugepage",
)
_CONTROL_GROUP_LIMITS = (
    *("cgroup.controllers", "cpu.max", "cpu.cfs_period_us", "cpu.cfs_quota_us", "cpu.shares"),
    *("cpuset.cpus", "memory.high", "memory.max", "memory.limit_in_bytes"),
)
# Not the whole folder, whose `net` lists the machine's connections.
OWN_PROC_FILES = [
    path
    for name in ("cgroup", "maps", "mountinfo", "mounts", "stat", "statm", "status")
    if os.path.exists(path := f"/proc/self/{name}")
]
_PACKAGE = Path(pengrade.__file__).resolve().parent
# A worker loads the part for a library when it first sends one of its values.
WIRE = _PACKAGE / "sandbox" / "wire"


def installation_roots() -> list[Path]:
    """Never a whole prefix or any `sys.path` entry: either may be a checkout with solutions."""
    prefixes = {sys.prefix, sys.base_prefix}
    roots = [
        *map(Path, _SYSTEM),
        *(Path(prefix, folder) for prefix in prefixes for folder in ("bin", "lib", "lib64")),
        Path(sys.prefix, "pyvenv.cfg"),
        *_control_group_limits(),
        *_environment_data(),
        *(Path(entry) for entry in sys.path if entry.endswith(("site-packages", "dist-packages"))),
        *_imported_packages(),
    ]
    found = {root.resolve() for root in roots if root.exists()}
    return sorted(root for root in found if found.isdisjoint(root.parents))


def readable_files(roots: Iterable[Path]) -> Iterator[Path]:
    """The roots, less every copy of pengrade in them, since an installed one carries solutions."""
    for root in roots:
        copies = {_PACKAGE, *root.glob("pengrade"), *root.glob("python3*/*-packages/pengrade")}
        yield from _around(root, {copy.resolve() for copy in copies})


def _control_group_limits() -> Iterator[Path]:
    """Those of our own groups and of the groups above them."""
    listing = Path("/proc/self/cgroup")
    for line in listing.read_text().splitlines() if listing.exists() else ():
        _, controller, group = line.split(":", 2)
        own = Path(group.lstrip("/"))
        for folder in (own, *own.parents):
            for name in _CONTROL_GROUP_LIMITS:
                if os.access(path := Path("/sys/fs/cgroup", controller, folder, name), os.R_OK):
                    yield path


def _environment_data() -> Iterator[Path]:
    """Some libraries keep data in `share`. Outside an environment, that may be a user's own."""
    if any(Path(sys.prefix, marker).exists() for marker in ("pyvenv.cfg", "conda-meta")):
        yield Path(sys.prefix, "share")


def _imported_packages() -> Iterator[Path]:
    """Libraries installed in editable mode or with `--target` lie outside site-packages."""
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__file__", None) if "." not in name else None
        if file and file.endswith("__init__.py") and name != "pengrade":
            yield Path(file).parent


def _around(path: Path, closed: set[Path]) -> Iterator[Path]:
    # Landlock can only allow, so leaving one folder out means naming all of its neighbours.
    if any(path in folder.parents for folder in closed):
        for child in path.iterdir():
            if not child.is_symlink():
                yield from _around(child, closed)
    elif path not in closed:
        yield path
