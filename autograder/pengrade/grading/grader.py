"""The shape shared by every way of grading: on this machine, in a container or on a cluster."""

from collections.abc import Iterable, Iterator
from typing import Protocol, Self

from pengrade.records import Job, Result


class Grader(Protocol):
    def __enter__(self) -> Self:
        """Start warming up, without waiting for it."""

    def __exit__(self, *exception: object) -> None: ...

    def grade(self, jobs: Iterable[Job]) -> Iterator[tuple[str, Result]]:
        """Each job's key and result, in any order. Jobs are drawn only as they are needed.

        Several threads may call this at once.
        """
