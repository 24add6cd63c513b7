"""One test case's conversation with a worker: its handles, shared values and callbacks."""

import io
import pickle
import sys
from collections.abc import Callable
from types import FunctionType
from typing import Any

import cloudpickle
import numpy as np

from pengrade.grading.judge.classes import exception_like, loaded_class, stand_in_class
from pengrade.grading.judge.handles import Referent, referent_of, subclass_value
from pengrade.grading.judge.seeds import Seeds
from pengrade.grading.judge.workers import Worker
from pengrade.records import Reach
from pengrade.sandbox.wire import messages
from pengrade.sandbox.wire.changes import fingerprint, overwrite, state_of
from pengrade.sandbox.wire.codec import SUBCLASS, Tree, WireError, decode, is_plain_type
from pengrade.sandbox.wire.messages import PROTOCOLS, Raised, Reply, Request

_MAX_ANCESTRY = 64
_MAX_SUSPECTS = 16
_CLASS_PROTOCOLS = 1 << PROTOCOLS.index("__call__")


class Link:
    def __init__(self, worker: Worker, seeds: Seeds, reach: Reach = Reach.CALLS) -> None:
        self._worker, self._seeds = worker, seeds
        self.reach, self.reach_used = reach, Reach.CALLS
        self.before_call: Callable[[list[Any]], None] = lambda _arguments: None
        self.after_call: Callable[[], None] = lambda: None
        # The first thing in this case that is not quite what it would be in one process.
        self.imitated = ""
        self.exchanges = 0
        self.obstacle: messages.Obstacle | None = None
        self.barred: list[tuple[int, str]] = []
        # The worker's exceptions, by the id of the one raised here for each.
        self._raised: dict[int, tuple[BaseException, Raised]] = {}
        self._referents: dict[int, Referent] = {}
        self._stand_ins: dict[int, type] = {}
        self._shared: dict[int, tuple[Any, bytes]] = {}
        self._callbacks: list[Callable[..., Any]] = []
        self._references: dict[str, Callable[..., object]] = {
            messages.OBJECT: self._object,
            messages.CLASS: self._class,
            SUBCLASS: subclass_value,
        }

    def ask(self, operation: str, /, *arguments: Any, **keywords: Any) -> Any:
        given = [*arguments, *keywords.values()]
        if operation == "call":
            self.before_call(given)
        reply = self._exchange(operation, arguments, keywords)
        while reply.callback is not None:
            reply = self._call_back(reply)
        if operation == "call":
            self.after_call()
        for position, tree in reply.changed_arguments.items():
            if 0 <= position < len(given) and referent_of(given[position]) is None:
                self._apply(state_of(given[position]), tree)
        if reply.raised:
            raise self._exception(reply.raised)
        if reply.argument is not None:
            return given[reply.argument]
        if reply.shared in self._shared:
            return self._shared[reply.shared][0]
        value = decode(reply.value, self._references)
        if reply.shared is not None:
            self._shared[reply.shared] = value, fingerprint(value)
        return value

    def flush(self) -> None:
        """Pass on what the test last changed in the notebook's values."""
        if any(fingerprint(value) != seen for value, seen in self._shared.values()):
            self.ask("len", "")

    @property
    def has_handles(self) -> bool:
        return bool(self._referents)

    def met_a_flatterer(self) -> bool:
        """Whether one of the student's objects says that it equals anything."""
        first = list(self._referents.values())[:_MAX_SUSPECTS]
        return any(referent.claims("eq") for referent in first if referent.stand_in is not type)

    def note_imitation(self, what: str) -> None:
        self.imitated = self.imitated or what

    def origin_of(self, error: BaseException) -> Raised | None:
        """Where the student's code raised this, if it did."""
        return self._raised.get(id(error), (None, None))[1]

    def _exchange(
        self, operation: str, arguments: tuple[Any, ...], keywords: dict[str, Any]
    ) -> Reply:
        changes = {}
        for number, (value, seen) in self._shared.items():
            if (now := fingerprint(value)) != seen:
                changes[number], self._shared[number] = value, (value, now)
        if self._shared:
            arguments = tuple(map(self._original, arguments))
            keywords = {name: self._original(value) for name, value in keywords.items()}
        buffer = io.BytesIO()
        request = Request(operation, arguments, keywords, changes, self._seeds.news())
        _Pickler(buffer, self._callbacks).dump(request)
        reply = self._worker.exchange(buffer.getvalue())
        self.exchanges += 1
        self.barred += reply.barred[:1000]
        if reply.printed:
            getattr(sys.stdout, "write_students", sys.stdout.write)(reply.printed)
        for number, tree in reply.changed_shared.items():
            if number in self._shared:
                value = self._shared[number][0]
                self._apply(value, tree)
                self._shared[number] = value, fingerprint(value)
        return reply

    def _original(self, argument: object) -> object:
        """A copy of the notebook's value goes back as the value itself."""
        for number, (value, _) in self._shared.items():
            if value is argument:
                return Referent(self, number, 0, object, object).handle
        return argument

    def _apply(self, referent: object, tree: Tree) -> None:
        value = decode(tree, self._references)
        if referent is not None and is_plain_type(type(value)):
            overwrite(referent, value)

    def _call_back(self, reply: Reply) -> Reply:
        try:
            arguments, keywords = decode(reply.value, self._references)
            result = self._callbacks[reply.callback or 0](*arguments, **keywords)
        except Exception as error:
            return self._exchange(messages.RAISE, (error.with_traceback(None),), {})
        return self._exchange(messages.RETURN, (result,), {})

    def _exception(self, raised: Raised) -> BaseException:
        cls = decode(raised.cls, self._references)
        if not (issubclass(type(cls), type) and issubclass(cls, BaseException)):
            cls = RuntimeError
        error = exception_like(cls, raised.message[:2000])
        self._raised[id(error)] = error, raised
        self.obstacle = raised.obstacle or self.obstacle
        return error

    def _object(self, number: int, protocols: int, cls: Any) -> object:
        if number not in self._referents:
            described = referent_of(cls)
            stand_in = self._stand_ins[described.number] if described else cls
            if not issubclass(type(stand_in), type):
                raise WireError("an object's class is not a class")
            if stand_in is not FunctionType:
                self.note_imitation(f"a `{stand_in.__name__[:100]}` object of the notebook's")
            shown = (described.real_class or cls) if described else cls
            self._referents[number] = Referent(
                self, int(number), protocols % 2 ** len(PROTOCOLS), stand_in, shown
            )
        return self._referents[number].handle

    def _class(self, number: int, *ancestry: str) -> object:
        if number not in self._referents:
            stand_in = stand_in_class(ancestry[:_MAX_ANCESTRY])
            real = loaded_class(ancestry[0])
            # `except` needs a true class. Any other is only called where it cannot do harm.
            if issubclass(stand_in, BaseException) or (real and _is_value_class(real)):
                return stand_in
            self._stand_ins[number] = stand_in
            if real is not FunctionType:
                self.note_imitation(f"the notebook's class `{stand_in.__name__[:100]}`")
            self._referents[number] = Referent(
                self, int(number), _CLASS_PROTOCOLS, type, type, real
            )
        return self._referents[number].handle


def _is_value_class(cls: type) -> bool:
    return issubclass(cls, np.generic) or (cls.__module__ == "builtins" and is_plain_type(cls))


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """A test's own functions stay here, with the secrets in their code and closures."""

    def __init__(self, file: io.BytesIO, callbacks: list[Callable[..., Any]]) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self._callbacks = callbacks

    def reducer_override(self, value: Any) -> Any:
        cls = type(value)
        if cls is FunctionType and not _is_installed(value):
            self._callbacks.append(value)
            return messages.resolve, ("callback", len(self._callbacks) - 1, value.__name__)
        if cls is FunctionType or issubclass(cls, type):
            return super().reducer_override(value)
        return NotImplemented


def _is_installed(function: FunctionType) -> bool:
    module = sys.modules.get(function.__module__)
    # The judge's folder, with the instructor's helper modules, comes first on the path.
    file = getattr(module, "__file__", None) or sys.path[0]
    return "<" not in function.__qualname__ and not file.startswith(sys.path[0])
