"""COURSE/site/site.sqlite, apart from the gradebooks so that no receipt waits for one."""

from pathlib import Path

from pengrade.classroom.gradebook.database import Database
from pengrade.classroom.standing.last_good import keep_last_good

FOLDER_NAME = "site"
FILE_NAME = "site.sqlite"

# Step n takes the file from version n to n + 1. Add steps; never edit one that was released.
_MIGRATIONS = (
    """
    CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);

    CREATE TABLE links (
        id INTEGER PRIMARY KEY,
        account TEXT NOT NULL,
        holder TEXT NOT NULL,
        digest TEXT NOT NULL UNIQUE,
        made_at TEXT NOT NULL,
        revoked_at TEXT
    );

    CREATE TABLE receipts (
        id INTEGER PRIMARY KEY,
        homework TEXT NOT NULL,
        account TEXT NOT NULL,
        student TEXT NOT NULL,
        file TEXT NOT NULL,
        at TEXT NOT NULL,
        size INTEGER NOT NULL,
        sha256 TEXT NOT NULL,
        attempt INTEGER
    );
    CREATE INDEX receipts_by_account ON receipts (account, homework);
    CREATE INDEX receipts_queued ON receipts (id) WHERE attempt IS NULL;
    CREATE TABLE files (receipt INTEGER PRIMARY KEY REFERENCES receipts, content BLOB NOT NULL);

    CREATE TABLE hints (
        account TEXT NOT NULL,
        homework TEXT NOT NULL,
        attempt TEXT NOT NULL,
        at TEXT NOT NULL,
        PRIMARY KEY (account, homework, attempt)
    );

    CREATE TABLE tasks (
        id INTEGER PRIMARY KEY,
        homework TEXT NOT NULL,
        at TEXT NOT NULL,
        ordered TEXT NOT NULL,
        outcome TEXT NOT NULL DEFAULT '{}'
    );

    CREATE TABLE publications (
        id INTEGER PRIMARY KEY,
        homework TEXT NOT NULL,
        level TEXT NOT NULL,
        who TEXT NOT NULL,
        at TEXT NOT NULL
    );

    CREATE TABLE requests (
        id INTEGER PRIMARY KEY,
        homework TEXT NOT NULL,
        account TEXT NOT NULL,
        question TEXT NOT NULL,
        reason TEXT NOT NULL,
        asked_at TEXT NOT NULL,
        answer TEXT NOT NULL DEFAULT '',
        answered_by TEXT NOT NULL DEFAULT '',
        answered_at TEXT NOT NULL DEFAULT '',
        score_asked TEXT NOT NULL,
        score_answered TEXT NOT NULL DEFAULT '[]'
    );
    CREATE INDEX requests_by_homework ON requests (homework, account);
    """,
)


def store_path(course: Path) -> Path:
    return course / FOLDER_NAME / FILE_NAME


def outlast_mistakes(course: Path) -> None:
    """From now on, this process goes by the last good course.toml and roster."""
    keep_last_good(course, course / FOLDER_NAME / "last-good")


def open_store(course: Path) -> Database:
    path = store_path(course)
    path.parent.mkdir(mode=0o700, exist_ok=True)
    store = Database(path, _MIGRATIONS)
    # A receipt is a promise, so a commit waits for the disk.
    store.run("PRAGMA synchronous = FULL")
    return store
