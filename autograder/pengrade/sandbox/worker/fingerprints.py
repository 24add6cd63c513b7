"""Tell whether a value is still what it was, along with all that the notebook's code in it can use.

After `seen = []` and `def note(x): seen.append(x)`, each call changes the fingerprint of `note`.
"""

import gc
import sys
from contextlib import suppress
from tempfile import gettempdir
from types import CellType, FunctionType, ModuleType
from typing import Any

import numpy as np

from pengrade.sandbox.wire.messages import CELL_FILE_PREFIX
from pengrade.sandbox.worker.describing import (
    Describer,
    Hash,
    globals_of,
    members_of,
    names_in,
    state_of,
)

# Past these, a value takes too long to describe.
_MAX_BYTES = 2**22
_MAX_OBJECTS = 1000
_IMMUTABLE_TYPE = 1 << 8
HIDDEN_GLOBALS = {"globals", "eval", "exec"}


def fingerprint(value: object) -> bytes | None:
    """The same in any worker that did the same. None if the value is too large, or opaque."""
    try:
        return _Fingerprinter(Hash(limit=_MAX_BYTES)).digest(value)[:8]
    except Exception:
        return None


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


class _Fingerprinter(Describer):
    """It takes the notebook's objects apart, and runs none of them."""

    _objects = 0

    def parts_of(self, value: Any) -> object:
        cls = type(value)
        self._objects += 1
        if self._objects > _MAX_OBJECTS or (cls is np.ndarray and value.nbytes > _MAX_BYTES):
            raise OverflowError
        if cls is FunctionType:
            return _function_parts(value)
        if issubclass(cls, type | ModuleType):
            return [value.__name__, *([] if _is_installed(value) else _members(value))]
        if cls in (CellType, property, staticmethod, classmethod):
            return gc.get_referents(value)
        if not _is_installed(cls):
            return _instance_parts(value)
        is_wrapper = cls.__module__ == "functools" and hasattr(value, "__wrapped__")
        return [value.__wrapped__] if is_wrapper else None


def _members(owner: type | ModuleType) -> list[object]:
    members = members_of(owner).items()
    if isinstance(owner, ModuleType):
        return [(n, m) for n, m in members if not (n.startswith("__") or _is_stateless(m))]
    own = ((n, m) for n, m in members if isinstance(m, FunctionType) or not n.startswith("__"))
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
    if not HIDDEN_GLOBALS.isdisjoint(names_in(code)):
        raise LookupError
    place = code.co_filename.removeprefix(gettempdir()), code.co_firstlineno, code.co_qualname
    return [place, state_of(function), globals_of(function)]
