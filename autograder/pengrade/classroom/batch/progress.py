"""The progress bar, or a line now and then where there is no terminal to draw it on."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_SECONDS_BETWEEN_LINES = 5


@contextmanager
def showing_progress(total: int) -> Iterator[Callable[[int], None]]:
    """Give a function to call with the number of submissions done so far."""
    if not sys.stderr.isatty():
        yield _line_writer(total)
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = ("Grading", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, refresh_per_second=4) as bar:
        task = bar.add_task("", total=total)
        yield lambda done: bar.update(task, completed=done)


def _line_writer(total: int) -> Callable[[int], None]:
    next_line = 0.0

    def write(done: int) -> None:
        nonlocal next_line
        if time.monotonic() >= next_line:
            next_line = time.monotonic() + _SECONDS_BETWEEN_LINES
            print(f"Grading: {done}/{total}", file=sys.stderr, flush=True)

    return write
