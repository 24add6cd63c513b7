"""Let a seed that a test sets reach the worker's random generators."""

import pickle
import random
from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np


def random_states() -> tuple[Any, ...]:
    """The global generators' states, in a form that can be compared."""
    return random.getstate(), pickle.dumps(np.random.get_state())


class Seeds:
    """State never comes back from the worker: that would let a student pick a test's inputs."""

    def __init__(self) -> None:
        self._sent: tuple[Any, ...] | None = None
        self._seeded = False
        # So that making a generator without a seed shows in `random_states` too.
        vars(np.random.bit_generator)["randbits"] = random.getrandbits
        for owner, names in ((random, ("seed", "setstate")), (np.random, ("seed", "set_state"))):
            for name in names:
                setattr(owner, name, self._noticing(getattr(owner, name)))

    def forget(self) -> None:
        self._seeded, self._sent = False, None

    def news(self) -> tuple[Any, Any] | None:
        """The generators' states, if the test has seeded them, or drawn from them since it did."""
        if not self._seeded:
            return None
        sent, self._sent = self._sent, random_states()
        return None if sent == self._sent else (random.getstate(), np.random.get_state())

    def _noticing(self, seed: Callable[..., None]) -> Callable[..., None]:
        @wraps(seed)
        def noticing(*arguments: Any, **keywords: Any) -> None:
            seed(*arguments, **keywords)
            self._seeded, self._sent = True, None

        return noticing
