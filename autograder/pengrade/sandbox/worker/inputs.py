"""Find all that a statement can depend on, and digest it so that another worker can compare.

For `model = train(X)` that is `X`, the code of `train`, the names that `train` reads, and the
*surroundings*: the folder, the modules in it, and the settings of the libraries.
"""

import decimal
import dis
import gc
import hashlib
import math
import os
import re
import sys
import time
import warnings
from collections.abc import Iterable
from itertools import product
from pathlib import Path
from types import CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import cloudpickle
import numpy as np

from pengrade.notebooks.library_changes import LIBRARY_SETTING
from pengrade.sandbox.worker.describing import Describer, Hash, members_of, state_of
from pengrade.sandbox.worker.understood import (
    UnfitError,
    require_alone,
    require_known,
    require_understood,
    whole_reduction,
)

# Code that uses these can reach any name or attribute.
_OPAQUE = {"eval", "exec", "globals", "locals", "vars", "get_ipython", "__import__", "setattr"}
_CONSTANTS = (type(None), int, float, complex, str, bytes, np.number, np.dtype, CodeType)
# For digesting an input twice: before its statement runs, and after.
_BYTES_A_SECOND = 2**29
_ALWAYS_TRIED_BYTES = 2**26
_HOLDERS = (tuple, frozenset, CellType, MethodType)


class Allowance:
    """CPU time for sparing statements, which must never bring a cell near its limit."""

    def __init__(self, seconds: float) -> None:
        self.deadline = time.process_time() + seconds

    def leave_at_least(self, seconds: float) -> None:
        self.deadline = max(self.deadline, time.process_time() + seconds)

    def bytes_left(self) -> float:
        """How much it is worth beginning to digest."""
        return max(_ALWAYS_TRIED_BYTES, (self.deadline - time.process_time()) * _BYTES_A_SECOND)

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
        self._is_following = False
        self._surroundings = self._digest_surroundings()
        # Names with their modules, and all the names that the code has after a dot or otherwise.
        self._wanted, self._attributes = {("__main__", name) for name in reads}, set[str]()
        self._modules_used: set[str] = set()
        # The libraries' modules and classes that the code reaches, and the attributes that it sets.
        self._owners: list[ModuleType | type] = []
        self._assigned: set[str] = set()
        self.values: dict[str, Any] = {}
        self._digests: dict[str, bytes] = {}
        self._read(code, namespace)
        self._follow()
        self._patchable = self._library_members()
        self.parts = {name: parts_of(value, allowance) for name, value in self.values.items()}
        # Code that seeds a generator may leave it just as it was found.
        self.seeds = any("seed" in name or "state" in name for name in self._attributes)

    def _follow(self) -> None:
        """Digest each name in turn, which may bring more to light."""
        self._is_following, followed = True, set[tuple[str, str]]()
        while names := {*self._wanted, *product(self._modules_used, self._attributes)} - followed:
            followed |= names
            for module, name in names:
                members = self._namespace if module == "__main__" else vars(sys.modules[module])
                if name in members and not name.startswith("__"):
                    digest = self._digest(members[name])
                    # The rest are part of the surroundings, and had only to be understood.
                    if module == "__main__":
                        self.values[name], self._digests[name] = members[name], digest
        self._is_following = False

    def key(self) -> bytes:
        names = sorted(self.values)
        shared = [[not self.parts[a].isdisjoint(self.parts[b]) for a in names] for b in names]
        described = self._surroundings, sorted(self._digests.items()), shared
        return hashlib.sha256(repr(described).encode()).digest()

    def changed(self) -> list[str]:
        """Those whose values have been changed in place since."""
        patched = (vars(owner).get(name) is not was for owner, name, was in self._patchable)
        if any(patched) or self._digest_surroundings() != self._surroundings:
            raise UnfitError
        values = self.values.items()
        return [name for name, value in values if self._digest(value) != self._digests[name]]

    def _library_members(self) -> list[tuple[object, str, object]]:
        """All that it could replace, as `np.linalg.norm = abs` does. No effect would hold that."""
        owners = list(dict.fromkeys(self._owners)) if self._assigned else []
        for owner in owners:
            inside = map(vars(owner).get, self._attributes)
            owners += [m for m in inside if isinstance(m, ModuleType | type) and m not in owners]
        return [(each, name, vars(each).get(name)) for each in owners for name in self._assigned]

    def _digest_surroundings(self) -> bytes:
        require_alone()
        paths = sorted(self._folder.rglob("*"))
        modules = dict(filter(None, map(self._module_at, paths)))
        self.own_modules = {"__main__", *modules}
        members = [
            self._digest({name: value for name, value in each.items() if not name.startswith("__")})
            for each in modules.values()
        ]
        files = [(str(path), self._content(path)) for path in paths]
        return hashlib.sha256(repr((members, files, _settings())).encode()).digest()

    def _module_at(self, path: Path) -> tuple[str, dict[str, Any]] | None:
        parts = path.relative_to(self._folder).with_suffix("").parts
        name = ".".join(parts).removesuffix(".__init__")
        members = getattr(sys.modules.get(name), "__dict__", {})
        return (name, members) if members.get("__file__") == str(path) else None

    def _content(self, path: Path) -> bytes:
        if path.is_symlink():
            return os.readlink(bytes(path))
        return self._digest(path.read_bytes()) if path.is_file() else b""

    def _digest(self, value: object) -> bytes:
        limit = self._allowance.bytes_left() if self._is_following else math.inf
        return _Describer(self, Hash(limit, self._allowance.check)).digest(value)

    def description_of(self, value: Any) -> tuple[Any, ...] | None:
        """What the notebook's own code consists of. A pickle would give only its name."""
        is_function = (
            isinstance(value, FunctionType)
            and value.__globals__.get("__name__") in self.own_modules
        )
        is_class = isinstance(value, type) and value.__module__ in self.own_modules
        if self._is_following:
            require_understood(value, self.own_modules)
            # Such as `fmt`, after `from numpy import set_printoptions as fmt`.
            if isinstance(value, FunctionType) and LIBRARY_SETTING.match(value.__name__):
                raise UnfitError
            if is_function:
                self._read(value.__code__, value.__globals__)
            if is_function or is_class:
                self._wanted.add((value.__module__, value.__name__))
            if isinstance(value, ModuleType) and value.__name__ in self.own_modules:
                self._modules_used.add(value.__name__)
            elif isinstance(value, ModuleType | type) and not is_class:
                self._owners.append(value)
        if is_class:
            return value.__qualname__, value.__bases__, members_of(value)
        return (value.__code__, *state_of(value)) if is_function else None

    def _read(self, code: CodeType, scope: dict[str, Any]) -> None:
        module = scope["__name__"]
        for step in dis.get_instructions(code):
            name = step.argval
            if step.opname in ("STORE_GLOBAL", "DELETE_GLOBAL"):
                raise UnfitError
            if step.opname in ("LOAD_GLOBAL", "LOAD_NAME") and name in _OPAQUE:
                raise UnfitError
            if step.opname == "LOAD_GLOBAL" or (
                step.opname == "LOAD_NAME" and code.co_name != "<module>"
            ):
                self._wanted.add((module, name))
            if step.opname == "IMPORT_NAME":
                require_known(name)
                self._owners += filter(None, map(sys.modules.get, [name, name.partition(".")[0]]))
            if step.opname in ("STORE_ATTR", "DELETE_ATTR"):
                self._assigned.add(name)
        if any(map(LIBRARY_SETTING.match, code.co_names)):
            raise UnfitError
        self._attributes.update(code.co_names)
        for constant in code.co_consts:
            if isinstance(constant, CodeType):
                self._read(constant, scope)
            elif isinstance(constant, str):
                # Such as `table.query("mass > @limit")`, or a formula.
                self._wanted.update((module, word) for word in re.findall(r"\w+", constant))


