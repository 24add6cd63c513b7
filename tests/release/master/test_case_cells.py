import pytest
from otter.test_files.exception_test import ExceptionTestFile

from tests.helpers.masters import case, config, question

FUNCTIONS = config("tests: {ok_format: false, files: true}")
CHECK = "def test_total(total):\n    assert total == 42\n\ntest_total(total)"


@pytest.mark.parametrize(
    "test",
    [
        case("points: 3", "# HIDDEN\ntotal == 6 * 7"),
        "# HIDDEN\n" + case("points: 3", "total == 6 * 7"),
        "\n" + case("points: 3\n# HIDDEN", "total == 6 * 7"),
        case("points: 3", "total == 6 * 7  # hidden"),
        "# The exact value.\n" + case("points: 3\nhidden: true", "total == 6 * 7"),
    ],
)
def test_hidden_and_points_are_both_kept_wherever_they_stand(build, test):
    built = build(question(tests=["total == 40 + 2", test]))
    public, hidden = built.release.questions[0].cases
    assert (public.hidden, hidden.hidden, hidden.points) == (False, True, 3)
    assert b"6 * 7" not in built.student["hw.ipynb"]


def test_a_comment_about_hidden_tests_hides_nothing(build):
    test = case("points: 1", "# The hidden tests go further.\ntotal == 42")
    assert not build(question(tests=[test])).release.questions[0].cases[0].hidden


@pytest.mark.parametrize(
    ("test", "said"),
    [
        (case("hiden: true", "total == 42"), "Write `hidden`"),
        (case("Hidden: true", "total == 42"), "Write `hidden`"),
        (case("hidden: 'false'", "total == 42"), "without quotes"),
        (case("hidden:true", "total == 42"), "with the space"),
        (case("points: -1", "total == 42"), "0 or more"),
        (case("points: 1\npoints: 2", "total == 42"), "set twice"),
        (case("failure_message: Hint: add", "total == 42"), "not valid YAML"),
        (case("hidden: false", "# HIDDEN\ntotal == 42"), "Delete one"),
        ("# HIDEN\ntotal == 42", "Write `# HIDDEN`"),
        ('"""\nhidden: true\n"""\ntotal == 42', "would not read"),
        ('""" # BEGIN TEST CONFIG\nhidden: true\n"""\ntotal == 42', "would not read"),
        ("total ==", "not valid Python"),
        ("def test_total():\n    assert total == 42", "never called"),
        ("assert (total == 42, 'Add them.')", "always true"),
    ],
)
def test_a_slip_in_a_doctest(problems, test, said):
    found = problems(question(tests=[test]))
    assert list(found) == [7]
    assert said in found[7]


@pytest.mark.parametrize(
    ("test", "said"),
    [
        ("def test_a(total):\n    return total == 42", "Use `assert`"),
        ("def test_a(total):\n    return bool(total)", "Use `assert`"),
        ("def test_a(total):\n    total == 42", "Use `assert`"),
        ("def test_a(total):\n    yield\n    assert total", "never runs"),
        ("def test_a(total):\n    def inner():\n        assert total", "never called"),
        ("def test_a(total):\n    pass\nassert total == 42", "one function and one call"),
        ("import math\ndef test_a(total):\n    assert total", "one function and one call"),
        ("def test_a(total):\n    return total.is_right()\nassert test_a(total)", "Use `assert`"),
    ],
)
def test_a_slip_in_a_test_function(problems, test, said):
    assert said in problems(FUNCTIONS + question(tests=[test]))[8]


def test_two_functions_with_one_name_both_count(build):
    tests = [CHECK, CHECK, CHECK.replace("test_total", "points")]
    built = build(FUNCTIONS + question(tests=tests))
    assert len(built.release.questions[0].cases) == 3
    assert len(ExceptionTestFile.from_string(built.student["tests/q1.py"].decode()).test_cases) == 3
    assert [warning.cell for warning in built.warnings] == [9, 10]


def test_the_grader_calls_a_test_function_itself(build):
    built = build(FUNCTIONS + question(tests=[CHECK.rpartition("\n")[0]]))
    assert (built.release.questions[0].points, built.warnings) == (1, ())


def test_any_character_may_be_in_a_message(build):
    message = 'Is "total" in C:\\temp ≥ 42?'
    built = build(FUNCTIONS + question(tests=[case(f"failure_message: '{message}'", CHECK)]))
    for_otter = ExceptionTestFile.from_string(built.student["tests/q1.py"].decode("ascii"))
    assert for_otter.test_cases[0].failure_message == message
    assert built.release.questions[0].cases[0].failure_message == message


@pytest.mark.usefixtures("warm_prover")
def test_a_test_that_the_solution_fails_is_named(problems):
    found = problems(FUNCTIONS + question(solution="total = 41 # SOLUTION", tests=[CHECK]))
    assert "The solution fails `q1 - 1`" in found[8]


@pytest.mark.usefixtures("warm_prover")
def test_a_test_that_a_blank_passes_is_a_warning(build):
    built = build(question(tests=["total == 42", "total is not None"]))
    assert [(w.cell, w.cause) for w in built.warnings] == [
        (8, "`q1 - 2` passes with the question left blank.")
    ]


@pytest.mark.parametrize(
    "test",
    [
        "# Hidden: the edge case\n" + CHECK,
        "def test_a(total):\n    import checks\n    return checks.verify(total)\nprint(test_a(1))",
        "def test_a(total):\n    with raises(TypeError):\n        total < ''",
    ],
)
def test_unusual_test_functions_that_work(build, test):
    built = build(FUNCTIONS + question(tests=[test]))
    assert (len(built.release.questions[0].cases), built.warnings) == (1, ())
