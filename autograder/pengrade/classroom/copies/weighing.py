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
# A phrase's weight falls with the share of other families that have it, and with their number.
_SHARE_POWER, _COUNT_POWER = 3, 0.75
# In a class of this size, a phrase that nobody else has is trusted half as much as in a large one.
_SMALL_CLASS = 5
# Answers that are less alike than this give no evidence.
_CODE_FLOOR, _PROSE_FLOOR = 0.4, 0.1
# Identical code of this many tokens, and of this weight in phrases, scores 1.
_TOKENS, _WEIGHT = 30, 20
# Beyond this many tokens, only the weight adds to it.
_MOST_TOKENS = 80
_WRONG_FACTOR = 1.5
# Identical prose scores this much, once it has this weight.
_PROSE_SCORE, _PROSE_WEIGHT = 12, 30
# Honest students differ somewhere. So as the mean likeness of two students' code rises from this
# to 1, their score doubles, if both have this many answers.
_BROADLY_ALIKE, _BROAD_ANSWERS = 0.8, 6
# A pair is flagged from this score, or from this many times the usual score of nearest partners.
_LEAST_BAR, _BAR_FACTOR = 7.5, 4.5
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
    # By part: the evidence, how alike the answers are, and how many others' are as near.
    evidence: Floats
    likeness: Floats
    others: Integers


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
    by_family = members @ held
    families = np.count_nonzero(np.diff(by_family.indptr))
    holders = np.bincount(by_family.indices, minlength=held.shape[1])
    others = np.maximum(holders - 2, 0)
    weights = (1 - others / max(families - 1, 1)) ** _SHARE_POWER / (others + 1) ** _COUNT_POWER
    return np.asarray(weights * families / (families + _SMALL_CLASS), np.float32)


def weigh(
    parts: Sequence[Answers], count: int, apart: Callable[[int], Sequence[int]]
) -> tuple[list[Scored], float]:
    """The first `count` students' likeliest pairs, best first, and the score that stands out.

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
    is_code = np.array([part.is_code for part in parts])
    sizes = np.maximum(np.array([each.sizes for each in overlaps])[is_code], 1e-6)
    tokens, nearest = np.array([part.tokens for part in parts])[is_code], []
    for rows in _blocks(len(heads)):
        if rows.start >= count:
            break
        both = [_evidence(part, each, rows) for part, each in zip(parts, overlaps, strict=True)]
        evidence, likeness = (np.stack(each, axis=1) for each in zip(*both, strict=True))
        for student, own, alike in zip(range(rows.start, count), evidence, likeness, strict=False):
            answered = np.count_nonzero(tokens[tokens[:, student] > 0], axis=0)
            mean = alike[is_code].sum(axis=0) / np.maximum(answered, _BROAD_ANSWERS)
            scores = own.sum(axis=0) * np.interp(mean, [_BROADLY_ALIKE, 1], [1, 2])
            scores[[student, *apart(student)]] = 0
            if heads[student] == student:
                nearest.append(scores[heads != student].max(initial=0))
            # In words, code is "the same" only if neither answer has more.
            ratio = sizes / sizes[:, student, None]
            alike[is_code] *= np.sqrt(np.minimum(ratio, 1 / ratio))
            alike[:, student] = 0
            best = np.argsort(-scores, kind="stable")[:PARTNERS]
            for other in [*best[scores[best] > 0].tolist(), len(heads) - 1]:
                key = min(student, other), max(student, other)
                if key not in found:
                    others = np.count_nonzero(alike >= 0.9 * alike[:, other, None], axis=1) - 1
                    by_part = own[:, other].copy(), alike[:, other].copy(), others
                    found[key] = Scored(*key, round(float(scores[other]), 2), *by_part)
    # In a handful of students, the usual partner may well be a copy.
    usual = float(np.median(nearest)) if len(nearest) > _SMALL_CLASS else 0
    ranked = sorted(found.values(), key=lambda each: (-each.score, each[:2]))
    least = _LEAST_BAR + math.log(max(len(heads) / _LARGE_CLASS, 1))
    return ranked, round(max(least, _BAR_FACTOR * usual), 1)


def _evidence(part: Answers, overlap: _Overlap, rows: slice) -> tuple[Floats, Floats]:
    """The evidence that two answers give, and the share of their weight that is common."""
    shared, sizes = overlap.shared(rows), np.maximum(overlap.sizes, 1e-6)
    # What one piece of code has beyond the other may be padding, so it does not count against them.
    own = sizes[rows, None]
    likeness = shared / (np.minimum(own, sizes) if part.is_code else np.sqrt(own * sizes))
    floor = _CODE_FLOOR if part.is_code else _PROSE_FLOOR
    evidence = np.maximum(likeness - floor, 0) / (1 - floor)
    if not part.is_code:
        return evidence * _PROSE_SCORE * np.minimum(shared / _PROSE_WEIGHT, 1), likeness
    tokens = (np.minimum(part.tokens, _MOST_TOKENS) / _TOKENS).astype(np.float32)
    length = np.minimum(tokens[rows, None], tokens)
    # There are many more ways to be wrong than right, so even a short mistake tells.
    wrong = part.is_wrong[rows, None] & part.is_wrong
    length[wrong] = _WRONG_FACTOR * np.maximum(length[wrong], 1)
    return evidence * np.sqrt(shared / _WEIGHT) * length, likeness
