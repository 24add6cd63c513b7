"""A student's weighted average, without the homeworks whose loss helps them most."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple


class Part(NamedTuple):
    name: str
    # Of the homework's points. Fractions, so that equal choices are seen to be equal.
    share: Fraction
    # Above 0.
    weight: Fraction


def best_average(parts: Sequence[Part], drop: int) -> tuple[Fraction | None, list[str]]:
    """With the names of those dropped. One is always kept, and of equals the earlier is dropped.

    Under weights the lowest share need not be the one to drop. Dinkelbach's method finds the best
    choice without trying each: drop what pulls hardest below the average, until that stops rising.
    """
    if not parts:
        return None, []
    drop, average = min(drop, len(parts) - 1), _average(parts)
    while drop:
        by_pull = sorted((p.weight * (p.share - average), at) for at, p in enumerate(parts))
        better = _average(parts[at] for _, at in by_pull[drop:])
        if better == average:
            return average, [parts[at].name for at in sorted(at for _, at in by_pull[:drop])]
        average = better
    return average, []


def _average(parts: Iterable[Part]) -> Fraction:
    weighted = weights = Fraction()
    for part in parts:
        weighted, weights = weighted + part.share * part.weight, weights + part.weight
    return weighted / weights
