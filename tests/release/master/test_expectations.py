import json

import numpy as np
import pytest
from otter.test_files.ok_test import OKTestFile

from tests.helpers.masters import cell, question

pytestmark = pytest.mark.usefixtures("warm_prover")

NUMPY = cell("code", "import numpy as np")
EVEN = "def is_even(n):\n    return n % 2 == 0 # SOLUTION"


def saved(test, output):
    return f"{test}\n--- output\n{output}"


def verdicts_of_otter(built, name, **answers):
    """Whether the handout's public tests pass, as a student's `grader.check` runs them."""
    spec = json.loads(built.student["hw.ipynb"])["metadata"]["otter"]["tests"][name]
    test = OKTestFile.from_spec(spec)
    test.run({"np": np, **answers})
    return {result.passed for result in test.test_case_results}


def test_a_missing_output_comes_from_the_solution(build):
    tests = [
        "[total, total]",
        # `otter assign` garbles each of these.
        "print('a\\n\\nb', total + 0)",
        "try:\n    total / 0\nexcept (ZeroDivisionError, KeyError):\n    print('no', total + 0)",
        "import functools\n@functools.cache\ndef f():\n    return total\nf()",
        "wanted: int = 42\nassert total == wanted",
        saved("type(total)", "int"),
        saved("[total] * 2", "[42,\n 42]"),
    ]
    built = build(question(tests=tests))
    assert built.release.questions[0].cases[0].source == ">>> [total, total]\n[42, 42]"
    assert verdicts_of_otter(built, "q1", total=42) == {True}
    assert verdicts_of_otter(built, "q1", total="41") == {False}


def test_a_wrong_expectation_stops_the_release(problems):
    slips = {
        saved("total", "41"): "it shows `41`, but the solution gives `42`",
        saved("total == 41", "True"): "stale",
        saved("total == 41", "False"): "gives False",
        saved("total == 42", "False"): "stale",
        "total == 41": "gives False",
        "np.isclose(total, 41)": "gives False",
        "is_even(3)": "gives False",
        "object()": "changes from run to run",
        "total.upper()": "The solution fails",
    }
    found = problems(NUMPY + question(solution=f"total = 42 # SOLUTION\n{EVEN}", tests=slips))
    assert list(found) == list(range(8, 8 + len(slips)))
    for text, said in zip(found.values(), slips.values(), strict=True):
        assert said in text


def test_numpys_booleans_are_booleans_under_stock_otter(build):
    checks = [
        saved(f"{name} == 42", output)
        for name in ["plain", "numpy"]
        for output in ["True", "np.True_"]
    ]
    built = build(
        NUMPY
        + question("q1", "plain = 42 # SOLUTION\nnumpy = np.int64(42) # SOLUTION", checks)
        + question("q2", EVEN, [saved("is_even(3)", "False")])
    )
    for value, passes in [(42, True), (np.int64(42), True), (41, False), (np.full(2, 42), False)]:
        assert verdicts_of_otter(built, "q1", plain=value, numpy=value) == {passes}
    for value, passes in [(False, True), (np.False_, True), (None, False), ("False", False)]:
        assert verdicts_of_otter(built, "q2", is_even={3: value}.get) == {passes}
