"""The judge's working folder: copies of the support files, to which tests may write."""

import os
import shutil
from pathlib import Path

from pengrade.system.scratch import remove

# Originals of what the supplied code wrote before any submission came.
_WRITTEN = ".written"
# These hold nothing that a test sees.
_LEFT_ALONE = (".saved", _WRITTEN, "__pycache__")

# By relative path: a file's size, time and mode, and nothing for a folder.
Listing = dict[str, tuple[int, ...]]


class Folder:
    def __init__(self, path: Path, originals: dict[str, Path]) -> None:
        self._path, self._originals = path, originals
        path.mkdir(mode=0o700)
        for name in originals:
            _copy(originals[name], path / name)
        self._settled = _listing(path)

    def settle(self) -> None:
        """Every submission is to find it as it is now."""
        before, self._settled = self._settled, _listing(self._path)
        for name, status in self._settled.items() - before.items():
            if status:
                self._originals[name] = self._path / _WRITTEN / name
                _copy(self._path / name, self._originals[name])

    def has_changed(self) -> bool:
        return _listing(self._path) != self._settled

    def restore(self) -> None:
        found = _listing(self._path)
        for name in found.keys() - self._settled.keys():
            remove(self._path / name)
        for name, status in self._settled.items() - found.items():
            if status:
                _copy(self._originals[name], self._path / name)
            else:
                (self._path / name).mkdir(parents=True, exist_ok=True)


def _copy(original: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    # A test may have taken away the right to write to it.
    if not os.access(target, os.W_OK):
        target.unlink(missing_ok=True)
    # With the original's time, from which the time of any later change will differ.
    shutil.copy2(original, target)


def _listing(folder: Path | str, prefix: str = "") -> Listing:
    found: Listing = {}
    for entry in list(os.scandir(folder)):
        if not entry.is_dir(follow_symlinks=False):
            status = entry.stat(follow_symlinks=False)
            found[prefix + entry.name] = status.st_size, status.st_mtime_ns, status.st_mode
        elif entry.name not in _LEFT_ALONE:
            found |= {prefix + entry.name: (), **_listing(entry.path, f"{prefix}{entry.name}/")}
    return found
