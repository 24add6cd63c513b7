"""Where each submission stands: results, marks and overrides added up, for review and export."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Literal

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.entries import Entry, Item, Mark, Override
from pengrade.classroom.gradebook.marks import decode_items
from pengrade.classroom.gradebook.overrides import override_history
from pengrade.classroom.gradebook.rubric import rubric
from pengrade.points import add_points, autograded_possible, scaled_points
from pengrade.records import Question, Record, Release


class WrittenStanding(Record, frozen=True, gc=False):
    question: str
    state: Literal["answered", "untouched", "unlocated"]
    # Identical answers share it.
    digest: str
    # None until it is marked. An untouched answer has 0 with no mark.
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


class Standing(Record, frozen=True, gc=False):
    entry: Entry
    # By autograded question, after overrides. Empty unless graded.
    scores: dict[str, float]
    # Their total, after `points_possible` and `score_threshold`. None unless graded.
    autograded: float | None
    # One for each written question, in the release's order. Empty unless graded.
    written: tuple[WrittenStanding, ...]
    # Those in force, by question. The one under "" replaces the total.
    overrides: dict[str, Override]
    # Before any late penalty, with unmarked answers as 0. None means no score: never upload a 0.
    total: float | None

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

    names = {question.name for question in book.release.autograded}
    rows = []
    for entry in entries:
        latest = {each.question: each for each in history.get(entry.id, ())}
        points = {name: each.points for name, each in latest.items() if each.points is not None}
        scores = entry.summary.scores
        if points or entry.outdated:
            scores = {name: points.get(name, scores[name]) for name in scores if name in names}
        answers = tuple(written[entry.id])
        autograded = total = None
        if entry.summary.status == "graded":
            autograded = scaled(add_points(scores.values()))
            total = add_points([autograded, *(answer.points or 0 for answer in answers)])
        overrides = {name: latest[name] for name in points if not name or name in scores}
        rows.append(Standing(entry, scores, autograded, answers, overrides, points.get("", total)))
    return rows


def written_standings(
    book: Gradebook, question: Question, only: int | None = None
) -> Iterator[tuple[int, WrittenStanding]]:
    """Each graded submission's entry id, with its standing on one written question."""
    with book.database.transaction(write=False):
        items = rubric(book.database, question.name)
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
            yield entry_id, WrittenStanding(name, state, digest, 0.0 if free else None)
        else:
            ids, given, points = worth(encoded, adjustment)
            mark = Mark(key, ids, adjustment, comment, who, at)
            stale = marked_digest != digest
            yield entry_id, WrittenStanding(name, state, digest, points, mark, given, stale)
