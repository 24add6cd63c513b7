"""Take a value apart into a hash. Each fingerprint of the worker's and the judge's is made so.

A pickle gives only the name of a function or a class. A *describer* gives its parts instead.
"""

import hashlib
import math
import pickle
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

# Python's own notes, which it fills in as they are needed.
_NOTES = {
    *("__builtins__", "__loader__", "__spec__", "__warningregistry__"),
    *("__dict__", "__weakref__", "__slotnames__", "__annotations__", "_abc_impl"),
}
_PIECE_BYTES = 2**23


class Hash:
    """It gives up after `limit` bytes, or when `check` raises.

    It holds up to a piece's worth back, so that little is hashed of a value that proves too large.
    """

    def __init__(self, limit: float = math.inf, check: Callable[[], None] = lambda: None) -> None:
        self._sha, self._room, self._check = hashlib.sha256(), limit, check
        self._held: list[memoryview] = []
        self._held_bytes = 0

    def write(self, data: Any) -> None:
        view = pickle.PickleBuffer(data).raw()
        self._room -= len(view)
        if self._room < 0:
            raise OverflowError
        self._check()
        self._held.append(view)
        self._held_bytes += len(view)
        if self._held_bytes > _PIECE_BYTES:
            self.digest()

    write_array = write

    def digest(self) -> bytes:
        for view in self._held:
            for start in range(0, len(view), _PIECE_BYTES):
                self._check()
                self._sha.update(view[start : start + _PIECE_BYTES])
        self._held, self._held_bytes = [], 0
        return self._sha.digest()


class Describer(pickle.Pickler):
    """Nothing loads its pickles. Where `parts_of` gives None, a value is pickled as usual."""

    def __init__(self, into: Hash) -> None:
        super().__init__(into, 5, buffer_callback=into.write_array)
        self._into = into

    def digest(self, value: object) -> bytes:
        self.dump(value)
        return self._into.digest()

    def parts_of(self, value: Any) -> object:
        raise NotImplementedError

    def reducer_override(self, value: Any) -> Any:
        parts = None if value is object else self.parts_of(value)
        # As an object's state, they may lead back to it.
        return NotImplemented if parts is None else (object, (), parts)


def state_of(function: FunctionType) -> tuple[Any, ...]:
    return function.__closure__, function.__defaults__, function.__kwdefaults__, vars(function)


def globals_of(function: FunctionType) -> dict[str, Any]:
    """Those that it may use."""
    scope = function.__globals__
    return {name: scope[name] for name in sorted(scope.keys() & names_in(function.__code__))}


def members_of(owner: type | ModuleType) -> dict[str, Any]:
    return {name: member for name, member in vars(owner).items() if name not in _NOTES}


def names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from names_in(constant)
