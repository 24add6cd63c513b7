"""The records that the gradebook hands out."""

from typing import Literal

from msgspec import field

from pengrade.records import Handin, Hold, Record, Result, Student

# Keep a hold's provisional scores, or give its questions their full points.
Decision = Literal["accept", "award"]


class Summary(Record, frozen=True):
    """The part of a result that lists of the whole class need."""

    status: Literal["graded", "ungradable", "fault"]
    cause: str = ""
    # By autograded question, hidden cases included. Empty unless graded.
    scores: dict[str, float] = field(default_factory=dict)
    # The diagnosed mistakes, as (question, hint).
    mistakes: tuple[tuple[str, str], ...] = ()
    repairs: tuple[str, ...] = ()
    suspicions: tuple[str, ...] = ()
    # Nothing is answered, so the student may have handed in the wrong copy.
    blank: bool = False
    holds: tuple[Hold, ...] = ()

    @classmethod
    def of(cls, result: Result) -> "Summary":
        questions = result.full.questions if result.status == "graded" else ()
        mistakes = (
            (question.name, case.message)
            for question in questions
            if question.answered and not question.interrupted
            for case in question.cases
            if case.is_hint and not case.passed
        )
        return cls(
            result.status,
            result.cause,
            {question.name: question.score for question in questions},
            tuple(dict.fromkeys(mistakes)),
            tuple(dict.fromkeys(repair for question in questions for repair in question.repairs)),
            result.suspicions,
            bool(questions)
            and not any(question.answered for question in questions)
            and all(answer.state != "answered" for answer in result.written),
            result.full.holds,
        )


class Entry(Record, frozen=True):
    """One submission. Its id stays the same through regrades and resubmissions."""

    id: int
    handin: Handin
    digest: str
    summary: Summary
    graded_at: str
    # It was graded with another release, or another pengrade, than the gradebook's latest.
    outdated: bool

    @property
    def cause(self) -> str:
        """Why there is no score, for a line that already names the file."""
        return self.summary.cause.removeprefix(f"{self.handin.file}: ")


class RosterGaps(Record, frozen=True):
    # On the roster, with nothing handed in.
    missing: tuple[Student, ...] = ()
    # The names of files that match nobody on the roster.
    unmatched: tuple[str, ...] = ()


class Item(Record, frozen=True):
    """A rubric item as it stands, after any edit by a TA."""

    id: int
    text: str
    points: float
    # Gone from the master. It is listed for as long as a mark uses it.
    retired: bool = False


class Mark(Record, frozen=True):
    id: int
    # Rubric item ids. Points are worked out on reading, so they follow the rubric.
    items: tuple[int, ...]
    adjustment: float
    comment: str
    who: str
    at: str
    # Only in the history: this row left the answer unmarked.
    taken_back: bool = False


class Override(Record, frozen=True):
    id: int
    # An autograded question's name, or "" for the total.
    question: str
    # None takes an earlier override back.
    points: float | None
    reason: str
    who: str
    at: str
    # The student has handed in other work since.
    stale: bool


class Settlement(Record, frozen=True):
    id: int
    hold_digest: str
    # The hold's, for the history, which outlasts the hold.
    reason: str
    # None takes an earlier decision back.
    decision: Decision | None
    who: str
    at: str
