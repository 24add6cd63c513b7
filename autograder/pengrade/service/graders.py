"""The graders that are kept warm, since starting one takes longer than grading a notebook."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, field

from pengrade.backends.choose import make_grader
from pengrade.grading.grader import Grader
from pengrade.records import Record, Release

# Each holds its homework's libraries in memory.
MOST_WARM = 4

Opener = Callable[[Release], AbstractContextManager[Grader]]


class Backend(Record, frozen=True):
    jobs: int
    container: bool = False
    scheduler: str | None = None

    def open(self, release: Release) -> AbstractContextManager[Grader]:
        return make_grader(release, self.jobs, container=self.container, scheduler=self.scheduler)


@dataclass(eq=False)
class _Warm:
    release: Release
    grader: Grader | None = None
    users: int = 0
    opening: threading.Lock = field(default_factory=threading.Lock)
    closing: ExitStack = field(default_factory=ExitStack)


class Graders:
    """One for each homework, which many threads use at once."""

    def __init__(self, opener: Opener) -> None:
        self._opener, self._lock = opener, threading.Lock()
        # The one that was used last comes last.
        self._by_homework: dict[str, _Warm] = {}
        self._retired: list[_Warm] = []

    @contextmanager
    def using(self, homework: str, release: Release) -> Iterator[Grader]:
        with self._lock:
            warm = self._by_homework.pop(homework, None)
            if warm is None or warm.release is not release:
                self._retired += filter(None, [warm])
                warm = _Warm(release)
            self._by_homework[homework] = warm
            warm.users += 1
            for name in list(self._by_homework)[:-MOST_WARM]:
                self._retired.append(self._by_homework.pop(name))
        try:
            with warm.opening:
                warm.grader = warm.grader or warm.closing.enter_context(self._opener(release))
            yield warm.grader
        except Exception:
            # Its processes, its containers or its cluster may be gone.
            with self._lock:
                if self._by_homework.get(homework) is warm:
                    self._retired.append(self._by_homework.pop(homework))
            raise
        finally:
            with self._lock:
                warm.users -= 1
            self._close_retired()

    def close(self) -> None:
        with self._lock:
            self._retired += self._by_homework.values()
            self._by_homework.clear()
        self._close_retired()

    def _close_retired(self) -> None:
        with self._lock:
            unused = [each for each in self._retired if not each.users]
            self._retired = [each for each in self._retired if each.users]
        for each in unused:
            each.closing.close()
