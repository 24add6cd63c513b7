"""What the staff's pages and the site's grader tell each other."""

import os
import re
import secrets
import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import IO, Literal

import msgspec

from pengrade.classroom.gradebook.database import Database, as_json, now
from pengrade.errors import PengradeError
from pengrade.records import Record

_DOWNLOADS = "downloads"
# An upload is saved before its task is, and never takes this long.
_ARRIVAL_SECONDS = 3600

# A file's name, a question, and its old and new scores.
Change = tuple[str, str, float | None, float | None]


class Order(Record, frozen=True):
    """A download to grade, or with none a regrade of all that may have another result by now."""

    # Empty where the grader saw the need itself, as it does when a release changes.
    who: str = ""
    # Both are relative to the store's folder.
    download: str = ""
    roster: str = ""
    # Where the download is from, as `--from` says.
    kind: str = ""


class Outcome(Record, frozen=True):
    status: Literal["waiting", "done", "refused"] = "waiting"
    # As the command would have said them.
    words: str = ""
    changes: tuple[Change, ...] = ()


class Task(Record, frozen=True):
    id: int
    homework: str
    at: str
    order: Order
    outcome: Outcome


def keep_upload(store: Database, name: str, stream: IO[bytes]) -> str:
    """Save a download or a roster under its own name, which may say whose it is."""
    name = re.sub(r"[\x00-\x1f/\\]", "_", name).lstrip(".")
    name = name.encode(errors="replace")[-200:].decode(errors="ignore") or "download.zip"
    path = store.path.parent / _DOWNLOADS / secrets.token_hex(4) / name
    try:
        path.parent.mkdir(parents=True)
        with path.open("wb") as file:
            shutil.copyfileobj(stream, file)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        shutil.rmtree(path.parent, ignore_errors=True)
        raise PengradeError(f"{name} could not be saved: {error.strerror}.") from error
    return path.relative_to(store.path.parent).as_posix()


def clear_uploads(store: Database) -> None:
    """Delete those whose tasks have ended, and any that a killed server left without a task."""
    waits = {
        Path(name).parent.name: task.outcome.status == "waiting"
        for task in _tasks(store, "json_extract(ordered, '$.download') != '' ORDER BY id")
        for name in (task.order.download, task.order.roster)
    }
    for folder in (store.path.parent / _DOWNLOADS).glob("*"):
        with suppress(OSError):
            if not waits.get(folder.name, time.time() - folder.stat().st_mtime < _ARRIVAL_SECONDS):
                shutil.rmtree(folder)


def add(store: Database, homework: str, order: Order) -> int:
    return store.insert("tasks", homework=homework, at=now(), ordered=as_json(order))


def finish(store: Database, task_id: int, outcome: Outcome) -> None:
    store.run("UPDATE tasks SET outcome = ? WHERE id = ?", as_json(outcome), task_id)


def waiting(store: Database, homework: str) -> list[Task]:
    return _tasks(store, "homework = ? AND outcome = '{}' ORDER BY id", homework)


def latest(store: Database, homework: str, count: int = 10) -> list[Task]:
    return _tasks(store, "homework = ? ORDER BY id DESC LIMIT ?", homework, count)


def find(store: Database, homework: str, task_id: int) -> Task | None:
    return next(iter(_tasks(store, "homework = ? AND id = ?", homework, task_id)), None)


def problem(store: Database, homework: str) -> str:
    """Why the grader cannot grade this homework now. For the staff alone."""
    return store.fact_text(f"problem:{homework}")


def note_problem(store: Database, homework: str, words: str) -> None:
    store.set_fact_text(f"problem:{homework}", words)


def _tasks(store: Database, condition: str, *values: object) -> list[Task]:
    query = f"SELECT id, homework, at, ordered, outcome FROM tasks WHERE {condition}"
    decode = msgspec.json.decode
    return [
        Task(number, homework, at, decode(order, type=Order), decode(outcome, type=Outcome))
        for number, homework, at, order, outcome in store.run(query, *values)
    ]
