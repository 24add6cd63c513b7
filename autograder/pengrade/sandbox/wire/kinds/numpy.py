"""NumPy's arrays, scalars and dtypes."""

import math
from typing import Any

import numpy as np

from pengrade.sandbox.wire.kinds import LARGE_BYTES, Kind, NotPlainError, State, Views, summary

# An empty array is free to send whatever its other axes, and costly to loop over.
_MAX_AXIS = 100_000_000
_MAX_ITEM_BYTES = 1_000_000


def check_shape(shape: tuple[int, ...]) -> None:
    if not 0 <= math.prod(length or 1 for length in shape) <= _MAX_AXIS:
        raise NotPlainError


def fits(size: int, shape: tuple[int, ...], offset: int, strides: tuple[int, ...]) -> bool:
    """Whether each item starts within `size`. In Python's integers, which cannot overflow."""
    if not all(type(number) is int for number in (offset, *strides)) or 0 in shape:
        return False
    spans = [step * (length - 1) for step, length in zip(strides, shape, strict=True)]
    return (
        0
        <= offset + sum(s for s in spans if s < 0)
        <= offset + sum(s for s in spans if s > 0)
        < size
    )


def _place(base: Any, view: Any) -> tuple[Any, ...] | None:
    if not np.may_share_memory(base, view):
        return None
    return view.ctypes.data - base.ctypes.data, view.strides, base.strides


def _view(base: Any, value: Any, place: tuple[Any, ...]) -> Any:
    if type(base) is not np.ndarray or type(value) is not np.ndarray or value.dtype.hasobject:
        return None
    offset, strides, base_strides = place[0], tuple(place[1]), place[2]
    alike = (base.dtype, base.strides) == (value.dtype, base_strides) and base.flags.forc
    if not (alike and fits(base.nbytes - base.itemsize + 1, value.shape, offset, strides)):
        return None
    return np.ndarray(value.shape, value.dtype, base.ravel("K"), offset, strides)


def _digest(array: Any) -> bytes:
    if type(array) is not np.ndarray or array.dtype.hasobject or array.nbytes > LARGE_BYTES:
        return summary(array)
    return f"{array.dtype.str}{array.shape}".encode() + array.tobytes()


def _restore(array: Any, value: Any) -> None:
    if array.shape != value.shape:
        array.resize(value.shape, refcheck=array.size != value.size)
    array[...] = value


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
        return description, array.shape, np.asarray(array).ravel().tolist()
    # The cast drops any padding between fields, which the description leaves out.
    return description, array.shape, array.astype(_dtype(description), copy=False).tobytes()


def _array(description: Any, shape: tuple[int, ...], content: bytes | list[Any]) -> Any:
    dtype = _dtype(description)
    check_shape(shape)
    if not dtype.hasobject:
        if not isinstance(content, bytes):
            raise TypeError("an array's content must be bytes")
        return np.frombuffer(content, dtype).reshape(shape).copy()
    # Never from bytes: these dtypes hold pointers.
    flat = np.empty(len(content), dtype)
    for index, item in enumerate(content):
        flat[index] = item
    return flat.reshape(shape)


def _checked(state: dict[str, Any]) -> dict[str, Any]:
    """NumPy takes a position in a generator's buffer on trust, and reads memory there."""
    positions = {624: dict.get(state["state"], "pos", 0), 4: dict.get(state, "buffer_pos", 0)}
    if not all(type(at) is int and 0 <= at <= end for end, at in positions.items()):
        raise ValueError("not a generator's state")
    return state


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
STATES = {
    np.ndarray: State(lambda array: array.copy(), _restore, _digest, views=Views(_place, _view)),
    np.random.Generator: State(
        lambda generator: generator.bit_generator.state,
        lambda generator, state: setattr(generator.bit_generator, "state", _checked(state)),
    ),
    np.random.RandomState: State(
        lambda generator: generator.get_state(legacy=False),
        lambda generator, state: generator.set_state(_checked(state)),
    ),
}
