"""Landlock rulesets: which files a process and all its descendants may open."""

import os
import struct
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from pengrade.sandbox.confinement.process import forbid_new_privileges, syscall
from pengrade.sandbox.confinement.readable import (
    OWN_PROC_FILES,
    WIRE,
    installation_roots,
    readable_files,
)

# From <linux/landlock.h>. The calls have the same numbers on every architecture.
LANDLOCK_CALLS = _CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = _PATH_BENEATH = 1
_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR = 1, 1 << 1, 1 << 2, 1 << 3
_MAKE_DEVICES_AND_SOCKETS = 1 << 6 | 1 << 9 | 1 << 11
_MOVE = 1 << 13
# How many of the rights each version of Landlock knows.
_RIGHTS_BY_VERSION = (0, 13, 14, 15, 15, 16)


def has_landlock() -> bool:
    return _known_rights() != 0


class FileRules:
    """Built once, and applied by each fork.

    It may read and run the installation and `readable`, change `writable`, and write to `outlets`.
    """

    def __init__(self, writable: Path, readable: Iterable[Path], outlets: Iterable[Path] = ()):
        self._shared = _create(_known_rights())
        roots = installation_roots()
        # Imports list site-packages, and a right to list covers the folders below.
        for root in filter(Path.is_dir, roots):
            _allow_path(self._shared, root, _READ_DIR)
        readable = [*readable, WIRE]
        for path in [*readable_files(roots), *readable]:
            _allow_path(self._shared, path, _READ_FILE | _EXECUTE | _READ_DIR * path.is_dir())
        for path in (Path(os.devnull), *outlets):
            _allow_path(self._shared, path, _READ_FILE | _WRITE_FILE)
        _allow_path(self._shared, writable, _known_rights() & ~_MAKE_DEVICES_AND_SOCKETS)
        _allow_path(self._shared, Path("/proc"), _READ_FILE)
        places = [*roots, *readable, writable, Path(os.devnull)]
        self._outside_proc = [
            (os.open(place, os.O_PATH), _READ_FILE | _MOVE * place.is_dir())
            for place in set(map(_widened, places))
        ]

    def apply(self) -> list[int]:
        """All of /proc can be read. Returns the descriptors that `close_others_proc` needs."""
        forbid_new_privileges()
        syscall(_RESTRICT_SELF, self._shared, 0)
        return [descriptor for descriptor, _ in self._outside_proc]

    def apply_without_programs(self) -> None:
        """Nothing can be run, and all of /proc can be read."""
        _allow_path(self._shared, Path("/proc"), _READ_DIR)
        self.apply()
        self._narrow(_EXECUTE, [(os.open("/", os.O_PATH), _MOVE)])

    def close_others_proc(self) -> list[int]:
        """Close other processes' entries in /proc. Returns descriptors to be kept open.

        An entry exists only once its process does, so that takes a second, small ruleset.
        """
        # The kernel forgets a file in /proc that nobody holds, and its rule with it.
        held = [os.open(path, os.O_PATH) for path in OWN_PROC_FILES]
        self._narrow(_READ_FILE, self._outside_proc + [(file, _READ_FILE) for file in held])
        return held

    def _narrow(self, narrowed: int, rules: list[tuple[int, int]]) -> None:
        # Any ruleset forbids moving a file between folders, unless it says otherwise.
        handled = (narrowed | _MOVE) & _known_rights()
        second = _create(handled)
        for descriptor, rights in rules:
            if rights & handled:
                _allow(second, descriptor, rights & handled)
        syscall(_RESTRICT_SELF, second, 0)
        os.close(second)


@cache
def _known_rights() -> int:
    try:
        version = syscall(_CREATE_RULESET, None, 0, _ASK_VERSION)
    except OSError:
        return 0
    return (1 << _RIGHTS_BY_VERSION[min(version, len(_RIGHTS_BY_VERSION) - 1)]) - 1


def _widened(place: Path) -> Path:
    """Fewer rules for the second ruleset. The first still decides within these folders."""
    return Path(*place.parts[:2]) if place.parts[1] in ("dev", "etc", "sys", "usr") else place


def _create(handled: int) -> int:
    return syscall(_CREATE_RULESET, struct.pack("Q", handled), 8, 0)


def _allow(ruleset: int, descriptor: int, rights: int) -> None:
    syscall(_ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("Qi", rights, descriptor), 0)


def _allow_path(ruleset: int, path: Path, rights: int) -> None:
    descriptor = os.open(path, os.O_PATH)
    try:
        _allow(ruleset, descriptor, rights)
    finally:
        os.close(descriptor)
