"""What people decided about held work. A new decision is a new row, so the history stays."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable

import msgspec

from pengrade.classroom.gradebook.database import Database, now
from pengrade.classroom.gradebook.entries import Decision, Entry, Settlement
from pengrade.classroom.gradebook.marks import ConflictError
from pengrade.records import Hold


def holds_by_digest(entry: Entry) -> dict[str, Hold]:
    """A decision is filed under this digest, so it lapses when the work or the hold changes."""

    def digest(hold: Hold) -> str:
        # Not the detail, which may quote an address or a scratch folder that differs on each run.
        parts = entry.digest, hold.kind, hold.reason, sorted(hold.questions)
        return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:24]

    return {digest(hold): hold for hold in entry.summary.holds}


def latest_settlements(history: Iterable[Settlement]) -> dict[str, Settlement]:
    return {each.hold_digest: each for each in history}


def save_settlement(
    database: Database,
    entry: Entry,
    hold_digest: str,
    decision: Decision | None,
    *,
    seen: int | None,
    who: str,
) -> None:
    """`seen` is the id of the last settlement of this hold that the person saw, or None."""
    with database.transaction():
        name = entry.handin.display_name
        hold = holds_by_digest(entry).get(hold_digest)
        if hold is None:
            raise ConflictError(f"The work of {name} was graded again while you were reading.")
        history = settlement_history(database, entry.id)[entry.id]
        latest = latest_settlements(history).get(hold_digest)
        if latest and latest.id != seen:
            raise ConflictError(f"{latest.who} decided on {name} while you were reading.")
        database.run(
            "INSERT INTO settlements VALUES (NULL, ?, ?, ?, ?, ?, ?)",
            *(entry.id, hold_digest, hold.reason, decision, who, now()),
        )


def settlement_history(database: Database, only: int | None = None) -> dict[int, list[Settlement]]:
    """Settlements by entry id, oldest first."""
    rows = database.run(
        "SELECT submission, id, hold_digest, reason, decision, who, at FROM settlements"
        f" WHERE {'?1 IS NULL' if only is None else 'submission = ?1'} ORDER BY id",
        only,
    )
    history = defaultdict(list)
    for entry_id, *columns in rows:
        history[entry_id].append(Settlement(*columns))
    return history
