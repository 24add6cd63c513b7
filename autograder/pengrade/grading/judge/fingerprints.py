"""Tell whether anything has changed in the instructor's objects, within one process and its forks.

Data is pickled into a hash. The instructor's functions and classes are followed into their
defaults, closures and attributes, and a library's are known by their addresses.
"""

import gc
import hashlib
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

from pengrade.sandbox.worker.fingerprints import names_in

CachedFunction = type(cache(len))
_HOLDERS = (CellType, MappingProxyType, property, cached_property, staticmethod, classmethod)
_FIXED = (ModuleType, GetSetDescriptorType, MemberDescriptorType)
# Python's own notes, which it fills in as they are needed.
_NOTES = {
    *("__builtins__", "__loader__", "__spec__", "__warningregistry__"),
    *("__slotnames__", "__annotations__", "_abc_impl"),
}
_HIDING = {"__getstate__", "__reduce__", "__reduce_ex__"}


def fingerprint(value: object, emptied: Collection[object] = ()) -> bytes | None:
    """None for a value with a state that cannot be read, such as an open file or a generator.

    What the `emptied` caches hold is left out.
    """
    sink = _Sink()
    walker = _Walker(sink, 5, buffer_callback=sink.write_buffer)
    walker.emptied = emptied
    try:
        walker.dump(value)
    except Exception:
        return None
    return sink.hash.digest()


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


def _members_of(owner: ModuleType | type) -> dict[str, Any]:
    return {name: member for name, member in vars(owner).items() if name not in _NOTES}


def _parts_of(function: FunctionType) -> object:
    names = function.__globals__
    is_own = _is_in_folder(names) or not names.get("__spec__")
    if not (is_own or is_instructors(function.__module__) or "<" in function.__qualname__):
        return None
    read = sorted(names.keys() & names_in(function.__code__)) if is_own else []
    defaults = function.__defaults__, function.__kwdefaults__
    return defaults, function.__closure__, vars(function), {name: names[name] for name in read}


class _Sink:
    def __init__(self) -> None:
        self.hash = hashlib.sha256()
        self.write = self.hash.update

    def write_buffer(self, buffer: pickle.PickleBuffer) -> None:
        self.write(zlib.crc32(buffer.raw()).to_bytes(4))


class _Walker(pickle.Pickler):
    """What is inside an object goes in as its state, which may lead back to the object."""

    emptied: Collection[object]

    def reducer_override(self, value: Any) -> Any:
        cls = type(value)
        if value is slice:
            return NotImplemented
        if cls is FunctionType:
            return slice, (id(value.__code__),), _parts_of(value)
        if is_helper_module(value):
            return slice, (id(value),), _members_of(value)
        if cls is CachedFunction and value in self.emptied:
            return slice, (id(value),), vars(value) | {"__wrapped__": inspect.unwrap(value)}
        if cls is CachedFunction:
            is_ours = is_instructors(value.__module__)
            return slice, (id(value),), gc.get_referents(value) if is_ours else None
        if issubclass(cls, type):
            members = _members_of(value) if is_instructors(value.__module__) else None
            if members and members.keys() & _HIDING:
                raise pickle.PicklingError
            return slice, (id(value),), members and (members, value.__bases__)
        if cls in _HOLDERS:
            return slice, (cls,), vars(value) if cls is cached_property else gc.get_referents(value)
        return (slice, (id(value),)) if issubclass(cls, _FIXED) else NotImplemented
