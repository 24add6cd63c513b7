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
# Code that is less alike than this gives no evidence.
_CODE_FLOOR = 0.4
# Several matches tell more than one long one, so each answer's evidence is raised to this power.
_CODE_POWER = 0.75
# Identical code of this many tokens, and of this weight in phrases, scores 1.
_TOKENS, _WEIGHT = 30, 20
# Beyond this many tokens, only the weight adds to it.
_MOST_TOKENS = 80
_WRONG_FACTOR = 1.5
# What prose scores at each likeness of its words, once they have this weight. Shared ideas give a
# little, and shared sentences much. Less than the least weight is a scrap, and gives nothing.
_PROSE_LIKENESS, _PROSE_SCORES = (0.3, 0.7, 0.9), (0, 2, 6)
_PROSE_WEIGHTS = (1, 3)
# Honest students differ somewhere. So as the mean likeness of two students' code rises from this
# to 1, their score doubles, if both have this many answers.
_BROADLY_ALIKE, _BROAD_ANSWERS = 0.8, 6
# With this many families, a pair is flagged from this score: among few, a common answer can look
# rare. No pair's score moves it, or copies would hide each other.
_FAMILIES, _BARS = (2, 10, 30), (14.5, 10, 7.5)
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


class Weighed(NamedTuple):
    # The likeliest first.
    pairs: list[Scored]
    # The score that stands out.
    bar: float
    # Too few have worked apart to show what is rare.
    is_small: bool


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
    is_code = np.array([part.is_code for part in parts])
    sizes = np.maximum(np.array([each.sizes for each in overlaps])[is_code], 1e-6)
    tokens = np.array([part.tokens for part in parts])[is_code]
    for rows in _blocks(len(heads)):
        if rows.start >= count:
            break
        by_part = [_evidence(part, each, rows) for part, each in zip(parts, overlaps, strict=True)]
        tables = [np.stack(each, axis=1) for each in zip(*by_part, strict=True)]
        for student, own, alike, shared in zip(range(rows.start, count), *tables, strict=False):
            answered = np.count_nonzero(tokens[tokens[:, student] > 0], axis=0)
            mean = alike[is_code].sum(axis=0) / np.maximum(answered, _BROAD_ANSWERS)
            scores = own.sum(axis=0) * np.interp(mean, [_BROADLY_ALIKE, 1], [1, 2])
            scores[[student, *apart(student)]] = 0
            # In words, code is "the same" only if neither answer has more.
            ratio = sizes / sizes[:, student, None]
            alike[is_code] *= np.sqrt(np.minimum(ratio, 1 / ratio))
            shared[:, student] = 0
            best = np.argsort(-scores, kind="stable")[:PARTNERS]
            for other in [*best[scores[best] > 0].tolist(), len(heads) - 1]:
                key = min(student, other), max(student, other)
                if key not in found:
                    as_much = shared[:, :-1] >= 0.9 * shared[:, other, None]
                    others = np.count_nonzero(as_much, axis=1) - (other < len(heads) - 1)
                    told = own[:, other].copy(), alike[:, other].copy(), others
                    found[key] = Scored(*key, round(float(scores[other]), 2), *told)
    ranked = sorted(found.values(), key=lambda each: (-each.score, each[:2]))
    with_work = np.flatnonzero(sum(part.tokens[:-1] for part in parts))
    writers = len(set(heads[with_work]))
    bar = np.interp(writers, _FAMILIES, _BARS) + math.log(max(writers / _LARGE_CLASS, 1))
    return Weighed(ranked, round(float(bar), 1), writers < _FEW_FAMILIES)


def _evidence(part: Answers, overlap: _Overlap, rows: slice) -> tuple[Floats, Floats, Floats]:
    """The evidence that two answers give, how alike they are, and the weight that they share."""
    shared, sizes = overlap.shared(rows), np.maximum(overlap.sizes, 1e-6)
    # What one piece of code has beyond the other may be padding, so it does not count against them.
    own = sizes[rows, None]
    likeness = shared / (np.minimum(own, sizes) if part.is_code else np.sqrt(own * sizes))
    if not part.is_code:
        evidence = np.interp(likeness, _PROSE_LIKENESS, _PROSE_SCORES)
        evidence *= np.interp(shared, _PROSE_WEIGHTS, (0, 1))
        return evidence.astype(np.float32), likeness, shared
    excess = np.maximum(likeness - _CODE_FLOOR, 0) / (1 - _CODE_FLOOR)
    tokens = (np.minimum(part.tokens, _MOST_TOKENS) / _TOKENS).astype(np.float32)
    length = np.minimum(tokens[rows, None], tokens)
    # There are many more ways to be wrong than right, so even a short mistake tells.
    wrong = part.is_wrong[rows, None] & part.is_wrong
    length[wrong] = _WRONG_FACTOR * np.maximum(length[wrong], 1)
    return (excess * np.sqrt(shared / _WEIGHT) * length) ** _CODE_POWER, likeness, shared
