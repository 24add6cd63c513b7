"""Tell whether the judge's own copy of something supplied holds what the notebook's does."""

import hashlib
import zlib
from collections.abc import Callable, Mapping
from importlib import import_module
from types import ModuleType
from typing import Any

import msgspec
import numpy as np

from pengrade.sandbox.wire.codec import Tree, encode
from pengrade.sandbox.wire.copies import mutables_in
from pengrade.sandbox.wire.kinds import LARGE_BYTES


def digest(value: object) -> bytes:
    """The same in any process for the same data. Empty if the value cannot be described."""
    try:
        return hashlib.sha256(msgspec.msgpack.encode(_tree(value))).digest()
    except Exception:
        return b""


def plain_bytes(value: object) -> bytes:
    """All that there is to say about plain data. Empty for any other value."""

    def refuse(_: object) -> None:
        raise TypeError("not plain data")

    try:
        return msgspec.msgpack.encode(encode(value, refuse))
    except Exception:
        return b""


def module_digests(name: str) -> dict[str, bytes]:
    """Of each of the module's public values, its functions and classes aside."""
    return {
        attribute: digest(value)
        for attribute, value in vars(import_module(name)).items()
        if not (attribute.startswith("_") or callable(value) or isinstance(value, ModuleType))
    }


def disturbed(notebook: Mapping[str, Any], digests: Mapping[str, bytes], others: list[str]) -> str:
    """The first of these names whose value has changed, or is partly one of the others' too."""
    theirs = mutables_in(notebook.get(name) for name in others)
    places, arrays = set(map(id, theirs)), [part for part in theirs if type(part) is np.ndarray]
    for name in sorted(digests.keys() & notebook.keys()):
        value = notebook[name]
        is_viewed = type(value) is np.ndarray and any(np.may_share_memory(value, a) for a in arrays)
        is_shared = places and not places.isdisjoint(map(id, mutables_in([value])))
        if is_viewed or is_shared or digest(value) != digests[name]:
            return name
    return ""


def _tree(value: object) -> Tree:
    return encode(value, lambda item: None if callable(item) else _tree(vars(item)), _in_brief)


def _in_brief(item: Any, describe: Callable[[], Tree], _lasting: bool) -> Tree:
    """A large array of numbers is summed a piece at a time, and never copied whole."""
    if type(item) is not np.ndarray or item.nbytes <= LARGE_BYTES or item.dtype.kind not in "biufc":
        return describe()
    checksum = 0
    for piece in np.nditer(item, ["external_loop", "buffered"], order="C"):
        checksum = zlib.crc32(np.ascontiguousarray(piece).data, checksum)
    return [item.dtype.str, list(item.shape), checksum]
