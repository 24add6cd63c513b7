"""A student's standing: the one number that every page and export shows, and its parts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, partial

from msgspec.structs import replace

from pengrade.classroom.copies.listed import undismissed
from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.decisions import (
    SCORE,
    TOTAL,
    Decision,
    histories,
    in_force,
    is_accepted,
    last_words,
)
from pengrade.classroom.gradebook.entries import Entry, Member
from pengrade.classroom.standing.holds import HoldStanding, awarded, hold_standings
from pengrade.classroom.standing.lateness import ON_TIME, LateClock, Lateness, Team
from pengrade.classroom.standing.slip_days import after_slip_days
from pengrade.classroom.standing.written import Rulings, WrittenStanding, by_question
from pengrade.points import add_points, autograded_possible, scaled_points
from pengrade.records import Hold, Record, Release


class Standing(Record, frozen=True, gc=False):
    member: Member
    # The attempt that counts. Teammates share it.
    entry: Entry | None
    # Those in force, by subject.
    decisions: dict[str, Decision]
    # Changes with the work, its result or any decision, so that nobody decides on an old page.
    version: str
    # Before any late penalty, with unmarked answers as 0. None means no score: never upload a 0.
    earned: float | None
    late: Lateness = ON_TIME
    # By autograded question, after awards and overrides. Empty unless graded.
    scores: dict[str, float] = {}
    # Their total, after `points_possible` and `score_threshold`. None unless graded.
    autograded: float | None = None
    # One for each written question, in the release's order. Empty unless graded.
    written: tuple[WrittenStanding, ...] = ()
    holds: tuple[HoldStanding, ...] = ()
    # Why the work seems to come from the master. For staff alone, and never part of the score.
    from_master: str = ""

    @property
    def total(self) -> float | None:
        """What the student gets."""
        if self.earned is None or not self.late.penalty:
            return self.earned
        return round(self.earned - self.late.penalty, 6)

    @property
    def label(self) -> str:
        """What a message calls them: their file, by which a TA finds the work."""
        return (
            self.entry.handin.file if self.entry else str(self.member.student) or self.member.name
        )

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
        return awarded(self.holds)

    @property
    def override(self) -> Decision | None:
        """An override of the total, a zero or an excusal."""
        return self.decisions.get(TOTAL)

    @property
    def overrides(self) -> dict[str, Decision]:
        """By autograded question."""
        return _overrides(self.decisions, self.scores)

    @property
    def excused(self) -> bool:
        return bool(self.override and self.override.kind == "excuse")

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
        """The questions ("total" too) whose mark or decision was given to other work."""
        if is_accepted(self.decisions, "changed"):
            return []
        if self.override:
            return ["total"] if self.override.stale else []
        marks = [each.question for each in self.written if each.stale]
        return marks + [name for name, each in self.overrides.items() if each.stale]

    @property
    def outdated(self) -> bool:
        """Its total rests on another release, or another pengrade, than the class's."""
        if not (self.entry and self.entry.outdated and self.scores) or self.override:
            return False
        return not is_accepted(self.decisions, "outdated")


def total_possible(release: Release) -> float:
    written = (question.manual_points for question in release.written)
    return add_points([autograded_possible(release), *written])


def standings(
    book: Gradebook, only: int | None = None, clock: LateClock | None = None
) -> list[Standing]:
    """Everyone's, in the order of `members`, or those of the students for whom `only` counts."""
    with book.database.transaction(write=False):
        clock = clock or LateClock.of(book)
        rows = before_slip_days(book, only, clock)
        slipped = after_slip_days(book, rows, clock, before_slip_days)
    return [replace(r, late=slipped[r.member.id]) if r.member.id in slipped else r for r in rows]


def standing_of(book: Gradebook, student: int, clock: LateClock | None = None) -> Standing | None:
    with book.database.transaction(write=False):
        for member in book.members(student=student):
            if member.counted is None:
                return _without_work(member, histories(book.database, [student])[student])
            rows = standings(book, member.counted, clock)
            return next(row for row in rows if row.member.id == student)
    return None


def one_for_each_attempt(rows: Iterable[Standing]) -> Iterator[tuple[Entry, Standing]]:
    """The attempts that count, a team's once."""
    seen = set()
    for row in rows:
        if row.entry and row.entry.id not in seen:
            seen.add(row.entry.id)
            yield row.entry, row


