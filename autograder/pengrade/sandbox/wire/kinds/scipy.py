"""SciPy's sparse matrices and arrays, of every format."""

import pickle
from typing import Any

import numpy as np
from scipy import sparse

from pengrade.sandbox.wire.kinds import Kind, State
from pengrade.sandbox.wire.kinds.numpy import check_shape

_FORMATS = ("bsr", "coo", "csc", "csr", "dia", "dok", "lil")


def _parts(matrix: Any) -> tuple[Any, ...]:
    for length in matrix.shape:
        check_shape((length,))
    entries = matrix.tocoo()
    return matrix.shape, entries.data, *entries.coords


def _kind(layout: str, family: str) -> Kind:
    def build(shape: tuple[int, ...], *arrays: Any) -> Any:
        for length in shape:
            check_shape((length,))
        # From coordinates, whose bounds SciPy checks. It would trust a compressed format's indexes.
        data, *coordinates = map(np.asarray, arrays)
        entries = getattr(sparse, f"coo_{family}")((data, tuple(coordinates)), shape=shape)
        return entries.asformat(layout)

    return Kind(getattr(sparse, f"{layout}_{family}"), _parts, build)


def _restore(matrix: Any, other: Any) -> None:
    if type(other) is type(matrix):
        vars(matrix).clear()
        vars(matrix).update(vars(other))


KINDS = {
    f"{layout}_{family}": _kind(layout, family)
    for layout in _FORMATS
    for family in ("matrix", "array")
}
STATES = {
    kind.type: State(lambda matrix: matrix.copy(), _restore, pickle.dumps)
    for kind in KINDS.values()
}
