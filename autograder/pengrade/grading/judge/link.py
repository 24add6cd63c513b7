"""One test case's conversation with a worker: its handles, copies and callbacks."""

import copyreg
import io
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from types import FunctionType
from typing import Any

import cloudpickle
import numpy as np

from pengrade.grading.judge.classes import exception_like, loaded_class, stand_in_class
from pengrade.grading.judge.handles import Referent, referent_of, subclass_value
from pengrade.grading.judge.seeds import Seeds
from pengrade.grading.judge.traces import TRACES
from pengrade.grading.judge.workers import Worker
from pengrade.records import Reach
from pengrade.sandbox.wire import messages
from pengrade.sandbox.wire.codec import SUBCLASS, WireError, decode, is_plain_type, state_kind
from pengrade.sandbox.wire.copies import Copies, loss_in_copying, objects_in
from pengrade.sandbox.wire.kinds import NotPlainError
from pengrade.sandbox.wire.messages import PROTOCOLS, Raised, Reply, Request

_MAX_ANCESTRY = 64
_MAX_SUSPECTS = 16
_CLASS_PROTOCOLS = sum(1 << PROTOCOLS.index(n) for n in ("call", "eq", "ne", "hash", "or", "ror"))
# What the grader itself sends with other operations is never the worker's to change.
_GIVING = ("call", "setattr", "setitem", "set_name", messages.RETURN)

# By address, the functions and classes that a worker can import. Finding that out takes time.
_FOUND_BY_NAME: dict[int, object] = {}


