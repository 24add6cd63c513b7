"""Work on a whole class, which gives way to students who are waiting for feedback."""

import threading
from collections.abc import Iterable, Iterator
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
from pengrade.records import Job, Result, Submission, handout_cells
from pengrade.service.desk import Desk
from pengrade.service.graders import Backend
from pengrade.system.terminal import counted

# So that a chore goes on, slowly, even while the queue is never empty.
_GIVE_WAY_SECONDS = 2


@dataclass(frozen=True)
class Chores:
    backend: Backend
    uploads: Path
    # Set while no receipt is being graded.
    quiet: threading.Event = field(default_factory=threading.Event)

    def carry_out(self, desk: Desk, order: Order) -> Outcome | None:
        """None if nobody asked for it, and there was nothing to do."""
        grader, grades = _GivingWay(desk, self.quiet), desk.homework.grades
        graded_with = GradedWith(str(desk.homework.release), self.backend.container)
        if not order.download:
            count, moves = regrade_stored(desk.release, grades, lambda _: grader, graded_with)
            words = f"Graded {counted(count, 'attempt')} again, and {len(moves)} moved."
            return Outcome("done", words, _changes(moves)) if order.who or count else None
        download, roster = self.uploads / order.download, self.uploads / order.roster
        try:
            report = run_batch(
                *(desk.release, download, grades, lambda _: grader),
                roster=roster if order.roster else None,
                kind=order.kind or None,
                graded_with=graded_with,
            )
        except BusyError:
            raise
        except Exception as error:
            return Outcome(
                "refused", str(error) if isinstance(error, PengradeError) else repr(error)
            )
        return Outcome("done", summary_text(report), _changes(report.moves))

    def warm_up(self, desk: Desk) -> None:
        """A blank handout loses points, so each lane also tries the solution."""
        blank = Submission(tuple(cell.handout for cell in handout_cells(desk.release)))
        jobs = (Job(str(number), blank, public_first=True) for number in range(self.backend.jobs))
        with desk.grader() as grader:
            results = [result for _, result in grader.grade(jobs)]
        if cause := next((each.cause for each in results if each.status == "fault"), ""):
            raise PengradeError(cause)

    def refresh_files(self, desk: Desk) -> None:
        with Gradebook.open(desk.homework.grades) as book:
            refresh_outputs(book)


@dataclass(frozen=True)
class _GivingWay:
    desk: Desk
    quiet: threading.Event

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        pass

    def grade(self, jobs: Iterable[Job]) -> Iterator[tuple[str, Result]]:
        try:
            with self.desk.grader() as grader:
                yield from grader.grade(self._in_the_gaps(jobs))
        except PengradeError as error:
            # The download is not to blame, so it keeps its place.
            raise BusyError(str(error)) from error
        if self.desk.called_off.is_set():
            raise BusyError("The release has changed, so grading starts again.")

    def _in_the_gaps(self, jobs: Iterable[Job]) -> Iterator[Job]:
        for job in jobs:
            self.quiet.wait(_GIVE_WAY_SECONDS)
            if self.desk.called_off.is_set():
                return
            yield job


def _changes(moves: list[Move]) -> tuple[Change, ...]:
    return tuple((move.file, *change) for move in moves for change in move.questions)
