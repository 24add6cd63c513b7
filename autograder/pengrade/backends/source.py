"""pengrade's own files, as they are carried to another machine."""

import hashlib
from functools import cache
from pathlib import Path

import msgspec

import pengrade
from pengrade.system.files import files_in

_PACKAGE = Path(pengrade.__file__).parent
# Where a wheel keeps the files that a checkout has beside the package.
_RECIPE = _PACKAGE / "recipe"
# An installed copy has the course's solutions in bundled/. Grading needs none of the others.
_LEFT_OUT = {"bundled", "recipe", "release", "web"}


@cache
def source_files() -> dict[str, bytes]:
    """The package, by POSIX path from its parent folder."""
    paths = (path for path in files_in(_PACKAGE) if path.parts[0] not in _LEFT_OUT)
    return {f"pengrade/{path.as_posix()}": _read(_PACKAGE / path) for path in paths}


def recipe_file(name: str) -> bytes:
    """The Dockerfile, or the pinned requirements.txt."""
    return _read((_RECIPE if _RECIPE.is_dir() else _PACKAGE.parent) / name)


def digest(*parts: object) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(parts, order="deterministic")).hexdigest()[:16]


def _read(path: Path) -> bytes:
    # Git on Windows may have changed the line ends, which would break a shell script.
    return path.read_bytes().replace(b"\r\n", b"\n")
