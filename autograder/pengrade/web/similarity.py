"""An order for texts in which similar ones come together."""

import string
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
Rows = NDArray[np.intp]

_VOCABULARY = 400
# Comparing every pair is quadratic, so it is done only within blocks of this size.
_BLOCK = 256
_PUNCTUATION = str.maketrans(string.punctuation, " " * len(string.punctuation))


def similar_together(texts: Sequence[str]) -> list[int]:
    """The texts' indexes, each followed by the most similar one left in its block."""
    if not texts:
        return []
    vectors = _tf_idf(texts)
    blocks = _blocks(vectors, np.arange(len(texts)))
    return [int(rows[step]) for rows in blocks for step in _tour(vectors[rows])]


def _tf_idf(texts: Sequence[str]) -> Vectors:
    words = [set(text.casefold().translate(_PUNCTUATION).split()) for text in texts]
    counts = Counter(chain.from_iterable(words))
    vocabulary = sorted(counts, key=lambda word: (-counts[word], word))[:_VOCABULARY]
    column = {word: index for index, word in enumerate(vocabulary)}
    vectors = np.zeros((len(texts), len(vocabulary)), np.float32)
    for row, present in zip(vectors, words, strict=True):
        row[[column[word] for word in present if word in column]] = 1
    vectors *= np.log1p(len(texts) / vectors.sum(axis=0))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9
    return vectors


def _blocks(vectors: Vectors, rows: Rows) -> Iterator[Rows]:
    """Split along the direction of most variance, at the widest gap near the middle."""
    if len(rows) <= _BLOCK:
        yield rows
        return
    centred = vectors[rows] - vectors[rows].mean(axis=0)
    position = centred @ centred[0]
    for _ in range(6):
        position = centred @ (position @ centred)
        position /= np.linalg.norm(position) + 1e-9
    order = np.argsort(position, kind="stable")
    margin = len(rows) // 4
    cut = margin + 1 + int(np.diff(position[order][margin:-margin]).argmax())
    yield from _blocks(vectors, rows[order[:cut]])
    yield from _blocks(vectors, rows[order[cut:]])


def _tour(vectors: Vectors) -> Iterator[int]:
    """From the most typical text, to its nearest neighbour not yet visited, and so on."""
    likeness = vectors @ vectors.T
    here = int(likeness.sum(axis=1).argmax())
    for _ in vectors:
        yield here
        likeness[:, here] = -1
        here = int(likeness[here].argmax())
