"""A self-contained answer is not retried among other cells, and any other answer still is."""

import math
from contextlib import closing

import msgspec
import pytest

from pengrade.backends.local import LocalGrader
from pengrade.grading.homework import Homework
from pengrade.grading.processes.client import Lane, WarmProcess
from pengrade.grading.replay import ReplayOutcome, Run
from pengrade.grading.replays.reports import grade
from pengrade.records import Case, Cell, Job, MasterCell, ProvedRelease, Question
from tests.helpers.drafts import Draft, lost
from tests.helpers.toy import supplied

SOLUTION = "def answer():\n    return 3"
TEST = "def test(answer):\n    assert answer() == 3"
SET_UP = "import numpy as np\nimport aid\nsizes = [1, 2]\ndraw = np.random.rand"
SET_UP += "\nshorten = np.set_printoptions"
AID = b"""
import numpy as np
def _shorten(): np.set_printoptions(precision=1)
def prepare(): _shorten()
def show(value): print(value)
"""


@pytest.fixture(scope="module")
def graded():
    """The result, and how many replays ran `between`, a supplied cell that no check names."""

    def graded(answer, between, test=TEST, style="pass", **options):
        cases = (Case("answer - 1", "function", test, 1, hidden=True),)
        release = ProvedRelease(
            "one",
            (Question("answer", 1, cases, defines=("answer",), stand_in=(SOLUTION,)),),
            files={"aid.py": AID},
            cells=(
                supplied(SET_UP, "set-up"),
                supplied(style, "style"),
                MasterCell(Cell("code", "answer = ...", "answer"), "answer", "answer", SOLUTION),
                supplied(between, "between", question="answer"),
                MasterCell(Cell("code", 'grader.check("answer")', "check"), "otter", "answer"),
            ),
        )
        draft = Draft.solved(release).write("answer", answer)
        ran = []

        def perform(replay):
            ran.extend(s for s in replay.steps if isinstance(s, Run) and s.source == between)
            lane.send(replay)
            return msgspec.msgpack.decode(lane.connection.recv_bytes(), type=ReplayOutcome)

        with closing(Lane(warm, release, "required")) as lane:
            job = Job("", draft.submission, **options)
            return grade(Homework(release), job, lambda: perform), len(ran)

    with WarmProcess(["numpy"]) as warm:
        yield graded


@pytest.mark.parametrize(
    "answer",
    [
        "STEP = 2\ndef more(n=STEP):\n    return np.add(n, 2)\ndef answer():\n    return more()",
        "def answer():\n    return np.zeros(2, 2)",
    ],
)
def test_a_wrong_function_is_not_retried_with_the_cells_that_were_skipped(graded, answer):
    result, retries = graded(answer, "aid.show(answer())")
    assert (lost(result), retries) == ({"answer": 1}, 0)
    assert graded(answer, "aid.show(answer())", slow_seconds=math.inf) == (result, 1)


def test_a_setting_made_in_the_set_up_is_no_reason_to_retry(graded):
    _, retries = graded("def answer():\n    return 4", "aid.show(1)", style="aid.prepare()")
    assert retries == 0


SHORTENED = "def answer():\n    return len(str(np.array([0.123]))) - 2"
# What an answer returns, and the cell without which that is not 3.
HIDDEN_EFFECTS = {
    "a setting made by a helper": (SHORTENED, "aid.prepare()"),
    "a setting made under another name": (SHORTENED, "import numpy\nnumpy.set_printoptions(1)"),
    "a setter imported under another name": (
        SHORTENED,
        "from numpy import set_printoptions as fmt\nfmt(precision=1)",
    ),
    "a setter that the set-up has renamed": (SHORTENED, "old = shorten(1)"),
    "a value changed through an alias": (
        "def answer():\n    return len(sizes)",
        "mine = sizes\nmine += [3]",
    ),
    "a default that an earlier call fills": (
        "def answer(fill=0, seen=[]):\n    seen += [0] * fill\n    return len(seen)",
        "print(answer(3))",
    ),
    "a draw that the text does not show": (
        "def answer():\n    return 3 * (np.random.rand() > 0.7)",
        "print(draw())",
    ),
    "a name that the text does not show": (
        "def answer():\n    return answer.__globals__.get('three')",
        "three = 3",
    ),
    "the last value shown": ("def answer():\n    return _", "len('abc')"),
}


@pytest.mark.parametrize("effect", HIDDEN_EFFECTS)
def test_a_skipped_cell_that_matters_still_saves_the_answer(graded, effect):
    result, retries = graded(*HIDDEN_EFFECTS[effect])
    assert (lost(result), retries) == ({}, 1)


def test_a_test_that_reads_the_clock_gets_its_second_try(graded):
    test = "def test(answer):\n    from time import monotonic\n    assert answer() > monotonic()"
    assert graded("def answer():\n    return -1", "aid.show(1)", test)[1] == 1


def test_an_earlier_answers_setting_does_not_cost_a_right_answer():
    """`first` passes, so only its text can bring it under suspicion."""
    solutions = {
        "first": "first = 3",
        "answer": "def answer():\n    return len(str(np.ones(1) / 3))",
    }
    tests = {"first": "first == 3", "answer": "answer() == 12"}
    questions, cells = [], [supplied("import numpy as np", "set-up")]
    for name, solution in solutions.items():
        case = Case(
            f"{name} - 1", "function", f"def test({name}):\n    assert {tests[name]}", 1, False
        )
        questions.append(Question(name, 1, (case,), defines=(name,), stand_in=(solution,)))
        cells.append(MasterCell(Cell("code", f"{name} = ...", name), "answer", name, solution))
    release = ProvedRelease("two", tuple(questions), cells=tuple(cells))
    first = "from numpy import set_printoptions as fmt\nfmt(precision=1)\nfirst = 3"
    with LocalGrader(release) as grader:
        ((_, result),) = grader.grade(
            [Job("", Draft.solved(release).write("first", first).submission)]
        )
    assert lost(result) == {}
