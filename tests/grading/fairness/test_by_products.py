"""A wrong answer sets values that no test reads, and a later answer uses them."""

import pytest

from tests.helpers.drafts import Draft, lost
from tests.helpers.masters import cell, config, question, write_master

SUPPLIED = """
xs, ys = [1, 2, 3, 4], [10, 20, 30, 40]
def split(size): return xs[:size], xs[size:], ys[:size], ys[size:]
"""
SPLIT = "x_train, x_test, y_train, y_test = split({})"
FIT = "fit = sum(x * y for x, y in zip(x_train, {}, strict=True))"
SCORE = "score = fit + sum({})"


def solution(source):
    return f"# BEGIN SOLUTION\n{source}\n# END SOLUTION"


@pytest.fixture(scope="module")
def solved(released, tmp_path_factory):
    master = (
        config()
        + cell("code", SUPPLIED)
        + question("parts", solution(SPLIT.format(3)), ["x_train"])
        + question("fitted", solution(FIT.format("y_train")), ["fit"])
        + question("scored", solution(SCORE.format("y_test")), ["score"])
    )
    return Draft.solved(released(write_master(tmp_path_factory.mktemp("split"), master, "split")))


@pytest.mark.parametrize(
    ("split", "labels", "held_out"),
    [
        (SPLIT.format(2), "y_train", "y_test"),
        (SPLIT.format(2) + "[oops]", "y_train", "y_test"),
        ("x_train, rest, labels, others = split(2)", "labels", "others"),
        ("x_train = xs[:2]\ny_train = ys[:2]\ny_test = ys[2:]", "y_train", "y_test"),
        ("a, b, c, d = split(2)\nx_train = a\nlabels = list(c)", "labels", "d"),
    ],
)
def test_a_wrong_split_costs_only_its_own_question(solved, mark, split, labels, held_out):
    draft = solved.write("parts", split).write("fitted", FIT.format(labels))
    assert lost(mark(draft.write("scored", SCORE.format(held_out)))) == {"parts": 1}


def test_an_answer_that_takes_the_wrong_by_product_still_loses(solved, mark):
    draft = solved.write("parts", SPLIT.format(2)).write("fitted", FIT.format("y_train"))
    assert lost(mark(draft.write("scored", SCORE.format("y_train")))) == {"parts": 1, "scored": 1}


@pytest.mark.parametrize(
    ("size", "again", "expected"),
    [
        (3, "x_train = [7, 8, 9]", {"fitted": 1}),
        (2, "x_train = [7, 8, 9]", {"parts": 1, "fitted": 1}),
        (2, "x_train = xs[: 2]", {"parts": 1}),
    ],
    ids=["after a right answer", "after a wrong one", "a copy of the wrong one"],
)
def test_an_answers_own_wrong_input_is_not_ignored(solved, mark, size, again, expected):
    draft = solved.write("parts", f"x_train = xs[:{size}]\ny_train, y_test = ys[:3], ys[3:]")
    assert lost(mark(draft.write("fitted", f"{again}\n{FIT.format('y_train')}"))) == expected


@pytest.mark.parametrize(
    ("labels", "held"), [("[y for _, y in pairs]", [("fitted",)]), ("ys[1:]", [])]
)
def test_a_value_with_no_twin_holds_the_answer_that_uses_it(solved, mark, labels, held):
    split = "pairs = list(zip(xs, ys))[1:]\nx_train = [x for x, _ in pairs]\ny_test = ys[:1]"
    result = mark(solved.write("parts", split).write("fitted", FIT.format(labels)))
    assert "fitted" in lost(result)
    assert [hold.questions for hold in result.full.holds] == held
