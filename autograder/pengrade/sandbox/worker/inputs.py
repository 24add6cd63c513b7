"""Find all that a statement can depend on, and digest it so that another worker can compare.

For `model = train(X)` that is `X`, the code of `train`, the names that `train` reads, and the
*surroundings*: the folder, the modules in it, and the settings of the libraries.
"""

import dis
import gc
import hashlib
import os
import pickle
import re
import sys
import time
import warnings
from collections.abc import Iterable
from pathlib import Path
from types import CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import cloudpickle
import numpy as np

from pengrade.sandbox.wire.codec import state_kind

# Code that uses these can reach any name.
_OPAQUE = {"eval", "exec", "globals", "locals", "vars", "get_ipython", "__main__"}
# Python fills these in by itself.
_CLASS_FURNITURE = {"__dict__", "__weakref__", "__slotnames__", "_abc_impl"}
_CONSTANTS = (type(None), int, float, complex, str, bytes, np.number, np.dtype, CodeType)
_PIECE_BYTES = 2**23
_HOLDERS = (tuple, frozenset, CellType, MethodType)


class UnfitError(Exception):
    """The statement's result cannot safely be used again."""


class Allowance:
    """CPU time for sparing statements, which must never bring a cell near its limit."""

    def __init__(self, seconds: float) -> None:
        self.deadline = time.process_time() + seconds

    def check(self) -> None:
        if time.process_time() > self.deadline:
            raise UnfitError


class Inputs:
    """Raises if they cannot all be found within the allowance."""

    def __init__(
        self,
        namespace: dict[str, Any],
        folder: Path,
        code: CodeType,
        reads: Iterable[str],
        allowance: Allowance,
    ) -> None:
        self._namespace, self._folder, self._allowance = namespace, folder, allowance
        allowance.check()
        self._waiting = set(reads)
        # Whether any of the code may seed a generator, and so leave it just as it was found.
        self.seeds = False
        self._read(code, is_function=False)
        self._surroundings = self._digest_surroundings()
        self.values: dict[str, Any] = {}
        self._digests: dict[str, bytes] = {}
        while names := (self._waiting & namespace.keys()) - self.values.keys():
            for name in names:
                self.values[name] = namespace[name]
                self._digests[name] = self._digest(namespace[name])
        self.parts = {name: parts_of(value, allowance) for name, value in self.values.items()}

    def key(self) -> bytes:
        names = sorted(self.values)
        shared = [[not self.parts[a].isdisjoint(self.parts[b]) for a in names] for b in names]
        described = self._surroundings, sorted(self._digests.items()), shared
        return hashlib.sha256(repr(described).encode()).digest()

    def changed(self) -> list[str]:
        """Those whose values have been changed in place since."""
        if self._digest_surroundings() != self._surroundings:
            raise UnfitError
        values = self.values.items()
        return [name for name, value in values if self._digest(value) != self._digests[name]]

    def own_modules(self) -> dict[str, dict[str, Any]]:
        members = {name: getattr(module, "__dict__", {}) for name, module in [*sys.modules.items()]}
        inside = f"{self._folder}/"
        return {n: m for n, m in members.items() if str(m.get("__file__")).startswith(inside)}

    def _digest_surroundings(self) -> bytes:
        modules = self.own_modules()
        self._own = {"__main__", *modules}
        members = {
            module: {name: value for name, value in each.items() if not name.startswith("__")}
            for module, each in modules.items()
        }
        files = [(str(path), self._content(path)) for path in sorted(self._folder.rglob("*"))]
        digests = [self._digest(members[name]) for name in sorted(members)]
        return hashlib.sha256(repr((digests, files, _settings())).encode()).digest()

    def _content(self, path: Path) -> bytes:
        if path.is_symlink():
            return os.readlink(bytes(path))
        return self._digest(path.read_bytes()) if path.is_file() else b""

    def _digest(self, value: object) -> bytes:
        self._hash = hashlib.sha256()
        _Describer(self).dump(value)
        return self._hash.digest()

    def write(self, data: bytes | pickle.PickleBuffer) -> None:
        view = pickle.PickleBuffer(data).raw()
        for start in range(0, len(view), _PIECE_BYTES):
            self._allowance.check()
            self._hash.update(view[start : start + _PIECE_BYTES])

    def description_of(self, value: Any) -> tuple[Any, ...] | None:
        """What the notebook's own code consists of. A pickle would give only its name."""
        if isinstance(value, FunctionType) and value.__globals__.get("__name__") in self._own:
            if value.__globals__ is self._namespace:
                self._read(value.__code__, is_function=True)
            return value.__code__, *_state_of(value)
        if isinstance(value, type) and value.__module__ in self._own:
            members = {n: m for n, m in vars(value).items() if n not in _CLASS_FURNITURE}
            return value.__qualname__, value.__bases__, members
        if wrapped := type(value).__module__ == "functools" and getattr(value, "__wrapped__", None):
            return (wrapped,)
        return None

    def _read(self, code: CodeType, is_function: bool) -> None:
        for step in dis.get_instructions(code):
            if step.opname in ("STORE_GLOBAL", "DELETE_GLOBAL"):
                raise UnfitError
            if step.opname == "LOAD_GLOBAL" or (is_function and step.opname == "LOAD_NAME"):
                self._waiting.add(step.argval)
        if not _OPAQUE.isdisjoint(code.co_names) and not _only_as_attributes(code):
            raise UnfitError
        self.seeds |= any("seed" in name or "state" in name for name in code.co_names)
        for constant in code.co_consts:
            if isinstance(constant, CodeType):
                self._read(constant, is_function)
            elif isinstance(constant, str):
                # Such as `table.query("mass > @limit")`, or a formula.
                self._waiting.update(re.findall(r"\w+", constant))


