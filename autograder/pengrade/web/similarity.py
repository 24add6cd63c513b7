"""An order for texts in which similar ones come together."""

import string
from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import squareform

_VOCABULARY = 400
_PUNCTUATION = str.maketrans(string.punctuation, " " * len(string.punctuation))


def similar_together(texts: Sequence[str]) -> list[int]:
    """The texts' indexes, as the leaves of a tree that joins the most similar first."""
    if len(texts) < 2:
        return list(range(len(texts)))
    vectors = _tf_idf(texts)
    distances = squareform(1 - vectors @ vectors.T, checks=False).clip(min=0)
    return [int(leaf) for leaf in leaves_list(linkage(distances, "average"))]


def _tf_idf(texts: Sequence[str]) -> NDArray[np.float32]:
    """scikit-learn has this, but importing it would more than double the time to start."""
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
