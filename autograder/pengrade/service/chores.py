"""Work on a whole class, which gives way to students who are waiting for feedback."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from pengrade.classroom.batch.moves import Move
from pengrade.classroom.batch.run import refresh_outputs, regrade_stored, run_batch
from pengrade.classroom.batch.summary import summary_text
from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.entries import GradedWith
from pengrade.classroom.site.tasks import Change, Order, Outcome
from pengrade.errors import BusyError, PengradeError
from pengrade.grading.grader import Grader
from pengrade.records import Job, Result
from pengrade.service.desk import Desk
from pengrade.system.terminal import counted

# So that a chore goes on, slowly, even while the queue is never empty.
_GIVE_WAY_SECONDS = 2


@dataclass
class Chore:
    desk: Desk
    graded_with: GradedWith
    # Set while no receipt is being graded.
    quiet: threading.Event
    called_off: threading.Event = field(default_factory=threading.Event)
    _has_graded: bool = False

    def carry_out(self, order: Order, uploads: Path) -> Outcome | None:
        """None if nobody asked for it, and there was nothing to do."""
        if order.download:
            return self._grade_download(order, uploads)
        count, moves = regrade_stored(
            self.desk.release, self.desk.homework.grades, self._open, self.graded_with
        )
        words = f"Graded {counted(count, 'attempt')} again, and {len(moves)} moved."
        return Outcome("done", words, _changes(moves)) if order.who or count else None

    def tidy(self) -> None:
        with Gradebook.open(self.desk.homework.grades) as book:
            refresh_outputs(book)

    def _grade_download(self, order: Order, uploads: Path) -> Outcome:
        try:
            report = run_batch(
                self.desk.release,
                uploads / order.download,
                self.desk.homework.grades,
                self._open,
                roster=uploads / order.roster if order.roster else None,
                graded_with=self.graded_with,
            )
        except PengradeError as error:
            # Only a refusal of the download itself is final.
            if self._has_graded or isinstance(error, BusyError):
                raise
            return Outcome("refused", str(error))
        return Outcome("done", summary_text(report), _changes(report.moves))

    @contextmanager
    def _open(self, _most: int) -> Iterator[Grader]:
        self._has_graded = True
        with self.desk.grader() as grader:
            yield _GivingWay(grader, self)


@dataclass
class _GivingWay:
    grader: Grader
    chore: Chore

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        pass

    def grade(self, jobs: Iterable[Job]) -> Iterator[tuple[str, Result]]:
        return self.grader.grade(self._in_the_gaps(jobs))

    def _in_the_gaps(self, jobs: Iterable[Job]) -> Iterator[Job]:
        for job in jobs:
            self.chore.quiet.wait(_GIVE_WAY_SECONDS)
            if self.chore.called_off.is_set():
                raise BusyError("The release has changed, so grading starts again.")
            yield job


def _changes(moves: list[Move]) -> tuple[Change, ...]:
    return tuple((move.file, *change) for move in moves for change in move.questions)
