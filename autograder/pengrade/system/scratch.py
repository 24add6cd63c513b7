"""Temporary folders that are removed whatever was put in them, and however their owner ended."""

import fcntl
import os
import re
import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

_PREFIX = "pengrade-work-"
# Each of the places where a lane keeps the homework's folder.
_HOMEWORK_FOLDER = re.compile(
    rf"(?:/[\w.@+-]+){{0,20}}/{_PREFIX}\w+/\w+/(?:scratch-\d+/notebook|handout|secret|judge)(/?)"
)


def claim_folder() -> Path:
    """A new folder, locked for as long as this process or any fork of it lives."""
    parent = Path(tempfile.gettempdir()).resolve()
    remove_abandoned_folders(parent)
    while True:
        folder = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=parent))
        # Another run may sweep it away before it is locked.
        with suppress(FileNotFoundError):
            fcntl.flock(os.open(folder, os.O_RDONLY), fcntl.LOCK_SH)
            # A second user has to pass through it.
            folder.chmod(0o711)
            return folder


def remove_abandoned_folders(parent: Path) -> None:
    for stale in parent.glob(f"{_PREFIX}*"):
        with suppress(OSError):
            if stale.lstat().st_uid == os.geteuid() and not stale.is_symlink():
                _remove_if_unlocked(stale)


def remove(path: Path) -> None:
    try:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    except (OSError, RecursionError):
        # Folders without permissions, or nested deeper than Python can recurse.
        for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
            subprocess.run([*command, path], stderr=subprocess.DEVNULL, env={}, check=False)


def use_temporary_folder(folder: Path) -> None:
    tempfile.tempdir = os.environ["TMPDIR"] = os.environ["HOME"] = str(folder)


def with_relative_paths(text: str) -> str:
    """With each path into a scratch copy of the homework's folder given from that folder."""
    if _PREFIX not in text:
        return text
    return _HOMEWORK_FOLDER.sub(lambda found: "" if found[1] else ".", text)


def _remove_if_unlocked(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        remove(folder)
    finally:
        os.close(descriptor)
