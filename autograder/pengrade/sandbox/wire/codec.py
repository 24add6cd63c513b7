"""Plain data as a tree of MessagePack types, which can describe values but never run code.

A tree is a scalar, or a list that starts with a tag. Objects of no listed kind are left to the
caller, who sends a reference in their place.
"""

from collections.abc import Callable, Mapping
from functools import cache
from importlib import import_module
from types import FunctionType, ModuleType
from typing import Any, TypeAlias

from pengrade.sandbox.wire.kinds import Kind, NotPlainError, State
from pengrade.sandbox.wire.kinds.python import ATTRIBUTES

Tree: TypeAlias = Any
Track: TypeAlias = Callable[[Any, Callable[[], Tree], bool], Tree]

MAX_DEPTH = 100
LIBRARIES = (
    "numpy",
    "pandas",
    "plotly",
    "scipy",
    "torch",
    "polars",
    "sqlite3",
    "xgboost",
    "altair",
)
SUBCLASS = "subclass"

_SCALARS = frozenset({type(None), bool, int, float, str, bytes})
_AS_THEY_ARE = _SCALARS - {int, str}
_SUBCLASSABLE = (int, float, str, tuple, list, dict, set, frozenset)


class WireError(Exception):
    """What arrived is not a value that this codec could have sent."""


class _TooDeepError(Exception):
    pass


def encode(value: object, refer: Callable[[object], Tree], track: Track | None = None) -> Tree:
    """Describe `value`, with `refer(obj)` standing for each object that is not plain data.

    `track(obj, describe, lasting)` has its say on each mutable one. Those that are not lasting may
    have been made for the trip.
    """

    def visit(item: Any, depth: int, lasting: bool) -> Tree:
        cls: type = type(item)
        if (
            cls in _AS_THEY_ARE
            or (cls is str and item.isascii())
            or (cls is int and -(2**63) <= item < 2**63)
        ):
            return item
        if depth >= MAX_DEPTH:
            raise _TooDeepError
        if track and state_kind(item):
            return track(item, lambda: describe(item, depth, lasting), lasting)
        return describe(item, depth, lasting)

    def describe(item: Any, depth: int, lasting: bool) -> Tree:
        cls: type = type(item)
        found = _kind_of(cls)
        if found is None:
            return refer(item)
        tag, kind, faithful = found
        inner = lasting and kind.holds
        try:
            tree = [tag, *[visit(part, depth + 2, inner) for part in kind.parts(item)]]
        except NotPlainError:
            return refer(item)
        if faithful or not issubclass(kind.type, _SUBCLASSABLE):
            return tree
        return [SUBCLASS, tree, refer(item)]

    try:
        return visit(value, 0, True)
    except _TooDeepError:
        return refer(value)


def decode(tree: Tree, references: Mapping[str, Callable[..., object]]) -> Any:
    """Build the value that an untrusted tree describes. `references` builds the other tags."""

    def visit(node: Tree, depth: int) -> Any:
        if type(node) is not list:
            raise WireError(f"a {type(node).__name__} is no part of a value")
        if depth > 2 * MAX_DEPTH:
            raise WireError("the value is nested too deeply")
        tag, *parts = node
        build = references.get(tag) or _kind_named(tag).build
        return build(*[p if type(p) in _SCALARS else visit(p, depth + 1) for p in parts])

    try:
        return tree if type(tree) in _SCALARS else visit(tree, 0)
    except (WireError, MemoryError):
        raise
    except Exception as error:
        raise WireError(f"the value cannot be read ({type(error).__name__})") from error


def is_plain_type(cls: type) -> bool:
    return cls in _SCALARS or _kind_of(cls) is not None


def state_kind(value: object) -> State | None:
    """How this object changes, if it can."""
    cls: type = type(value)
    return _state_kind(cls)


@cache
def _state_kind(cls: type) -> State | None:
    for library in _libraries_of(cls):
        states: dict[type, State] = _module(library).STATES
        if kind := next((states[base] for base in cls.__mro__ if base in states), None):
            return kind
    is_code = issubclass(cls, type | FunctionType | ModuleType | BaseException)
    return ATTRIBUTES if cls.__dictoffset__ and not is_code and not is_plain_type(cls) else None


@cache
def kinds_in(library: str) -> dict[str, Kind]:
    kinds: dict[str, Kind] = _module(library).KINDS
    return {f"{library}.{name}": kind for name, kind in kinds.items()}


def _module(library: str) -> ModuleType:
    return import_module(f"pengrade.sandbox.wire.kinds.{library}")


def _libraries_of(cls: type) -> list[str]:
    packages = {str(base.__module__).partition(".")[0] for base in cls.__mro__}
    return [*(name for name in reversed(LIBRARIES) if name in packages), "python"]


def _kind_named(tag: str) -> Kind:
    library = tag.partition(".")[0]
    return kinds_in(library if library in LIBRARIES else "python")[tag]


@cache
def _kind_of(cls: type) -> tuple[str, Kind, bool] | None:
    """The nearest listed kind, and whether it says everything about this class."""
    for library in _libraries_of(cls):
        by_type = {kind.type: (tag, kind) for tag, kind in kinds_in(library).items()}
        for position, base in enumerate(cls.__mro__):
            if base in by_type:
                tag, kind = by_type[base]
                if cls.__module__ == "__main__" and _adds_behaviour(cls.__mro__[:position]):
                    return None
                return tag, kind, base is cls or kind.family
    return None


def _adds_behaviour(classes: tuple[type, ...]) -> bool:
    """A student's `class Stack(list)` with methods is an object to test, not a value to compare."""
    return any(
        callable(member) and not name.startswith("_")
        for cls in classes
        if cls.__module__ == "__main__"
        for name, member in vars(cls).items()
    )
