"""The class in figures: its size, scores, questions, marking and common mistakes."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean, median
from typing import NamedTuple

from pengrade.classroom.standing.totals import Standing, one_for_each_attempt, total_possible
from pengrade.points import autograded_possible
from pengrade.records import Release

_MOST_BARS = 26


class HeadCount(NamedTuple):
    """Of students, so that each of a team counts."""

    students: int
    handed_in: int
    graded: int
    excused: int
    # Attempts that count, of which a team has one.
    submissions: int
    # Hand-ins that match nobody on the roster. None of the counts above has them.
    unmatched: int


class Marking(NamedTuple):
    question: str
    # Of answers, of which a team has one.
    left: int
    answers: int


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


def head_count(everyone: Sequence[Standing]) -> HeadCount:
    rows = [row for row in everyone if row.member.listed] or everyone
    entries = [row.entry for row in rows if row.entry]
    graded = sum(entry.summary.status == "graded" for entry in entries)
    excused = sum(row.excused for row in rows)
    submissions, unmatched = len({each.id for each in entries}), len(everyone) - len(rows)
    return HeadCount(len(rows), len(entries), graded, excused, submissions, unmatched)


def marking_left(release: Release, rows: Sequence[Standing]) -> list[Marking]:
    answers = [row.written for _, row in one_for_each_attempt(rows) if row.written]
    return [
        Marking(question.name, sum(each[place].waiting for each in answers), len(answers))
        for place, question in enumerate(release.written)
    ]


def distribution(release: Release, rows: Sequence[Standing]) -> Distribution | None:
    """Of the students who handed something in and have a score. A zero for no work is left out."""
    rows = [row for row in rows if row.entry and row.total is not None]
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
        for question_and_hint in row.entry.summary.mistakes if row.entry else ():
            told[question_and_hint].append(row.member.id)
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
