"""A release takes plain Python as the truth, and says whose fault a failed test is."""

import pytest

from tests.helpers.masters import cell, config, question

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("warm_prover")]

BASE = "class Base:\n    def f(self):\n        return 1 # SOLUTION"
SUBCLASSING = "class Mine(Base): pass\nMine().f()"
FUNCTIONS = "tests: {ok_format: false}"


def test_a_test_that_cannot_cross_is_named_with_its_cause_and_its_fix(problems):
    (text,) = problems(config() + question("q1", BASE, [SUBCLASSING])).values()
    assert "`q1 - 1` passes in plain Python" in text
    assert "the notebook's `Base`" in text
    assert "in_process: true" in text
    assert "solution fails" not in text


@pytest.mark.parametrize(
    ("solution", "test", "cause"),
    [
        (
            "def save(path): open(path, 'w').close()",
            "with tempfile.TemporaryDirectory() as d: save(d + '/a'); print(os.listdir(d))",
            "a path in the test's own folder",
        ),
        (
            "def pmap(f, xs):\n    with mp.Pool(2) as pool: return pool.map(f, xs)",
            "pmap(square, [3, 1])",
            "function, which the answer can call but not pickle",
        ),
        (
            "open('tool.py', 'w').close()",
            "subprocess.Popen([sys.executable, 'tool.py']).wait()",
            "`Popen`",
        ),
        (
            "def bump(v): v.value += 1",
            "v = mp.Value('i', 0)\nbump(v)\nv.value",
            "`multiprocessing`",
        ),
    ],
)
def test_the_cause_is_named_where_a_test_shares_more_than_values(problems, solution, test, cause):
    supplied = (
        "import multiprocessing as mp, os, subprocess, sys, tempfile\ndef square(x): return x * x"
    )
    answer = f"# BEGIN SOLUTION\n{solution}\n# END SOLUTION"
    (text,) = problems(config() + cell("code", supplied) + question("q1", answer, [test])).values()
    assert cause in text
    assert "in_process: true" in text


def test_an_output_that_differs_across_the_boundary_is_never_expected(problems):
    master = question(
        "q1", "import os\nos.environ['MODE'] = 'on' # SOLUTION", ["os.getenv('MODE')"]
    )
    (text,) = problems(config() + master).values()
    assert "passes in plain Python" in text
    assert "'on'" in text


@pytest.mark.parametrize(
    ("settings", "test", "said"),
    [
        ("", "total / 0", "ZeroDivisionError"),
        (FUNCTIONS, "def test(total):\n    assert total == 1\ntest(total)", "assert total == 1"),
    ],
)
@pytest.mark.parametrize("keys", ["", "in_process: true"])
def test_a_test_that_fails_plainly_is_the_solutions_fault(problems, settings, test, said, keys):
    (text,) = problems(config(settings) + question(tests=[test], keys=keys)).values()
    assert "The solution fails `q1 - 1`" in text
    assert said in text
    assert "in_process" not in text


@pytest.mark.parametrize(("body", "is_the_tests"), [("1", True), ("undefined", False)])
def test_a_test_function_is_told_to_import_for_itself(problems, body, is_the_tests):
    test = "def test(f):\n    assert f() == math.floor(1.5)\ntest(f)"
    answer = question("q1", f"def f():\n    return {body} # SOLUTION", [test])
    (text,) = problems(config(FUNCTIONS) + cell("code", "import math") + answer).values()
    assert "NameError" in text
    assert ("only its parameters and its own imports" in text) == is_the_tests


def test_in_process_is_set_for_a_master_and_overruled_by_a_question(build):
    master = question("q1", BASE, [SUBCLASSING]) + question("q2", keys="in_process: false")
    release = build(config() + master, {"pengrade.toml": "in_process = true"}).release
    assert [q.in_process for q in release.questions] == [True, False]
    assert release.questions[0].cases[0].source.endswith("\n1")


def test_an_in_process_test_may_not_lean_on_the_one_before(problems):
    tests = ["pile.append(1)\nlen(pile)", "len(pile)"]
    master = question("q1", "pile = [] # SOLUTION", tests, "in_process: true")
    (text,) = problems(config() + master).values()
    assert "`q1 - 2` passes after the tests above it" in text


@pytest.mark.parametrize(
    ("keys", "files"),
    [("in_process: 'yes'", {}), ("", {"pengrade.toml": "[limits]\nin_process = true"})],
)
def test_a_misplaced_in_process_is_named(problems, keys, files):
    assert "in_process" in "".join(problems(config() + question(keys=keys), files).values())


def test_a_solution_cannot_read_a_secret_file_that_a_test_was_lent(problems):
    master = (
        config("autograder_files: [key.txt]")
        + cell("code", "import pathlib")
        + question("q1", tests=["# HIDDEN\ntotal == int(open('key.txt').read())"])
        + question("q2", "key = pathlib.Path('key.txt').read_text() # SOLUTION", ["len(key)"])
    )
    (text,) = problems(master, {"key.txt": "42"}).values()
    assert "The solution fails `q2 - 1`" in text


def test_a_test_sees_what_the_one_before_did_to_a_supplied_list(build):
    tests = ["sizes.append(4)\ntotal(sizes)", "total(sizes)"]
    master = cell("code", "sizes = [1]") + question("q1", "total = sum # SOLUTION", tests)
    (released,) = build(config() + master).release.questions
    assert [case.source[-1] for case in released.cases] == ["5", "5"]


def test_a_value_too_large_to_cross_is_named(problems):
    master = question("q1", "data = bytes(130 * 2**20) # SOLUTION", ["len(data)"])
    (text,) = problems(config() + master).values()
    assert "too large to be sent" in text


def test_a_test_that_uses_another_tests_variable_is_told_so(problems):
    master = question("q1", tests=["half = total // 2\nhalf", "half + 1"])
    (text,) = problems(config() + master).values()
    assert "test cells share no variables. Cell 8 sets `half`" in text


def test_values_are_written_as_the_handout_has_said_by_then(build):
    thirds = "{0} = np.array([1, 2]) / 3 # SOLUTION"
    settings = """
        np.set_printoptions(precision=2)
        pd.set_option("display.precision", 1)
        pd.options.display.float_format = lambda number: f"{number:.0%}"
    """
    master = (
        cell("code", "import numpy as np, pandas as pd")
        + question("q1", thirds.format("a"), ["a"])
        + cell("code", settings)
        + question("q2", thirds.format("b"), ["b", "print(pd.Series(b).to_string(index=False))"])
    )
    first, second = build(config() + master).release.questions
    assert first.cases[0].source.endswith("array([0.33333333, 0.66666667])")
    assert second.cases[0].source.endswith("array([0.33, 0.67])")
    assert second.cases[1].source.endswith("33%\n67%")


def test_a_display_setting_that_is_the_answer_is_not_made_for_the_student(problems):
    answer = question("q1", "np.set_printoptions(precision=2) # SOLUTION", ["np.ones(1) / 3"])
    (text,) = problems(config() + cell("code", "import numpy as np") + answer).values()
    assert "in_process: true" in text


def test_a_missing_library_is_named_though_every_test_passes(build):
    answer = question("q1", "now = time.gmtime(0) # SOLUTION", ["type(now) is time.struct_time"])
    built = build(config() + cell("code", "import time\nimport not_installed") + answer)
    (warning,) = built.warnings
    assert warning.cell == 2 and "provides `not_installed`" in warning.fix
