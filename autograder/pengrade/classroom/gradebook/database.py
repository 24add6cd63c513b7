"""The SQLite file: its schema, its version, and what its failures mean to a user."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pengrade.errors import PengradeError

FILE_NAME = "gradebook.sqlite"
BUSY_SECONDS = 30

# Step n takes a gradebook from version n to n + 1. Add steps; never edit one that was released.
_MIGRATIONS = (
    """
    CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE submissions (
        id INTEGER PRIMARY KEY,
        identity TEXT NOT NULL UNIQUE,
        file TEXT NOT NULL,
        handin TEXT NOT NULL,
        digest TEXT NOT NULL,
        release_digest TEXT NOT NULL,
        summary TEXT NOT NULL,
        graded INTEGER NOT NULL,
        graded_at TEXT NOT NULL,
        withdrawn INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX submissions_by_file ON submissions (file);
    CREATE TABLE work (
        submission INTEGER PRIMARY KEY REFERENCES submissions,
        result TEXT NOT NULL,
        notebook BLOB NOT NULL
    );
    CREATE TABLE answers (
        submission INTEGER NOT NULL REFERENCES submissions,
        question TEXT NOT NULL,
        state TEXT NOT NULL,
        digest TEXT NOT NULL,
        mark INTEGER REFERENCES marks,
        text TEXT NOT NULL,
        PRIMARY KEY (submission, question)
    );
    CREATE INDEX answers_by_digest ON answers (question, digest, mark);
    CREATE TABLE marks (
        id INTEGER PRIMARY KEY,
        submission INTEGER NOT NULL REFERENCES submissions,
        question TEXT NOT NULL,
        answer_digest TEXT NOT NULL,
        items TEXT NOT NULL,
        adjustment REAL NOT NULL,
        comment TEXT NOT NULL,
        who TEXT NOT NULL,
        at TEXT NOT NULL
    );
    CREATE INDEX marks_by_submission ON marks (submission);
    CREATE TABLE rubric_items (
        id INTEGER PRIMARY KEY,
        question TEXT NOT NULL,
        position INTEGER NOT NULL,
        master_text TEXT,
        master_points REAL,
        edited_text TEXT,
        edited_points REAL,
        retired INTEGER NOT NULL DEFAULT 0
    );
    CREATE TABLE rubric_edits (
        id INTEGER PRIMARY KEY,
        item INTEGER NOT NULL REFERENCES rubric_items,
        text TEXT NOT NULL,
        points REAL NOT NULL,
        who TEXT NOT NULL,
        at TEXT NOT NULL
    );
    CREATE TABLE overrides (
        id INTEGER PRIMARY KEY,
        submission INTEGER NOT NULL REFERENCES submissions,
        question TEXT NOT NULL,
        points REAL,
        reason TEXT NOT NULL,
        submission_digest TEXT NOT NULL,
        who TEXT NOT NULL,
        at TEXT NOT NULL
    );
    CREATE INDEX overrides_by_submission ON overrides (submission);
    """,
    """
    CREATE TABLE settlements (
        id INTEGER PRIMARY KEY,
        submission INTEGER NOT NULL REFERENCES submissions,
        hold_digest TEXT NOT NULL,
        reason TEXT NOT NULL,
        decision TEXT,
        who TEXT NOT NULL,
        at TEXT NOT NULL
    );
    CREATE INDEX settlements_by_submission ON settlements (submission);
    """,
    """
    CREATE TABLE journals (
        submission INTEGER PRIMARY KEY REFERENCES submissions,
        groundwork TEXT NOT NULL,
        journal BLOB NOT NULL
    );
    """,
)
SCHEMA_VERSION = len(_MIGRATIONS)


class Database:
    """One connection, for one thread at a time."""

    def __init__(self, path: Path) -> None:
        self.path = path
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
        if self._version() == SCHEMA_VERSION:
            return
        # With a write-ahead log, the review page reads while `grade` writes.
        self.run("PRAGMA journal_mode = WAL")
        with self.transaction():
            for step in _MIGRATIONS[self._version() :]:
                for statement in step.split(";"):
                    self.run(statement)
            self.run(f"PRAGMA user_version = {SCHEMA_VERSION}")

    def _version(self) -> int:
        version = int(self.run("PRAGMA user_version")[0][0])
        if version > SCHEMA_VERSION:
            raise PengradeError(
                f"{self.path} was written by a newer pengrade (schema version {version}; this one "
                f"reads up to {SCHEMA_VERSION}). Upgrade pengrade to open it."
            )
        return version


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
