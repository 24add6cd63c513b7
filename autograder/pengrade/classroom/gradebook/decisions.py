"""What people decided. A new decision is a new row, so the history stays.

A decision is filed on an attempt, and then holds for everyone whose work that is, or on one
student. On each subject the latest is in force, and a student's own comes before their team's.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, Literal

import msgspec

from pengrade.classroom.gradebook.database import Database, as_json, now
from pengrade.classroom.gradebook.entries import Entry
from pengrade.records import Record

Kind = Literal[
    "accept", "award", "zero", "excuse", "override", "extend", "late", "pick", "match", "undo"
]

# The subjects. A question's name, a hold's digest or a concern's key follows the last three.
TOTAL, EXTENSION, DAYS_LATE, ATTEMPT, OWNER = "total", "extension", "days late", "attempt", "owner"
SCORE, HOLD, CONCERN = "score:", "hold:", "concern:"


class Decision(Record, frozen=True, gc=False):
    id: int
    subject: str
    kind: Kind
    # Points, days, a deadline, students' ids, or the words of what was accepted or awarded.
    value: Any
    reason: str
    who: str
    at: str
    # The attempt that the person had before them, or picked.
    attempt: int | None
    # It is one student's, whoever else shares the work.
    personal: bool
    # Other work counts now than the person saw, or it has gained or lost its score.
    stale: bool

    @property
    def points(self) -> float | None:
        return {"zero": 0.0, "override": self.value}.get(self.kind)


def file_decision(
    database: Database,
    subject: str,
    kind: Kind,
    *,
    entry: Entry | None,
    student: int | None = None,
    value: object = None,
    reason: str = "",
    who: str,
) -> None:
    database.run(
        "INSERT INTO decisions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        *(student, entry and entry.id, _work_seen(entry), subject, kind),
        *(as_json(value), reason.strip(), who, now()),
    )


def _work_seen(entry: Entry | None) -> str:
    """A zero for what could not be graded deserves a second look once it can be."""
    return f"{entry.summary.status == 'graded':d}{entry.digest}" if entry else ""


def histories(database: Database, students: Iterable[int]) -> defaultdict[int, list[Decision]]:
    """Every decision that bears on these students, by student and oldest first."""
    among = "students.id IN (SELECT value FROM json_each(?1))"
    return _read(database, "decisions d JOIN", among, as_json(list(students)))


def last_words(database: Database, subjects: str = "1") -> defaultdict[int, list[Decision]]:
    """As `histories` of all, without what later decisions replaced. `subjects` is a condition."""
    latest = (
        f"SELECT max(id) AS id FROM decisions WHERE {subjects}"
        " GROUP BY submission, student, subject"
    )
    return _read(database, f"({latest}) CROSS JOIN decisions d USING (id) CROSS JOIN", "1")


def _read(
    database: Database, start: str, among: str, *values: object
) -> defaultdict[int, list[Decision]]:
    """A cross join at the end of `start` makes SQLite begin with the decisions, the fewer."""
    columns = (
        "students.id, d.id, subject, kind, value, reason, who, at, d.submission,"
        f" d.student IS NOT NULL, CASE subject WHEN '{DAYS_LATE}'"
        " THEN d.submission NOT IN (counted.id, students.timed)"
        " ELSE work_digest != coalesce(counted.graded || counted.digest, '') END"
    )
    rest = f"LEFT JOIN submissions counted ON counted.id = students.counted WHERE {among}"
    rows = database.run(
        f"SELECT {columns} FROM {start} students ON students.id = d.student {rest}"
        f" UNION ALL SELECT {columns} FROM {start}"
        " owners ON owners.submission = d.submission AND d.student IS NULL"
        " JOIN submissions seen ON seen.id = d.submission"
        f" JOIN students ON students.id = owners.student {rest}"
        # A decision leaves with a withdrawn file only if no other work has taken its place.
        " AND (counted.id OR NOT seen.withdrawn)"
        # Of a student's old team and their new one, only the one whose work counts speaks for them.
        " AND owners.former = coalesce((SELECT former FROM owners mine"
        "  WHERE mine.submission = counted.id AND mine.student = students.id), 0) ORDER BY 2",
        *values,
    )
    found = defaultdict(list)
    for student, key, subject, kind, value, reason, who, at, attempt, personal, stale in rows:
        read = msgspec.json.decode(value)
        found[student].append(
            Decision(
                key, subject, kind, read, reason, who, at, attempt, bool(personal), bool(stale)
            )
        )
    return found


def in_force(history: Iterable[Decision]) -> dict[str, Decision]:
    """By subject. How late one attempt was says nothing of another."""
    current = (each for each in history if not (each.stale and each.subject == DAYS_LATE))
    latest = {(each.personal, each.subject): each for each in current}
    return {subject: each for (_, subject), each in sorted(latest.items()) if each.kind != "undo"}


def is_accepted(decisions: dict[str, Decision], concern: str) -> bool:
    decision = decisions.get(CONCERN + concern)
    return bool(decision and not decision.stale)