class Link:
    def __init__(
        self,
        worker: Worker,
        seeds: Seeds,
        reach: Reach = Reach.CALLS,
        by_hand: tuple[str, ...] | None = None,
    ) -> None:
        self._worker, self._seeds, self._by_hand = worker, seeds, by_hand
        self.reach, self.reach_used = reach, Reach.CALLS
        self.before_call: Callable[[list[Any]], None] = lambda _arguments: None
        self.after_call: Callable[[], None] = lambda: None
        # The first thing in this case that is not quite what it would be in one process.
        self.imitated = ""
        # The first thing that was kept from the test, which may have helped it to pass.
        self.refused = ""
        self.exchanges = 0
        self.obstacle: messages.Obstacle | None = None
        self.barred: list[tuple[int, str]] = []
        # The worker's exceptions, by the id of the one raised here for each.
        self._raised: dict[int, tuple[BaseException, Raised]] = {}
        self._referents: dict[int, Referent] = {}
        self._stand_ins: dict[int, type] = {}
        self._copies, self._copy_numbers = Copies(), count(-1, -1)
        self._callbacks: list[Callable[..., Any]] = []
        self._own_classes: set[type] = set()
        self._references: dict[str, Callable[..., object]] = {
            messages.OBJECT: self._object,
            messages.CLASS: self._class,
            messages.COPY: self._copy,
            messages.VIEW: self._view,
            SUBCLASS: subclass_value,
        }

    def ask(self, operation: str, /, *arguments: Any, **keywords: Any) -> Any:
        given = [*arguments, *keywords.values()]
        if operation == "call":
            self.before_call(given)
        reply, value = self._exchange(operation, arguments, keywords)
        while reply.callback is not None:
            reply, value = self._call_back(reply.callback, value)
        if operation == "call":
            self.after_call()
        if reply.raised and reply.raised.obstacle and self._callbacks:
            # A library may have tried to pickle it or look inside, as `Pool.map` does.
            self.note_imitation("a passed function, which the answer can call but not pickle")
        if reply.raised:
            raise self._exception(reply.raised, value)
        return value if reply.argument is None else given[reply.argument]

    def flush(self) -> None:
        """Pass on what the test last changed in the notebook's values."""
        if changes := self._copies.changes():
            self._exchange("len", ("",), {}, changes)

    @property
    def has_handles(self) -> bool:
        return bool(self._referents)

    def met_a_flatterer(self) -> bool:
        """Whether one of the student's objects says that it equals anything."""
        first = list(self._referents.values())[:_MAX_SUSPECTS]
        return any(referent.claims("eq") for referent in first if referent.stand_in is not type)

    def note_imitation(self, what: str) -> None:
        self.imitated = self.imitated or what

    def note_refusal(self, what: str) -> None:
        self.refused = self.refused or what

    def note_loss(self, what: str) -> None:
        """Neither a pass nor a failure can be trusted after this."""
        self.note_refusal(what)
        self.imitated = self.refused

    def origin_of(self, error: BaseException) -> Raised | None:
        """Where the student's code raised this, if it did."""
        return self._raised.get(id(error), (None, None))[1]

    def _exchange(
        self,
        operation: str,
        arguments: tuple[Any, ...],
        keywords: dict[str, Any],
        changes: dict[int, Any] | None = None,
    ) -> tuple[Reply, Any]:
        copies, torch = self._copies, sys.modules.get("torch")
        changes = changes or copies.changes()
        no_grad = bool(torch and not torch.is_grad_enabled())
        request = Request(
            operation,
            arguments,
            keywords,
            changes,
            copies.drop_unused(),
            self._seeds.news(),
            no_grad,
            self._by_hand,
        )
        reply = self._worker.exchange(self._pickled(request))
        self.exchanges += 1
        TRACES.exchanges += 1
        TRACES.note_changes(copies.objects.get(number) for number in reply.changes if number < 0)
        self.barred += reply.barred[:1000]
        if reply.printed:
            getattr(sys.stdout, "write_students", sys.stdout.write)(reply.printed)
        if not self._seeds.follow(reply.upcoming):
            self.note_imitation("a global random generator that the answer seeds itself")
        try:
            value = decode(reply.value, self._references)
            copies.apply({n: decode(tree, self._references) for n, tree in reply.changes.items()})
        except WireError:
            self.note_imitation("a value that could not be built again")
            raise
        copies.drop(copies.objects.keys() - set(reply.held))
        copies.agree()
        return reply, value

    def _pickled(self, request: Request) -> bytes:
        buffer, known = io.BytesIO(), self._copies.numbers
        buffer.write(messages.GOES_ON if self.exchanges else messages.BEGINS)
        pickler = (_SharingPickler if known else _Pickler)(buffer, self._callbacks, known)
        try:
            pickler.dump(tuple(request))
        except (TypeError, pickle.PicklingError) as error:
            self.note_imitation(f"an argument that cannot be copied ({error})")
            raise
        given = [*request.changes.values()]
        if request.operation in _GIVING:
            given += [*request.arguments, *request.keywords.values()]
        copied = [value for value in objects_in(given) if id(value) not in known]
        for value in copied:
            if not referent_of(value) and (loss := loss_in_copying(value)):
                self.note_loss(loss)
        new = [*filter(state_kind, copied), *pickler.own_classes]
        sent = pickler.memo.copy() if new else {}
        numbered = {next(self._copy_numbers): value for value in new if id(value) in sent}
        pickler.dump(numbered)
        for number, value in numbered.items():
            self._copies.add(number, value)
        self._own_classes.update(pickler.own_classes)
        for cls in pickler.own_classes:
            self.note_loss(f"the test's `{cls.__name__}`, of which the answer gets a copy")
        return buffer.getvalue()

    def _call_back(self, number: int, given: Any) -> tuple[Reply, Any]:
        self.note_imitation("a function of the test's that the answer calls")
        try:
            arguments, keywords = given
            with self._reach_of_a_method(arguments[0] if arguments else None):
                result = self._callbacks[number](*arguments, **keywords)
        except Exception as error:
            return self._exchange(messages.RAISE, (error.with_traceback(None),), {})
        return self._exchange(messages.RETURN, (result,), {})

    @contextmanager
    def _reach_of_a_method(self, owner: object) -> Iterator[None]:
        """An answer may clone the test's object. The test's methods then need the clone's insides,
        though the solution made no clone."""
        before, referent = self.reach, referent_of(owner)
        if before >= Reach.ATTRIBUTES or not referent or referent.stand_in not in self._own_classes:
            yield
            return
        self.reach = Reach.ATTRIBUTES
        try:
            yield
        finally:
            self.reach = before

    def _copy(self, number: int, *content: object) -> object:
        if content and number not in self._copies.objects:
            self._copies.add(number, content[0])
        return self._copies.objects[number]

    def _view(self, base: object, value: object, place: tuple[Any, ...]) -> object:
        kind = state_kind(base)
        view = kind.views.rebuild(base, value, place) if kind and kind.views else None
        if view is None:
            self.note_refusal("a view of an array, which arrived as a copy")
        return value if view is None else view

    def _exception(self, raised: Raised, attributes: object) -> BaseException:
        cls = decode(raised.cls, self._references)
        if not (issubclass(type(cls), type) and issubclass(cls, BaseException)):
            cls = RuntimeError
        error = exception_like(cls, raised.message[:2000], attributes)
        self._raised[id(error)] = error, raised
        self.obstacle = raised.obstacle or self.obstacle
        return error

    def _object(self, number: int, protocols: int, cls: Any) -> object:
        if number not in self._referents:
            described = referent_of(cls)
            stand_in = self._stand_ins[described.number] if described else cls
            if not issubclass(type(stand_in), type):
                raise WireError("an object's class is not a class")
            shown = (described.real_class or cls) if described else cls
            self._referents[number] = Referent(
                self, int(number), protocols % 2 ** len(PROTOCOLS), stand_in, shown
            )
            # `isinstance(handle, Hashable)` asks the namesake of a student's class as well.
            if described and stand_in.__module__ == "__main__":
                stand_in.__hash__ = type(self._referents[number].handle).__hash__  # type: ignore[method-assign]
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
                self.note_imitation(
                    f"the notebook's `{stand_in.__name__[:100]}`, which stays there"
                )
            self._referents[number] = Referent(
                self, int(number), _CLASS_PROTOCOLS, type, type, real
            )
        return self._referents[number].handle


