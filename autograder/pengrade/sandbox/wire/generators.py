"""The global random generators, of which the judge and the worker each have their own."""

import pickle
import random
import sys
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

WORD_BYTES = 4


class Generator(NamedTuple):
    # The module's functions with which a test takes charge of the generator.
    module: Any
    controls: tuple[str, ...]
    get: Callable[[], bytes]
    put: Callable[[bytes], object]
    seed: Callable[[int], object]
    # This many words of its stream.
    draw: Callable[[int], bytes]

    def peek(self) -> bytes:
        """The next words, which say where in its stream it is."""
        state, upcoming = self.get(), self.draw(2)
        self.put(state)
        return upcoming


@cache
def _standard() -> dict[str, Generator]:
    getstate, setstate = random.getstate, random.setstate
    get_state, set_state = np.random.get_state, np.random.set_state
    return {
        "random": Generator(
            random,
            ("seed", "setstate", "getstate"),
            lambda: pickle.dumps(getstate()),
            lambda state: setstate(pickle.loads(state)),
            random.seed,
            lambda words: random.randbytes(WORD_BYTES * words),
        ),
        "numpy": Generator(
            np.random,
            ("seed", "set_state", "get_state"),
            lambda: pickle.dumps(get_state()),
            lambda state: set_state(pickle.loads(state)),
            np.random.seed,
            lambda words: np.random.randint(0, 2**32, words, np.uint32).tobytes(),
        ),
    }


def generators() -> dict[str, Generator]:
    if not (torch := sys.modules.get("torch")):
        return _standard()
    default = torch.default_generator
    ours = Generator(
        torch,
        ("manual_seed", "set_rng_state", "get_rng_state"),
        lambda: default.get_state().numpy().tobytes(),
        lambda state: default.set_state(torch.frombuffer(bytearray(state), dtype=torch.uint8)),
        default.manual_seed,
        lambda words: torch.empty(words, dtype=torch.int32).random_().numpy().tobytes(),
    )
    return _standard() | {"torch": ours}


def random_states() -> dict[str, bytes]:
    return {name: generator.get() for name, generator in generators().items()}
