"""Watch each check: what it finds in the notebook, and whether it leaves everything as it was."""

import os
from collections.abc import Iterator
from contextlib import suppress
from tempfile import gettempdir
from typing import Any

from pengrade.sandbox.worker.cells import chance
from pengrade.sandbox.worker.fingerprints import fingerprint

# Of a folder with hundreds of files, such as pictures, only its own time is looked at.
_SMALL_FOLDER_BYTES = 4096


class Watch:
    """A check begins when it first uses a name, since it can run none of the notebook before."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace, self.is_on = namespace, True
        self._found: dict[str, bytes | None] = {}
        self._before: tuple[object, object, dict[str, Any]] | None = None

    def get(self, name: str) -> Any:
        self._begin()
        if self.is_on and name not in self._found:
            self._found[name] = self._fingerprint(name)
        return self._namespace[name]

    def set(self, name: str, value: object) -> None:
        self._begin()
        self._namespace[name] = value

    def delete(self, name: str) -> None:
        self._begin()
        del self._namespace[name]

    def end(self) -> tuple[bool, dict[str, bytes | None] | None]:
        """Whether the files are untouched, and the check's fingerprints if it left no trace."""
        found, before, now = self._found, self._before, self._namespace
        self._found, self._before = {}, None
        if before is None or before[0] != files_here():
            return before is None, None
        left_none = (
            before[1] == chance()
            and before[2].keys() == now.keys()
            and all(now[name] is value for name, value in before[2].items())
            and all(seen and seen == self._fingerprint(name) for name, seen in found.items())
        )
        return True, found if left_none else None

    def _fingerprint(self, name: str) -> bytes | None:
        return fingerprint(self._namespace[name]) if name in self._namespace else b"unset"

    def _begin(self) -> None:
        if self.is_on and not self._before:
            with suppress(Exception):
                self._before = files_here(), chance(), dict(self._namespace)


def files_here() -> dict[str, tuple[int, int]]:
    """The size and time of each file in this process's folder, by a dotted name like a module's."""
    return dict(_files_in(gettempdir(), ""))


def _files_in(folder: str, prefix: str) -> Iterator[tuple[str, tuple[int, int]]]:
    for entry in list(os.scandir(folder)):
        status = entry.stat(follow_symlinks=False)
        if not entry.is_dir(follow_symlinks=False) or status.st_size > _SMALL_FOLDER_BYTES:
            yield prefix + entry.name, (status.st_size, status.st_mtime_ns)
        # Hidden folders hold libraries' caches.
        elif not entry.name.startswith((".", "__pycache__")):
            yield from _files_in(entry.path, f"{prefix}{entry.name}.")
