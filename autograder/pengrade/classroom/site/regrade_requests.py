"""A student's request that one question be looked at again, and the staff's answer."""

from typing import NamedTuple

from pengrade.classroom.gradebook.database import Database, now
from pengrade.classroom.gradebook.marks import ConflictError
from pengrade.errors import PengradeError

MOST_FOR_A_QUESTION = 3
MAX_CHARACTERS = 4000


class Request(NamedTuple):
    id: int
    homework: str
    account: str
    question: str
    reason: str
    asked_at: str
    answer: str
    answered_by: str
    # Empty while it is open.
    answered_at: str


def ask(store: Database, homework: str, account: str, question: str, reason: str) -> None:
    reason = _words(reason, "Say what you think was marked wrongly, and why.")
    with store.transaction():
        earlier = [each for each in requests(store, homework, account) if each.question == question]
        if any(not each.answered_at for each in earlier):
            raise ConflictError("You have asked about this question. Wait for the staff's answer.")
        if len(earlier) >= MOST_FOR_A_QUESTION:
            raise PengradeError(
                f"You have asked about this question {len(earlier)} times, which is the limit. "
                "Talk to the course staff."
            )
        place = {"homework": homework, "account": account, "question": question}
        store.insert("requests", **place, reason=reason, asked_at=now())


def answer(store: Database, request_id: int, words: str, who: str) -> None:
    words = _words(words, "Write the student an answer.")
    if not store.run(
        "UPDATE requests SET answer = ?, answered_by = ?, answered_at = ?"
        " WHERE id = ? AND answered_at = '' RETURNING id",
        *(words, who, now(), request_id),
    ):
        raise ConflictError("Somebody answered this request while you were reading.")


def requests(store: Database, homework: str, account: str | None = None) -> list[Request]:
    """Oldest first."""
    query = (
        "SELECT * FROM requests WHERE homework = ?1 AND (?2 IS NULL OR account = ?2) ORDER BY id"
    )
    return [Request(*row) for row in store.run(query, homework, account)]


def _words(text: str, if_empty: str) -> str:
    if not (text := text.strip()):
        raise PengradeError(if_empty)
    if len(text) > MAX_CHARACTERS:
        raise PengradeError(f"That is over the limit of {MAX_CHARACTERS:,} characters.")
    return text
