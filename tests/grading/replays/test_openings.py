"""A public replay is spared only where a full one had answered it before any hidden case."""

import pytest
from msgspec.structs import replace

from pengrade.grading.homework import Homework
from pengrade.grading.replay import CaseOutcome, Check, Fatal, Replay, ReplayOutcome, Run, RunError
from pengrade.grading.replays.openings import Openings
from tests.helpers.toy import RELEASE

A, B = Run("a = 0", "student"), Run("b = 0", "student")
BOTH, PUBLIC = Check("a", ("a - 1", "a - 2")), Check("a", ("a - 1",))
WRONG = CaseOutcome(False, "It is 0.")
EARLY, LATE = RunError(0, 0, 1, "early"), RunError(2, 2, 1, "a hidden input")
FULL = Replay((A, BOTH, B, Check("b", ("b - 1",))), stop_after="failed check")
SAID = ReplayOutcome(
    {1: {"a - 1": WRONG, "a - 2": CaseOutcome(False, "a hidden input")}, 3: {"b - 1": WRONG}},
    [EARLY, LATE],
    reached=4,
    traceless={1: {}, 3: {}},
)
AFRESH = ReplayOutcome(reached=-1)


def second_outcome(steps, full=FULL, said=SAID, **options):
    openings = Openings(Homework(RELEASE))
    assert openings.perform(lambda _: said, full) is said
    return openings.perform(lambda _: AFRESH, replace(full, steps=steps, **options))


@pytest.mark.parametrize("rest", [(), FULL.steps[2:]])
def test_it_gets_all_that_came_before_the_hidden_case_and_no_more(rest):
    expected = ReplayOutcome({1: {"a - 1": WRONG}}, [EARLY], reached=2)
    assert second_outcome((A, PUBLIC, *rest)) == expected


def with_case(case):
    return replace(SAID, cases={1: SAID.cases[1] | {"a - 1": case}})


PERFORMED = {
    "other cells": ((B, PUBLIC), {}),
    "other files": ((A, PUBLIC), {"files": {"own.py": b""}}),
    "a check after the hidden case": ((A, B, FULL.steps[3]), {}),
    "cells that run after a failure": ((A, PUBLIC, B), {"stop_after": ""}),
    "cells that run after a pass": ((A, PUBLIC, B), {"said": with_case(CaseOutcome(True))}),
    "a hidden case came first": (
        (A, PUBLIC),
        {"full": Replay((A, Check("a", ("a - 2", "a - 1"))))},
    ),
    "a saved effect": ((A, PUBLIC), {"said": replace(SAID, had_hidden_effects=True)}),
    "an accident": ((A, PUBLIC), {"said": replace(SAID, fatal=Fatal(1, "crash", "a - 2"))}),
    "a second opinion": ((A, PUBLIC), {"said": with_case(replace(WRONG, imitated="a handle"))}),
}


@pytest.mark.parametrize("name", PERFORMED)
def test_any_other_is_performed(name):
    steps, options = PERFORMED[name]
    assert second_outcome(steps, **options) is AFRESH
