"""Running workers as another user, which root can do whether or not there is Landlock."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from pengrade.sandbox.confinement.files import has_landlock
from pengrade.sandbox.confinement.process import Capability, capabilities

NOBODY = 65534
_NEEDED = (
    Capability.CHOWN
    | Capability.DAC_OVERRIDE
    | Capability.KILL
    | Capability.SETGID
    | Capability.SETUID
)
_WORLD_WRITABLE = ("/tmp", "/var/tmp", "/run", "/run/lock", "/dev", "/dev/shm", "/dev/mqueue")


def can_change_user() -> bool:
    """Rootless Podman gives a container only one id, unless its owner has been given more."""
    return _NEEDED in capabilities() and all(map(_maps_nobody, ("uid_map", "gid_map")))


@contextmanager
def shared_folders_closed() -> Iterator[None]:
    """Without Landlock, one replay could leave a file there for a later one to read."""
    with permissions_withheld(() if has_landlock() else _WORLD_WRITABLE, stat.S_IWOTH):
        yield


@contextmanager
def permissions_withheld(names: Iterable[str], permissions: int) -> Iterator[None]:
    with ExitStack() as restore:
        for path in filter(Path.exists, map(Path, names)):
            mode = stat.S_IMODE(path.stat().st_mode)
            if mode & permissions and not os.statvfs(path).f_flag & os.ST_RDONLY:
                path.chmod(mode & ~permissions)
                restore.callback(path.chmod, mode)
        yield


def _maps_nobody(name: str) -> bool:
    table = Path("/proc/self", name)
    # A kernel without user namespaces has every id.
    if not table.exists():
        return True
    ranges = (map(int, line.split()) for line in table.read_text().splitlines())
    return any(first <= NOBODY < first + count for first, _, count in ranges)
