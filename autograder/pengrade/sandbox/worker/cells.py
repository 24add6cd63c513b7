"""Run a cell's statements, which the judge has already compiled."""

import asyncio
import inspect
import linecache
import marshal
import pickle
import random
import sys
from collections.abc import Callable, Iterator
from types import CodeType
from typing import Any

import numpy as np

from pengrade.sandbox.wire.generators import generators, random_states

_DEFAULT_SEED = 0
# Where NumPy gets a seed for a generator that is given none.
_ENTROPY = random.Random()


def seed_generators(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)


def make_repeatable() -> None:
    """Code that sets no seed must still earn the same grade every time."""
    seed_generators(_DEFAULT_SEED)
    _ENTROPY.seed(_DEFAULT_SEED)
    vars(np.random.bit_generator)["randbits"] = _ENTROPY.getrandbits


def chance() -> dict[str, bytes]:
    """All that decides what code with no seed of its own will draw next."""
    return random_states() | {"": pickle.dumps(_ENTROPY.getstate())}


def set_chance(states: dict[str, bytes]) -> None:
    for name, state in states.items():
        if name:
            generators()[name].put(state)
        else:
            _ENTROPY.setstate(pickle.loads(state))


def execute(namespace: dict[str, Any], statement: CodeType) -> None:
    value = eval(statement, namespace)
    if statement.co_flags & inspect.CO_COROUTINE:
        value = asyncio.run(value)
    if value is not None:
        namespace["_"] = value


def run_cell(
    file: str, source: str, code: bytes, run: Callable[[int, CodeType], None]
) -> Iterator[BaseException | None]:
    """Run a statement, give its exception if it had one, and go on if asked for the next."""
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    for number, statement in enumerate(marshal.loads(code)):
        try:
            if isinstance(statement, str):
                raise SyntaxError(statement)
            run(number, statement)
        except BaseException as error:
            yield error
        else:
            yield None


class Pins:
    """Names that keep their values throughout a cell, in the student's own modules too."""

    def __init__(
        self, namespace: dict[str, Any], pins: dict[str, str], own_modules: list[str]
    ) -> None:
        self._namespace, self._own_modules = namespace, own_modules
        self._values = {name: namespace[like] for name, like in pins.items() if like in namespace}

    def enforce(self) -> None:
        self._namespace.update(self._values)
        for module in filter(None, map(sys.modules.get, self._own_modules)):
            members = vars(module)
            members.update({name: v for name, v in self._values.items() if name in members})
