"""Files and folders that are read only on demand, whether they lie on disk or in a zip."""

import os
import stat
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from pengrade.errors import UngradableError

MAX_FILES = 50_000
MAX_FOLDER_DEPTH = 30

_CLUTTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini", "site-packages", "node_modules"}


@dataclass(frozen=True, slots=True)
class File:
    name: str
    size: int
    # Changes when the content does, and costs no reading.
    stamp: str
    open: Callable[[], IO[bytes]]
    # In seconds since 1970, as far as the disk or the zip says.
    modified: float = 0


@dataclass(frozen=True, slots=True)
class Folder:
    name: str
    children: Callable[[], list["Node"]]


@dataclass(frozen=True, slots=True)
class Special:
    """Something that is never opened: a link could lead to the solution, and a pipe never ends."""

    name: str
    cause: str
    # Whether it spoils a submission that also holds a good notebook.
    fatal: bool = False


Node = File | Folder | Special


class Found(NamedTuple):
    path: PurePosixPath
    # The zips around it, outermost first. They are no part of `path`.
    archives: tuple[PurePosixPath, ...]
    file: File


def link(name: str) -> Special:
    return Special(name, f"{name} is a symbolic link. Links are not followed: copy the file.")


def is_clutter(name: str) -> bool:
    """Whether an operating system or an editor, and not the student, put this here."""
    if name.startswith(("._", ".~", "~$")):
        return True
    hidden = name.startswith(".") and not name.lower().endswith((".ipynb", ".zip"))
    return hidden or name.lower() in _CLUTTER


def from_disk(path: Path, leave_out: Collection[Path] = ()) -> Node:
    """The file or folder at a path, which may itself be a link. Links inside are not followed."""
    resolved = path.resolve()
    skipped = {str(other.resolve()) for other in leave_out}
    return _node(str(resolved), path.name or resolved.name, skipped)


def loose(node: Node) -> tuple[Node, ...]:
    """What a folder holds, or else the node itself."""
    return tuple(node.children()) if isinstance(node, Folder) else (node,)


def walk(nodes: Iterable[Node], counted: int = 0) -> Iterator[tuple[PurePosixPath, File | Special]]:
    """Every file below these nodes, with its path. `counted` files already use up the limit."""
    pending = [(PurePosixPath(), node) for node in reversed(list(nodes))]
    while pending:
        parent, node = pending.pop()
        counted += 1
        if counted > MAX_FILES:
            raise UngradableError(f"The submission is over the limit of {MAX_FILES:,} files.")
        if not isinstance(node, Folder):
            yield parent / node.name, node
        elif len(parent.parts) < MAX_FOLDER_DEPTH:
            pending += [(parent / node.name, child) for child in reversed(node.children())]
        else:
            raise UngradableError(f"Folders are nested past the limit of {MAX_FOLDER_DEPTH}.")


def _node(path: str, name: str, skipped: Collection[str]) -> Node:
    # A name need not be valid text, but it has to be stored and shown.
    name = os.fsencode(name).decode(errors="backslashreplace")
    try:
        status = os.lstat(path)
    except OSError as error:
        return _unreadable(name, error)
    if stat.S_ISDIR(status.st_mode):
        return Folder(name, partial(_children, path, name, skipped))
    if stat.S_ISLNK(status.st_mode):
        return link(name)
    if not stat.S_ISREG(status.st_mode):
        return Special(name, f"{name} is a pipe, socket or device, not a file.")
    stamp = f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    return File(name, status.st_size, stamp, lambda: open(path, "rb"), status.st_mtime)


def _children(folder: str, folder_name: str, skipped: Collection[str]) -> list[Node]:
    try:
        names = sorted(os.listdir(folder))
    except OSError as error:
        return [_unreadable(folder_name, error)]
    paths = {name: os.path.join(folder, name) for name in names if not is_clutter(name)}
    return [
        _node(path, name, skipped) for name, path in paths.items() if not _is_ours(path, skipped)
    ]


def _is_ours(path: str, skipped: Collection[str]) -> bool:
    """Whether a path is one to leave out, or a folder that holds nothing else."""
    if path in skipped:
        return True
    return any(other.startswith(path + os.sep) for other in skipped) and not _children(
        path, "", skipped
    )


def _unreadable(name: str, error: OSError) -> Special:
    return Special(name, f"{name} cannot be read: {error.strerror}.", fatal=True)
