"""Handles: a test's view of a function, a fitted model or any object that stays in the worker."""

from collections.abc import Callable
from functools import cache
from typing import Any, Protocol

from pengrade.records import Reach
from pengrade.sandbox.wire.messages import ARITHMETIC, PROTOCOLS, resolve

# These give a value, for the test to judge. The other special methods could give a verdict.
_FORWARDED = PROTOCOLS[: PROTOCOLS.index("bool")]
# A library would take a memory address from these, or leave its own verdict to the object.
_LIBRARY_HOOKS = (
    "__torch_",
    "__array_",
    "__cuda_",
    "__dlpack",
    "__arrow_",
    "__buffer",
    "_as_parameter",
)
# Attributes that any case may use, for the same reason.
_NO_VERDICTS = {"__name__", "_fields", "collect", "df", "fetchall", "to_dict", "to_numpy", "tolist"}
_DECOY = 0.8414709848078965


class Remote(Protocol):
    reach: Reach
    reach_used: Reach

    def ask(self, operation: str, /, *arguments: Any, **keywords: Any) -> Any: ...

    def note_refusal(self, what: str) -> None: ...


class Handle:
    __slots__ = ("_pengrade",)
    _pengrade: "Referent"

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return self._pengrade.stand_in

    @property
    def __doc__(self) -> Any:  # type: ignore[override]
        return self.__getattr__("__doc__")

    def __getattr__(self, name: str) -> Any:
        return self._pengrade.attribute(name)

    def __setattr__(self, name: str, value: object) -> None:
        self._pengrade.ask("setattr", name, value)

    def __delattr__(self, name: str) -> None:
        self._pengrade.ask("delattr", name)

    def __reduce_ex__(self, _protocol: object) -> tuple[Any, ...]:
        return resolve, ("handle", self._pengrade.number)

    def __copy__(self) -> Any:
        return self._pengrade.ask("copy")

    def __deepcopy__(self, _memo: object) -> Any:
        return self._pengrade.ask("deepcopy")

    def __repr__(self) -> str:
        return self._pengrade.ask("repr")  # type: ignore[no-any-return]

    def __str__(self) -> str:
        return self._pengrade.ask("str")  # type: ignore[no-any-return]

    def __format__(self, specification: str) -> str:
        return self._pengrade.ask("format", specification)  # type: ignore[no-any-return]

    def __dir__(self) -> Any:
        return self._pengrade.ask("dir")

    def __exit__(self, kind: object, error: object, _traceback: object) -> bool:
        # The worker may not swallow a failed assertion, which would pass the test.
        swallowed = self._pengrade.ask("exit", kind, error) is True
        return swallowed and not isinstance(error, AssertionError)

    def __instancecheck__(self, instance: object) -> bool:
        return bool(self._pengrade.remote.ask("isinstance", instance, self))

    def __subclasscheck__(self, subclass: object) -> bool:
        return bool(self._pengrade.remote.ask("issubclass", subclass, self))


class Referent:
    """What a handle knows, kept apart so that the handle's own attributes can all be forwarded."""

    def __init__(
        self,
        remote: Remote,
        number: int,
        protocols: int,
        stand_in: type,
        cls: object,
        real_class: type | None = None,
    ) -> None:
        self.remote, self.number, self.stand_in = remote, number, stand_in
        # What `type()` gives a test: a class of the judge's, or a handle to the student's.
        self.cls = cls
        # For a handle to a class that the judge has too.
        self.real_class = real_class
        self.handle = _handle_class(protocols, stand_in.__name__)()
        object.__setattr__(self.handle, "_pengrade", self)

    def ask(self, operation: str, /, *arguments: Any, **keywords: Any) -> Any:
        return self.remote.ask(operation, self.handle, *arguments, **keywords)

    def attribute(self, name: str) -> Any:
        # An object's own `equals` or `all` could say anything, so the solution must need them too.
        allowed = self.remote.reach >= Reach.ATTRIBUTES or name in _NO_VERDICTS
        if not allowed or name.startswith(_LIBRARY_HOOKS):
            if not name.startswith(_LIBRARY_HOOKS) and self.ask("hasattr", name):
                self.refuse(name)
            raise AttributeError(f"{self.stand_in.__name__!r} object has no attribute {name!r}")
        value = self.ask("getattr", name)
        self.remote.reach_used = max(self.remote.reach_used, Reach.ATTRIBUTES)
        return value

    def refuse(self, what: str) -> None:
        self.remote.note_refusal(f"`{what}` of the notebook's `{self.stand_in.__name__[:100]}`")

    def may_operate(self) -> bool:
        if self.remote.reach == Reach.GUARDED:
            return not (self.claims("eq") or (self.claims("lt") and self.claims("gt")))
        return self.remote.reach == Reach.OPERATORS

    def claims(self, comparison: str) -> bool:
        try:
            return self.ask(comparison, _DECOY) is True
        except Exception:
            return False


