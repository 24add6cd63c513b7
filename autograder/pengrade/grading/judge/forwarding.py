"""Libraries whose functions act on a state of their own: pyplot's figures, DuckDB's databases.

The state that a test means is the notebook's, so its calls to them are made in the worker.
"""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from traceback import walk_stack
from types import FrameType
from typing import Any

from pengrade.grading.judge.link import Link
from pengrade.records import Reach

# By module, the functions that need no state, and so stay here.
_STATEFUL = {"matplotlib.pyplot": ("get_cmap", "imread", "imsave"), "duckdb": ()}
_TABLES = ("DataFrame", "LazyFrame")
# The case that is running, as its file name and its link.
_running: list[tuple[str, Link]] = []


def forward_stateful_libraries() -> None:
    for module_name in _STATEFUL.keys() & sys.modules.keys():
        members = vars(sys.modules[module_name])
        for name, member in list(members.items()):
            home = str(getattr(member, "__module__", "")).lstrip("_")
            is_own = (
                callable(member) and not isinstance(member, type) and home.startswith(module_name)
            )
            if is_own and name[0] != "_" and name not in _STATEFUL[module_name]:
                members[name] = _forwarding(module_name, name, member)


@contextmanager
def forwarded_to(link: Link, case_name: str) -> Iterator[None]:
    _running.append((case_name, link))
    try:
        yield
    finally:
        _running.clear()


def show_tables(link: Link, arguments: list[Any]) -> None:
    """DuckDB looks for a query's tables among its caller's variables, here the test's."""
    if "duckdb" in sys.modules:
        words = {
            word for text in arguments if type(text) is str for word in re.findall(r"\w+", text)
        }
        frame = next((f for f, _ in walk_stack(None) if _is_tests(f)), None) if words else None
        names = {**frame.f_globals, **frame.f_locals} if frame else {}
        tables = {n: names[n] for n in words & names.keys() if type(names[n]).__name__ in _TABLES}
        if tables:
            link.ask("show_names", tables)


def _forwarding(module: str, name: str, original: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(original)
    def forwarding(*arguments: Any, **keywords: Any) -> Any:
        if not _is_tests(sys._getframe(1)):
            return original(*arguments, **keywords)
        link = _running[0][1]
        # What it returns was the judge's own in a release of format 1, and needed no reach.
        link.reach = max(link.reach, Reach.ATTRIBUTES)
        function, barred = link.ask("module_attribute", module, name), list(link.barred)
        try:
            return link.ask("call", function, *arguments, **keywords)
        finally:
            # The test may call what the student may not.
            link.barred = barred

    return forwarding


def _is_tests(frame: FrameType) -> bool:
    """The case itself, a supplied helper, or a module in the judge's folder."""
    file = frame.f_code.co_filename
    return bool(_running) and (file in (_running[0][0], "<string>") or file.startswith(sys.path[0]))
