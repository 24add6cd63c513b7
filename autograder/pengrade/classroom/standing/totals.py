"""Where each submission stands: its results and what people decided, for review and export."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Literal

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.entries import Decision, Entry, Item, Mark, Override, Settlement
from pengrade.classroom.gradebook.marks import decode_items
from pengrade.classroom.gradebook.overrides import override_history
from pengrade.classroom.gradebook.rubric import rubric
from pengrade.classroom.gradebook.settlements import (
    holds_by_digest,
    latest_settlements,
    settlement_history,
)
from pengrade.points import add_points, autograded_possible, scaled_points
from pengrade.records import Hold, Question, Record, Release


class WrittenStanding(Record, frozen=True, gc=False):
    question: str
    state: Literal["answered", "untouched", "unlocated"]
    # Identical answers share it.
    digest: str
    # None until it is marked. An untouched answer needs no mark, nor one whose hold is settled.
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


class HoldStanding(Record, frozen=True, gc=False):
    hold: Hold
    digest: str
    # The last decision on this very hold and work, even one that took another back.
    settlement: Settlement | None
    # Empty while it waits for a person.
    settled_by: Decision | Literal["override", "marks", ""]

    @property
    def decision(self) -> Decision | None:
        return self.settlement.decision if self.settlement else None


class Standing(Record, frozen=True, gc=False):
    entry: Entry
    # By autograded question, after awards and overrides. Empty unless graded.
    scores: dict[str, float]
    # Their total, after `points_possible` and `score_threshold`. None unless graded.
    autograded: float | None
    # One for each written question, in the release's order. Empty unless graded.
    written: tuple[WrittenStanding, ...]
    # Those in force, by question. The one under "" replaces the total.
    overrides: dict[str, Override]
    # Before any late penalty, with unmarked answers as 0. None means no score: never upload a 0.
    total: float | None
    holds: tuple[HoldStanding, ...] = ()

    @property
    def held(self) -> list[Hold]:
        """The holds that the total still waits for."""
        return [each.hold for each in self.holds if not each.settled_by]

    @property
    def held_status(self) -> str:
        reasons = "; ".join(dict.fromkeys(hold.reason for hold in self.held))
        return reasons and f"Held: {reasons}"

    @property
    def awarded(self) -> set[str]:
        """The autograded questions that a person gave full points in settling a hold."""
        return _awarded(self.holds)

    @property
    def override(self) -> Override | None:
        return self.overrides.get("")

    @property
    def written_points(self) -> float:
        return add_points(answer.points or 0 for answer in self.written)

    @property
    def unmarked(self) -> list[str]:
        """The written questions that the total still waits for."""
        if self.override:
            return []
        return [answer.question for answer in self.written if answer.points is None]

    @property
    def stale(self) -> list[str]:
        """The questions ("total" too) whose mark or override was given to earlier work."""
        marks = [] if self.override else [each.question for each in self.written if each.stale]
        return marks + [name or "total" for name, each in self.overrides.items() if each.stale]


def stale_lines(rows: Iterable[Standing]) -> list[str]:
    """Each file that has changed since it was marked or overridden, with the questions."""
    return [f"{row.entry.handin.file}: {', '.join(row.stale)}" for row in rows if row.stale]


def total_possible(release: Release) -> float:
    written = (question.manual_points for question in release.written)
    return add_points([autograded_possible(release), *written])


def standings(book: Gradebook, only: int | None = None) -> list[Standing]:
    """Every submission's standing in order of file name, or just that of one entry id."""
    written: dict[int, list[WrittenStanding]] = defaultdict(list)
    questions = book.release.written
    with book.database.transaction(write=False):
        entries = book.entries(only)
        history = override_history(book.database, only)
        settlements = settlement_history(book.database, only)
        for question in questions:
            found = dict(written_standings(book, question, only))
            # Work graded before a release added this question has no answer to it yet.
            absent = WrittenStanding(question.name, "unlocated", "", None)
            for entry in entries:
                if entry.summary.status == "graded":
                    written[entry.id].append(found.get(entry.id, absent))

    @cache
    def scaled(earned: float) -> float:
        return scaled_points(book.release, earned)

    worth = {question.name: float(question.points) for question in book.release.autograded}
    rows = []
    for entry in entries:
        latest = {each.question: each for each in history.get(entry.id, ())}
        points = {name: each.points for name, each in latest.items() if each.points is not None}
        scores = entry.summary.scores
        answers = tuple(written[entry.id])
        holds: tuple[HoldStanding, ...] = ()
        if entry.summary.holds:
            overridden = {name for name in points if not latest[name].stale}
            holds = tuple(_hold_standings(entry, settlements[entry.id], overridden, answers))
        if points or holds or entry.outdated:
            given = {name: worth[name] for name in _awarded(holds) & worth.keys()} | points
            scores = {name: given.get(name, scores[name]) for name in scores if name in worth}
        autograded = total = None
        if entry.summary.status == "graded":
            autograded = scaled(add_points(scores.values()))
            total = add_points([autograded, *(answer.points or 0 for answer in answers)])
        overrides = {name: latest[name] for name in points if not name or name in scores}
        total = points.get("", total)
        rows.append(Standing(entry, scores, autograded, answers, overrides, total, holds))
    return rows


