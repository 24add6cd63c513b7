"""Score every pair of students, a question at a time, by the rarity of what they share."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Floats = NDArray[np.float32]
Integers = NDArray[np.int64]

# Pairs that are scored at once, which bounds the memory.
_BLOCK_PAIRS = 250_000
# A phrase that this share of the class has is quicker to count in a dense matrix.
_DENSE_SHARE = 0.03
PARTNERS = 10


# docs/benchmarks.md says what these were tuned on.
# Students who share this much of their code, or of their prose, are a *family*.
_FAMILY_SHARE = 0.8
# Code that is less alike than this gives no evidence.
_CODE_FLOOR = 0.4
# What identical code of this many tokens scores if nobody else has it, and the most that count.
_CODE_SCORE, _TOKENS, _MOST_TOKENS = 2, 30, 80
_WRONG_FACTOR = 1.5
# A match is less rare for each family that has this much of it. Shares are counted in steps.
_ABOUT_AS_MUCH, _STEPS, _RARITY_POWER = 0.8, 100, 1.4
# A reason says that someone else gave an answer only if they have this much of it.
_AS_MUCH = 0.9
# What prose scores at each likeness of its words, once they have this weight. Shared ideas give a
# little, and shared sentences much. Less than the least weight is a scrap, and gives nothing.
_PROSE_LIKENESS, _PROSE_SCORES = (0.3, 0.7, 0.9), (0, 3, 6)
_PROSE_WEIGHTS = (2, 6)
# By whether it is code: the likenesses between which an answer turns from one's own into a match,
# and how fast trust in a pair's code falls as their own answers grow alike.
_MATCHING = {True: (0.6, 0.9), False: (0.3, 0.5)}
_HABIT_RATES, _LEAST_TRUST = {True: 4.5, False: 9}, 0.25
# Honest students differ somewhere. So as the mean likeness of two students' code rises from this
# to 1, it is counted once more, if both have this many answers.
_BROADLY_ALIKE, _BROAD_ANSWERS = 0.95, 6
# With this many families, a pair is flagged from this score: among few, a common answer can look
# rare. No pair's score moves it, or copies would hide each other.
_FAMILIES, _BARS = (2, 10, 30), (13, 9, 7.5)
# With fewer than this, every pair's reasons say that the class is small.
_FEW_FAMILIES = 12
# In a larger class than this, there are more pairs to be alike by chance, so that score rises.
_LARGE_CLASS = 50


class Answers(NamedTuple):
    """One part of the homework, by student."""

    phrases: Sequence[Integers]
    tokens: Integers
    is_wrong: NDArray[np.bool_]
    is_code: bool


class Scored(NamedTuple):
    first: int
    second: int
    score: float
    # By part: the evidence, how alike the answers are, and how many others have as much of them.
    evidence: Floats
    likeness: Floats
    others: Integers
    # What their code's evidence is multiplied by. Like habits lower it.
    trust: float


class Weighed(NamedTuple):
    # The likeliest first.
    pairs: list[Scored]
    # The score that stands out.
    bar: float
    # Too few have worked apart to show what is rare.
    is_small: bool


class _Compared(NamedTuple):
    """Some students' answers to one part, against everyone's."""

    evidence: Floats
    # The share of the lesser answer that the other has, since the rest of code may be padding.
    contained: Floats
    # This is 1 only if neither has more.
    likeness: Floats
    # The weight that they share.
    shared: Floats


class _Overlap:
    """For some students and all, the weight of the phrases that they share."""

    def __init__(self, held: sparse.csr_array, weights: Floats) -> None:
        holders = np.bincount(held.indices, minlength=held.shape[1])
        self.sizes = (held @ weights).astype(np.float32)
        is_dense = holders > max(1, _DENSE_SHARE * held.shape[0])
        rooted = held @ sparse.diags_array(np.sqrt(weights), dtype=np.float32)
        self._dense = rooted[:, is_dense].toarray()
        self._sparse = rooted[:, (holders > 1) & ~is_dense].tocsr()
        self._transposed = self._sparse.T.tocsr()

    def shared(self, rows: slice) -> Floats:
        found: Floats = self._dense[rows] @ self._dense.T
        found += (self._sparse[rows] @ self._transposed).toarray()
        return found


def _matrix(phrases: Sequence[Integers]) -> sparse.csr_array:
    distinct, columns = np.unique(np.concatenate(phrases), return_inverse=True)
    starts = np.cumsum([0, *map(len, phrases)])
    ones = np.ones(len(columns), np.float32)
    return sparse.csr_array((ones, columns, starts), shape=(len(phrases), len(distinct)))


def _blocks(count: int) -> Iterator[slice]:
    step = max(1, _BLOCK_PAIRS // count)
    return (slice(start, min(start + step, count)) for start in range(0, count, step))


def _families(held: sparse.csr_array) -> Integers:
    """For each student, the first one whose work is nearly the same as theirs."""
    overlap, count = _Overlap(held, np.ones(held.shape[1], np.float32)), held.shape[0]
    heads = np.arange(count)
    for rows in _blocks(count):
        near = overlap.shared(rows) > _FAMILY_SHARE * np.maximum(
            overlap.sizes[rows, None], overlap.sizes
        )
        for student, row in enumerate(near, rows.start):
            if heads[student] == student:
                row[: student + 1] = False
                heads[row & (heads == np.arange(count))] = student
    return heads


def _rarity(held: sparse.csr_array, heads: Integers) -> Floats:
    """A family counts as one holder, so that a ring cannot make its own phrases common."""
    count = len(heads)
    members = sparse.csr_array((np.ones(count), (heads, np.arange(count))), shape=(count, count))
    holders = np.bincount((members @ held).indices, minlength=held.shape[1])
    return _surprise((holders - 1).astype(np.float32), heads)


def _surprise(holders: Floats, heads: Integers) -> Floats:
    """From 1 for what a student shares with one family, to nearly 0 for what all of them have."""
    families = max(int(np.count_nonzero(heads == np.arange(len(heads)))), 2)
    return _ramp(np.log(families / np.maximum(holders, 1)), 0, math.log(families))


def weigh(parts: Sequence[Answers], count: int, apart: Callable[[int], Sequence[int]]) -> Weighed:
    """The first `count` students' likeliest pairs.

    `apart` gives those with whom a student makes no pair. The last of all is the solution, whose
    pair with each student is always given.
    """
    held = [(_matrix(part.phrases), part.is_code) for part in parts]
    families = {
        kind: _families(sparse.hstack([each for each, own in held if own == kind], format="csr"))
        for kind in {part.is_code for part in parts}
    }
    overlaps = [_Overlap(each, _rarity(each, families[kind])) for each, kind in held]
    heads = np.minimum.reduce(list(families.values()))
    found: dict[tuple[int, int], Scored] = {}
    for rows in _blocks(len(heads)):
        if rows.start >= count:
            break
        compared = [
            _compared(part, each, rows, families[part.is_code])
            for part, each in zip(parts, overlaps, strict=True)
        ]
        totals, trusts = _totals(parts, compared, rows)
        tables = [np.stack(each, axis=1) for each in zip(*compared, strict=True)]
        students = zip(range(rows.start, count), totals, trusts, *tables, strict=False)
        for student, scores, trust, evidence, _, alike, shared in students:
            scores[[student, *apart(student)]] = 0
            shared[:, student] = 0
            best = np.argsort(-scores, kind="stable")[:PARTNERS]
            for other in [*best[scores[best] > 0].tolist(), len(heads) - 1]:
                key, score = (min(student, other), max(student, other)), float(scores[other])
                # Padding gives others more to share, so the rarer of the two sides is kept.
                if key not in found or round(score, 2) > found[key].score:
                    as_much = shared[:, :-1] >= _AS_MUCH * shared[:, other, None]
                    others = np.count_nonzero(as_much, axis=1) - (other < len(heads) - 1)
                    told = evidence[:, other].copy(), alike[:, other].copy(), others
                    found[key] = Scored(*key, round(score, 2), *told, float(trust[other]))
    ranked = sorted(found.values(), key=lambda each: (-each.score, each[:2]))
    with_work = np.flatnonzero(sum(part.tokens[:-1] for part in parts))
    writers = len(set(heads[with_work]))
    bar = np.interp(writers, _FAMILIES, _BARS) + math.log(max(writers / _LARGE_CLASS, 1))
    return Weighed(ranked, round(float(bar), 1), writers < _FEW_FAMILIES)


def _compared(part: Answers, overlap: _Overlap, rows: slice, heads: Integers) -> _Compared:
    shared, sizes = overlap.shared(rows), np.maximum(overlap.sizes, 1e-6)
    own = sizes[rows, None]
    likeness = shared / np.sqrt(own * sizes)
    if not part.is_code:
        evidence = np.interp(likeness, _PROSE_LIKENESS, _PROSE_SCORES).astype(np.float32)
        return _Compared(evidence * _ramp(shared, *_PROSE_WEIGHTS), likeness, likeness, shared)
    contained = shared / np.minimum(own, sizes)
    tokens = (np.minimum(part.tokens, _MOST_TOKENS) / _TOKENS).astype(np.float32)
    length = np.minimum(tokens[rows, None], tokens)
    # There are many more ways to be wrong than right, so even a short mistake tells.
    wrong = part.is_wrong[rows, None] & part.is_wrong
    length[wrong] = _WRONG_FACTOR * np.maximum(length[wrong], 1)
    # Common phrases can make a rare answer, and rare ones a common answer, so the whole is counted.
    rarity = _surprise(_as_close(shared / own, rows, heads), heads) ** _RARITY_POWER
    evidence = _ramp(contained, _CODE_FLOOR, 1) * _CODE_SCORE * np.sqrt(length) * rarity
    return _Compared(evidence, contained, likeness, shared)


def _as_close(shares: Floats, rows: slice, heads: Integers) -> Floats:
    """For each pair, how many families have as much of the first's answer as the second has."""
    is_kin = heads[rows, None] == heads
    votes = np.where(is_kin, 0, 1 / np.bincount(heads)[heads])
    starts = np.arange(len(shares))[:, None] * (_STEPS + 1)
    steps = (shares * _STEPS).astype(np.int64) + starts
    counts = np.bincount(steps.ravel(), votes.ravel(), len(shares) * (_STEPS + 1))
    at_least = counts.reshape(len(shares), -1)[:, ::-1].cumsum(axis=1, dtype=np.float32)[:, ::-1]
    least = (shares * (_ABOUT_AS_MUCH * _STEPS)).astype(np.int64) + starts
    return np.asarray(at_least.ravel()[least] + is_kin, np.float32)


