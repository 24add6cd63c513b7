"""One definition of an answer file calls on another, repeats it, or is reached by a helper."""

import pytest
from msgspec.structs import replace

from pengrade.grading.master_notebooks import solved_submission
from pengrade.notebooks.modules import with_definitions
from tests.helpers.knn_package import in_file
from tests.helpers.masters import cell, config, question, write_master

NET = """\
class Loops:
    def __init__(self, values):
        self.values = values

    def total(self, power):
        return sum(value**power for value in self.values) # SOLUTION

class Fast:
    def __init__(self, data):
        self.data = data

    def total(self, power):
        return sum(map(lambda value: value**power, self.data)) # SOLUTION

def total_of(values, power):
    return sum([value**power for value in values]) # SOLUTION

class Static:
    @staticmethod
    def total(values, power):
        return sum(pow(value, power) for value in values) # SOLUTION

def loss(x, y=None):
    score = 2 * x # SOLUTION
    if y is None:
        return score
    error = (score - y) ** 2 # SOLUTION

    slope = 4 * (score - y) # SOLUTION
    return error, slope

def train(x, y):
    return x - loss(x, y)[1] / 8 # SOLUTION
"""
FILES = {
    "net.py": NET,
    "solver.py": "from net import train\ndef solve(y):\n    return train(0, y)\n",
    "secret.py": "from inner import *\ndef is_right():\n    return slope(1, 5) == -12\n",
    "inner.py": "from net import *\ndef slope(x, y):\n    return loss(x, y)[1]\n",
}
WRONG_LOSS = "def loss(x, y=None):\n    return 2 * x if y is None else ((2 * x - y) ** 2, 0)"


@pytest.fixture(scope="module")
def release(released, tmp_path_factory):
    text = (
        config("files: [net.py, solver.py]\nautograder_files: [secret.py, inner.py]")
        + cell("code", "import net")
        + in_file("loops", "net.Loops([1, 2]).total(2) == 5")
        + in_file("fast", "from net import Fast\nFast([1, 3]).total(2) == 10")
        + in_file("plain", "import net\nnet.total_of([2, 3], 2) == 13")
        + in_file("static", "net.Static().total([2, 4], 2) == 20")
        + in_file("score", "net.loss(3) == 6")
        + in_file("error", "net.loss(1, 5)[0] == 9")
        + in_file("slope", "import secret\nsecret.is_right()")
        + in_file("train", "from solver import solve\nsolve(6) == 3")
        + question("steep", "steep = net.loss(0, 1)[1] # SOLUTION", ["steep == -4"], "points: 2")
    )
    return released(write_master(tmp_path_factory.mktemp("net"), text, files=FILES))


@pytest.fixture
def lost_with(release, grade):
    def lost(changes, answers=None):
        files = {"net.py": with_definitions(NET, changes).encode()}
        result = grade(release, replace(solved_submission(release, answers), files=files))
        assert result.status == "graded" and not result.full.holds
        return [each.name for each in result.full.questions if each.score < 2]

    return lost


@pytest.mark.parametrize(
    ("blank", "name", "code", "costs"),
    [
        ("Loops.total", "Fast.total", "(self, n): return Loops(self.data).total(n)", "loops fast"),
        ("Loops.total", "total_of", "(xs, n): return Loops(xs).total(n)", "loops plain"),
        ("Fast.total", "total_of", "(xs, n): return Fast(xs).total(n)", "fast plain"),
        ("total_of", "Static.total", "(_, xs, n): return total_of(xs, n)", "plain static"),
    ],
)
def test_another_class_s_stand_in_answers_nothing(lost_with, blank, name, code, costs):
    changes = {
        blank: f"def {blank.split('.')[-1]}(*given): ...",
        name: f"def {name.split('.')[-1]}{code}",
    }
    assert lost_with(changes) == costs.split()


@pytest.mark.parametrize(
    ("code", "costs"),
    [
        (WRONG_LOSS, ["slope"]),
        (WRONG_LOSS.replace("** 2, 0", "** 3, 0"), ["error", "slope"]),
        ("def loss(x, y=None): ...", ["score", "error", "slope"]),
    ],
    ids=["last passage", "two passages", "blank"],
)
def test_a_shared_function_stands_in_for_questions_outside_it(lost_with, code, costs):
    assert lost_with({"loss": code}) == costs


def test_helpers_get_each_student_s_own_file(lost_with):
    assert lost_with({}) == []
    assert lost_with({"loss": WRONG_LOSS}) == ["slope"]
    assert lost_with({"train": "def train(x, y): return x"}) == ["train"]
    assert lost_with({}) == []


def test_a_pasted_copy_is_not_charged_again(lost_with):
    inside = WRONG_LOSS.replace("\n", "\n    ")
    train = f"def train(x, y):\n    {inside}\n    return x - loss(x, y)[1] / 8"
    in_cell = {"steep": f"{WRONG_LOSS}\nsteep = loss(0, 1)[1]"}
    assert lost_with({"loss": WRONG_LOSS, "train": train}, in_cell) == ["slope"]
    wrong = train.replace("/ 8", "/ 4")
    assert lost_with({"loss": WRONG_LOSS, "train": wrong}) == ["slope", "train"]
