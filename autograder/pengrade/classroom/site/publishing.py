"""Whether a homework's results are published. Every change is kept, with who made it."""

from typing import Literal, NamedTuple

from pengrade.classroom.gradebook.database import Database, now

# Nothing; hidden verdicts, marks and totals; or those with the failed tests' code too.
Level = Literal["", "results", "tests"]


class Publication(NamedTuple):
    level: Level = ""
    who: str = ""
    at: str = ""


def publish(store: Database, homework: str, level: Level, who: str) -> None:
    store.insert("publications", homework=homework, level=level, who=who, at=now())


def publication(store: Database, homework: str) -> Publication:
    query = "SELECT level, who, at FROM publications WHERE homework = ? ORDER BY id DESC LIMIT 1"
    return next((Publication(*row) for row in store.run(query, homework)), Publication())
