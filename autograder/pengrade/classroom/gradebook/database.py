"""The SQLite file: its version, its facts, and what its failures mean to a user."""

import re
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeVar, cast

import msgspec

from pengrade.classroom.gradebook.schema import MIGRATIONS
from pengrade.errors import PengradeError

FILE_NAME = "gradebook.sqlite"
BUSY_SECONDS = 30

Fact = TypeVar("Fact")

# Across connections, since each request opens its own.
_kept: dict[tuple[Path, str], tuple[object, object]] = {}


class Database:
    """One connection, for one thread at a time."""

    def __init__(self, path: Path, migrations: Sequence[str] = ()) -> None:
        """With no migrations of its own, it is a gradebook."""
        self.path, self._migrations = path, migrations or MIGRATIONS
        with _explained(path):
            self._connection = sqlite3.connect(
                path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
        try:
            self._migrate()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._connection.close()

    def run(self, statement: str, *values: object) -> Sequence[Any]:
        """Run one statement and return its rows."""
        with _explained(self.path):
            return self._connection.execute(statement, values).fetchall()

    def insert(self, table: str, **columns: object) -> int:
        """Add a row and return its id."""
        places = ", ".join("?" * len(columns))
        self.run(f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({places})", *columns.values())
        return int(self.run("SELECT last_insert_rowid()")[0][0])

    def fact(self, name: str, shape: type[Fact]) -> Fact | None:
        text = self.fact_text(name)
        return msgspec.json.decode(text, type=shape) if text else None

    def fact_text(self, name: str) -> str:
        rows = self.run("SELECT value FROM facts WHERE name = ?", name)
        return str(rows[0][0]) if rows else ""

    def set_fact(self, name: str, value: object) -> None:
        """None forgets it."""
        self.set_fact_text(name, "" if value is None else as_json(value))

    def set_fact_text(self, name: str, text: str) -> None:
        if text != self.fact_text(name):
            self.run("REPLACE INTO facts VALUES (?, ?)", name, text)

    def kept(self, name: str, read: Callable[[], Fact], *stamps: str, basis: object = None) -> Fact:
        """What `read` gives, which is called again only once a stamp or `basis` has changed."""
        with self.transaction(write=False):
            state = [*map(self.stamp, stamps), basis]
            last = _kept.get((self.path, name))
            if last is None or last[0] != state:
                last = _kept[self.path, name] = state, read()
        return cast(Fact, last[1])

    def stamp(self, name: str) -> str:
        """It changes whenever its tables do, whoever writes them. schema.py lists the stamps."""
        return str(self.run("SELECT value FROM stamps WHERE name = ?", name)[0][0])

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[None]:
        """Make changes all or none, or read one moment's state. An inner one joins the outer."""
        if self._connection.in_transaction:
            yield
            return
        self.run("BEGIN IMMEDIATE" if write else "BEGIN")
        try:
            yield
            self.run("COMMIT")
        except BaseException:
            self._connection.rollback()
            raise

    def _migrate(self) -> None:
        if self._version() == len(self._migrations):
            return
        # With a write-ahead log, the review page reads while `grade` writes.
        self.run("PRAGMA journal_mode = WAL")
        with self.transaction():
            for step in self._migrations[self._version() :]:
                for statement in re.split(";(?! END)", step):
                    self.run(statement)
            self.run(f"PRAGMA user_version = {len(self._migrations)}")

    def _version(self) -> int:
        version = int(self.run("PRAGMA user_version")[0][0])
        if version > len(self._migrations):
            raise PengradeError(
                f"{self.path} was written by a newer pengrade (schema version {version}; this one "
                f"reads up to {len(self._migrations)}). Upgrade pengrade to open it."
            )
        return version


def as_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


_FULL = "Free some space and run the command again. All that was saved before is intact."
_DAMAGED = "It is damaged, or is no gradebook. Restore it from a backup, or use another folder."
_DENIED = "Check that you may write to it and to its folder, and that the disk has room."
_ADVICE = {
    sqlite3.SQLITE_FULL: f"The disk is full. {_FULL}",
    sqlite3.SQLITE_IOERR: f"The disk may be full, or your quota spent. {_FULL}",
    sqlite3.SQLITE_BUSY: "Another program is holding it. Close that program and try again.",
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
    sqlite3.SQLITE_CANTOPEN: _DENIED,
    sqlite3.SQLITE_READONLY: _DENIED,
}


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    """Turn the SQLite errors that a user can mend into advice."""
    try:
        yield
    except sqlite3.Error as error:
        # The low byte is the primary code.
        advice = _ADVICE.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
        if advice is None:
            raise
        raise PengradeError(f"Cannot use {path} ({error}). {advice}") from error
