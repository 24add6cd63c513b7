"""Run a cell's statements, which the judge has already compiled."""

import asyncio
import inspect
import linecache
import marshal
import random
from collections.abc import Callable
from typing import Any

import numpy as np

_DEFAULT_SEED = 0


def seed_generators(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)


def make_repeatable() -> None:
    """Code that sets no seed must still earn the same grade every time."""
    seed_generators(_DEFAULT_SEED)
    vars(np.random.bit_generator)["randbits"] = random.Random(_DEFAULT_SEED).getrandbits


def run_cell(
    namespace: dict[str, Any], file: str, source: str, code: bytes, done: Callable[[], None]
) -> None:
    """Call `done` after each statement. A missing library does not stop the rest of the cell."""
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    missing = None
    for statement, is_import in marshal.loads(code):
        try:
            value = eval(statement, namespace)
        except (ImportError, NameError) as error:
            if not is_import:
                # The name is most likely the missing library's, which is the better explanation.
                raise missing or error from None
            missing = missing or error
        else:
            if statement.co_flags & inspect.CO_COROUTINE:
                value = asyncio.run(value)
            if value is not None:
                namespace["_"] = value
        done()
    if missing:
        raise missing
