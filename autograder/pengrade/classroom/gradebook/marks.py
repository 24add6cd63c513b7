"""Marks on written answers. A new mark is a new row, so the history stays."""

from collections.abc import Collection, Mapping

import msgspec

from pengrade.classroom.gradebook.answers import add_mark
from pengrade.classroom.gradebook.database import Database, now
from pengrade.classroom.gradebook.entries import FULL_MARKS, Mark
from pengrade.classroom.gradebook.rubric import rubric
from pengrade.errors import PengradeError

decode_items = msgspec.json.Decoder(tuple[int, ...]).decode


class ConflictError(PengradeError):
    """Someone else changed what the marker was looking at. Nothing was saved."""


def save_mark(
    database: Database,
    question: str,
    seen: Mapping[int, int | None],
    answer_digest: str,
    *,
    who: str,
    items: Collection[int] | None = (),
    adjustment: float = 0,
    comment: str = "",
) -> None:
    """Give one mark to identical answers, or with `items=None` take theirs back.

    `seen` maps each entry's id to the id of the mark that the marker saw on it, or None.
    """
    with database.transaction():
        given = set(items or ())
        if not given <= {FULL_MARKS, *(item.id for item in rubric(database, question))}:
            raise ConflictError("The rubric has changed since this page was loaded.")
        columns = msgspec.json.encode(sorted(given)).decode(), adjustment, comment, who, now()
        for entry_id, mark_id in seen.items():
            rows = database.run(
                "SELECT digest, mark, who FROM answers LEFT JOIN marks ON marks.id = mark"
                " WHERE answers.submission = ?1 AND answers.question = ?2"
                " AND EXISTS (SELECT 1 FROM students WHERE counted = ?1)",
                *(entry_id, question),
            )
            if not database.run("SELECT 1 FROM students WHERE counted = ?", entry_id):
                raise ConflictError("This work was replaced while you were reading it.")
            if not rows or rows[0][0] != answer_digest:
                raise ConflictError("This answer was replaced while you were reading it.")
            if rows[0][1] != mark_id:
                change = f"{rows[0][2]} marked" if rows[0][1] else "Someone unmarked"
                raise ConflictError(f"{change} this answer while you were reading it.")
            if items is not None or mark_id is not None:
                add_mark(
                    database, entry_id, question, "" if items is None else answer_digest, *columns
                )


def successor(database: Database, entry_id: int) -> int | None:
    """The attempt that counts for this one's student: itself, or the one that took its place."""
    rows = database.run(
        "SELECT counted FROM owners JOIN students ON id = student"
        " WHERE submission = ?1 AND counted ORDER BY counted != ?1",
        entry_id,
    )
    return int(rows[0][0]) if rows else None


def marked_attempt(database: Database, entry_id: int, question: str) -> int | None:
    """The attempt that holds the words which this answer's mark was given to, if one still does."""
    rows = database.run(
        "SELECT old.submission FROM answers AS new JOIN marks ON marks.id = new.mark"
        " JOIN answers AS old ON old.question = new.question AND old.digest = answer_digest"
        " WHERE new.submission = ? AND new.question = ?"
        " ORDER BY old.submission != marks.submission LIMIT 1",
        *(entry_id, question),
    )
    return int(rows[0][0]) if rows else None


def mark_history(database: Database, entry_id: int) -> list[tuple[str, Mark]]:
    """Every mark on any attempt of this one's students, with its question, oldest first."""
    rows = database.run(
        "SELECT question, id, items, adjustment, comment, who, at, answer_digest = '' FROM marks"
        " WHERE submission IN (SELECT theirs.submission FROM owners"
        " JOIN owners theirs USING (student) WHERE owners.submission = ?) ORDER BY id",
        entry_id,
    )
    return [(name, Mark(key, decode_items(items), *rest)) for name, key, items, *rest in rows]
