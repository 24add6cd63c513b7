"""Stand-ins for a worker's classes, looked up by name among the modules already loaded."""

import sys
import types
from contextlib import suppress
from functools import cache
from typing import cast

from pengrade.grading.judge.handles import referent_of
from pengrade.grading.judge.traces import TRACES

# Of the rest of the standard library only exceptions and tuples count: some classes run commands.
_HARMLESS_STANDARD_MODULES = {
    *("builtins", "collections", "abc", "dataclasses", "datetime", "decimal", "enum", "fractions"),
    *("functools", "itertools", "json", "numbers", "random", "re", "sqlite3", "statistics"),
}
_UNEXPORTED_BUILTINS = {
    f"builtins:{cls.__name__}": cls
    for cls in vars(types).values()
    if isinstance(cls, type) and cls is not types.CodeType
}


def loaded_class(name: str) -> type | None:
    """`name` is "module:qualified.name", from a worker. Nothing is imported or evaluated."""
    module, _, path = name.partition(":")
    package = module.partition(".")[0]
    standard = package in sys.stdlib_module_names and package not in _HARMLESS_STANDARD_MODULES
    if package in ("__main__", "pengrade"):
        return None
    TRACES.consulted.add(module)
    found: object = sys.modules.get(module)
    # A student's module is there only as a handle, and has no class of the judge's.
    if referent_of(found):
        return None
    for part in path.split("."):
        found = getattr(found, "__dict__", {}).get(part)
    if not issubclass(type(found), type):
        return _UNEXPORTED_BUILTINS.get(name)
    cls = cast(type, found)
    return None if standard and not issubclass(cls, BaseException | tuple) else cls


def stand_in_class(ancestry: tuple[str, ...]) -> type:
    """The class itself, or a namesake that descends from those of its bases that are loaded."""
    if cls := loaded_class(ancestry[0]):
        return cls
    loaded = list(dict.fromkeys(filter(None, map(loaded_class, ancestry))))
    bases = [base for base in loaded if not any(base in other.__mro__[1:] for other in loaded)]
    return _namesake(ancestry[0], tuple(bases))


def exception_like(cls: type[BaseException], message: str, attributes: object) -> BaseException:
    """An exception that `except cls` catches, and that prints as the worker's did."""
    # Its constructor is not run, so its own ways to print itself or find an attribute would fail.
    if cls.__str__ is not BaseException.__str__ or hasattr(cls, "__getattr__"):
        members = {
            "__module__": cls.__module__,
            "__str__": BaseException.__str__,
            "__getattr__": BaseException.__getattribute__,
        }
        cls = type(cls.__name__, (cls,), members)
    error = cls.__new__(cls)
    error.args = (message,) if message else ()
    for name, value in attributes.items() if type(attributes) is dict else ():
        # None may take the place of a method, or of anything that Python itself looks for.
        if type(name) is str and not name.startswith("_") and not hasattr(cls, name):
            vars(error)[name] = value
    return error


def forget_namesakes() -> None:
    """Each takes after one student's class."""
    _namesake.cache_clear()


@cache
def _namesake(name: str, bases: tuple[type, ...]) -> type:
    module, _, path = name.partition(":")
    members = {"__module__": module, "__qualname__": path}
    for attempt in (bases, bases[:1]):
        with suppress(Exception):
            return type(path.rpartition(".")[2], attempt, dict(members))
    return bases[0] if bases else object
