"""Where written answers stand: their marks, or what a person decided in place of one."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Literal, NamedTuple

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.decisions import (
    CONCERN,
    HOLD,
    Decision,
    in_force,
    is_accepted,
    last_words,
)
from pengrade.classroom.gradebook.entries import Entry, Item, Mark
from pengrade.classroom.gradebook.marks import decode_items
from pengrade.classroom.gradebook.rubric import mark_points, rubric
from pengrade.classroom.standing.holds import hold_subject
from pengrade.records import Question, Record


class WrittenStanding(Record, frozen=True, gc=False):
    question: str
    state: Literal["answered", "untouched", "unlocated"]
    # Identical answers share it.
    digest: str
    # None until it is marked. An untouched answer needs no mark, nor one that was decided on.
    points: float | None
    mark: Mark | None = None
    # The rubric items that the mark gives.
    items: tuple[Item, ...] = ()
    # The answer has changed since it was marked. The mark still counts.
    stale: bool = False

    @property
    def waiting(self) -> bool:
        """A person has yet to read this answer as it now stands."""
        return self.points is None or self.stale


class Rulings(NamedTuple):
    """What decisions on one attempt mean for its written answers."""

    # By question: whether a settled hold gives an unmarked answer full points, or none.
    awarded: dict[str, bool]
    keeps_marks: bool
    gives_up_on_lost: bool

    @classmethod
    def of(cls, entry: Entry, decided: dict[str, Decision]) -> "Rulings":
        prose = (hold for hold in entry.summary.holds if hold.is_prose)
        awarded = {
            name: decision.kind == "award"
            for hold in prose
            if (decision := decided.get(hold_subject(entry, hold)))
            for name in hold.questions
        }
        return cls(awarded, is_accepted(decided, "changed"), is_accepted(decided, "unlocated"))


_NO_RULINGS = Rulings({}, False, False)


def written_standings(book: Gradebook, question: Question) -> Iterable[tuple[int, WrittenStanding]]:
    """The id of each graded attempt that counts, with its standing on one written question."""
    with book.database.transaction(write=False):
        return by_question(book, [question], None, _all_rulings(book))[question.name].items()


def by_question(
    book: Gradebook, questions: Sequence[Question], only: int | None, rulings: dict[int, Rulings]
) -> dict[str, dict[int, WrittenStanding]]:
    """By question and attempt, for every attempt that counts or for `only` one."""
    asked = {question.name: question for question in questions}
    items = {name: rubric(book.database, name) for name in asked}
    rows = book.database.run(
        "SELECT counted, answers.question, state, answers.digest, answer_digest != answers.digest,"
        " mark, items, adjustment, comment, who, at FROM ("
        f"  SELECT DISTINCT counted FROM students WHERE {'counted = ?2' if only else '?2 IS NULL'})"
        " CROSS JOIN submissions ON submissions.id = counted AND graded"
        " CROSS JOIN answers ON answers.submission = counted"
        f" AND {'answers.question = ?1' if len(asked) == 1 else '?1 IS NULL'}"
        " LEFT JOIN marks ON marks.id = mark",
        *(questions[0].name if len(asked) == 1 else None, only or None),
    )

    @cache
    def worth(
        name: str, encoded: str, extra: float
    ) -> tuple[tuple[int, ...], tuple[Item, ...], float]:
        ids = decode_items(encoded)
        given = tuple(item for item in items[name] if item.id in ids)
        return ids, given, mark_points(ids, extra, given, asked[name].manual_points)

    found: dict[str, dict[int, WrittenStanding]] = {name: {} for name in asked}
    for entry_id, name, state, digest, changed, key, encoded, extra, comment, who, at in rows:
        if name not in asked:
            continue
        ruled = rulings.get(entry_id, _NO_RULINGS)
        if key is None:
            answer = WrittenStanding(name, state, digest, _unmarked(asked[name], state, ruled))
        else:
            ids, given, points = worth(name, encoded, extra)
            mark = Mark(key, ids, extra, comment, who, at)
            stale = bool(changed) and not ruled.keeps_marks
            answer = WrittenStanding(name, state, digest, points, mark, given, stale)
        found[name][entry_id] = answer
    return found


def _unmarked(question: Question, state: str, ruled: Rulings) -> float | None:
    if state == "untouched" or not question.manual_points:
        return 0.0
    if question.name in ruled.awarded:
        return float(question.manual_points * ruled.awarded[question.name])
    return 0.0 if state == "unlocated" and ruled.gives_up_on_lost else None


def _all_rulings(book: Gradebook) -> dict[int, Rulings]:
    subjects = f"subject LIKE '{HOLD}%' OR subject IN ('{CONCERN}changed', '{CONCERN}unlocated')"
    decided = last_words(book.database, subjects)
    counted = dict(book.database.run("SELECT id, counted FROM students WHERE counted"))
    return {
        entry.id: Rulings.of(entry, in_force(history))
        for student, history in decided.items()
        if (entry := book.entry(counted.get(student, 0)))
    }
