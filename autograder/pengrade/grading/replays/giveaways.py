"""Find the stand-ins that would answer a later question by themselves.

q1 asks for distances by loops, and q2 for the same without loops. With q1 blank, the answer
`return distances_by_loops(A, B)` to q2 would pass on the instructor's work alone. So q1's stand-in
is a *giveaway* for q2, and is withheld from it.
"""

import ast
from collections.abc import Iterable, Iterator
from functools import cache

from pengrade.grading.homework import HandoutQuestion, Homework
from pengrade.grading.master_notebooks import solved_submission, steps_of
from pengrade.grading.replay import Check, Run, Step
from pengrade.grading.replays.slicing import feeding, prune, runs_in
from pengrade.grading.replays.trials import TrialRunner
from pengrade.records import MasterRelease


class Giveaways:
    def __init__(self, homework: Homework, runner: TrialRunner) -> None:
        self._homework, self._runner = homework, runner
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
        if not pairs or not isinstance(release, MasterRelease):
            return False
        solved = steps_of(release, solved_submission(release))
        check = Check(question.name, tuple(case.name for case in question.cases))
        before: list[Step] = [*runs_in(solved[: solved.index(check)])]
        if earlier in _questions_feeding(before, question.answer_names):
            # The solution builds on it too.
            return False
        for name, other in pairs:
            steps = prune(self._homework, [*before, Run(f"{name} = {other}", "grader"), check])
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

    def _arities(self, question: HandoutQuestion, name: str) -> set[int]:
        """How many arguments the solution's function takes. Anything else has the arity -1."""
        for slot in question.slots:
            for statement in self._homework.solved(slot):
                match statement.node:
                    case ast.FunctionDef(name=defined, args=given) if defined == name:
                        most = len(given.posonlyargs + given.args + given.kwonlyargs)
                        optional = len(given.defaults + given.kwonlyargs)
                        return set(range(most - optional, most + 1))
        return {-1}


def _questions_feeding(steps: list[Step], names: Iterable[str]) -> set[str]:
    return {steps[step].question for step, _ in feeding(steps, names)}
