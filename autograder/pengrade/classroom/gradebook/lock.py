"""Keeps a second `grade` run out of a gradebook."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from pengrade.classroom.gradebook.database import explained
from pengrade.errors import PengradeError


@contextmanager
def grading_lock(folder: Path) -> Iterator[None]:
    """Hold SQLite's own lock on an empty file: it is portable, and dies with its process."""
    path = folder / ".grading.lock"
    with explained(path), closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as lock:
        try:
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            raise PengradeError(
                f"Another `pengrade grade` is already running on {folder}. "
                "Wait for it to finish, or stop it, then run this one again."
            ) from error
        yield
