"""Once a test seeds the global random generators, make the judge's and the worker's one stream."""

import random
from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any

import numpy as np

from pengrade.sandbox.wire.generators import WORD_BYTES, Generator, generators, random_states

# How far along its stream to look for the worker, in words.
_SEARCHES = (2**10, 2**18)


class Seeds:
    def __init__(self) -> None:
        self._sent: dict[str, bytes] = {}
        self._seeded = False
        # So that making a generator without a seed shows in `random_states` too.
        vars(np.random.bit_generator)["randbits"] = random.getrandbits
        for generator in generators().values():
            for name in generator.controls:
                setattr(generator.module, name, self._noticing(getattr(generator.module, name)))

    def forget(self) -> None:
        self._seeded, self._sent = False, {}

    def news(self) -> dict[str, bytes] | None:
        """The states that the worker lacks, or None while the test has seeded nothing."""
        if not self._seeded:
            return None
        sent, self._sent = self._sent, random_states()
        return dict(self._sent.items() - sent.items())

    def follow(self, upcoming: Mapping[str, bytes]) -> bool:
        """Draw as much as the worker did, and say whether that is all that it did.

        No state is taken from it, since a crafted one would choose the test's later inputs.
        """
        followed = True
        for name, generator in generators().items():
            if self._seeded and name in upcoming:
                if not _advance(generator, upcoming[name]):
                    generator.seed(int.from_bytes(upcoming[name][:WORD_BYTES]))
                    followed = False
                self._sent[name] = generator.get()
        return followed

    def _noticing(self, control: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(control)
        def noticing(*arguments: Any, **keywords: Any) -> Any:
            self._seeded = True
            if not control.__name__.startswith("get"):
                self._sent = {}
            return control(*arguments, **keywords)

        return noticing


def _advance(generator: Generator, upcoming: bytes) -> bool:
    start = generator.get()
    for words in _SEARCHES:
        offset = generator.draw(words).find(upcoming)
        generator.put(start)
        if offset >= 0:
            generator.draw(offset // WORD_BYTES)
            return True
    return False
