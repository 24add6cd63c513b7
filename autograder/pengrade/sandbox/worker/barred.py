"""Notice calls to the library functions that some question wants written by hand.

The functions themselves are wrapped before any cell runs, so every alias leads to a wrapper.
"""

import inspect
import mmap
import os
import pkgutil
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import wraps
from types import FunctionType, MethodDescriptorType, ModuleType, WrapperDescriptorType
from typing import Any

from pengrade.errors import PengradeError, UnwatchableError
from pengrade.sandbox.worker.obstacles import is_students
from pengrade.sandbox.worker.self_checks import is_self_check

_IMMUTABLE_TYPE = 1 << 8

# The `by_hand` entries called since the server last emptied this.
called: set[str] = set()
# The entries whose calls matter now, or None for all.
minded: Collection[str] | None = None
# From the first fork on, a flag for each entry that all the processes share.
_shared: dict[str, mmap.mmap] = {}
# Whether a call made now is the student's doing. A test that runs in this process narrows it.
counts: Callable[[], bool] = lambda: True  # noqa: E731


def follow_forks(entries: Sequence[str]) -> None:
    """Have calls in this process's forks, such as a pool's, reach its own `called`."""

    def share() -> None:
        if not _shared:
            _shared.update((entry, mmap.mmap(-1, 1)) for entry in entries)

    # A pool may outlast the case in which it began.
    os.register_at_fork(before=share, after_in_child=lambda: globals().update(minded=None))


def leave_family() -> None:
    """Share no flag with the process that this one was forked from."""
    _shared.clear()


def gather() -> None:
    for entry, flag in _shared.items():
        if flag[0]:
            flag[0] = 0
            called.add(entry)


def watch(entries: Iterable[str]) -> None:
    targets: dict[int, tuple[Any, set[str]]] = {}
    reasons = {}
    for entry in entries:
        try:
            for target in _targets(entry):
                targets.setdefault(id(target), (target, set()))[1].add(entry)
        except PengradeError as error:
            reasons[entry] = str(error)
    if reasons:
        raise UnwatchableError(reasons)
    replacements = {}
    for key, (target, labels) in targets.items():
        watched = _watch_class(target, labels) if inspect.isclass(target) else _wrap(target, labels)
        if watched is not target:
            replacements[key] = watched
    if not replacements:
        return
    owners = [*sys.modules.values(), *(_owner(entry) for entry in entries if "." in entry)]
    for owner in owners:
        members = getattr(owner, "__dict__", {})
        if not replacements.keys().isdisjoint(map(id, members.values())):
            for name, member in list(members.items()):
                if id(member) in replacements:
                    setattr(owner, name, replacements[id(member)])


def _owner(entry: str) -> object:
    return pkgutil.resolve_name(entry.rpartition(".")[0])


def _targets(entry: str) -> Iterator[Any]:
    try:
        named = pkgutil.resolve_name(
            entry if "." in entry or _is_module(entry) else f"builtins.{entry}"
        )
    except (ImportError, AttributeError, ValueError) as error:
        raise PengradeError(f"`by_hand` names {entry}, which cannot be imported: {error}") from None
    if not isinstance(named, ModuleType):
        if isinstance(named, MethodDescriptorType | WrapperDescriptorType) or not callable(named):
            raise PengradeError(f"`by_hand` names {entry}, whose calls cannot be watched.")
        yield named
        return
    package = entry.partition(".")[0]
    public = getattr(named, "__all__", None)
    for name in public or [name for name in dir(named) if not name.startswith("_")]:
        try:
            member = getattr(named, name)
        except (AttributeError, ImportError):
            continue
        home = str(getattr(member, "__module__", None) or package).lstrip("_")
        is_error = inspect.isclass(member) and issubclass(member, BaseException)
        # Without `__all__`, a module also shows whatever it imported from its neighbours.
        if callable(member) and not is_error and home.startswith(package if public else entry):
            yield member


def _is_module(name: str) -> bool:
    return not hasattr(sys.modules["builtins"], name)


def _watch_class(cls: type, labels: set[str]) -> type:
    if cls.__flags__ & _IMMUTABLE_TYPE:

        def __new__(subclass: type, *arguments: Any, **keywords: Any) -> Any:  # noqa: N807
            return cls(*arguments, **keywords)

        members = {"__new__": _wrap(__new__, labels, cls.__name__), "__module__": cls.__module__}
        return type(cls.__name__, (cls,), members)
    for name in dir(cls):
        method = inspect.getattr_static(cls, name, None)
        if isinstance(method, FunctionType) and (name == "__init__" or name[0] != "_"):
            setattr(cls, name, _wrap(method, labels, cls.__name__))
    return cls


def _wrap(function: Callable[..., Any], labels: set[str], owner: str = "") -> Callable[..., Any]:
    names = {owner, getattr(function, "__name__", "")}

    @wraps(function)
    def watched(*arguments: Any, **keywords: Any) -> Any:
        if minded is not None and labels.isdisjoint(minded):
            return function(*arguments, **keywords)
        frame = sys._getframe(1)
        # A library that calls it by name does so for its own ends. One that calls it without
        # naming it, like `DataFrame.apply`, was handed it by the student.
        theirs = is_students(frame.f_code.co_filename) or names.isdisjoint(frame.f_code.co_names)
        if theirs and counts() and not is_self_check(frame):
            called.update(labels)
            for label in labels & _shared.keys():
                _shared[label][0] = 1
        return function(*arguments, **keywords)

    if isinstance(function, FunctionType):
        return watched
    return _WatchedObject(function, watched)


class _WatchedObject(staticmethod):  # type: ignore[type-arg]
    """A ufunc or built-in: it keeps its attributes, and calling it adds no frame of ours."""

    def __new__(cls, _original: object, watched: Callable[..., Any]) -> "_WatchedObject":
        # From Python 3.15, this is where a staticmethod takes its function.
        return super().__new__(cls, watched)  # type: ignore[call-arg]

    def __init__(self, original: object, watched: Callable[..., Any]) -> None:
        super().__init__(watched)
        self._original = original

    def __reduce__(self) -> str:
        """By name, so that it can be handed to a pool."""
        return str(self.__getattr__("__name__"))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._original, name)
