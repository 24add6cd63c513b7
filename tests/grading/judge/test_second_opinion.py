"""A failure is tried in plain Python once for each way in which its code can run."""

import pytest

from pengrade.grading.homework import Homework
from pengrade.grading.judge.cases import Secrets
from pengrade.grading.judge.plain_replays import SecondOpinion
from pengrade.grading.replay import CaseOutcome, Check, Replay, ReplayOutcome, Run, RunError
from tests.helpers import toy


@pytest.mark.parametrize(("errors", "times"), [([], 1), ([RunError(0, 0, 1, "NameError")], 2)])
def test_going_on_after_an_error_is_another_way_only_if_there_was_one(errors, times):
    opinion = SecondOpinion(Homework(toy.RELEASE), Secrets(frozenset(), frozenset()))
    asked = []

    def plainly(replay):
        asked.append(replay)
        return ReplayOutcome({1: {"a - 1": CaseOutcome(True)}})

    for keeps_going in (False, True):
        steps = Run("b = base\na = 0", "student", keeps_going=keeps_going), Check("a", ("a - 1",))
        outcome = ReplayOutcome({1: {"a - 1": CaseOutcome(False, imitated="a handle")}}, errors)
        opinion.settle(Replay(steps), outcome, plainly)
        assert outcome.cases[1]["a - 1"].passes_in_process
    assert len(asked) == times
