"""Landlock rulesets: built once, and applied by each fork with one system call."""

from collections.abc import Iterable
from pathlib import Path

from landlock import FSAccess, LandlockError, Ruleset, landlock_abi_version

from pengrade.sandbox.confinement.readable import installation_roots, readable_files

_READ = FSAccess.READ_FILE | FSAccess.READ_DIR
_SPECIAL_FILES = FSAccess.MAKE_CHAR | FSAccess.MAKE_BLOCK | FSAccess.MAKE_SOCK | FSAccess.MAKE_FIFO


def has_landlock() -> bool:
    try:
        return bool(landlock_abi_version() >= 1)
    except (LandlockError, OSError):
        return False


def file_rules(writable: Path, readable: Iterable[Path]) -> Ruleset:
    """Allow the Python installation and `readable` to be read, and `writable` to be changed."""
    rules = Ruleset()
    roots = installation_roots()
    # Imports list site-packages, and a right to list covers the folders below. Names are no secret.
    rules.allow(*(root for root in roots if root.is_dir()), rules=FSAccess.READ_DIR)
    for path in [*readable_files(roots), *readable]:
        rules.allow(path, rules=_READ if path.is_dir() else FSAccess.READ_FILE)
    rules.allow("/dev/null", rules=FSAccess.READ_FILE | FSAccess.WRITE_FILE)
    rules.allow(writable, rules=FSAccess.all() & ~_SPECIAL_FILES)
    return rules
