"""What a submission may leave in the judge's process that no fingerprint would show."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

_MAX_FOLLOWED = 256
# Our own reference, and the argument of `getrefcount`.
_UNUSED = 2


@dataclass
class Traces:
    # Code was cut short at a point that it could not expect.
    interrupted: bool = False
    exchanges: int = 0
    # The modules in which a student's classes were looked up.
    consulted: set[str] = field(default_factory=set)
    _changed: dict[int, object] = field(default_factory=dict)

    def note_changes(self, values: Iterable[object]) -> None:
        """A student's code has changed these objects of the test's in place."""
        for value in values:
            owner = value.base if type(value) is np.ndarray and value.base is not None else value
            self._changed[id(owner)] = owner
            if self.changes_that_last() > _MAX_FOLLOWED:
                self.interrupted = True
                self._changed.clear()

    def changes_that_last(self) -> int:
        changed = self._changed
        while unused := [key for key in changed if sys.getrefcount(changed[key]) <= _UNUSED]:
            for key in unused:
                del changed[key]
        return len(changed)


TRACES = Traces()
