"""Perform a replay: start a worker from the top or from the snapshot, and see how it ends."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import Connection

from pengrade.grading.homework import Homework
from pengrade.grading.judge.clock import Budget
from pengrade.grading.judge.plain_replays import SecondOpinion, add_in_process_cases
from pengrade.grading.judge.session import Kit, Session
from pengrade.grading.judge.shared_setup import SharedSetup
from pengrade.grading.judge.slow_cells import ClassWork, SlowCells
from pengrade.grading.judge.workers import GraderFaultError, Worker, WorkerLost
from pengrade.grading.replay import (
    Begun,
    CaseOutcome,
    Cause,
    Fatal,
    Replay,
    ReplayOutcome,
    Run,
)
from pengrade.grading.replays.accidents import EXPLANATIONS
from pengrade.records import SLOW_SECONDS
from pengrade.sandbox.wire.messages import StartWorker

_CAUSES: dict[str, Cause] = {
    "killed": "memory",
    "memory": "memory",
    "disk": "disk",
    "threads": "threads",
    "time": "time",
}
_TOO_SLOW = f"Your code {EXPLANATIONS['time']} on this test."


@dataclass
class Sitting:
    """All that is remembered from one replay of a submission to the next."""

    second_opinion: SecondOpinion
    # None where every replay is to run from the top.
    slow_cells: SlowCells | None
    announce: Callable[[Begun], None] | None = None


class Replayer:
    """It serves one submission after another, so it keeps nothing of any: a `Sitting` does."""

    def __init__(self, homework: Homework, spawner: Connection) -> None:
        self.kit, self._homework, self._spawner = Kit(homework.release), homework, spawner
        self._setup, self._class_work = SharedSetup(homework, spawner), ClassWork(homework)

    def sitting(self, slow_seconds: float = SLOW_SECONDS) -> Sitting:
        """For one submission. The solution's may begin and end in the middle of a student's."""
        slow_cells = SlowCells(self._class_work, slow_seconds) if slow_seconds < math.inf else None
        return Sitting(SecondOpinion(self._homework, self.kit.secrets), slow_cells)

    def perform(self, replay: Replay, budget: Budget, sitting: Sitting) -> ReplayOutcome:
        # A survey is for finding out how long each cell takes.
        slow_cells = None if replay.survey else sitting.slow_cells
        alone = partial(
            self._in_one_worker, budget=budget, slow_cells=slow_cells, announce=sitting.announce
        )
        outcome = alone(replay)
        if not replay.plain:
            add_in_process_cases(self.kit.questions, self.kit.secrets, replay, outcome, alone)
            if not replay.survey:
                sitting.second_opinion.settle(replay, outcome, partial(alone, budget=budget.spare))
        return outcome

    def _in_one_worker(
        self,
        replay: Replay,
        budget: Budget,
        slow_cells: SlowCells | None,
        announce: Callable[[Begun], None] | None,
    ) -> ReplayOutcome:
        outcome, cause = self._attempt(replay, budget, slow_cells, announce)
        if cause == "killed" and outcome.fatal and outcome.fatal.cause == "memory":
            # Student code can send no signal. Twice over, it is the kernel reclaiming memory.
            outcome, cause = self._attempt(replay, budget, slow_cells, announce)
        if cause == "host disk full":
            raise GraderFaultError("the disk that holds the temporary folder is full")
        return outcome

    def _try_setup(self, cells: Sequence[Run], budget: Budget) -> int:
        worker = Worker(self._spawner, StartWorker("for the set-up"))
        session = Session(self.kit, Replay(tuple(cells)), worker, budget, None)
        try:
            with budget.watching(worker), suppress(WorkerLost):
                session.run_setup()
        finally:
            if session.forkable_after == len(cells):
                worker.hang_up()
            else:
                worker.stop()
        return session.forkable_after

    def _attempt(
        self,
        replay: Replay,
        budget: Budget,
        slow_cells: SlowCells | None,
        announce: Callable[[Begun], None] | None = None,
    ) -> tuple[ReplayOutcome, str]:
        if budget.is_spent():
            return ReplayOutcome(fatal=Fatal(0, "budget")), ""
        done = None
        if slow_cells:
            # What is done for the whole class is not charged to this student.
            done = self._setup.steps_done(replay, partial(self._try_setup, budget=budget.spare))
            for rehearsal in slow_cells.rehearsals(replay.steps[done or 0 :]):
                self._attempt(rehearsal, budget.spare, slow_cells)
        worker = Worker(
            self._spawner,
            StartWorker("fresh" if done is None else "from the snapshot", replay.survey),
        )
        session = Session(self.kit, replay, worker, budget, slow_cells)
        session.announce = announce
        try:
            with budget.watching(worker), suppress(WorkerLost):
                session.run(done or 0)
        finally:
            end = worker.stop()
            budget.charge(end.cpu_seconds)
        session.outcome.setup_cells = 0 if done is None else self._setup.cells_run
        session.outcome.needs_mb = end.needs_mb
        session.outcome.traceless = session.watcher.traceless()
        if worker.lost:
            cause = _CAUSES.get(end.cause, "crash") if worker.hung_up else worker.lost
            session.outcome.fatal = Fatal(session.position, cause, session.case, end.progress)
            if cause == "time" and session.was_chatty():
                outcome = CaseOutcome(False, _TOO_SLOW, _TOO_SLOW, imitated="many small steps")
                session.outcome.cases[session.position][session.case] = outcome
        return session.outcome, end.cause