class _Describer(cloudpickle.Pickler):  # type: ignore[misc]
    """Its pickles are only ever hashed."""

    def __init__(self, inputs: Inputs) -> None:
        super().__init__(inputs, 5, buffer_callback=inputs.write)
        self._inputs = inputs

    def reducer_override(self, value: Any) -> Any:
        if description := self._inputs.description_of(value):
            return object, (), description
        return whole_reduction(value) or super().reducer_override(value)


def whole_reduction(value: object) -> tuple[Any, ...] | None:
    """For the types whose own pickles leave something out, as a tensor's does its gradient."""
    kind = state_kind(value)
    if kind and kind.loss and kind.loss(value):
        raise UnfitError
    return kind.reduce(value) if kind and kind.reduce else None


def parts_of(value: object, allowance: Allowance) -> set[int]:
    """The addresses of all that can be changed in place, in the value or inside it."""
    parts, seen, waiting = set(), set(), [value]
    while waiting:
        item: Any = waiting.pop()
        if issubclass(type(item), (*_CONSTANTS, ModuleType)) or id(item) in seen:
            continue
        seen.add(id(item))
        allowance.check()
        if isinstance(item, FunctionType):
            waiting += filter(None, _state_of(item))
        elif isinstance(item, type):
            waiting += vars(item).values() if item.__module__ == "__main__" else ()
        elif not (type(item) is dict and "__loader__" in item):
            parts |= set() if isinstance(item, _HOLDERS) else {id(item), *memory_of(item)}
            held = _held_by(item)
            waiting += () if {int, float, str}.issuperset(map(type, held)) else held
    return parts


def memory_of(item: Any) -> list[int]:
    """Where an array's or a tensor's numbers lie."""
    if isinstance(item, np.ndarray):
        return [item.__array_interface__["data"][0]] if item.size else []
    if (torch := sys.modules.get("torch")) and isinstance(item, torch.Tensor) and item.numel():
        return [item.untyped_storage().data_ptr()]
    return []


def _held_by(item: Any) -> list[Any]:
    if isinstance(item, np.ndarray):
        return [item.base, *(item.flat if item.dtype == object else ())]
    # Its objects share their insides freely, and copy them before any change.
    return [] if str(type(item).__module__).startswith("pandas") else gc.get_referents(item)


def _state_of(function: FunctionType) -> tuple[Any, ...]:
    return function.__closure__, function.__defaults__, function.__kwdefaults__, vars(function)


def _only_as_attributes(code: CodeType) -> bool:
    """`model.eval()` is not Python's `eval`."""
    steps = (step for step in dis.get_instructions(code) if step.opname != "LOAD_CONST")
    return all(
        step.opname in ("LOAD_ATTR", "LOAD_METHOD") for step in steps if step.argval in _OPAQUE
    )


def _settings() -> list[object]:
    settings = [os.getcwd(), dict(os.environ), sys.getrecursionlimit(), np.geterr()]
    settings.append([rule for rule in warnings.filters if rule[0] == "error"])
    if sklearn := sys.modules.get("sklearn"):
        settings.append(sklearn.get_config())
    if torch := sys.modules.get("torch"):
        settings += [torch.get_default_dtype(), torch.is_grad_enabled()]
    if (pyplot := sys.modules.get("matplotlib.pyplot")) and pyplot.get_fignums():
        raise UnfitError
    return settings
