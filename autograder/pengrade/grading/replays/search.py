"""Look for each question's best honest result, with as few replays as will do.

With q1 wrong and q2 built on it, both fail as written. No plan saves q1, so its stand-in is chosen
from then on. q2's first plan then passes, and the search ends.
"""

import math
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from pengrade.grading.homework import HandoutQuestion
from pengrade.grading.locate.answers import Layout, Reading
from pengrade.grading.replay import Check, Run
from pengrade.grading.replays.repair_notes import AT_END, describe_repairs
from pengrade.grading.replays.scoring import is_full, rank, score_check
from pengrade.grading.replays.slicing import prune, runs_in, slice_for, sources_of
from pengrade.grading.replays.strategies import Notebook, Plan, Situation, plans_for
from pengrade.grading.replays.trials import Trial, TrialRunner
from pengrade.notebooks.python import parse_cell
from pengrade.records import Case, CellError, QuestionResult

_MAX_ERRORS = 20
_MAX_LINE_CHARACTERS = 200


class Search:
    """Grades the given cases of the given questions. Other questions are taken to be right."""

    def __init__(
        self, layout: Layout, runner: TrialRunner, cases: Mapping[str, Sequence[Case]]
    ) -> None:
        self._layout, self._homework = layout, layout.homework
        self._runner, self._cases = runner, cases
        self._checks = {name: Check(name, (*(c.name for c in cases[name]),)) for name in cases}
        self._notebook = Notebook(layout, self._checks)
        self.results = {name: self._unchecked(name) for name in cases}
        self.errors: tuple[CellError, ...] = ()
        self.out_of_budget = False
        # Each trial under its plan's title, and by question the one that gave its result.
        self.trials: list[tuple[str, Trial]] = []
        self.best: dict[str, Trial] = {}
        # Some point was only earned once the cells that seemed unneeded had run.
        self.needed_every_cell = False
        self._choices: dict[str, Reading | None] = {
            name: next(iter(answer.readings), None) for name, answer in layout.answers.items()
        }
        # By question, the code that has led up to each check that was carried out.
        self._tried: dict[str, set[tuple[str, ...]]] = {name: set() for name in cases}

    def run_as_written(
        self, *, find_errors: bool = True, until_failure: bool = False, skip_nothing: bool = False
    ) -> None:
        steps = self._notebook.written
        if not skip_nothing:
            steps = prune(self._homework, steps, keep_students=find_errors)
        plan = Plan("as written", steps, {})
        trial = self._runner.run(steps, "failed case" if until_failure else "", to_end=find_errors)
        self._note(plan, trial)
        self.errors = self._cell_errors(trial)
        for position, found in trial.checks.items():
            name = trial.check_at(position).question
            self._offer(
                score_check(self._homework.questions[name], self._cases[name], found), trial
            )
            if not until_failure:
                self._note_tried(plan, trial, position)

    def repair(self, *, skip_nothing: bool = True) -> None:
        """Take the questions in order, so that each meets the final choice for those before."""
        failing = {error.question for error in self.errors}
        slow = []
        for name, question in self._homework.questions.items():
            if self._is_lost(name):
                slow += [] if self._repair(question, skip_nothing, patient=False) else [question]
                if self._is_lost(name):
                    self._choices |= dict.fromkeys(question.hosts or [name])
            elif name in failing and not self._cases.get(name, question.cases):
                # With no test to go by, an error is the sign of a failed answer.
                self._choices[name] = None
        for question in slow:
            self._repair(question, skip_nothing, patient=True)

    def _repair(self, question: HandoutQuestion, skip_nothing: bool, patient: bool) -> bool:
        """False if its accidents took so long that other questions should have their turn first."""
        names = list(self._homework.questions)
        later = [
            name
            for name in names[names.index(question.name) + 1 :]
            if self._is_lost(name) and self._choices[name] is not None
        ]
        situation = Situation(self._notebook, question, self._choices, later)
        for plan in plans_for(situation, may_run_everything=skip_nothing):
            if self.out_of_budget:
                break
            position = plan.steps.index(self._checks[question.name])
            if self._lead_up(plan, position) in self._tried[question.name]:
                continue
            trial = self._runner.run(plan.steps, "failed check", patient)
            self._note(plan, trial)
            for position in trial.checks:
                self._record(plan, trial, position)
            if not self._is_lost(question.name):
                break
            if not trial.finished:
                return False
        return True

    def _note(self, plan: Plan, trial: Trial) -> None:
        self.trials.append((plan.title, trial))
        self.out_of_budget |= trial.out_of_budget
        self._notebook.note_errors(trial)

    def _is_lost(self, name: str) -> bool:
        return name in self.results and not is_full(self.results[name])

    def _lead_up(self, plan: Plan, position: int) -> tuple[str, ...]:
        if plan.skip_nothing or plan.at_end:
            return sources_of(plan.steps[:position])
        return sources_of(slice_for(self._homework, plan.steps, position))

    def _note_tried(self, plan: Plan, trial: Trial, position: int) -> None:
        check = trial.check_at(position)
        if self._is_lost(check.question) and len(trial.checks[position]) == len(check.cases):
            everything = sources_of(plan.steps[:position])
            self._tried[check.question] |= {everything, self._lead_up(plan, position)}

    def _record(self, plan: Plan, trial: Trial, position: int) -> None:
        question = self._homework.questions[trial.check_at(position).question]
        name, written = question.name, self._notebook.written
        before = runs_in(plan.steps[:position])
        used = slice_for(self._homework, plan.steps, position)
        saw_solutions = any(run.author == "stand-in" for run in before)
        own_order = slice_for(self._homework, written, written.index(self._checks[name]))
        changed = sources_of(used) != sources_of(own_order)
        repairs: tuple[str, ...] = ()
        if plan.at_end:
            repairs = (AT_END,)
        elif changed or (plan.skip_nothing and (plan.in_handout_order or saw_solutions)):
            failed = {other for other in self._homework.questions if self._is_lost(other)}
            repairs = describe_repairs(self._layout, used if changed else before, failed)
        result = score_check(
            question,
            self._cases[name],
            trial.checks[position],
            needs_proof=bool(repairs) and not self._speaks_for_itself(question, trial, position),
            saw_solutions=saw_solutions,
            repairs=repairs,
        )
        # With an earlier mistake out of the way, a hint is about this answer and no other.
        truer = any(run.author == "stand-in" for run in used) and not self.results[name].repairs
        if self._offer(
            result, trial, wins_ties=truer and any(case.is_hint for case in result.cases)
        ):
            self._choices[name] = plan.choices[name]
            self.needed_every_cell |= plan.skip_nothing
        self._note_tried(plan, trial, position)

    def _speaks_for_itself(self, question: HandoutQuestion, trial: Trial, position: int) -> bool:
        """Where deleting the blank passes every case, has the answer set what the blank does?"""
        wanted = question.blank.replaces & question.tested
        if not wanted or not all(case.passes_blank for case in self._cases[question.name]):
            return False
        stopped_at = {e.step: e.line if e.origin == e.step else 0 for e in trial.errors}
        return wanted <= {
            name
            for number, run in enumerate(trial.steps[:position])
            if isinstance(run, Run) and (run.author, run.question) == ("student", question.name)
            for statement in parse_cell(run.source).statements
            if statement.last_line < stopped_at.get(number, math.inf)
            for name in statement.names.binds
        }

    def _offer(self, result: QuestionResult, trial: Trial, wins_ties: bool = False) -> bool:
        best = self.results[result.name]
        better = rank(result) > rank(best) or (wins_ties and rank(result) == rank(best))
        if better:
            self.results[result.name] = replace(result, answered=best.answered)
            self.best[result.name] = trial
        return better

    def _unchecked(self, name: str) -> QuestionResult:
        result = score_check(self._homework.questions[name], self._cases[name], {})
        return replace(result, answered=bool(self._layout.answers[name].readings))

    def _cell_errors(self, trial: Trial) -> tuple[CellError, ...]:
        errors: dict[CellError, None] = {}
        for error in sorted([*trial.errors, *trial.cut], key=lambda error: error.step):
            origin = trial.steps[error.origin]
            if isinstance(origin, Run) and origin.cell is not None and len(errors) < _MAX_ERRORS:
                source = self._layout.cells[origin.cell].code.source
                line = "".join(source.split("\n")[error.line - 1 : error.line]).strip()
                place = (origin.cell + 1, error.line, error.message, line[:_MAX_LINE_CHARACTERS])
                errors[CellError(*place, origin.question)] = None
        return tuple(errors)
