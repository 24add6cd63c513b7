"""Tell whether a value is still what it was, along with all that the notebook's code in it can use.

After `seen = []` and `def note(x): seen.append(x)`, each call changes the fingerprint of `note`.
"""

import gc
import hashlib
import pickle
import sys
from collections.abc import Iterator
from contextlib import suppress
from tempfile import gettempdir
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from pengrade.sandbox.wire.messages import CELL_FILE_PREFIX

# Past these, a value takes too long to describe.
_MAX_BYTES = 2**22
_MAX_OBJECTS = 1000
_IMMUTABLE_TYPE = 1 << 8
HIDDEN_GLOBALS = {"globals", "eval", "exec"}


def fingerprint(value: object) -> bytes | None:
    """The same in any worker that did the same. None if the value is too large, or opaque."""
    summary = _Summary()
    try:
        _Describer(summary, pickle.HIGHEST_PROTOCOL).dump(value)
    except Exception:
        return None
    return summary.hash.digest()[:8]


def names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from names_in(constant)


def is_own_file(file: str) -> bool:
    """A cell, or a file in the notebook's folder, which is the temporary folder too."""
    return file.startswith((CELL_FILE_PREFIX, gettempdir()))


def _is_installed(value: type | ModuleType | FunctionType) -> bool:
    if isinstance(value, FunctionType):
        return not is_own_file(value.__code__.co_filename)
    module = value if isinstance(value, ModuleType) else sys.modules.get(value.__module__)
    members = vars(module) if module else {}
    file = members.get("__file__") or ""
    return members.get("__name__", "__main__") != "__main__" and not is_own_file(file)


class _Summary:
    def __init__(self) -> None:
        self.hash, self._size = hashlib.sha256(), 0

    def write(self, data: Any) -> None:
        self._size += memoryview(data).nbytes
        if self._size > _MAX_BYTES:
            raise OverflowError
        self.hash.update(pickle.PickleBuffer(data).raw())


class _Describer(pickle.Pickler):
    """Nothing loads these pickles. They take the notebook's objects apart, and run none of them."""

    _objects = 0

    def reducer_override(self, value: Any) -> Any:
        cls = type(value)
        self._objects += 1
        if self._objects > _MAX_OBJECTS or (cls is np.ndarray and value.nbytes > _MAX_BYTES):
            raise OverflowError
        if value is object:
            return NotImplemented
        if cls is FunctionType:
            parts = _function_parts(value)
        elif issubclass(cls, type | ModuleType):
            parts = [value.__name__, *([] if _is_installed(value) else _members(value))]
        elif cls in (property, staticmethod, classmethod):
            parts = gc.get_referents(value)
        elif not _is_installed(cls):
            parts = _instance_parts(value)
        elif cls.__module__ == "functools" and hasattr(value, "__wrapped__"):
            parts = [value.__wrapped__]
        else:
            return NotImplemented
        # As an object's state, they may lead back to it.
        return object, (), parts


def _members(owner: type | ModuleType) -> list[object]:
    if isinstance(owner, ModuleType):
        data = ((name, value) for name, value in vars(owner).items() if not _is_stateless(value))
        return [(name, value) for name, value in data if not name.startswith("__")]
    own = (
        (name, member)
        for name, member in vars(owner).items()
        if isinstance(member, FunctionType) or not name.startswith(("__", "_abc"))
    )
    return [owner.__bases__, *own]


def _is_stateless(member: object) -> bool:
    """A module has many such functions, and its other members are all that they can change."""
    if not isinstance(member, FunctionType):
        return False
    defaults = [*(member.__defaults__ or ()), *(member.__kwdefaults__ or {}).values()]
    are_fixed = all(isinstance(value, str | int | float | None) for value in defaults)
    return are_fixed and not (member.__closure__ or vars(member))


def _instance_parts(value: object) -> list[object]:
    base = next(cls for cls in type(value).__mro__ if cls.__flags__ & _IMMUTABLE_TYPE)
    # What a number or an array holds is not among its referents.
    if base not in (object, tuple, list):
        raise LookupError
    with suppress(AttributeError):
        # Python only makes this dictionary when it is first asked for.
        object.__getattribute__(value, "__dict__")
    return gc.get_referents(value)


def _function_parts(function: FunctionType) -> list[object]:
    code = function.__code__
    if _is_installed(function):
        return [code.co_qualname, getattr(function, "__wrapped__", None)]
    names, scope = sorted(set(names_in(code))), function.__globals__
    if not HIDDEN_GLOBALS.isdisjoint(names):
        raise LookupError
    return [
        (code.co_filename.removeprefix(gettempdir()), code.co_firstlineno, code.co_qualname),
        (function.__defaults__, function.__kwdefaults__, vars(function)),
        [cell.cell_contents for cell in function.__closure__ or ()],
        {name: scope[name] for name in names if name in scope},
    ]