def _hold_standings(
    entry: Entry,
    history: list[Settlement],
    overridden: set[str],
    answers: Iterable[WrittenStanding],
) -> Iterator[HoldStanding]:
    latest = latest_settlements(history)
    marked = {answer.question for answer in answers if not answer.waiting}
    for digest, hold in holds_by_digest(entry).items():
        settlement, questions = latest.get(digest), set(hold.questions)
        if settlement and settlement.decision:
            yield HoldStanding(hold, digest, settlement, settlement.decision)
        elif "" in overridden or (questions and questions <= overridden and not hold.is_prose):
            yield HoldStanding(hold, digest, settlement, "override")
        elif questions and questions <= marked and hold.is_prose:
            yield HoldStanding(hold, digest, settlement, "marks")
        else:
            yield HoldStanding(hold, digest, settlement, "")


def _awarded(holds: Iterable[HoldStanding]) -> set[str]:
    awards = (each.hold for each in holds if each.settled_by == "award")
    return {name for hold in awards if not hold.is_prose for name in hold.questions}


def _settled_prose(book: Gradebook, question: Question, only: int | None) -> dict[int, float]:
    """By entry id, what a decision on unclaimed prose gives an answer that nobody has marked."""
    worth = {"accept": 0.0, "award": float(question.manual_points)}
    points = {}
    for entry_id, history in settlement_history(book.database, only).items():
        holds = {
            d: h for entry in book.entries(entry_id) for d, h in holds_by_digest(entry).items()
        }
        for digest, settlement in latest_settlements(history).items():
            hold = holds.get(digest)
            if settlement.decision and hold and hold.is_prose and question.name in hold.questions:
                points[entry_id] = worth[settlement.decision]
    return points


def written_standings(
    book: Gradebook, question: Question, only: int | None = None
) -> Iterator[tuple[int, WrittenStanding]]:
    """Each graded submission's entry id, with its standing on one written question."""
    with book.database.transaction(write=False):
        items = rubric(book.database, question.name)
        settled = _settled_prose(book, question, only)
        rows = book.database.run(
            "SELECT answers.submission, state, answers.digest, answer_digest,"
            " mark, items, adjustment, comment, who, at FROM answers"
            " JOIN submissions ON submissions.id = answers.submission"
            " LEFT JOIN marks ON marks.id = mark"
            " WHERE answers.question = ?1 AND graded AND NOT withdrawn"
            f" AND {'?2 IS NULL' if only is None else 'answers.submission = ?2'}",
            *(question.name, only),
        )

    @cache
    def worth(encoded: str, adjustment: float) -> tuple[tuple[int, ...], tuple[Item, ...], float]:
        ids = decode_items(encoded)
        given = tuple(item for item in items if item.id in ids)
        earned = add_points([adjustment, *(item.points for item in given)])
        return ids, given, min(max(earned, 0.0), question.manual_points)

    name = question.name
    for entry_id, state, digest, marked_digest, key, encoded, adjustment, comment, who, at in rows:
        if key is None:
            free = state == "untouched" or not question.manual_points
            unread = 0.0 if free else settled.get(entry_id)
            yield entry_id, WrittenStanding(name, state, digest, unread)
        else:
            ids, given, points = worth(encoded, adjustment)
            mark = Mark(key, ids, adjustment, comment, who, at)
            stale = marked_digest != digest
            yield entry_id, WrittenStanding(name, state, digest, points, mark, given, stale)
