"""The class in figures: scores, questions, common mistakes, and who needs a person."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from statistics import fmean, median
from typing import NamedTuple

from pengrade.classroom.standing.totals import Standing, total_possible
from pengrade.points import autograded_possible
from pengrade.records import Release

_MOST_BARS = 26


class Concern(NamedTuple):
    title: str
    # Why a submission is on this list, or "" if it is not.
    reason: Callable[[Standing], str]


def _cause(status: str) -> Callable[[Standing], str]:
    def reason(standing: Standing) -> str:
        summary = standing.entry.summary
        return summary.cause or status if summary.status == status and not standing.override else ""

    return reason


def _listed(opening: str, names: Sequence[str]) -> str:
    return f"{opening} {', '.join(names)}" if names else ""


def _unlocated(standing: Standing) -> str:
    lost = [each.question for each in standing.written if each.state == "unlocated"]
    return _listed("Look for", [name for name in lost if name in standing.unmarked])


def _outdated(standing: Standing) -> str:
    return "Run `pengrade grade` on it again." if standing.entry.outdated else ""


def _blank(standing: Standing) -> str:
    return "This may be the wrong copy." if standing.entry.summary.blank else ""


CONCERNS = {
    "fault": Concern("The grader failed", _cause("fault")),
    "ungradable": Concern("Could not be graded", _cause("ungradable")),
    "held": Concern("Held", lambda each: "; ".join(hold.reason for hold in each.held)),
    "blank": Concern("Nothing answered", _blank),
    "suspicious": Concern("Suspicious", lambda each: " ".join(each.entry.summary.suspicions)),
    "changed": Concern("Changed since marked", lambda each: _listed("Check", each.stale)),
    "unlocated": Concern("Written answer not found", _unlocated),
    "outdated": Concern("Graded with an earlier release or pengrade", _outdated),
    "repaired": Concern("Repaired", lambda each: " ".join(each.entry.summary.repairs)),
}


class Distribution(NamedTuple):
    # Until the marking is done, totals would only show how far it has got.
    code_only: bool
    possible: float
    mean: float
    median: float
    # Each bar's lowest score and its count.
    bars: list[tuple[float, int]]
    step: float


class Difficulty(NamedTuple):
    question: str
    written: bool
    possible: float
    mean: float
    # The share of students with every point.
    full: float


class Mistake(NamedTuple):
    question: str
    hints: list[str]
    students: int


def distribution(release: Release, rows: Sequence[Standing]) -> Distribution | None:
    code_only = bool(release.autograded) and any(row.unmarked for row in rows)
    possible = autograded_possible(release) if code_only else total_possible(release)
    found = (row.autograded if code_only else row.total for row in rows)
    scores = [score for score in found if score is not None]
    if not scores:
        return None
    step = max(1, math.ceil(possible / (_MOST_BARS - 1)))
    counts = Counter(int(min(score, possible) // step) for score in scores)
    bars = [(float(bar * step), counts[bar]) for bar in range(int(possible // step) + 1)]
    return Distribution(code_only, possible, fmean(scores), median(scores), bars, step)


def difficulties(release: Release, rows: Sequence[Standing]) -> list[Difficulty]:
    """In the homework's order. A written question joins once a person has marked some of it."""
    found = []
    for question in release.questions:
        name = question.name
        if code := [row.scores[name] for row in rows if name in row.scores]:
            found.append(_difficulty(name, False, question.points, code))
        if question.manual:
            place = release.written.index(question)
            answers = [row.written[place] for row in rows if row.written]
            if any(answer.points is None for answer in answers):
                # Blank answers get their zeros first, and would make the question look hard.
                answers = [answer for answer in answers if answer.mark]
            if marked := [answer.points or 0 for answer in answers]:
                found.append(_difficulty(name, True, question.manual_points, marked))
    return found


def _difficulty(name: str, written: bool, possible: float, scores: list[float]) -> Difficulty:
    full = sum(score >= possible for score in scores) / len(scores)
    return Difficulty(name, written, possible, fmean(scores), full)


def common_mistakes(rows: Sequence[Standing]) -> list[Mistake]:
    """Commonest first. A question's hints that went to the very same students are one mistake."""
    told = defaultdict(list)
    for row in rows:
        for question_and_hint in row.entry.summary.mistakes:
            told[question_and_hint].append(row.entry.id)
    hints = defaultdict(list)
    for (question, hint), students in told.items():
        hints[question, tuple(students)].append(hint)
    found = (
        Mistake(question, _without_longer_forms(said), len(students))
        for (question, students), said in hints.items()
    )
    return sorted(found, key=lambda mistake: -mistake.students)


def _without_longer_forms(hints: list[str]) -> list[str]:
    """A public test may add its inputs to a hint. The plain form takes that one's place."""
    plain = (min((each for each in hints if hint.startswith(each)), key=len) for hint in hints)
    return list(dict.fromkeys(plain))


def concerning(concern: Concern, rows: Sequence[Standing]) -> list[tuple[Standing, str]]:
    return [(row, reason) for row in rows if (reason := concern.reason(row))]
