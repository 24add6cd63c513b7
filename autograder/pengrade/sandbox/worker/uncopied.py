"""What a fork does not copy, kept by hand so that each fork of a snapshot gets its own.

That is the folder, the place in each open file, and the random state, which Python seeds anew.
"""

import fcntl
import os
import stat
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from pengrade.sandbox.confinement.process import has_children
from pengrade.sandbox.worker.cells import chance, set_chance


class _Entry(NamedTuple):
    path: Path
    mode: int
    # A file's bytes, or where a link leads.
    content: bytes


class _OpenFile(NamedTuple):
    descriptor: int
    path: str
    offset: int


class Uncopied:
    """Made before any cell runs, so that it can tell what the cells have opened."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._our_descriptors, self._our_memory = _descriptors(), self._shared_memory()
        self.highest_descriptor = max(self._our_descriptors)
        self._entries: list[_Entry] = []
        self._open_files: list[_OpenFile] = []

    def is_all_there_is(self) -> bool:
        """A thread, a child, shared memory or anything open for writing cannot be had twice."""
        return (
            _status("Threads") == 1
            and not has_children()
            and self._shared_memory() <= self._our_memory
            and all(map(_can_be_reopened, _descriptors() - self._our_descriptors))
        )

    def keep(self) -> None:
        self._current_folder, self._chance = os.getcwd(), chance()
        self._entries = _entries_in(self._folder)
        self._open_files = [
            _OpenFile(number, _path_of(number), os.lseek(number, 0, os.SEEK_CUR))
            for number in _descriptors() - self._our_descriptors
        ]

    def put_back(self) -> Collection[int]:
        """In the fork, with the folder empty. Returns the descriptors that the cells had open."""
        for path, mode, content in self._entries:
            if stat.S_ISDIR(mode):
                os.mkdir(path)
            elif stat.S_ISLNK(mode):
                os.symlink(content, path)
            else:
                with open(os.open(path, os.O_WRONLY | os.O_CREAT, mode), "wb") as file:
                    file.write(content)
        self._entries.clear()
        os.chdir(self._current_folder)
        for number, name, offset in self._open_files:
            own = os.open(name, os.O_RDONLY)
            os.lseek(own, offset, os.SEEK_SET)
            if own != number:
                os.dup2(own, number, inheritable=False)
                os.close(own)
        set_chance(self._chance)
        return [file.descriptor for file in self._open_files]

    def _shared_memory(self) -> set[str]:
        """A file outside the folder does not count, since no worker can write to it."""
        lines = Path("/proc/self/maps").read_text().splitlines()
        return {
            place
            for place, rights, *_, file in (line.split(maxsplit=5) for line in lines)
            if rights.endswith("s")
            if not os.path.isfile(file) or Path(file).is_relative_to(self._folder)
        }


def _entries_in(folder: Path) -> list[_Entry]:
    entries = []
    for path in sorted(folder.iterdir()):
        mode = path.lstat().st_mode
        if stat.S_ISDIR(mode):
            entries += [_Entry(path, mode, b""), *_entries_in(path)]
        elif stat.S_ISLNK(mode):
            entries.append(_Entry(path, mode, os.readlink(bytes(path))))
        elif stat.S_ISREG(mode):
            entries.append(_Entry(path, mode, path.read_bytes()))
        else:
            raise OSError(f"{path.name} is no ordinary file")
    return entries


def _status(name: str) -> int:
    return int(Path("/proc/self/status").read_text().partition(f"\n{name}:")[2].split()[0])


def _descriptors() -> set[int]:
    """One by one, since a worker may not list them."""
    numbers = range(_status("FDSize"))
    return {number for number in numbers if os.path.islink(f"/proc/self/fd/{number}")}


def _path_of(descriptor: int) -> str:
    return os.readlink(f"/proc/self/fd/{descriptor}")


def _can_be_reopened(descriptor: int) -> bool:
    reads = fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE == os.O_RDONLY
    return reads and os.path.isfile(_path_of(descriptor))
