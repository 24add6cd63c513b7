"""Carry a plan's steps through as many replays as its accidents make necessary.

If the second of three cases crashes the worker, another replay runs the cells again for the third.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from msgspec.structs import replace

from pengrade.grading.homework import Homework
from pengrade.grading.replay import (
    CaseOutcome,
    Check,
    Fatal,
    Perform,
    Replay,
    Run,
    RunError,
    Step,
)
from pengrade.grading.replays.accidents import EXPLANATIONS, Accidents
from pengrade.grading.replays.by_hand import breach
from pengrade.notebooks.python import parse_cell

# After this many workers lost to slow causes, other questions get their turn first.
_PATIENCE = 2
_MAX_RESTARTS = 12


@dataclass
class Trial:
    # The steps as they last ran: the same positions, with cells cut short where they had to be.
    steps: list[Step]
    checks: dict[int, dict[str, CaseOutcome]] = field(default_factory=dict)
    errors: list[RunError] = field(default_factory=list)
    # The cells that were cut short.
    cut: list[RunError] = field(default_factory=list)
    # How many of the steps were begun.
    reached: int = 0
    finished: bool = False
    out_of_budget: bool = False

    def check_at(self, position: int) -> Check:
        check = self.steps[position]
        assert isinstance(check, Check)
        return check


@dataclass
class TrialRunner:
    homework: Homework
    perform: Perform
    files: dict[str, bytes]
    accidents: Accidents

    def run(
        self,
        steps: Sequence[Step],
        stop_after: Literal["", "failed check", "failed case"] = "",
        patient: bool = False,
        to_end: bool = False,
    ) -> Trial:
        """With `to_end`, the cells are run for their errors even when no case is left to check."""
        trial = Trial(list(steps))
        timeouts = restarts = 0
        while True:
            trial.steps, avoided = self.accidents.avoid(steps)
            self._note_avoided(trial, steps, avoided)
            remaining = _remaining(trial, stop_after)
            if not to_end and not any(isinstance(s, Check) and s.cases for s in remaining):
                trial.finished = True
                return trial
            if not patient and (timeouts >= _PATIENCE or restarts >= _MAX_RESTARTS):
                return trial
            outcome = self.perform(Replay(tuple(remaining), self.files, stop_after))
            trial.errors, trial.reached = outcome.errors, max(trial.reached, outcome.reached)
            for position, cases in outcome.cases.items():
                found = trial.checks.setdefault(position, {})
                found |= cases
                if verdict := breach(self.homework, trial.steps, position, found, outcome.barred):
                    found |= dict.fromkeys(trial.check_at(position).cases, verdict)
            fatal = outcome.fatal
            if fatal is None or fatal.cause == "budget":
                trial.finished, trial.out_of_budget = fatal is None, fatal is not None
                return trial
            self.accidents.remember(trial.steps, fatal)
            timeouts += fatal.cause == "time"
            restarts += 1

    def _note_avoided(self, trial: Trial, steps: Sequence[Step], avoided: list[Fatal]) -> None:
        trial.cut = []
        for fatal in avoided:
            step, explanation = steps[fatal.step], EXPLANATIONS[fatal.cause]
            if isinstance(step, Run):
                statements = parse_cell(step.source).statements[max(fatal.progress, 0) :]
                line = statements[0].node.lineno if statements else 0
                message = f"This code {explanation}, so the cell was run only up to this line."
                trial.cut.append(RunError(fatal.step, fatal.step, line, message))
            else:
                message = f"Your code {explanation} on this test."
                lost = CaseOutcome(passed=False, message=message, hint=message)
                trial.checks.setdefault(fatal.step, {}).setdefault(fatal.case, lost)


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
