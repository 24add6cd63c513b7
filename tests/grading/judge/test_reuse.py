"""One fork of the judge grades many submissions, and none can tell who came before."""

from textwrap import dedent

import pytest

from pengrade.backends.local import LocalGrader
from pengrade.grading.judge.surroundings import may_change_a_library
from pengrade.grading.processes.client import WarmProcess
from pengrade.records import Case, Cell, Job, MasterCell, ProvedRelease, Question, Submission

# The answer names a function of the helper module. What that returns becomes the case's message.
TEST = """
def test(answer, act, draw):
    import helper, os
    assert answer == "nothing", f"{os.getpid()} {getattr(helper, answer)(act, draw)}"
"""
HELPER = """
import colorsys, functools, os, random, time
import numpy as np

calls, ticks, rng, weights = [], iter(range(1, 999)), np.random.default_rng(0), np.zeros(3)

class Tally:
    seen = 0

def _counter():
    count = 0
    def advance(*_):
        nonlocal count
        count += 1
        return count
    return advance

def _slowly(value):
    start = time.process_time()
    while time.process_time() < start + 0.01: pass
    return value

@functools.cache
def oracle(k): return _slowly([k, os.urandom(8).hex()])
@functools.cache
def base(): return [1]
@functools.cache
def total(): return _slowly(sum(base()))
@functools.cache
def drawn(): return _slowly(random.random())

def nothing(*_): pass
def a_fresh_list(act, _): act(mine := []); return mine
def a_global_generator(*_): return random.random(), np.random.rand()
def a_cached_value(*_): base().append(2); return base()
def a_cached_draw(*_): return drawn(), random.random()

a_closure = _counter()
def a_list(*_): calls.append(1); return calls
def an_iterator(*_): return next(ticks)
def a_generator(*_): return rng.random()
def an_array(*_): weights[1] += 1; return weights
def a_class(*_): Tally.seen += 1; return Tally.seen
def a_default(*_, seen=[]): seen.append(1); return seen
def a_supplied_generator(_, draw): return draw()
def a_new_file(*_): open("log", "a").write("x"); return open("log").read()
def a_support_file(*_): open("data.txt", "a").write("x"); return open("data.txt").read()
def a_list_of_a_library(act, _): act(colorsys.__all__); return len(colorsys.__all__)

def an_oracle(act, _): return oracle(act([]))
def an_oracle_of_a_list(act, _): act(base()); return total()
def an_unseen_change(*_): alias = colorsys; alias.ONE_THIRD = 0
"""
SUPPLIED = ("rng = random.Random(0)", "def draw():\n    return rng.random()")
ACT = "def act(values): values.append(1)"


def release_with(test=TEST, helper=HELPER):
    solution = f"answer = 'nothing'\n{ACT}"
    case = Case("q - 1", "doctest" if ">>>" in test else "function", dedent(test), 1, False)
    question = Question(
        "q", 1, (case,), defines=("answer", "act"), stand_in=(solution,),
        trusted_source=SUPPLIED, trusted_names=("draw", "rng"),
    )  # fmt: skip
    setup = "\n".join(["import random", "import numpy as np", *SUPPLIED])
    cells = (
        MasterCell(Cell("code", setup, "setup"), "supplied"),
        MasterCell(Cell("code", "answer = ...", "answer"), "answer", "q", solution),
    )
    secret_files = {"helper.py": helper.encode(), "data.txt": b"given"}
    return ProvedRelease("hw", (question,), cells=cells, secret_files=secret_files)


def graded(grader, answer, act=ACT, only=("q",)):
    cells = release_with().cells[0].handout, Cell("code", f"answer = {answer!r}\n{act}", "answer")
    ((_, result),) = grader.grade([Job("", Submission(cells), only, until_failure=bool(only))])
    return result


def seen(grader, answer, act=ACT):
    """Which fork ran the test, and what the helper gave it."""
    fork, _, value = graded(grader, answer, act).full.questions[0].cases[0].message.partition(" ")
    return fork, value


@pytest.fixture(scope="module")
def warm():
    with WarmProcess(()) as process:
        yield process


@pytest.fixture(scope="module")
def grader(warm):
    with LocalGrader(release_with(), warm=warm) as local:
        yield local


