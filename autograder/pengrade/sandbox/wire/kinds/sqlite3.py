"""A test's SQLite connection, which the student's code gets a copy of."""

import sqlite3
from contextlib import closing
from typing import Any

from pengrade.sandbox.wire.kinds import Kind, State

# Where a database's header says that it has a write-ahead log, which no copy in memory can have.
_JOURNAL_MODE, _NO_LOG = slice(18, 20), b"\x01\x01"


def _content(connection: sqlite3.Connection) -> bytes:
    if not connection.execute("PRAGMA page_count").fetchone()[0]:
        return b""
    content = bytearray(connection.serialize())
    content[_JOURNAL_MODE] = _NO_LOG
    return bytes(content)


def _restore(connection: sqlite3.Connection, content: bytes) -> None:
    with closing(sqlite3.connect(":memory:")) as source:
        if content:
            source.deserialize(content)
        connection.commit()
        source.backup(connection)


def _connection(content: bytes, row_factory: Any, foreign_keys: int) -> sqlite3.Connection:
    connection = sqlite3.connect(":memory:")
    _restore(connection, content)
    connection.execute(f"PRAGMA foreign_keys = {foreign_keys}")
    connection.row_factory = row_factory
    return connection


def _reduce(connection: sqlite3.Connection) -> tuple[Any, ...]:
    foreign_keys = connection.execute("PRAGMA foreign_keys").fetchone()[0]
    return _connection, (_content(connection), connection.row_factory, foreign_keys)


KINDS: dict[str, Kind] = {}
STATES = {sqlite3.Connection: State(_content, _restore, reduce=_reduce)}
