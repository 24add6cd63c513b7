"""What a result says of a mistake is about the answer that has it."""

import pytest
from msgspec.structs import replace

from pengrade.classroom.feedback.findings import findings
from pengrade.classroom.gradebook.entries import Summary
from pengrade.records import Excerpt
from tests.helpers.drafts import Draft, lost, named
from tests.helpers.masters import case, config, question, write_master

DOUBLE = "def double(x):\n    return 2 * x # SOLUTION"
FOURFOLD = "def fourfold(x):\n    return double(double(x)) # SOLUTION"
SQUARES = "def double(x):\n    return x * x"


def check(name, given, expected, hidden=False):
    return case(
        f"points: 1\nhidden: {str(hidden).lower()}",
        f"""
        def test_{name}_{given}({name}):
            assert {name} is not None, "There is no answer."
            result = {name}({given})
            assert result != {given} ** 4, "It takes the fourth power."
            assert result != {given} ** 2 or result == {expected}, "It squares the number."
            assert result == {expected}, "That is another number."
        test_{name}_{given}({name})
        """,
    )


MASTER = (
    config("tests: {ok_format: false, files: true}")
    + question("q1", DOUBLE, [check("double", 2, 4), check("double", 5, 10, hidden=True)])
    + question("q2", FOURFOLD, [check("fourfold", 3, 12), check("fourfold", 7, 28, hidden=True)])
)


@pytest.fixture(scope="module")
def solved(released, tmp_path_factory):
    return Draft.solved(released(write_master(tmp_path_factory.mktemp("blame"), MASTER, "blame")))


@pytest.mark.parametrize("public_first", [False, True])
def test_a_right_answer_is_not_blamed_for_an_earlier_one_that_passes_in_public(
    solved, mark, public_first
):
    result = mark(solved.write("q1", SQUARES), public_first=public_first)
    assert lost(result) == {"q1": 1}
    assert all(case.passed for each in result.public.questions for case in each.cases)
    assert "own earlier answers" in named(result.public, "q2").repairs[0]


def test_that_report_is_the_same_whatever_hidden_tests_find(solved, mark):
    def lenient(case):
        return replace(case, source="def test_nothing(): pass") if case.hidden else case

    questions = (replace(q, cases=(*map(lenient, q.cases),)) for q in solved.release.questions)
    draft = solved.write("q1", SQUARES)
    unnoticed = mark(Draft(replace(solved.release, questions=(*questions,)), draft.cells))
    assert "q1" not in lost(unnoticed)
    assert unnoticed.public == mark(draft).public


@pytest.mark.parametrize("first", [SQUARES, "def double(x):\n    return x + x"])
def test_a_wrong_answer_gets_the_hint_for_its_own_mistake(solved, mark, first):
    draft = solved.write("q1", first).write("q2", "def fourfold(x):\n    return double(x)")
    later = named(mark(draft).public, "q2")
    assert [case.message for case in later.cases] == ["That is another number."]
    assert bool(later.repairs) == (first == SQUARES)


@pytest.mark.parametrize(
    "cell", ["{}", "{}\nprint(tset)", "print(tset)\n{}", "{}\ntry it (out", "{}\nfourfold()"]
)
def test_a_stray_error_in_its_cell_does_not_hide_a_mistake(solved, mark, cell):
    result = mark(solved.write("q2", cell.format("def fourfold(x):\n    return x**4")))
    assert Summary.of(result).mistakes == (("q2", "It takes the fourth power."),)


@pytest.mark.parametrize("cell", ["def fourfold(x)\n    return 4 * x", "fourfold = tset"])
def test_an_answer_that_did_not_run_is_no_mistake_to_reteach(solved, mark, cell):
    result = mark(solved.write("q2", cell))
    assert named(result.full, "q2").cases[0].message == "There is no answer."
    assert Summary.of(result).mistakes == ()


def test_a_failed_question_has_its_code_and_the_line_that_raised(lab, mark):
    source = "def is_heavy(kg):\n    return kg >= 4 if kg < 7 else {}[kg]"
    draft = lab.solved.write("heavy", source)
    cell, result = draft.index("heavy") + 1, mark(draft)
    assert named(result.full, "heavy").answer[0] == Excerpt(cell, 1, source)
    assert named(result.full, "heavy").raising_lines == (Excerpt(cell, 2, source.split("\n")[1]),)
    assert result.public == mark(lab.solved).public


def test_a_long_cell_is_shown_from_where_the_answer_starts(lab, mark):
    draft = lab.solved.write("percent", "# A note.\n" * 70 + "percent = 1")
    assert named(mark(draft).public, "percent").answer == (
        Excerpt(draft.index("percent") + 1, 71, "percent = 1"),
    )


def test_a_test_that_catches_an_error_to_give_a_hint_still_shows_its_line(knn, mark):
    steps = "make_pipeline(KNeighborsClassifier(k), StandardScaler())"
    draft = knn.solved.write("q16_pipeline", f"def fit_scaled_knn(X, y, k):\n    {steps}.fit(X, y)")
    question = next(each for each in draft.release.questions if each.name == "q16_pipeline")
    [finding] = findings(named(mark(draft).public, question.name), question, "errors")
    assert (finding.line, finding.code) == (2, f"{steps}.fit(X, y)")
    assert finding.hint == "Only the last step may be the classifier. The scaler goes before it."
