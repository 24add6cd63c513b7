"""Keep two copies of a mutable value alike, so that a change on one side shows on the other."""

import pickle
from collections import deque
from types import FunctionType, ModuleType
from typing import Any

from pengrade.sandbox.wire.codec import is_plain_type

_MUTABLE_LIBRARY_TYPES = {"ndarray", "matrix", "DataFrame", "Series"}


def is_mutable_data(value: object) -> bool:
    cls = type(value)
    return is_plain_type(cls) and (
        issubclass(cls, list | dict | set | deque | bytearray)
        or cls.__name__ in _MUTABLE_LIBRARY_TYPES
    )


def state_of(value: Any) -> object:
    """The part of a test's argument that the student's code could change, or None."""
    if is_mutable_data(value):
        return value
    if is_plain_type(type(value)) or isinstance(value, type | FunctionType | ModuleType):
        return None
    return getattr(value, "__dict__", None)


def fingerprint(value: object) -> bytes:
    """Differs after a change. Only ever compared, never loaded."""
    try:
        return pickle.dumps(value, protocol=5)
    except Exception:
        return b""


def overwrite(target: Any, value: Any) -> None:
    """Make `target` equal `value` in place, so that everything which refers to it sees that."""
    cls = type(target)
    if issubclass(cls, list):
        target[:] = value
    elif issubclass(cls, dict | set):
        target.clear()
        target.update(value)
    elif issubclass(cls, deque | bytearray):
        target.clear()
        target.extend(value)
    elif cls.__name__ in ("DataFrame", "Series"):
        target.__init__(value)
    else:
        if target.shape != value.shape:
            target.resize(value.shape, refcheck=target.size != value.size)
        target[...] = value
