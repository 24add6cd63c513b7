"""Tell whether anything has changed in the instructor's objects, within one process and its forks.

Data is pickled into a hash. The instructor's functions and classes are followed into their
defaults, closures and attributes, and a library's are known by their addresses.
"""

import gc
import inspect
import pickle
import sys
import tempfile
import zlib
from collections.abc import Collection
from functools import cache, cached_property
from types import (
    CellType,
    FunctionType,
    GetSetDescriptorType,
    MappingProxyType,
    MemberDescriptorType,
    ModuleType,
)
from typing import Any

from pengrade.sandbox.worker.describing import Describer, Hash, globals_of, members_of, state_of

CachedFunction = type(cache(len))
_HOLDERS = (CellType, MappingProxyType, property, cached_property, staticmethod, classmethod)
_FIXED = (ModuleType, GetSetDescriptorType, MemberDescriptorType)
_HIDING = {"__getstate__", "__reduce__", "__reduce_ex__"}


def fingerprint(value: object, emptied: Collection[object] = ()) -> bytes | None:
    """None for a value with a state that cannot be read, such as an open file or a generator.

    What the `emptied` caches hold is left out.
    """
    walker = _Walker(_QuickHash())
    walker.emptied = emptied
    try:
        return walker.digest(value)
    except Exception:
        return None


def is_helper_module(module: object) -> bool:
    # A lazy module would load if it were asked in the usual way.
    is_module = issubclass(type(module), ModuleType)
    return is_module and _is_in_folder(object.__getattribute__(module, "__dict__"))


def is_instructors(module_name: str) -> bool:
    """Supplied code runs as `__main__`, and a file that is loaded by its path is in no module."""
    module = sys.modules.get(module_name)
    return module_name == "__main__" or module is None or is_helper_module(module)


def _is_in_folder(members: dict[str, Any]) -> bool:
    """The judge's folder is its temporary folder too."""
    return str(members.get("__file__")).startswith(f"{tempfile.gettempdir()}/")


def _function_parts(function: FunctionType) -> object:
    names = function.__globals__
    is_own = _is_in_folder(names) or not names.get("__spec__")
    if not (is_own or is_instructors(function.__module__) or "<" in function.__qualname__):
        return None
    return state_of(function), globals_of(function) if is_own else {}


class _QuickHash(Hash):
    def write_array(self, data: Any) -> None:
        self.write(zlib.crc32(data.raw()).to_bytes(4))


class _Walker(Describer):
    emptied: Collection[object]

    def parts_of(self, value: Any) -> object:
        cls = type(value)
        if cls is FunctionType:
            return id(value.__code__), _function_parts(value)
        if is_helper_module(value):
            return id(value), members_of(value)
        if cls is CachedFunction and value in self.emptied:
            return id(value), vars(value) | {"__wrapped__": inspect.unwrap(value)}
        if cls is CachedFunction:
            return id(value), is_instructors(value.__module__) and gc.get_referents(value)
        if issubclass(cls, type):
            members = members_of(value) if is_instructors(value.__module__) else None
            if members and members.keys() & _HIDING:
                raise pickle.PicklingError
            return id(value), members and (members, value.__bases__)
        if cls in _HOLDERS:
            return cls, vars(value) if cls is cached_property else gc.get_referents(value)
        return id(value) if issubclass(cls, _FIXED) else None
