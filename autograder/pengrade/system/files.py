"""List and write files, where need be whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pengrade.errors import PengradeError


def files_in(folder: Path) -> list[Path]:
    """By relative path, without what pip, Jupyter and Otter leave in a folder."""
    paths = (path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file())
    return [p for p in paths if not any(part.startswith((".", "__pycache__")) for part in p.parts)]


def write_files(folder: Path, files: dict[str, bytes]) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        # It may be a link to a file that must stay as it is.
        (folder / name).unlink(missing_ok=True)
        (folder / name).write_bytes(content)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a temporary path, which takes the place of `path` if the block ends well."""
    partial = path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp")
    try:
        yield partial
        os.replace(partial, path)
    except OSError as error:
        raise PengradeError(
            f"Cannot write {path}: {error.strerror or error}. Check that its folder exists, that "
            "the disk has room and that no spreadsheet has it open, then run the command again."
        ) from error
    finally:
        partial.unlink(missing_ok=True)


def remove_partial_files(folder: Path) -> None:
    """Clear up after a process that was killed while it wrote here."""
    for partial in folder.glob(f".*.{'[0-9a-f]' * 8}.tmp"):
        partial.unlink()
