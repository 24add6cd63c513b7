"""Run a function in a fork that can never return into its parent's code."""

import os
import pickle
import traceback
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


class ForkDiedError(Exception):
    pass


def fork(child: Callable[[], object]) -> int:
    if pid := os.fork():
        return pid
    status = 1
    try:
        child()
        status = 0
    except (EOFError, ConnectionError):
        status = 0
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(status)


def computed_in_fork(compute: Callable[[], T]) -> T:
    """The result, with none of the side effects. Only for forks that run trusted code."""
    reading, writing = os.pipe()

    def child() -> None:
        with open(writing, "wb") as pipe:
            pickle.dump(compute(), pipe)

    pid = fork(child)
    os.close(writing)
    with open(reading, "rb") as pipe:
        data = pipe.read()
    if status := os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) or not data:
        raise ForkDiedError(f"exit status {status}")
    result: T = pickle.loads(data)
    return result
