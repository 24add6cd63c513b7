"""Which values are *understood*: a pickle shows all that they hold, and using them changes no more.

Logging's levels, a figure and a cache are not, so a statement that uses one is always run.
"""

import threading
from collections.abc import Collection
from functools import cache
from types import ModuleType
from typing import Any

from pengrade.sandbox.confinement.process import has_children
from pengrade.sandbox.wire.codec import state_kind

_PACKAGES = """
    numpy pandas pyarrow scipy sklearn torch xgboost lightgbm joblib tqdm
    abc bisect builtins cmath collections contextlib copy copyreg csv dataclasses datetime decimal
    enum fractions functools heapq io itertools json math numbers operator os pathlib posix
    posixpath random re statistics string time types typing warnings cloudpickle pengrade
"""
_KNOWN = {*_PACKAGES.split()}
_OWN_PICKLING = {"__getstate__", "__setstate__", "__reduce__", "__reduce_ex__"}
_CACHE = type(cache(len))


class UnfitError(Exception):
    """The statement's effect cannot safely be used again."""


def require_understood(value: Any, own_modules: Collection[str]) -> None:
    cls = type(value)
    has_a_home = callable(value) and hasattr(value, "__qualname__")
    home = getattr(value if has_a_home else cls, "__module__", None) or "builtins"
    home = value.__name__ if isinstance(value, ModuleType) else home
    own = (base for base in cls.__mro__ if base.__module__ in own_modules)
    if cls is _CACHE or any(_OWN_PICKLING & vars(base).keys() for base in own):
        raise UnfitError
    if home not in own_modules:
        require_known(home)


def require_known(module: str) -> None:
    if module.partition(".")[0].lstrip("_") not in _KNOWN:
        raise UnfitError


def require_alone() -> None:
    """No effect holds what another process or thread does meanwhile. tqdm's own is harmless."""
    if has_children():
        raise UnfitError
    for thread in {*threading.enumerate()} - {threading.current_thread()}:
        require_known(type(thread).__module__)


def whole_reduction(value: object) -> tuple[Any, ...] | None:
    """For the types whose own pickles leave something out, as a tensor's does its gradient."""
    kind = state_kind(value)
    if kind and kind.loss and kind.loss(value):
        raise UnfitError
    return kind.reduce(value) if kind and kind.reduce else None
