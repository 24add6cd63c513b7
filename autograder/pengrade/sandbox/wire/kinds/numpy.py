"""NumPy's arrays, scalars and dtypes."""

import math
from typing import Any

import numpy as np

from pengrade.sandbox.wire.kinds import Kind, NotPlainError

# An empty array is free to send whatever its other axes, and costly to loop over.
_MAX_AXIS = 100_000_000
_MAX_ITEM_BYTES = 1_000_000


def _describe(dtype: np.dtype[Any]) -> Any:
    if dtype.names is None:
        return "T" if dtype.kind == "T" else dtype.str
    return [(name, _describe(dtype[name].base), dtype[name].shape) for name in dtype.names]


def _dtype(description: Any) -> np.dtype[Any]:
    if not isinstance(description, str | list):
        raise TypeError("not a dtype")
    dtype: np.dtype[Any] = np.dtype(description)
    if dtype.itemsize > _MAX_ITEM_BYTES:
        raise NotPlainError
    return dtype


def _array_parts(array: Any) -> tuple[Any, ...]:
    description = _describe(array.dtype)
    if array.dtype.hasobject:
        return description, array.shape, array.ravel().tolist()
    # The cast drops any padding between fields, which the description leaves out.
    return description, array.shape, array.astype(_dtype(description), copy=False).tobytes()


def _array(description: Any, shape: tuple[int, ...], content: bytes | list[Any]) -> Any:
    dtype = _dtype(description)
    if not 0 <= math.prod(length or 1 for length in shape) <= _MAX_AXIS:
        raise NotPlainError
    if not dtype.hasobject:
        if not isinstance(content, bytes):
            raise TypeError("an array's content must be bytes")
        return np.frombuffer(content, dtype).reshape(shape).copy()
    # Never from bytes: these dtypes hold pointers.
    flat = np.empty(len(content), dtype)
    for index, item in enumerate(content):
        flat[index] = item
    return flat.reshape(shape)


KINDS = {
    "array": Kind(np.ndarray, _array_parts, _array),
    "scalar": Kind(
        np.generic,
        lambda scalar: _array_parts(np.asarray(scalar)),
        lambda *parts: _array(*parts)[()],
        family=True,
    ),
    "dtype": Kind(np.dtype, lambda dtype: [_describe(dtype)], _dtype, family=True),
    "matrix": Kind(np.matrix, _array_parts, lambda *parts: _array(*parts).view(np.matrix)),
    "records": Kind(np.recarray, _array_parts, lambda *parts: _array(*parts).view(np.recarray)),
    "masked": Kind(
        np.ma.MaskedArray,
        lambda array: (np.asarray(array.data), np.ma.getmaskarray(array)),
        lambda data, mask: np.ma.MaskedArray(data, mask),
    ),
}
