"""The records that the gradebook hands out."""

from typing import Literal

from msgspec import field

from pengrade.records import Handin, Hold, Record, Result, Student

# Among a mark's item ids: all of the question's points, whatever its items come to.
FULL_MARKS = 0

# Why a person should say which of a student's attempts counts: two came together, their order is
# a guess, one has come since a person picked another, a roster has changed their team, their own
# file has replaced their team's, or the latest is another homework.
Doubt = Literal["", "tie", "order", "newer", "team", "alone", "astray"]


class Likeness(Record, frozen=True, gc=False):
    """What an attempt has of the master. copies/master.py weighs it against the class."""

    # Sentences on its markers, hidden tests and model answers.
    signs: tuple[str, ...] = ()
    # How much of the solution's code it has, with longer answers counting for more.
    share: float = 0


class Summary(Record, frozen=True, gc=False):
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
    likeness: Likeness | None = None

    @classmethod
    def of(cls, result: Result, likeness: Likeness | None = None) -> "Summary":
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
            likeness,
        )


class Entry(Record, frozen=True, gc=False):
    """One attempt. Its id and its work stay the same through regrades."""

    id: int
    handin: Handin
    digest: str
    summary: Summary
    graded_at: str
    # It was graded with another release, or another pengrade, than the gradebook's latest.
    outdated: bool
    first_seen: str = ""
    # What a roster gave as its time, or its days late.
    listed_arrival: str = ""
    # It has left the folder that it came from.
    withdrawn: bool = False

    @property
    def cause(self) -> str:
        """Why there is no score, for a line that already names the file."""
        return self.summary.cause.removeprefix(f"{self.handin.file}: ")


class Particulars(Record, frozen=True, gc=False):
    student: Student
    # The institution's ids and logins, the email address, and a file that a roster names.
    aliases: tuple[str, ...] = ()
    group: str = ""

    @property
    def keys(self) -> list[str]:
        """Everything that another list may know them by."""
        return [key for key in (self.student.id, *self.aliases) if key]


class Member(Record, frozen=True, gc=False):
    """A student of the class: someone on the roster, or whoever handed in unmatched work."""

    id: int
    particulars: Particulars
    # Their own name, or else an id or the name of their file.
    name: str
    # A remembered roster has them.
    listed: bool
    # The attempt that counts, and the one that tells when it came in.
    counted: int | None = None
    timed: int | None = None
    attempts: int = 0
    doubt: Doubt = ""
    # The id of the last decision that was made without knowing of the doubt.
    doubted_after: int = 0

    @property
    def student(self) -> Student:
        return self.particulars.student

    @property
    def keys(self) -> list[str]:
        return self.particulars.keys


class GradedWith(Record, frozen=True):
    """Where the release was when `grade` last ran."""

    release: str
    container: bool = False


class LmsScale(Record, frozen=True):
    """The LMS's assignment is out of another number of points than the homework."""

    lms: str
    out_of: float


class Item(Record, frozen=True):
    """A rubric item as it stands, after any edit by a TA."""

    id: int
    text: str
    points: float
    # Gone from the master. It is listed for as long as a mark uses it.
    retired: bool = False


class Mark(Record, frozen=True, gc=False):
    id: int
    # Rubric item ids. Points are worked out on reading, so they follow the rubric.
    items: tuple[int, ...]
    adjustment: float
    comment: str
    who: str
    at: str
    # Only in the history: this row left the answer unmarked.
    taken_back: bool = False

    @property
    def is_full(self) -> bool:
        return FULL_MARKS in self.items
