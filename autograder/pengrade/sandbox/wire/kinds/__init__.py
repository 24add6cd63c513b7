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


class NotPlainError(Exception):
    """This particular value of a listed type has to cross as a handle."""