def _totals(
    parts: Sequence[Answers], compared: Sequence[_Compared], rows: slice
) -> tuple[Floats, Floats]:
    """Each pair's score, and what its code's evidence is multiplied by.

    Two people of like habits are a little alike everywhere, and so match here and there by chance.
    A copier's own answers are no more like the source's than anyone's are.
    """
    evidence, habit, contained, answered = (
        {kind: np.zeros_like(compared[0].shared) for kind in (True, False)} for _ in range(4)
    )
    for part, each in zip(parts, compared, strict=True):
        kind, both = part.is_code, (part.tokens[rows, None] > 0) & (part.tokens > 0)
        own = both * (1 - _ramp(each.contained, *_MATCHING[kind]))
        evidence[kind] += each.evidence
        habit[kind] += own * each.likeness
        contained[kind] += each.contained
        answered[kind] += both
    alike = sum(rate * habit[kind] / (answered[kind] + 1) for kind, rate in _HABIT_RATES.items())
    mean = contained[True] / np.maximum(answered[True], _BROAD_ANSWERS)
    broad = _ramp(np.asarray(mean, np.float32), _BROADLY_ALIKE, 1)
    trust = np.maximum(np.exp(-alike), _LEAST_TRUST) + broad
    return trust * evidence[True] + evidence[False], trust


def _ramp(values: Floats, start: float, end: float) -> Floats:
    return np.clip((values - start) / (end - start), 0, 1)