def referent_of(value: object) -> Referent | None:
    """For a handle, and for a value of a subclass that was rebuilt by `subclass_value`."""
    cls = type(value)
    return value._pengrade if issubclass(cls, Handle | _Rebuilt) else None  # type: ignore[attr-defined]


def apparent_type(*arguments: Any) -> Any:
    """What a test's call to `type` becomes."""
    referent = referent_of(arguments[0]) if len(arguments) == 1 else None
    return referent.cls if referent else type(*arguments)


class _Rebuilt:
    """A named tuple, say: it compares as its plain value, and asks the worker for the rest."""

    _pengrade: Referent

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return self._pengrade.stand_in

    def __getattr__(self, name: str) -> Any:
        return self._pengrade.attribute(name)

    def __repr__(self) -> str:
        return repr(self._pengrade.handle)

    def __str__(self) -> str:
        return str(self._pengrade.handle)

    def __reduce_ex__(self, _protocol: object) -> tuple[Any, ...]:
        return resolve, ("handle", self._pengrade.number)

    def __deepcopy__(self, _memo: object) -> Any:
        return self._pengrade.ask("deepcopy")


def subclass_value(plain: object, handle: object) -> object:
    referent = referent_of(handle)
    if referent is None or referent_of(plain) is not None:
        return plain
    value = _rebuilt_class(type(plain))(plain)  # type: ignore[arg-type]
    value._pengrade = referent
    return value


@cache
def _rebuilt_class(base: type) -> type:
    return type(base.__name__, (_Rebuilt, base), {})


@cache
def _handle_class(protocols: int, class_name: str) -> type:
    """It has the class's name for code that asks the real `type`, as `make_pipeline` does."""
    present = [name for bit, name in enumerate(PROTOCOLS) if protocols >> bit & 1]
    members: dict[str, Any] = {f"__{name}__": _special_method(name) for name in present}
    return type(
        class_name, (Handle,), members | {"__slots__": (), "__doc__": vars(Handle)["__doc__"]}
    )


def _special_method(name: str) -> Callable[..., Any]:
    reflected = name[0] == "r" and name[1:] in ARITHMETIC

    def method(self: Handle, /, *others: Any, **keywords: Any) -> Any:
        referent = self._pengrade
        real = referent.real_class
        if real is not None and name in ("eq", "ne", "hash"):
            is_same = others and (others[0] is self or others[0] is real)
            return hash(real) if name == "hash" else is_same == (name == "eq")
        if name not in _FORWARDED and not referent.may_operate():
            referent.refuse(f"__{name}__")
            return _without_asking(referent, name, others)
        if reflected:
            return referent.remote.ask(name[1:], *others, self)
        return referent.ask(name, *others, **keywords)

    return method


def _without_asking(referent: Referent, name: str, others: tuple[Any, ...]) -> Any:
    if name == "hash":
        return referent.number
    if name == "contains":
        return any(member == others[0] for member in referent.ask("iter"))
    if others:
        return NotImplemented
    raise TypeError(f"bad operand type for {name}: {referent.stand_in.__name__!r}")
