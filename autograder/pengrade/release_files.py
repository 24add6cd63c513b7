"""A release on disk: `autograder/release.json`, beside the support files that it lists."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from pengrade.errors import PengradeError
from pengrade.notebooks.otter_zip import read_otter_zip
from pengrade.records import RELEASE_FORMAT, ProvedRelease, Release, StockRelease

MANIFEST = "release.json"


class _Version(msgspec.Struct):
    format: int


class _Manifest(_Version):
    files: list[str]
    secret_files: list[str]
    release: ProvedRelease


def manifest_bytes(release: ProvedRelease) -> bytes:
    bare = replace(release, files={}, secret_files={})
    manifest = _Manifest(RELEASE_FORMAT, sorted(release.files), sorted(release.secret_files), bare)
    return msgspec.json.format(msgspec.json.encode(manifest), indent=1) + b"\n"


def load_release(path: Path) -> Release:
    """Read a release folder, its `autograder/` folder, or a stock Otter autograder zip."""
    if path.is_file():
        return read_otter_zip(path)
    for folder in (path / "autograder", path):
        if (folder / MANIFEST).is_file():
            return _read_folder(folder)
    raise PengradeError(
        f"{path} is not a release: it has no autograder/{MANIFEST}. Make one with "
        "`pengrade release MASTER.ipynb -o RELEASE`, or name an Otter autograder zip."
    )


def decode_release(
    data: bytes | str, decode: Callable[..., Any] = msgspec.msgpack.decode
) -> Release:
    """A release that was sent or stored. It does not name its kind, so its cells tell."""
    kind = ProvedRelease if "cells" in decode(data, type=dict[str, msgspec.Raw]) else StockRelease
    release: Release = decode(data, type=kind)
    return release


def release_digest(release: Release) -> str:
    """Changes whenever the same submission might get another result."""
    encoded = msgspec.msgpack.encode((_code_digest(), release), order="deterministic")
    return hashlib.sha256(encoded).hexdigest()


@cache
def _code_digest() -> bytes:
    """Of pengrade's own source, which can change while its version number does not."""
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parent.rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.digest()


def _read_folder(folder: Path) -> ProvedRelease:
    try:
        text = (folder / MANIFEST).read_bytes()
        if msgspec.json.decode(text, type=_Version).format > RELEASE_FORMAT:
            raise PengradeError(f"{folder} was released by a newer pengrade. Upgrade to grade it.")
        manifest = msgspec.json.decode(text, type=_Manifest)
        return replace(
            manifest.release,
            files={name: (folder / name).read_bytes() for name in manifest.files},
            secret_files={name: (folder / name).read_bytes() for name in manifest.secret_files},
        )
    except (OSError, msgspec.DecodeError) as error:
        raise PengradeError(
            f"The release in {folder} is damaged ({error}). Run `pengrade release` again."
        ) from error
