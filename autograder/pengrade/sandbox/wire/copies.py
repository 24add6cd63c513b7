"""Keep the two copies of a mutable value alike, for as long as both sides hold theirs.

Each has one number in the judge and in the worker, so what is one object on one side is one
object on the other. The worker counts up from 0 and the judge down from -1.
"""

import io
import pickle
import sys
from collections import defaultdict, deque
from collections.abc import Iterable, Mapping
from contextlib import suppress
from types import ModuleType
from typing import Any

import numpy as np

from pengrade.sandbox.wire.codec import is_plain_type, state_kind

# In one message, for each class. The rest are only kept alike as parts of what holds them.
MAX_TRACKED = 256
_SCALARS = {type(None), bool, int, float, str, bytes}
# The one reference that is no use of it, and the argument of `getrefcount`.
_UNUSED = 2


class Copies:
    def __init__(self) -> None:
        self.objects: dict[int, Any] = {}
        self.numbers: dict[int, int] = {}
        # What each was like when the two sides last agreed.
        self._agreed: dict[int, bytes] = {}

    def add(self, number: int, value: object) -> None:
        self.objects[number], self.numbers[id(value)] = value, number

    def agree(self) -> None:
        """Take the new ones to be alike as they are now."""
        for number in self.objects.keys() - self._agreed.keys():
            self._agreed[number] = _fingerprint(self.objects[number])

    def changes(self) -> dict[int, Any]:
        """The state of each that has changed on this side."""
        states = {}
        for number, before in self._agreed.items():
            value = self.objects[number]
            if (now := _fingerprint(value)) != before and (kind := state_kind(value)):
                self._agreed[number] = now
                with suppress(Exception):
                    states[number] = kind.get(value)
        return states

    def apply(self, states: Mapping[int, Any]) -> None:
        for number in filter(self.objects.__contains__, states):
            # A read-only view, say, follows its base.
            with suppress(Exception):
                overwrite(self.objects[number], states[number])
        if states:
            self._agreed.clear()

    def drop(self, numbers: Iterable[int]) -> None:
        for number in filter(self.objects.__contains__, numbers):
            self.numbers.pop(id(self.objects.pop(number)), None)
            self._agreed.pop(number, None)

    def drop_unused(self) -> list[int]:
        """Forget those that nothing on this side refers to any more."""
        dropped: list[int] = []
        while unused := [number for number in self.objects if self._is_unused(number)]:
            self.drop(unused)
            dropped += unused
        return dropped

    def _is_unused(self, number: int) -> bool:
        if sys.getrefcount(self.objects[number]) > _UNUSED:
            return False
        # A view of an array refers not to it, but to the array that owns its memory.
        is_view = type(self.objects[number]) is np.ndarray and self.objects[number].base is not None
        return not is_view or sys.getrefcount(self.objects[number].base) <= _UNUSED


def overwrite(target: Any, state: Any) -> None:
    """Change `target` in place, so that everything which refers to it sees that."""
    kind = state_kind(target)
    if kind and is_plain_type(type(state)):
        kind.put(target, state)


def mutables_in(values: Iterable[Any]) -> list[Any]:
    """Those among the values and inside them, outermost first."""
    return [value for value in objects_in(values) if state_kind(value)]


def loss_in_copying(value: Any) -> str:
    """Words for this object, if its copy may not do or show all that the object would."""
    cls, kind = type(value), state_kind(value)
    if is_plain_type(cls):
        return kind.loss(value) if kind and kind.loss else ""
    # A class or a function is found by its name, or called back. A method brings its object along.
    is_code = callable(value) and hasattr(value, "__name__")
    owner = getattr(value, "__self__", None) if is_code else value
    if owner is None or issubclass(type(owner), type | ModuleType):
        return ""
    return f"the test's `{type(owner).__name__}`, of which the answer gets a copy"


def objects_in(values: Iterable[Any]) -> list[Any]:
    """The values and what is inside them, numbers and text aside, outermost first."""
    found, seen, waiting = [], set(), deque(values)
    counts: dict[type, int] = defaultdict(int)
    while waiting:
        value = waiting.popleft()
        cls = type(value)
        if cls in _SCALARS or id(value) in seen or counts[cls] >= MAX_TRACKED:
            continue
        seen.add(id(value))
        counts[cls] += 1
        kind = state_kind(value)
        found.append(value)
        if kind and not is_plain_type(cls):
            # Libraries' objects hold many empty containers, which would use up the count.
            members = getattr(value, "__dict__", {}).values()
            waiting += [m for m in members if not (issubclass(type(m), dict | set) and not m)]
        elif issubclass(cls, list | tuple | deque | dict):
            items = value.values() if issubclass(cls, dict) else value
            waiting += [] if _SCALARS.issuperset(map(type, items)) else items
    return found


def _fingerprint(value: object) -> bytes:
    """Differs after a change. Only ever compared, never loaded."""
    buffer, kind = io.BytesIO(), state_kind(value)
    try:
        if kind and kind.digest:
            return kind.digest(value)
        is_object = not is_plain_type(type(value))
        _Summarizer(buffer, 5).dump(kind.get(value) if kind and is_object else value)
    except Exception:
        return b""
    return buffer.getvalue()


class _Summarizer(pickle.Pickler):
    """Each part becomes a summary, in a `slice` only because a pickle needs some class."""

    def reducer_override(self, value: Any) -> Any:
        if value is slice:
            return NotImplemented
        if not is_plain_type(type(value)):
            return slice, (id(value),)
        if kind := state_kind(value):
            return slice, ((kind.digest or kind.get)(value),)
        if issubclass(type(value), tuple):
            return slice, (tuple(value),)
        with suppress(Exception):
            return slice, (pickle.dumps(value),)
        return slice, (id(value),)