@pytest.mark.parametrize(
    "use", ["a_fresh_list", "a_global_generator", "a_cached_value", "a_cached_draw"]
)
def test_a_fork_that_is_as_it_was_goes_on(grader, use):
    first = seen(grader, use)
    assert first[0].isdigit() and seen(grader, use) == first


@pytest.mark.parametrize(
    "change",
    [
        *("a_closure", "a_list", "an_iterator", "a_generator", "an_array", "a_class", "a_default"),
        *("a_supplied_generator", "a_new_file", "a_support_file", "a_list_of_a_library"),
    ],
)
def test_a_change_does_not_reach_the_next_submission(grader, change):
    (first_fork, first), (second_fork, second) = seen(grader, change), seen(grader, change)
    assert first == second and first_fork != second_fork


def test_an_accident_retires_the_fork(grader):
    before, _ = seen(grader, "a_fresh_list")
    graded(grader, "a_fresh_list", "import os\ndef act(values): os._exit(1)")
    assert seen(grader, "a_fresh_list")[0] != before


def test_an_oracle_is_paid_for_once_even_across_forks(grader):
    _, first = seen(grader, "an_oracle", "def act(values): return 3")
    seen(grader, "a_list")
    assert seen(grader, "an_oracle", "def act(values): return 3")[1] == first
    assert seen(grader, "an_oracle", "def act(values): return 3.0")[1].startswith("[3.0, ")


def test_an_oracle_neither_learns_from_nor_hides_a_students_change(grader):
    acts = [ACT, "def act(values): pass"] * 2
    assert [seen(grader, "an_oracle_of_a_list", act)[1] for act in acts] == ["2", "1", "2", "1"]


@pytest.mark.slow
def test_a_state_that_cannot_be_read_is_never_reused(warm):
    helper = HELPER + "steps = (n for n in range(9))\ndef a_step(*_): return next(steps)"
    with LocalGrader(release_with(helper=helper), warm=warm) as grader:
        assert [seen(grader, "a_step")[1] for _ in range(2)] == ["0", "0"]


@pytest.mark.slow
def test_a_fork_that_has_grown_is_retired(warm):
    helper = HELPER + "def a_leak(*_): alias = colorsys; alias.kept = b'x' * 2**26"
    with LocalGrader(release_with(helper=helper), warm=warm) as grader:
        assert seen(grader, "a_leak")[0] != seen(grader, "a_leak")[0]


@pytest.mark.slow
def test_the_solution_check_catches_a_change_that_went_unseen(warm):
    test = TEST.replace("    assert", "    assert helper.colorsys.ONE_THIRD\n    assert")
    test += "    helper.an_unseen_change()\n"
    with LocalGrader(release_with(test), warm=warm) as grader:
        results = [graded(grader, "nothing", only=()) for _ in range(3)]
    assert [result.full.questions[0].score for result in results] == [1, 1, 1]


@pytest.mark.parametrize(
    ("code", "changes"),
    [
        ("np.set_printoptions(precision=2)", True),
        ("old = np.seterr(all='raise')", True),
        ("import os; os.environ['MODE'] = 'x'", True),
        ("import decimal; decimal.getcontext().prec = 3", True),
        ("from warnings import simplefilter; simplefilter('error')", True),
        ("import helper; helper.outer()", True),
        ("import helper; helper.harmless()", False),
        ("np.testing.assert_allclose(answer, 1); np.random.seed(1)", False),
        ("from numpy import seterr as strict; old = strict(all='raise')", True),
        ("table = answer.set_index('a'); table['b'] = np.ones(3)", False),
    ],
)
def test_a_test_that_may_change_a_library_is_spotted(code, changes):
    helper = "import sys\ndef outer(): inner()\ndef inner(): sys.path.pop()\ndef harmless(): pass"
    assert may_change_a_library(release_with(f"def test(answer): {code}", helper)) == changes


def test_a_doctest_that_shows_a_value_has_not_thrown_it_away():
    assert not may_change_a_library(release_with(">>> np.isclose(answer, 1)\nTrue"))
    assert may_change_a_library(release_with(">>> np.setbufsize(16)"))
