"""A student's request that one question be looked at again, and the staff's answer."""

from typing import NamedTuple

import msgspec

from pengrade.classroom.gradebook.database import Database, as_json, now
from pengrade.classroom.gradebook.marks import ConflictError
from pengrade.classroom.standing.totals import Standing
from pengrade.errors import PengradeError
from pengrade.points import add_points, points_text

MOST_FOR_A_QUESTION = 3
MAX_CHARACTERS = 4000


class Score(NamedTuple):
    """Of the question, with its tests and its marks together, and of the whole homework."""

    question: float | None = None
    total: float | None = None

    @classmethod
    def of(cls, row: Standing | None, question: str) -> "Score":
        if row is None:
            return cls()
        parts = [each.points or 0 for each in row.written if each.question == question]
        parts += [row.scores[question]] if question in row.scores else []
        return cls(add_points(parts) if parts else None, row.total)

    def change_to(self, later: "Score") -> str:
        """In words, for the student and the staff."""
        told = []
        for what, old, new in zip(("question's score", "total"), self, later, strict=True):
            before, after = ("no score" if n is None else points_text(n) for n in (old, new))
            if old != new:
                told.append(f"The {what} went from {before} to {after}.")
            elif old is not None:
                told.append(f"The {what} stays at {after}.")
        return " ".join(told)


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
    # When it was asked, and when it was answered.
    before: Score
    after: Score

    @property
    def outcome(self) -> str:
        return self.before.change_to(self.after) if self.answered_at else ""


def ask(
    store: Database, homework: str, account: str, question: str, reason: str, row: Standing | None
) -> None:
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
        store.insert(
            "requests",
            **place,
            reason=reason,
            asked_at=now(),
            score_asked=as_json(Score.of(row, question)),
        )


def answer(store: Database, request: Request, words: str, who: str, row: Standing | None) -> None:
    words = _words(words, "Write the student an answer.")
    if not store.run(
        "UPDATE requests SET answer = ?, answered_by = ?, answered_at = ?, score_answered = ?"
        " WHERE id = ? AND answered_at = '' RETURNING id",
        *(words, who, now(), as_json(Score.of(row, request.question)), request.id),
    ):
        raise ConflictError("Somebody answered this request while you were reading.")


def requests(store: Database, homework: str, account: str | None = None) -> list[Request]:
    """Oldest first."""
    query = (
        "SELECT * FROM requests WHERE homework = ?1 AND (?2 IS NULL OR account = ?2) ORDER BY id"
    )
    rows = store.run(query, homework, account)
    return [Request._make([*row[:-2], *map(_decode_score, row[-2:])]) for row in rows]


def open_counts(store: Database) -> dict[str, int]:
    """By homework."""
    return dict(
        store.run("SELECT homework, count(*) FROM requests WHERE answered_at = '' GROUP BY 1")
    )


_decode_score = msgspec.json.Decoder(Score).decode


def _words(text: str, if_empty: str) -> str:
    if not (text := text.strip()):
        raise PengradeError(if_empty)
    if len(text) > MAX_CHARACTERS:
        raise PengradeError(f"That is over the limit of {MAX_CHARACTERS:,} characters.")
    return text
