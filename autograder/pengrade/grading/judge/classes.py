"""Stand-ins for a worker's classes, looked up by name among the modules already loaded."""

import sys
import types
from contextlib import suppress
from functools import cache

# Most of the standard library is left out: it has classes that run commands when called.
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
    if standard or package in ("__main__", "pengrade"):
        return None
    found: object = sys.modules.get(module)
    for part in path.split("."):
        found = getattr(found, "__dict__", {}).get(part)
    return found if issubclass(type(found), type) else _UNEXPORTED_BUILTINS.get(name)  # type: ignore[return-value]


def stand_in_class(ancestry: tuple[str, ...]) -> type:
    """The class itself, or a namesake that descends from those of its bases that are loaded."""
    if cls := loaded_class(ancestry[0]):
        return cls
    loaded = list(dict.fromkeys(filter(None, map(loaded_class, ancestry))))
    bases = [base for base in loaded if not any(base in other.__mro__[1:] for other in loaded)]
    return _namesake(ancestry[0], tuple(bases))


def exception_like(cls: type[BaseException], message: str) -> BaseException:
    """An exception that `except cls` catches, and that prints as the worker's did."""
    if cls.__str__ is not BaseException.__str__:
        members = {"__module__": cls.__module__, "__str__": BaseException.__str__}
        cls = type(cls.__name__, (cls,), members)
    error = cls.__new__(cls)
    error.args = (message,) if message else ()
    return error


@cache
def _namesake(name: str, bases: tuple[type, ...]) -> type:
    module, _, path = name.partition(":")
    members = {"__module__": module, "__qualname__": path}
    for attempt in (bases, bases[:1]):
        with suppress(Exception):
            return type(path.rpartition(".")[2], attempt, dict(members))
    return bases[0] if bases else object
