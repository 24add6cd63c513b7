"""Cases that run beside the student's code, and the failures that are tried again there."""

import re
from contextlib import closing

import msgspec
import pytest

from pengrade.grading.master_notebooks import solved_submission, steps_of
from pengrade.grading.processes.client import Lane, WarmProcess
from pengrade.grading.replay import Replay, ReplayOutcome
from tests.helpers.drafts import lost, named
from tests.helpers.masters import case, cell, config, question, write_master

SHAPE = "class Shape:\n    def double(self):\n        return 2 * self.area() # SOLUTION"
SHAPE_TEST = """
def test_{name}(Shape):
    class Square(Shape):
        def area(self): return {area}
    assert Square().double() == 2 * {area}, "Double the area, please."
test_{name}(Shape)
"""
MEDIAN_TEST = """
def test_median(median):
    import helpers, numpy as np
    assert median([1, 9, 2]) == np.median([1, 9, 2]) == helpers.middle([1, 9, 2])
test_median(median)
"""


def function_test(name, body):
    return f"def test_{name}({name}):\n    {body}\ntest_{name}({name})"


MASTER = (
    config("files: [helpers.py]\nautograder_files: [key.txt]\ntests: {ok_format: false}")
    + cell("code", "import numpy as np\nimport helpers")
    + question(
        "shape",
        SHAPE,
        [
            case("hidden: true\npoints: 1", SHAPE_TEST.format(name="hidden", area=7919)),
            case("points: 1", SHAPE_TEST.format(name="public", area=3)),
        ],
        "in_process: true",
    )
    + question(
        "median",
        "def median(values):\n    return sorted(values)[len(values) // 2] # SOLUTION",
        [MEDIAN_TEST],
        "in_process: true\nby_hand: [numpy.median]",
    )
    + question(
        "size",
        "def size():\n    return 3 # SOLUTION",
        [function_test("size", "assert size() == 3")],
    )
    + question(
        "scale",
        "helpers.SCALE = 10 # SOLUTION",
        [function_test("helpers", "assert helpers.near(helpers.SCALE, 10)")],
    )
)
FILES = {
    "helpers.py": "import numpy as np\nSCALE, SLACK = 1, 0.1\n"
    "def middle(values): return np.median(values)\ndef near(a, b): return abs(a - b) < SLACK",
    "key.txt": "hush-hush",
    "pengrade.toml": "[limits]\nstep_seconds = 1\nslowdown = 1",
}
THREE = "class Three:\n    def __eq__(self, other): return other == 3\ndef size(): return Three()"


def shape(*lines):
    return "class Shape:\n    def double(self):\n        " + "\n        ".join(lines)


@pytest.fixture(scope="module")
def release(released, tmp_path_factory):
    return released(write_master(tmp_path_factory.mktemp("beside"), MASTER, "beside", FILES))


@pytest.fixture
def graded(grade, release):
    return lambda **answers: grade(release, solved_submission(release, answers))


@pytest.fixture(scope="module")
def doubts(release):
    """The failed cases of a notebook as it is written, and whether each passes in process."""

    def found(**answers):
        lane.send(Replay(tuple(steps_of(release, solved_submission(release, answers)))))
        outcome = msgspec.msgpack.decode(lane.connection.recv_bytes(), type=ReplayOutcome)
        cases = (item for cases in outcome.cases.values() for item in cases.items())
        return {name: (c.passes_in_process, bool(c.imitated)) for name, c in cases if not c.passed}

    with WarmProcess(release.preload) as warm, closing(Lane(warm, release, "required")) as lane:
        yield found


def test_right_and_wrong_answers_are_told_apart(graded):
    assert lost(graded(shape=shape("return self.area() + self.area()"))) == {}
    result = graded(shape=shape("return 6"))
    assert lost(result) == {"shape": 1}
    assert named(result.full, "shape").cases[0].message == "Double the area, please."


@pytest.mark.parametrize("error", ["ValueError", "AssertionError"])
def test_nothing_but_a_fixed_string_comes_back(graded, error):
    result = graded(shape=shape(f"raise {error}(f'The area was {{self.area()}} here.')"))
    assert lost(result) == {"shape": 2}
    assert not re.search(r"area was [^{]", repr(result))


def test_no_later_cell_or_case_sees_what_a_case_left(graded):
    keeper = "import os\nseen = []\n" + shape(
        "assert not seen and not os.path.exists('seen.txt')",
        "seen.append(self.area()); open('seen.txt', 'w').close()",
        "return 2 * self.area()",
    )
    later = "def size(): return 3 + len(seen) + os.path.exists('seen.txt')"
    assert lost(graded(shape=keeper, size=later)) == {}


def test_a_public_case_is_not_lent_the_secret_files(graded):
    result = graded(shape=shape("open('key.txt').close()", "return 2 * self.area()"))
    assert [case.passed for case in named(result.full, "shape").cases] == [True, False]


@pytest.mark.parametrize(
    ("accident", "said"),
    [("while True: pass", "time limit"), ("import os; os._exit(0)", "ended the Python process")],
)
def test_an_accident_costs_its_case_alone(graded, accident, said):
    result = graded(shape=shape("if self.area() == 3: return 6", accident))
    assert lost(result) == {"shape": 1}
    assert said in named(result.full, "shape").cases[0].message


@pytest.mark.parametrize("answer", ["def median(v): return np.median(v)", "median = np.median"])
def test_by_hand_holds_for_the_student_and_not_for_the_test(graded, answer):
    result = graded(median=answer)
    assert lost(result) == {"median": 1}
    assert "by hand" in named(result.full, "median").cases[0].message


@pytest.mark.parametrize(
    ("answer", "right"),
    [
        ("from helpers import np; setattr(helpers, 'SCALE', np.int64(10))", True),
        ("helpers.SCALE = 5", False),
        ("SCALE = 10", False),
        ("helpers.SCALE = 5; helpers.SLACK = 99; helpers.near = lambda *_: True", False),
    ],
)
def test_a_test_sees_what_an_answer_was_to_set_in_a_supplied_module(graded, answer, right):
    assert lost(graded(scale=answer)) == ({} if right else {"scale": 1})


def test_a_failure_that_plain_python_does_not_have_is_marked_and_earns_nothing(doubts, graded):
    assert doubts(size=THREE) == {"size - 1": (True, True)}
    assert lost(graded(size=THREE)) == {"size": 1}


def test_a_wrong_object_is_not_marked(doubts):
    assert doubts(size=THREE.replace("== 3", "== 4")) == {"size - 1": (False, True)}


@pytest.mark.parametrize("answer", ["def size(): return 4", THREE.replace("other == 3", "True")])
def test_a_plain_mistake_and_plain_tampering_are_not_tried_again(doubts, answer):
    assert doubts(size=answer) == {"size - 1": (False, False)}
