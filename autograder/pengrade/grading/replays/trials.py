"""Carry a plan's steps through as many replays as its accidents make necessary.

If the second of three cases crashes the worker, another replay runs the cells again for the third.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from msgspec.structs import replace

from pengrade.grading.homework import Homework
from pengrade.grading.locate.own_modules import with_every_statement_tried
from pengrade.grading.replay import (
    CaseOutcome,
    Check,
    Perform,
    Replay,
    Run,
    RunError,
    Step,
)
from pengrade.grading.replays.accidents import EXPLANATIONS, Accidents
from pengrade.grading.replays.by_hand import breach
from pengrade.grading.replays.slicing import exchanged_in, runs_in
from pengrade.notebooks.modules import with_replaced
from pengrade.notebooks.python import Statement, parse_cell

# After this many workers lost to slow causes, other questions get their turn first.
_PATIENCE = 2
_MAX_RESTARTS = 12


@dataclass
class Trial:
    # The steps as they last ran: the same positions, with cells cut short where they had to be.
    steps: list[Step]
    checks: dict[int, dict[str, CaseOutcome]] = field(default_factory=dict)
    errors: list[RunError] = field(default_factory=list)
    # The statements that were left out for having cost a worker.
    cut: list[RunError] = field(default_factory=list)
    # The checks that lost their worker, which even a cell that they do not read can bring about.
    brought_down: set[int] = field(default_factory=set)
    # How many of the steps were begun.
    reached: int = 0
    # As in a `ReplayOutcome`, for a trial that took one replay and met no accident.
    setup_cells: int = 0
    traceless: dict[int, dict[str, bytes]] = field(default_factory=dict)
    # Why some of its checks earn nothing, though they pass.
    discounted: list[str] = field(default_factory=list)
    mended_modules: bool = False
    finished: bool = False
    out_of_budget: bool = False

    def check_at(self, position: int) -> Check:
        check = self.steps[position]
        assert isinstance(check, Check)
        return check

    def failed_imports(self, modules: Collection[str]) -> Iterator[RunError]:
        """The errors that came of loading one of the student's modules."""
        for error in self.errors:
            (run,) = runs_in([self.steps[error.step]])
            for statement in parse_cell(run.source).statements[error.statement :][:1]:
                if {*modules} & {*statement.modules} or (error.file and statement.is_import):
                    yield error

    def line_of(self, error: RunError) -> int:
        """Where it is in its own step, though it may have been raised in a function above."""
        (run,) = runs_in([self.steps[error.step]])
        statement = parse_cell(run.source).statements[error.statement]
        inside = error.origin == error.step and statement.first_line <= error.line
        return error.line if inside else statement.first_line

    def finished_statements(self, position: int) -> Iterator[tuple[Run, Statement]]:
        """Those before this step that ran to their end, in order."""
        failed = {(error.step, error.statement) for error in self.errors}
        for step, run in enumerate(self.steps[:position]):
            if isinstance(run, Run):
                for number, statement in enumerate(parse_cell(run.source).statements):
                    if (step, number) not in failed:
                        yield run, statement
                    elif not run.goes_past(statement):
                        break


@dataclass
class TrialRunner:
    homework: Homework
    perform: Perform
    files: dict[str, bytes]
    accidents: Accidents
    own_modules: tuple[str, ...] = ()
    deleted_setup: tuple[int | None, ...] = ()
    watched: bool = False

    def run(
        self,
        steps: Sequence[Step],
        stop_after: Literal["", "failed check", "failed case"] = "",
        patient: bool = False,
        to_end: bool = False,
        mend_modules: bool = False,
    ) -> Trial:
        """With `to_end`, the cells are run for their errors even when no case is left to check."""
        trial = Trial(list(steps))
        chosen = with_replaced(self.files, exchanged_in(steps))
        files = with_every_statement_tried(chosen, self.own_modules if mend_modules else ())
        trial.mended_modules = files != chosen
        timeouts = restarts = 0
        while True:
            ran = trial.steps
            trial.steps, avoided, trial.cut = self.accidents.avoid(steps)
            trial.errors = [e for e in trial.errors if trial.steps[e.step] == ran[e.step]]
            for known in avoided:
                message = f"Your code {EXPLANATIONS[known.cause]} on this test."
                lost = CaseOutcome(passed=False, message=message, hint=message)
                trial.checks.setdefault(known.step, {}).setdefault(known.case, lost)
            trial.brought_down |= {known.step for known in avoided if known.cause != "time"}
            remaining = _remaining(trial, stop_after)
            if not to_end and not any(isinstance(s, Check) and s.cases for s in remaining):
                trial.finished = True
                return trial
            if not patient and (timeouts >= _PATIENCE or restarts >= _MAX_RESTARTS):
                return trial
            outcome = self.perform(
                Replay(
                    tuple(remaining),
                    files,
                    stop_after,
                    own_modules=self.own_modules,
                    watched=self.watched,
                    deleted_setup=self.deleted_setup,
                )
            )
            trial.errors, trial.reached = outcome.errors, max(trial.reached, outcome.reached)
            for position, cases in outcome.cases.items():
                found = trial.checks.setdefault(position, {})
                found |= cases
                if verdict := breach(self.homework, trial.steps, position, found, outcome.barred):
                    found |= dict.fromkeys(trial.check_at(position).cases, verdict)
            fatal = outcome.fatal
            if not (restarts or avoided):
                trial.setup_cells, trial.traceless = outcome.setup_cells, outcome.traceless
            if fatal is None or fatal.cause == "budget":
                trial.finished, trial.out_of_budget = fatal is None, fatal is not None
                return trial
            self.accidents.remember(trial.steps, fatal)
            timeouts += fatal.cause == "time"
            restarts += 1


def _remaining(trial: Trial, stop_after: str) -> list[Step]:
    """The same steps without the cases that already have an outcome."""
    remaining: list[Step] = []
    for position, step in enumerate(trial.steps):
        if isinstance(step, Run):
            remaining.append(step)
            continue
        found = trial.checks.get(position, {})
        failed = not all(outcome.passed for outcome in found.values())
        cases = tuple(case for case in step.cases if case not in found)
        if failed and stop_after == "failed case":
            cases = ()
        remaining.append(replace(step, cases=cases))
        if failed and stop_after:
            break
    return remaining
