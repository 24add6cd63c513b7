"""The judge's process: it prepares a release once, then takes each task in a fork."""

import gc
import os
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path

import msgspec
from msgspec.structs import replace

from pengrade.grading.homework import Homework
from pengrade.grading.judge.borrowing import missing_here
from pengrade.grading.judge.clock import Budget
from pengrade.grading.judge.compiling import compile_cell, compile_test
from pengrade.grading.judge.folder import Folder
from pengrade.grading.judge.forks import Forks, Timings
from pengrade.grading.judge.replayer import Replayer, Sitting
from pengrade.grading.judge.reuse import Baseline
from pengrade.grading.judge.surroundings import setting_changed_by
from pengrade.grading.judge.traces import TRACES
from pengrade.grading.judge.transfer import receive_files
from pengrade.grading.judge.workers import GraderFaultError
from pengrade.grading.master_notebooks import (
    has_whole_solution,
    solved_files,
    solved_submission,
    steps_of,
)
from pengrade.grading.replay import Begun, Perform, Replay, ReplayOutcome
from pengrade.grading.replays.journal import tests_of
from pengrade.grading.replays.reports import grade
from pengrade.grading.replays.scoring import is_full
from pengrade.grading.replays.unseen import unseen_in
from pengrade.notebooks.cases import names_read_by, python_of
from pengrade.notebooks.python import parse_cell
from pengrade.records import Job, Limits, MasterRelease, Release, Result
from pengrade.release_files import decode_release, stored_files
from pengrade.sandbox.confinement.sandbox import confine_judge
from pengrade.system.scratch import use_temporary_folder

# The machine that grades may be this many times slower than the one that made the release.
_SLOWER_HERE = 4


def serve_judge(client: Connection, spawner: Connection, lane: Path, wall_seconds: float) -> None:
    """Receive a release, and then answer each job with a result and each replay with an outcome."""
    release = decode_release(client.recv_bytes())
    handout, secret, folder = lane / "handout", lane / "secret", lane / "judge"
    secret.mkdir(mode=0o700)
    receive_files(client, secret, release.secret_files)
    release = replace(
        release,
        files=stored_files(handout, release.files),
        secret_files=stored_files(secret, release.secret_files),
    )
    originals = {name: handout / name for name in release.files}
    copies = Folder(folder, originals | {name: secret / name for name in release.secret_files})
    os.chdir(folder)
    sys.path.insert(0, str(folder))
    use_temporary_folder(folder)
    confine_judge(folder, [Path(__file__).parent, handout, secret])

    def tell(message: Result | ReplayOutcome | Begun) -> None:
        client.send_bytes(msgspec.msgpack.encode(message))

    judge = _Judge(release, spawner, copies, wall_seconds, tell)
    tasks = msgspec.msgpack.Decoder(Job | Replay)
    gc.freeze()
    while True:
        task = tasks.decode(client.recv_bytes())
        tell(judge.grade(task) if isinstance(task, Job) else judge.perform(task))


class _Judge:
    def __init__(
        self,
        release: Release,
        spawner: Connection,
        folder: Folder,
        wall_seconds: float,
        tell: Callable[[Begun], None],
    ) -> None:
        self._release, self._homework = release, Homework(release)
        self._wall_seconds, self._tell = wall_seconds, tell
        self._replayer = Replayer(self._homework, spawner)
        self._solution_problem: str | None = None
        tests_of(self._homework)
        unseen_in(self._homework)
        for cell in self._homework.cells:
            if cell.handout.kind == "code":
                compile_cell(parse_cell(cell.handout.source).source)
        for case in (case for question in release.questions for case in question.cases):
            missing_here(case)
            names_read_by(case)
            setting_changed_by(case, ())
            for source in python_of(case):
                with suppress(SyntaxError):
                    compile_test(source, case.name, "single" if case.kind == "doctest" else "exec")
        baseline = Baseline(self._replayer.kit, folder)
        self._forks = Forks(self._answer, self._time_solution, baseline, folder, release.limits)

    def grade(self, job: Job) -> Result:
        result: Result = self._forks.run(job)
        lost_points = not all(map(is_full, result.full.questions))
        if not (lost_points and not job.only and (problem := self._check_solution())):
            return result
        # The solution was tried in a used fork, which may have changed in a way that went unseen.
        if self._forks.stop_reusing():
            self._solution_problem = None
            return self.grade(job)
        return Result("fault", problem)

    def perform(self, replay: Replay) -> ReplayOutcome:
        outcome: ReplayOutcome = self._forks.run(replay)
        return outcome

    def _answer(self, task: Job | Replay, timings: Timings) -> Result | ReplayOutcome:
        if isinstance(task, Replay):
            sitting = self._replayer.sitting()
            if not task.survey:
                return self._new_budget(timings, sitting)(task)
            sitting.announce = self._tell
            return self._new_budget(dict, sitting, self._release.limits.for_solution())(task)
        result = self._grade(task, timings)
        TRACES.interrupted |= result.status == "fault"
        return result

    def _grade(self, job: Job, timings: Timings) -> Result:
        try:
            sitting = self._replayer.sitting(job.slow_seconds)
            return grade(self._homework, job, partial(self._new_budget, timings, sitting))
        except (EOFError, ConnectionError):
            raise
        except GraderFaultError as error:
            return Result("fault", f"The grader failed: {error}.")
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            where = f"{Path(place.filename).name}, line {place.lineno}"
            return Result("fault", f"The grader failed with {type(error).__name__} in {where}.")

    def _new_budget(
        self, timings: Timings, sitting: Sitting, limits: Limits | None = None
    ) -> Perform:
        budget = Budget(limits or self._release.limits, timings, self._wall_seconds)

        def perform(replay: Replay) -> ReplayOutcome:
            outcome = self._replayer.perform(replay, budget, sitting)
            TRACES.interrupted |= outcome.fatal is not None
            return outcome

        return perform

    def _time_solution(self) -> dict[str, float]:
        """Measured here, since a release must be the same bytes wherever it is made."""
        if not isinstance(self._release, MasterRelease):
            return {}
        generous = self._release.limits.for_solution(_SLOWER_HERE)
        steps = steps_of(self._release, solved_submission(self._release))
        survey = Replay(tuple(steps), solved_files(self._release), survey=True)
        sitting = self._replayer.sitting()
        return self._replayer.perform(survey, Budget(generous, dict), sitting).seconds

    def _check_solution(self) -> str:
        """Before any point is taken away, make sure that this machine can award them all."""
        if self._solution_problem is None:
            self._solution_problem = ""
            if isinstance(self._release, MasterRelease) and has_whole_solution(self._release):
                names = tuple(question.name for question in self._release.autograded)
                job = Job("", solved_submission(self._release), only=names)
                self._solution_problem = _shortfall(self._forks.run(job))
        return self._solution_problem


def _shortfall(solution: Result) -> str:
    failed = [question.name for question in solution.full.questions if not is_full(question)]
    if not failed:
        return solution.cause
    # Only the kind of error: students may see this, and its text could quote the solution.
    kinds = "".join(f" ({error.message.partition(':')[0]})" for error in solution.full.errors[:1])
    return (
        f"The instructor's solution fails {failed[0]} on this machine{kinds}, so lost points here "
        "mean nothing. Install the homework's requirements, or release it again here to see why."
    )
