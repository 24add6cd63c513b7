"""Find the checks that can later be run by themselves: those that leave no trace on either side."""

import sys
from collections.abc import Callable
from functools import cache
from types import ModuleType

import msgspec

from pengrade.grading.judge.borrowing import missing_here
from pengrade.records import Question
from pengrade.sandbox.worker.fingerprints import fingerprint
from pengrade.sandbox.worker.watch import files_here

_Found = dict[str, bytes]


class Watcher:
    """For one worker, whose operations `ask` performs. Nothing that fails here costs a point."""

    def __init__(self, ask: Callable[[str], object], on: bool) -> None:
        self._ask = ask
        self._ours = _our_state() if on else None
        self._helpers = _helpers_at_first() if on else {}
        self._found: dict[int, _Found] = {}

    @property
    def is_on(self) -> bool:
        return self._ours is not None

    def after_check(self, position: int, question: Question) -> None:
        if not self.is_on:
            return
        try:
            wrote_none, found = msgspec.convert(self._ask("end_check"), tuple[bool, _Found | None])
        except Exception:
            wrote_none, found = False, None
        goes_unseen = question.changed_attributes or any(
            missing_here(case).modules for case in question.cases
        )
        # Any later test may meet these changes, and no fingerprint of the worker's would tell.
        if not wrote_none or _our_state() != self._ours:
            self._ours = None
        elif found is not None and not goes_unseen:
            self._found[position] = found

    def traceless(self) -> dict[int, _Found]:
        """By position, fingerprints of what each such check found."""
        return self._found if self._found and _whole_helpers() == self._helpers else {}


def _our_state() -> object:
    """The judge's files, and the data in the helper modules among them."""
    files = files_here()
    data = [
        [(name, value) for name, value in vars(module).items() if _is_data(name, value)]
        for module in _helpers_among(files).values()
    ]
    return files, fingerprint(data) or object()


def _whole_helpers() -> _Found:
    """With the state of their functions and classes, which takes too long after every check."""
    helpers = _helpers_among(files_here())
    return {path: fingerprint(module) or b"" for path, module in helpers.items()}


# A fork of the judge begins untouched. These may hold its folder's path, so they are never stored.
_helpers_at_first = cache(_whole_helpers)


def _helpers_among(files: dict[str, tuple[int, int]]) -> dict[str, ModuleType]:
    names = {path: path[:-3].removesuffix(".__init__") for path in files if path.endswith(".py")}
    return {path: sys.modules[name] for path, name in names.items() if name in sys.modules}


def _is_data(name: str, value: object) -> bool:
    return not (name.startswith("__") or callable(value) or isinstance(value, ModuleType))
