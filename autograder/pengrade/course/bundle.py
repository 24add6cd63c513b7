"""Find the course's files, in an installed package or in a checkout."""

from pathlib import Path

from pengrade.errors import PengradeError
from pengrade.system.files import files_in

_PACKAGE = Path(__file__).parents[1]
# A wheel has everything in bundled/. A checkout keeps the course at the repository's root.
_PLACES = (_PACKAGE / "bundled", _PACKAGE.parents[1])


def bundled(name: str) -> Path:
    for place in _PLACES:
        if (place / name).exists():
            return place / name
    raise PengradeError(f"This copy of pengrade lacks the course's {name}. Install it again.")


def bundled_files(name: str) -> dict[str, bytes]:
    """A folder's files by relative POSIX path."""
    folder = bundled(name)
    return {path.as_posix(): (folder / path).read_bytes() for path in files_in(folder)}
