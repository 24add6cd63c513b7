"""Tell whether the judge's copy of a supplied module holds what the worker's does."""

import hashlib
from contextlib import suppress
from importlib import import_module
from types import ModuleType

import msgspec

from pengrade.sandbox.wire.codec import Tree, encode


def module_digests(name: str) -> dict[str, bytes]:
    """A digest of each of the module's public values, its functions and classes aside."""
    digests = {}
    for attribute, value in vars(import_module(name)).items():
        if not (attribute.startswith("_") or callable(value) or isinstance(value, ModuleType)):
            with suppress(Exception):
                digests[attribute] = hashlib.sha256(msgspec.msgpack.encode(_tree(value))).digest()
    return digests


def _tree(value: object) -> Tree:
    return encode(value, lambda item: None if callable(item) else _tree(vars(item)))
