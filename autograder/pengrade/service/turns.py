"""Whose receipt is graded next. Nobody's many or slow notebooks keep the others waiting."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from pengrade.classroom.site.receipts import Receipt

# A turn that has lasted this long makes room for another. Limits are in CPU time, so sharing a
# core changes no grade.
_PATIENCE_SECONDS = 3
_TURNS_FOR_EACH_JOB = 4
_RETRY_SECONDS = 5


@dataclass
class Turns:
    """Times are seconds since 1970."""

    jobs: int
    # By account: when the turn that they are having began, and when they may have the next.
    _began: dict[str, float] = field(default_factory=dict)
    _ready: dict[str, float] = field(default_factory=dict)
    # By receipt: when one that could not be dealt with is tried again.
    _retry: dict[int, float] = field(default_factory=dict)

    @property
    def most(self) -> int:
        return _TURNS_FOR_EACH_JOB * self.jobs

    @property
    def is_busy(self) -> bool:
        return bool(self._began)

    def room(self, now: float) -> int:
        young = sum(now - began < _PATIENCE_SECONDS for began in self._began.values())
        return max(0, min(self.jobs - young, self.most - len(self._began)))

    def begin(self, queued: Iterable[Receipt], now: float) -> list[Receipt]:
        """A student has one turn at a time, and then goes to the back of the line."""
        first: dict[str, Receipt] = {}
        for each in queued:
            if each.account not in self._began and self._retry.get(each.id, 0) <= now:
                first.setdefault(each.account, each)
        chosen = sorted(first.values(), key=self._in_line_since)[: self.room(now)]
        self._began |= {each.account: now for each in chosen}
        return chosen

    def end(self, receipt: Receipt, now: float, *, failed: bool) -> None:
        del self._began[receipt.account]
        self._ready[receipt.account] = now
        self._retry.pop(receipt.id, None)
        if failed:
            self._retry[receipt.id] = now + _RETRY_SECONDS

    def _in_line_since(self, receipt: Receipt) -> float:
        return max(receipt.at.timestamp(), self._ready.get(receipt.account, 0))