class _Describer(Describer, cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, inputs: Inputs, into: Hash) -> None:
        super().__init__(into)
        self._inputs = inputs

    def parts_of(self, value: Any) -> object:
        return self._inputs.description_of(value)

    def reducer_override(self, value: Any) -> Any:
        if (described := super().reducer_override(value)) is not NotImplemented:
            return described
        return whole_reduction(value) or cloudpickle.Pickler.reducer_override(self, value)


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
            waiting += filter(None, state_of(item))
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
    # Tables share their insides freely, and copy them before any change.
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(item, pandas.DataFrame | pandas.Series | pandas.Index):
        return []
    return gc.get_referents(item)


def _settings() -> list[object]:
    settings = [os.getcwd(), dict(os.environ), sys.getrecursionlimit(), np.geterr()]
    settings.append([rule for rule in warnings.filters if rule[0] == "error"])
    settings += [np.get_printoptions(), np.getbufsize(), decimal.getcontext().prec]
    if pandas := sys.modules.get("pandas._config.config"):
        settings.append(repr(getattr(pandas, "_global_config", None)))
    if sklearn := sys.modules.get("sklearn"):
        settings.append(sklearn.get_config())
    if torch := sys.modules.get("torch"):
        settings += [torch.get_default_dtype(), torch.is_grad_enabled()]
    if (pyplot := sys.modules.get("matplotlib.pyplot")) and pyplot.get_fignums():
        raise UnfitError
    return settings