def before_slip_days(book: Gradebook, only: int | None, clock: LateClock) -> list[Standing]:
    if only is None:
        members, counting = book.database.kept(
            "class", lambda: (book.members(), book.entries()), "work", basis=book.release_digest
        )
    else:
        members, counting = book.members(entry=only), book.entries(only)
    ids = [each.id for each in members]
    history = last_words(book.database) if only is None else histories(book.database, ids)
    entries = {entry.id: entry for entry in counting}
    decided = {m.id: in_force(history[m.id]) if m.id in history else {} for m in members}
    teams: dict[int | None, list[tuple[Member, dict[str, Decision]]]] = defaultdict(list)
    rulings = {}
    for member in members:
        teams[member.counted].append((member, decided[member.id]))
        if member.counted and decided[member.id]:
            ruled = Rulings.of(entries[member.counted], decided[member.id])
            if any(ruled):
                rulings[member.counted] = ruled
    scorer = _Scorer(book, clock, only, rulings)
    rows = []
    for member in members:
        past = history.get(member.id, [])
        if member.counted is None:
            rows.append(_without_work(member, past))
        else:
            entry = entries[member.counted]
            version = f"{_last(past)} {entry.id} {entry.graded_at} {member.attempts}"
            rows.append(
                scorer.standing(member, entry, decided[member.id], version, teams[entry.id])
            )
    return rows


def _without_work(member: Member, history: list[Decision]) -> Standing:
    decided = in_force(history)
    earned = decided[TOTAL].points if TOTAL in decided else None
    return Standing(member, None, decided, str(_last(history)), earned)


def _last(history: list[Decision]) -> int:
    return history[-1].id if history else 0


class _Scorer:
    def __init__(
        self, book: Gradebook, clock: LateClock, only: int | None, rulings: dict[int, Rulings]
    ) -> None:
        release = book.release
        self._book, self._clock, self._possible = book, clock, total_possible(release)
        self._worth = {question.name: float(question.points) for question in release.autograded}
        self._scaled = cache(lambda earned: scaled_points(release, earned))
        self._from_master = undismissed(book, only)
        basis = book.release_digest, rulings
        read = partial(by_question, book, release.written, only, rulings)
        answers = (
            read() if only else book.database.kept("answers", read, "work", "answers", basis=basis)
        )
        # Work graded before a release added a question has no answer to it yet.
        self._answers = [
            (found, WrittenStanding(name, "unlocated", "", None)) for name, found in answers.items()
        ]

    def standing(
        self, member: Member, entry: Entry, decided: dict[str, Decision], version: str, team: Team
    ) -> Standing:
        scores, worth = entry.summary.scores, self._worth
        answers: tuple[WrittenStanding, ...] = ()
        holds: tuple[HoldStanding, ...] = ()
        autograded = earned = None
        if entry.summary.status == "graded":
            answers = tuple([found.get(entry.id, absent) for found, absent in self._answers])
            if entry.summary.holds:
                marked = {answer.question for answer in answers if not answer.waiting}
                holds = tuple(hold_standings(entry, decided, marked))
            if decided or entry.outdated:
                given = {name: worth[name] for name in awarded(holds) & worth.keys()}
                given |= {name: each.value for name, each in _overrides(decided, scores).items()}
                scores = {name: given.get(name, scores[name]) for name in scores if name in worth}
            autograded = self._scaled(add_points(scores.values()))
            earned = add_points([autograded, *[answer.points or 0 for answer in answers]])
        if TOTAL in decided:
            earned = decided[TOTAL].points
        elif member.doubt == "tie":
            earned = None
        late = ON_TIME
        if earned is not None and (earned or TOTAL not in decided):
            timed = entry if member.timed == entry.id else self._book.entry(member.timed or 0)
            late = self._clock.charged(
                self._clock.days(timed or entry, team), earned, self._possible
            )
        parts = scores, autograded, answers, holds
        copied = self._from_master.get(entry.id, "")
        return Standing(member, entry, decided, version, earned, late, *parts, copied)


def _overrides(decided: dict[str, Decision], scores: dict[str, float]) -> dict[str, Decision]:
    named = (
        (key.removeprefix(SCORE), each) for key, each in decided.items() if key.startswith(SCORE)
    )
    return {name: each for name, each in named if name in scores}
