"""A person's score in place of the grader's. A new override is a new row, so the history stays."""

from collections import defaultdict

from pengrade.classroom.gradebook.database import Database, now
from pengrade.classroom.gradebook.entries import Override
from pengrade.errors import PengradeError


def save_override(
    database: Database,
    entry_id: int,
    points: float | None,
    *,
    reason: str,
    who: str,
    question: str = "",
) -> None:
    """Set the total, or one autograded question's score. Points of None take that back."""
    if points is not None and not reason.strip():
        raise PengradeError("An override needs a reason.")
    if points is not None and not 0 <= points < float("inf"):
        raise PengradeError("An override needs a score of 0 or more.")
    database.run(
        "INSERT INTO overrides SELECT NULL, id, ?, ?, ?, digest, ?, ? FROM submissions"
        " WHERE id = ?",
        *(question, points, reason.strip(), who, now(), entry_id),
    )


def override_history(database: Database, only: int | None = None) -> dict[int, list[Override]]:
    """Overrides by entry id, oldest first."""
    rows = database.run(
        "SELECT submission, overrides.id, question, points, reason, who, at,"
        " submission_digest != digest FROM overrides"
        " JOIN submissions ON submissions.id = submission"
        f" WHERE {'?1 IS NULL' if only is None else 'submission = ?1'} ORDER BY overrides.id",
        only,
    )
    history = defaultdict(list)
    for entry_id, key, question, points, reason, who, at, stale in rows:
        history[entry_id].append(Override(key, question, points, reason, who, at, bool(stale)))
    return history
