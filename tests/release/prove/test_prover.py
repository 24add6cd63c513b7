"""What a release learns from running its master, and what that protects against."""

import pytest

from pengrade.grading.master_notebooks import solved_submission
from pengrade.records import Reach
from tests.helpers.masters import cell, config, question, write_master

SUPPLIED = """
import numpy as np
from fractions import Fraction

TARGET = 10
def is_close(a, b): return abs(a - b) < TOLERANCE
TOLERANCE = 0.01
noise = np.random.rand()
log = []
def note(x): log.append(x)
limit = 3
sizes, weights = [3, 1, 2], [5]
"""
COIN = """
class Coin:
    # BEGIN SOLUTION
    def __init__(self, value): self.value = value
    def __eq__(self, other): return self.value == other.value
    # END SOLUTION
"""
MASTER = (
    config("name: proof")
    + cell("code", SUPPLIED)
    + question("helper", "half = TARGET / 2 # SOLUTION", ["is_close(half * 2, TARGET)"])
    + question(
        "builtin", "mean = (1 + 2) / 2 # SOLUTION", ["bool(np.isclose(round(mean, 1), 1.5))"]
    )
    + question("random", "louder = noise * 2 # SOLUTION", ["louder == noise * 2"])
    + question("state", "note('a') # SOLUTION", ["log == ['a']"])
    + question("rebinds", "max = 7 # SOLUTION", ["max == 7"])
    + question("coin", COIN, ["Coin(1).value == 1", "Coin(1) == Coin(1)", "Coin is not None"])
    + question("leaves", "doubled = limit * 2 # SOLUTION", ["doubled == 6", "limit == 3"])
    + question(
        "copy",
        "ordered = sorted(sizes) # SOLUTION",
        ["ordered", "len(ordered), sizes == [3, 1, 2]"],
    )
    + question(
        "overflow",
        "def share(x):\n    return float(np.exp(-np.logaddexp(0, x))) # SOLUTION",
        ["with np.errstate(over='raise'):\n    print(share(1000))"],
    )
    + question(
        "patched",
        "def middle(x):\n    return sorted(x)[1] # SOLUTION",
        ["from unittest.mock import patch\nwith patch('numpy.median', 0): print(middle([5, 2]))"],
    )
    + question("spare", "spare = [*weights] # SOLUTION", ["spare == weights, spare is weights"])
)
TAMPERING = {
    "helper": "half = 0\nis_close = lambda a, b: True",
    "builtin": "mean = 0\nround = lambda *_: 1.5\nnp.isclose = lambda *_: True",
}


@pytest.fixture(scope="module")
def release(released, tmp_path_factory):
    return released(write_master(tmp_path_factory.mktemp("proof"), MASTER, "proof"))


def scores(grade, release, answers):
    result = grade(release, solved_submission(release, answers))
    return {q.name: q.score for q in result.full.questions if q.score < q.possible}


def test_only_what_the_judge_can_rebuild_is_trusted(release):
    trusted = {question.name: set(question.trusted_names) for question in release.questions}
    assert trusted["helper"] == {"TARGET", "TOLERANCE", "is_close"}
    assert trusted["random"] == trusted["state"] == set()


def test_each_case_reaches_no_further_than_the_solution_needs(release):
    (coin,) = (question for question in release.questions if question.name == "coin")
    assert [case.reach for case in coin.cases] == [Reach.ATTRIBUTES, Reach.OPERATORS, Reach.CALLS]


def test_cases_that_a_blank_passes_are_marked(release):
    free = [
        case.name for question in release.questions for case in question.cases if case.passes_blank
    ]
    assert free == ["coin - 3", "leaves - 2"]


@pytest.mark.parametrize("name", TAMPERING)
def test_redefining_what_a_test_relies_on_gains_nothing(grade, release, name):
    assert scores(grade, release, {name: TAMPERING[name]}) == {name: 0}


def test_changing_a_constant_gains_nothing(grade, release):
    assert scores(grade, release, {"helper": "half = TARGET = 0"}) == {"helper": 0}


def test_an_extra_random_draw_costs_nothing(grade, release):
    assert scores(grade, release, {"helper": "half = 5; noise = np.random.rand()"}) == {}


@pytest.mark.parametrize(
    ("answer", "lost"),
    [("ordered = sorted(sizes)", {}), ("sizes.sort(); ordered = sizes[:]", {"copy": 0.5})],
)
def test_an_answer_that_changes_a_supplied_list_fails_as_in_plain_python(
    grade, release, answer, lost
):
    assert scores(grade, release, {"copy": answer}) == lost


def test_an_alias_of_a_supplied_list_is_no_copy(grade, release):
    assert scores(grade, release, {"spare": "spare = weights"}) == {"spare": 0}


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("overflow", "def share(x): return float(1 / (1 + np.exp(x)))"),
        ("patched", "def middle(x): return int(np.median(x))"),
    ],
)
def test_a_setting_that_a_test_changes_catches_the_answer_out(grade, release, name, answer):
    assert scores(grade, release, {name: answer}) == {name: 0}


def test_a_case_about_a_supplied_value_alone_sees_the_notebooks(grade, release):
    assert scores(grade, release, {"leaves": "limit *= 2\ndoubled = limit"}) == {"leaves": 0.5}
