"""The types that cross by value: one module a library, imported when first needed."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple


class Kind(NamedTuple):
    """How to take a value apart into simpler values, and to build it again from them.

    `build` is given whatever a worker sent, so it may only construct plain data.
    """

    type: type
    parts: Callable[[Any], Iterable[Any]]
    build: Callable[..., Any]
    # The library's own subclasses of `type` are rebuilt faithfully too.
    family: bool = False
    # Its parts are objects in their own right, as a list's items are, and not made for the trip.
    holds: bool = False


class State(NamedTuple):
    """How a change to a mutable object reaches its copy. `put` is given whatever a worker sent."""

    get: Callable[[Any], Any]
    put: Callable[[Any, Any], object]
    # Something that changes when it does, where the state itself would be slow or not do.
    digest: Callable[[Any], Any] | None = None
    # Its `__reduce__`, where its own does not serve.
    reduce: Callable[[Any], tuple[Any, ...]] | None = None


class NotPlainError(Exception):
    """This particular value of a listed type has to cross as a handle."""
