"""Find the checks that can later be run by themselves: those that leave no trace on either side."""

import sys
from collections.abc import Callable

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

    def found_by(self, question: Question) -> _Found | None:
        """After its check: fingerprints of what that found, if it left no trace."""
        if self._ours is None:
            return None
        (files, modules), self._ours = self._ours, _our_state()
        try:
            wrote_none, found = msgspec.convert(self._ask("end_check"), tuple[bool, _Found | None])
        except Exception:
            wrote_none, found = False, None
        # Any later test may meet these, a newly imported module too, and no fingerprint of the worker's would tell.
        if not (wrote_none and (files, modules) == self._ours):
            self._ours = None
            return None
        goes_unseen = question.changed_attributes or any(
            missing_here(case).modules for case in question.cases
        )
        return None if found is None or goes_unseen else found | modules


def _our_state() -> tuple[object, _Found]:
    """The judge's files, and the data in the helper modules among them."""
    files = files_here()
    names = {path: path[:-3].removesuffix(".__init__") for path in files if path.endswith(".py")}
    modules = {path: sys.modules[name] for path, name in names.items() if name in sys.modules}
    return files, {path: fingerprint(module) or b"" for path, module in modules.items()}
