"""A release on disk: `autograder/release.json`, beside the support files that it lists."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from pengrade.errors import PengradeError
from pengrade.notebooks.otter_zip import read_otter_zip
from pengrade.records import RELEASE_FORMAT, ProvedRelease, Release, StockRelease, StoredFile

R = TypeVar("R", bound=Release)

MANIFEST = "release.json"
# Support files that are larger than this, all together, are left on disk.
_HELD_BYTES = 2**20
_PIECE_BYTES = 2**18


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
    digested = with_files_as(_file_digest, release)
    encoded = msgspec.msgpack.encode((_code_digest(), digested), order="deterministic")
    return hashlib.sha256(encoded).hexdigest()


def with_files_as(convert: Callable[[bytes | StoredFile], bytes], release: R) -> R:
    return replace(
        release,
        files={name: convert(file) for name, file in release.files.items()},
        secret_files={name: convert(file) for name, file in release.secret_files.items()},
    )


def stored_files(folder: Path, names: Iterable[str]) -> dict[str, StoredFile]:
    found = {name: (folder / name).stat() for name in names}
    return {
        name: StoredFile(str(folder.absolute() / name), status.st_size, status.st_mtime_ns)
        for name, status in found.items()
    }


def size_of(files: Mapping[str, bytes | StoredFile]) -> int:
    return sum(file.size if isinstance(file, StoredFile) else len(file) for file in files.values())


def content_of(file: bytes | StoredFile) -> bytes:
    return b"".join(pieces_of(file)) if isinstance(file, StoredFile) else file


def pieces_of(file: bytes | StoredFile) -> Iterator[bytes]:
    if not isinstance(file, StoredFile):
        yield from (file[at : at + _PIECE_BYTES] for at in range(0, len(file), _PIECE_BYTES))
        return
    with suppress(OSError), open(file.path, "rb") as stream:
        yield from iter(partial(stream.read, _PIECE_BYTES), b"")
        status = os.fstat(stream.fileno())
        if (status.st_size, status.st_mtime_ns) == (file.size, file.modified_ns):
            return
    raise PengradeError(
        f"{file.path} cannot be read, or has changed since the release was opened. Run this again."
    )


def module_sources(release: Release) -> dict[str, str]:
    """Of the Python files among the support files, by name."""
    files = release.support_files
    return {n: content_of(files[n]).decode(errors="replace") for n in files if n.endswith(".py")}


def _file_digest(file: bytes | StoredFile) -> bytes:
    digest = hashlib.sha256()
    for piece in pieces_of(file):
        digest.update(piece)
    return digest.digest()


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
        release = replace(
            manifest.release,
            files=stored_files(folder, manifest.files),
            secret_files=stored_files(folder, manifest.secret_files),
        )
        is_small = size_of(release.support_files) <= _HELD_BYTES
        return with_files_as(content_of, release) if is_small else release
    except (OSError, msgspec.DecodeError) as error:
        raise PengradeError(
            f"The release in {folder} is damaged ({error}). Run `pengrade release` again."
        ) from error
