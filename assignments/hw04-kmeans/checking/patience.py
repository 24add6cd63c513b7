"""Stop a check whose code seems to be in an endless loop."""

import _thread
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

# Of work, and not of the clock, so that a busy laptop is not taken for a loop.
SECONDS = 10.0


class TooSlowError(Exception):
    pass


@contextmanager
def limited() -> Iterator[None]:
    """The student's own press of the stop button goes through as it is."""
    done, expired = threading.Event(), threading.Event()
    deadline = time.process_time() + SECONDS

    def watch() -> None:
        while not done.wait(0.1):
            if time.process_time() > deadline:
                expired.set()
                _thread.interrupt_main()
                return

    if threading.current_thread() is threading.main_thread():
        threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    except KeyboardInterrupt as stop:
        if expired.is_set():
            raise TooSlowError().with_traceback(stop.__traceback__) from None
        raise
    finally:
        done.set()
