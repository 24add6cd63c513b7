"""Find the stand-ins that would answer a later question by themselves.

q1 asks for distances by loops, and q2 for the same without loops. With q1 blank, the answer
`return distances_by_loops(A, B)` to q2 would pass on the instructor's work alone. So q1's stand-in
is a *giveaway* for q2, and is withheld from it.
"""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache

from pengrade.grading.homework import HandoutQuestion, Homework
from pengrade.grading.master_notebooks import solved_files, solved_submission, steps_of
from pengrade.grading.replay import Check, Run, Step
from pengrade.grading.replays.forwardings import from_a_cell, from_a_file
from pengrade.grading.replays.slicing import feeding, prune, runs_in
from pengrade.grading.replays.trials import TrialRunner
from pengrade.records import MasterRelease


class Giveaways:
    def __init__(self, homework: Homework, runner: TrialRunner) -> None:
        self._homework = homework
        self._runner = replace(runner, files=solved_files(homework.release), own_modules=())
        self._passes_alone = cache(self._try_alone)

    def among(self, question: HandoutQuestion, steps: list[Step]) -> set[str]:
        """Of the stand-ins in the steps before this question's check, those to withhold."""
        present = {run.question for run in runs_in(steps) if run.author == "stand-in"} - {""}
        reached = _questions_feeding(steps, question.answer_names) if present else set()
        return {
            name
            for name in present
            # One that the tests read, and the answer does not, has to be there.
            if name in reached or question.tested.isdisjoint(self._names_of(name))
            if self._passes_alone(name, question)
        }

    def _names_of(self, question: str) -> frozenset[str]:
        return self._homework.questions[question].shown_names

    def _try_alone(self, earlier: str, question: HandoutQuestion) -> bool:
        pairs = list(self._pairs(self._homework.questions[earlier], question))
        release = self._homework.release
        in_files = list(self._forwardings(self._homework.questions[earlier], question))
        if not (pairs or in_files) or not isinstance(release, MasterRelease):
            return False
        solved = steps_of(release, solved_submission(release))
        check = Check(question.name, tuple(case.name for case in question.cases))
        before: list[Step] = [*runs_in(solved[: solved.index(check)])]
        if earlier in _questions_feeding(before, question.answer_names):
            # The solution builds on it too.
            return False
        for run in [*(Run(f"{name} = {other}", "grader") for name, other in pairs), *in_files]:
            tried = [run, *before] if run.definition else [*before, run]
            steps = prune(self._homework, [*tried, check])
            found = self._runner.run(steps, "failed case").checks.get(len(steps) - 1, {})
            if len(found) == len(check.cases) and all(case.passed for case in found.values()):
                return True
        return False

    def _pairs(
        self, earlier: HandoutQuestion, question: HandoutQuestion
    ) -> Iterator[tuple[str, str]]:
        """An answer name, with a name of the earlier solution's that might do for it."""
        for name in sorted(question.answer_names):
            for other in sorted(earlier.shown_names - question.answer_names):
                wanted, offered = self._arities(question, name), self._arities(earlier, other)
                if not wanted.isdisjoint(offered):
                    yield name, other

    def _forwardings(self, earlier: HandoutQuestion, question: HandoutQuestion) -> Iterator[Run]:
        """Answers that only use a definition of the earlier question's, in an answer file."""
        # If the solution builds on one part, the answer may too.
        for offered in (part for part in earlier.parts if question.name not in part.needed_by):
            for name in sorted(question.answer_names):
                yield from from_a_cell(name, self._arities(question, name) != {-1}, offered)
            for part in question.parts:
                yield from from_a_file(part, offered)

    def _arities(self, question: HandoutQuestion, name: str) -> set[int]:
        """How many arguments the solution's function takes. Anything else has the arity -1."""
        for slot in question.slots:
            for statement in self._homework.solved(slot):
                match statement.node:
                    case ast.FunctionDef(name=defined) as function if defined == name:
                        return _arities_of(function)
        return {-1}


def _arities_of(function: ast.FunctionDef) -> set[int]:
    given = function.args
    most = sum(each.arg != "self" for each in given.posonlyargs + given.args + given.kwonlyargs)
    return set(range(most - len(given.defaults + given.kwonlyargs), most + 1))


def _questions_feeding(steps: list[Step], names: Iterable[str]) -> set[str]:
    return {steps[step].question for step, _ in feeding(steps, names)}
