"""Otter's rules for turning passed cases into points."""

from collections.abc import Collection, Iterable, Sequence

from pengrade.records import Question, Release, Report

# Scores are kept to six decimals, so many thirds of a point can fall this far short of their sum.
_ROUNDING = 1e-4


def add_points(points: Iterable[float]) -> float:
    """The sum as a person would give it: 0.1 and 0.7 make 0.8, where floats make 0.79999."""
    return round(sum(points, 0.0), 6)


def points_text(points: float) -> str:
    """3 for 3.0, and at most two decimals."""
    return f"{round(points, 2) + 0.0:.2f}".rstrip("0").rstrip(".")


def share_points(total: float | None, stated: Sequence[float | None]) -> list[float]:
    """Give each case its points: cases that state none share what the question has left."""
    claimed = sum(points for points in stated if points is not None)
    if total is None:
        total = claimed or 1
    unstated = sum(points is None for points in stated)
    return [(total - claimed) / unstated if points is None else points for points in stated]


def question_score(question: Question, passed: Collection[str]) -> float:
    """The points for passing the cases with these names."""
    if all(case.name in passed for case in question.cases):
        return question.points
    if question.all_or_nothing:
        return 0.0
    return add_points(case.points for case in question.cases if case.name in passed)


def autograded_possible(release: Release) -> float:
    """What the autograded questions are out of, after `points_possible`."""
    return release.points_possible or _raw_possible(release)


def autograded_total(release: Release, report: Report) -> float:
    """The autograded score, after `score_threshold` and `points_possible`."""
    return scaled_points(release, add_points(question.score for question in report.questions))


def scaled_points(release: Release, earned: float) -> float:
    """What the questions' points come to, after `score_threshold` and `points_possible`."""
    possible = _raw_possible(release) or 1
    share = earned / possible
    if release.score_threshold is not None:
        share = float(earned + _ROUNDING >= release.score_threshold * possible)
    return round(share * autograded_possible(release), 6)


def _raw_possible(release: Release) -> float:
    return add_points(question.points for question in release.autograded)