def _is_value_class(cls: type) -> bool:
    return issubclass(cls, np.generic) or (cls.__module__ == "builtins" and is_plain_type(cls))


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """A test's own functions stay here, with the secrets in their code and closures."""

    # A ChainMap is slow to look in. What `copyreg` learns later is looked up below.
    dispatch_table = dict(cloudpickle.Pickler.dispatch_table)

    def __init__(
        self, file: io.BytesIO, callbacks: list[Callable[..., Any]], known: dict[int, int]
    ) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self._callbacks, self._known = callbacks, known
        self.own_classes: list[type] = []

    def reducer_override(self, value: Any) -> Any:
        if id(value) in _FOUND_BY_NAME:
            return NotImplemented
        cls = type(value)
        if cls is FunctionType and not _is_installed(value):
            self._callbacks.append(value)
            return messages.resolve, ("callback", len(self._callbacks) - 1, value.__name__)
        if issubclass(cls, type) and value.__module__ == "__main__":
            self.own_classes.append(value)
        if cls is FunctionType or issubclass(cls, type):
            if (reduced := super().reducer_override(value)) is NotImplemented:
                _FOUND_BY_NAME[id(value)] = value
            return reduced
        if (kind := state_kind(value)) and kind.reduce:
            with suppress(NotPlainError):
                return kind.reduce(value)
        registered = cls not in self.dispatch_table and copyreg.dispatch_table.get(cls)
        return registered(value) if registered else NotImplemented


class _SharingPickler(_Pickler):
    """A copy goes back as the worker's own object. Asking that of every item takes time."""

    def persistent_id(self, value: object) -> int | None:
        return self._known.get(id(value))


def _is_installed(function: FunctionType) -> bool:
    module = sys.modules.get(function.__module__)
    # The judge's folder, with the instructor's helper modules, comes first on the path.
    file = getattr(module, "__file__", None) or sys.path[0]
    return "<" not in function.__qualname__ and not file.startswith(sys.path[0])
