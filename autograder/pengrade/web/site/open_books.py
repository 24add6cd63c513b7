"""Gradebooks' connections, kept between requests. Opening one costs more than most pages do."""

import weakref
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.database import FILE_NAME, Database
from pengrade.errors import PengradeError

# For each homework. A connection takes file descriptors, which the class's browsers need too.
_MOST_IDLE = 2

# By folder: connections, each with the inode of the file that it opened.
_Idle = dict[Path, list[tuple[int, Database]]]


class OpenBooks:
    def __init__(self) -> None:
        self._idle: _Idle = defaultdict(list)
        weakref.finalize(self, _close_all, self._idle)

    @contextmanager
    def lend(self, folder: Path) -> Iterator[Gradebook | None]:
        """None if there is no gradebook there that can be read."""
        book = None
        with suppress(OSError, PengradeError):
            inode = (folder / FILE_NAME).stat().st_ino
            database = self._take(folder, inode)
            try:
                book = Gradebook(database) if database.fact_text("release_digest") else None
            finally:
                if not book:
                    database.close()
        try:
            yield book
        finally:
            if book and len(self._idle[folder]) < _MOST_IDLE:
                self._idle[folder].append((inode, database))
            elif book:
                database.close()

    def _take(self, folder: Path, inode: int) -> Database:
        with suppress(IndexError):
            while True:
                its_inode, database = self._idle[folder].pop()
                if its_inode == inode:
                    return database
                database.close()
        return Database(folder / FILE_NAME)


def _close_all(idle: _Idle) -> None:
    for connections in idle.values():
        for _, database in connections:
            database.close()
