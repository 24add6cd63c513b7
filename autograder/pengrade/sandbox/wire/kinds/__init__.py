"""The types that cross by value: one module a library, imported when first needed."""

import pickle
import zlib
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

LARGE_BYTES = 2**20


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


class Views(NamedTuple):
    """For arrays that can lie in one another's memory."""

    # Given a base and a view: where in the base the view lies, or None.
    place: Callable[[Any, Any], tuple[Any, ...] | None]
    # Given a base, a copy of the view and its place: the view, or None if this base has none such.
    rebuild: Callable[[Any, Any, tuple[Any, ...]], Any]


class State(NamedTuple):
    """How a change to a mutable object reaches its copy. `put` is given whatever a worker sent."""

    get: Callable[[Any], Any]
    put: Callable[[Any, Any], object]
    # Bytes that change when it does, where getting the state would be slow.
    digest: Callable[[Any], bytes] | None = None
    # Its `__reduce__`, where its own does not serve.
    reduce: Callable[[Any], tuple[Any, ...]] | None = None
    views: Views | None = None
    # Words for a value of which the copy lacks something, or nothing.
    loss: Callable[[Any], str] | None = None


def summary(value: object) -> bytes:
    """A pickle that is only for comparing, with a checksum in the place of each large array."""
    sums = []

    def stays_inside(buffer: pickle.PickleBuffer) -> bool:
        if buffer.raw().nbytes > LARGE_BYTES:
            sums.append(zlib.crc32(buffer.raw()).to_bytes(4))
        return buffer.raw().nbytes <= LARGE_BYTES

    return pickle.dumps(value, 5, buffer_callback=stays_inside) + b"".join(sums)


class NotPlainError(Exception):
    """This particular value of a listed type has to cross as a handle."""
