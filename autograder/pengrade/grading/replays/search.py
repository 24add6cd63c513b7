"""Look for each question's best honest result, with as few replays as will do.

With q1 wrong and q2 built on it, both fail as written. No plan saves q1, so its stand-in is chosen
from then on. q2's first plan then passes, and the search ends.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from itertools import takewhile

from msgspec.structs import replace

from pengrade.failures import GUESSED, OwnError
from pengrade.grading.homework import HandoutQuestion
from pengrade.grading.locate.answers import Layout
from pengrade.grading.locate.readings import Reading
from pengrade.grading.replay import CaseOutcome, Check, Step
from pengrade.grading.replays.evidence import is_interrupted
from pengrade.grading.replays.file_needs import loading_error
from pengrade.grading.replays.giveaways import Giveaways
from pengrade.grading.replays.holds import Doubts
from pengrade.grading.replays.inheritance import Inheritance, inheritance, inheritance_by_running
from pengrade.grading.replays.repair_notes import cell_errors, describe_repairs
from pengrade.grading.replays.scoring import (
    is_full,
    passes_more,
    rank,
    rival_in,
    score_check,
    sets_what_the_blank_does,
    stands_alone,
    void,
)
from pengrade.grading.replays.slicing import prune, runs_in, slice_for
from pengrade.grading.replays.strategies import Notebook, Plan, Situation, Strategy, strategies_for
from pengrade.grading.replays.trials import Trial, TrialRunner
from pengrade.records import Case, CellError, QuestionResult


class Search:
    """Grades the given cases of the given questions. Other questions are taken to be right."""

    def __init__(
        self,
        layout: Layout,
        runner: TrialRunner,
        cases: Mapping[str, Sequence[Case]],
        unproven: Collection[str] = (),
    ) -> None:
        self._layout, self._homework = layout, layout.homework
        self._runner, self._cases = runner, cases
        self._checks = {name: Check(name, (*(c.name for c in cases[name]),)) for name in cases}
        self._notebook = Notebook(layout, self._checks, unproven)
        self.results = {name: self._unchecked(name) for name in cases}
        self.errors: tuple[CellError, ...] = ()
        self.doubts = Doubts(layout)
        self.out_of_budget = False
        # Each trial under its plan's title, and by question the one that gave its result.
        self.trials: list[tuple[str, Trial]] = []
        self.best: dict[str, Trial] = {}
        # The strategies that have improved some result.
        self.helpful: set[Strategy] = set()
        self._choices: dict[str, Reading | None] = {
            name: next(iter(answer.readings), None) for name, answer in layout.answers.items()
        }
        # By question: the code that has led up to each of its checks, and its giveaways.
        self._tried: dict[str, set[Hashable]] = defaultdict(set)
        self._withheld: dict[str, set[str]] = defaultdict(set)
        self._giveaways = Giveaways(self._homework, runner)

    @property
    def load_errors(self) -> list[OwnError]:
        return self._notebook.load_errors

    def run_as_written(
        self, *, find_errors: bool = True, until_failure: bool = False, skip_nothing: bool = False
    ) -> None:
        steps = self._notebook.written
        if not skip_nothing:
            steps = prune(self._homework, steps, keep_students=find_errors)
        trial = self._runner.run(steps, "failed case" if until_failure else "", to_end=find_errors)
        self.errors = cell_errors(self._layout, trial)
        self._learn(Plan("as written", steps, self._choices), trial)

    def repair(self, *, without: Collection[Strategy] = ()) -> None:
        """Take the questions in order, so that each meets the final choice for those before."""
        failing = {error.question for error in self.errors}
        slow = []
        for name, question in self._homework.questions.items():
            if self._is_lost(name):
                slow += [] if self._repair(question, without, patient=False) else [question]
                if self._is_lost(name):
                    hosts = () if question.has_open_cell else question.hosts
                    self._choices |= dict.fromkeys(hosts or [name])
            elif name in failing and not self._cases.get(name, question.cases):
                # With no test to go by, an error is the sign of a failed answer.
                self._choices[name] = None
        for question in slow:
            self._repair(question, without, patient=True)

    def _repair(
        self, question: HandoutQuestion, without: Collection[Strategy], patient: bool
    ) -> bool:
        """False if its accidents took so long that other questions should have their turn first."""
        name, names = question.name, list(self._homework.questions)
        later = [
            other
            for other in names[names.index(name) + 1 :]
            if self._is_lost(other) and self._choices[other] is not None
        ]
        withheld = set(self._withheld[name])
        situation = Situation(self._notebook, question, self._choices, later, withheld)
        for strategy in strategies_for(situation):
            for plan in () if strategy in without else strategy(situation):
                if self.out_of_budget:
                    return True
                position = plan.steps.index(self._checks[name])
                if self._lead_up(plan, position, plan.trusts_slice) in self._tried[name]:
                    continue
                trial = self._runner.run(
                    plan.steps, "failed check", patient, mend_modules=plan.mends_modules
                )
                if self._learn(plan, trial):
                    self.helpful.add(strategy)
                if self._withheld[name] != withheld:
                    return self._repair(question, without, patient)
                if not self._is_lost(name) or not trial.finished:
                    return not self._is_lost(name)
        return True

    def _learn(self, plan: Plan, trial: Trial) -> bool:
        """Take in what a trial showed, and say whether it improved any result."""
        is_repair = bool(self.trials)
        self.trials.append((plan.title, trial))
        self.out_of_budget |= trial.out_of_budget
        self._notebook.note_errors(plan, trial)
        improved = False
        for position, found in trial.checks.items():
            check = trial.check_at(position)
            discounted = len(trial.discounted)
            improved |= self._weigh(plan, trial, position, is_repair)
            if len(trial.discounted) > discounted:
                # The same code has to run again, without the giveaway beside it.
                continue
            if self._is_lost(check.question) and len(found) == len(check.cases):
                if self._has_every_pass(check.question, found):
                    self._notebook.own_failures.note(trial, position)
                tried = self._tried[check.question]
                tried.add(self._lead_up(plan, position, sliced=False))
                if position not in trial.brought_down:
                    tried.add(self._lead_up(plan, position, sliced=True))
        return improved

    def _weigh(self, plan: Plan, trial: Trial, position: int, is_repair: bool) -> bool:
        """Make one check's result its question's, if it is honest and better than the last."""
        question = self._homework.questions[trial.check_at(position).question]
        name, before = question.name, plan.steps[:position]
        failed = {other for other in self._homework.questions if self._is_lost(other)}
        repairs = describe_repairs(self._layout, plan, trial, position, failed) if is_repair else ()
        inherited = self._inheritance(question, trial, position)
        answer, outcomes = self._layout.answers[name], trial.checks[position]
        # Leaving out its rivals only gives a guess what it would earn alone.
        is_helped = repairs and not (answer.rivals and stands_alone(question, trial, position))
        is_doubted = is_helped or inherited.is_found or answer.blank_deleted
        result = score_check(
            question,
            self._cases[name],
            outcomes,
            needs_proof=bool(is_doubted)
            and not sets_what_the_blank_does(question, self._cases[name], trial, position),
            inherited=inherited.void,
            saw_solutions=plan.shows_solutions(position),
            repairs=repairs,
        )
        best = self.results[name]
        if passes_more(result, best) and (given := self._giveaways.among(question, before)):
            self._withheld[name] |= given
            trial.discounted.append(
                f"{name} does not count here, as the stand-in for {', '.join(sorted(given))} "
                "could answer it"
            )
            return False
        if inherited.void:
            self.doubts.observe_inherited(question, inherited, self._cases[name], outcomes)
        if rival := rival_in(self._layout, question, trial, position):
            self.doubts.observe_rival(question, rival, result.score)
            result = void(result, GUESSED)
        elif not is_full(result):
            self.doubts.observe(question, plan, trial, position)
            if inherited.is_claimed and not (inherited.void or answer.readings):
                self.doubts.observe_early(question, trial, position, failed - {name})
        ties = rank(result) == rank(best) and self._is_truer(result, plan, trial, position)
        if rank(result) <= rank(best) and not ties:
            return False
        proved = (
            seen.passed
            for seen, case in zip(result.cases, self._cases[name], strict=True)
            if not case.passes_blank
        )
        answered = best.answered or inherited.is_claimed or any(proved)
        self.results[name] = replace(result, answered=answered)
        self.best[name] = trial
        self._choices[name] = plan.choices[name]
        return True

    def _inheritance(self, question: HandoutQuestion, trial: Trial, position: int) -> Inheritance:
        """It takes a replay only where an earlier answer's value could have earned the points."""
        found, outcomes = (
            inheritance(self._layout, question, trial, position),
            trial.checks[position],
        )
        passed = [c for c in question.cases if c.name in outcomes and outcomes[c.name].passed]
        if found.void or not passed:
            return found
        earlier = takewhile(question.name.__ne__, self._homework.questions)
        if all(case.passes_blank for case in passed) or any(map(self._is_lost, earlier)):
            layout, runner = self._layout, self._runner
            return inheritance_by_running(layout, question, trial, position, runner) or found
        return found

    def _is_truer(self, result: QuestionResult, plan: Plan, trial: Trial, position: int) -> bool:
        """With an earlier mistake out of the way, a hint is about this answer and no other."""
        earlier = self.best.get(result.name)
        if earlier is None or self.results[result.name].repairs:
            return False
        (place,) = (p for p in earlier.checks if earlier.check_at(p).question == result.name)
        said, found = earlier.checks[place], trial.checks[position]
        question = self._homework.questions[result.name]
        interrupted = is_interrupted(self._layout, question, earlier, place)
        if interrupted and not is_interrupted(self._layout, question, trial, position):
            return True
        if self._failed_to_load(earlier, place) and not self._failed_to_load(trial, position):
            return True
        if plan.doubts_earlier_answers:
            hints = [{case.hint for case in each.values()} for each in (found, said)]
            return any(case.is_hint for case in result.cases) and hints[0] != hints[1]
        if not plan.shows_solutions(position):
            return any(c.raised for c in said.values()) and not any(
                c.raised for c in found.values()
            )
        used = slice_for(self._homework, plan.steps, position)
        return (
            any(case.is_hint for case in result.cases)
            and any(run.author == "stand-in" and self._is_lost(run.question) for run in used)
            and found != said
        )

    def _failed_to_load(self, trial: Trial, position: int) -> bool:
        layout, outcomes = self._layout, trial.checks[position].values()
        return any(trial.failed_imports(layout.modules if layout.copies else ())) or any(
            loading_error(layout, outcome) for outcome in outcomes
        )

    def _has_every_pass(self, name: str, found: Mapping[str, CaseOutcome]) -> bool:
        """Or else some were withheld, and the same outcome may earn more in another plan."""
        return all(case.passed or not found[case.name].passed for case in self.results[name].cases)

    def _is_lost(self, name: str) -> bool:
        return name in self.results and not is_full(self.results[name])

    def _lead_up(self, plan: Plan, position: int, sliced: bool) -> Hashable:
        """Where this is the same for two plans, so is the outcome of the check."""
        steps: Iterable[Step] = plan.steps[:position]
        if sliced:
            steps = slice_for(self._homework, plan.steps, position)
        runs = [(run.text, run) for run in runs_in(steps)]
        stumbling = self._notebook.stumbling
        return (
            sliced,
            plan.mends_modules,
            *(
                (source, run.pins, run.keeps_going and source in stumbling)
                for source, run in runs
                if source
            ),
        )

    def _unchecked(self, name: str) -> QuestionResult:
        result = score_check(self._homework.questions[name], self._cases[name], {})
        return replace(result, answered=self._layout.answers[name].is_attempted)
