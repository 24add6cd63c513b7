"""Questions share a name, and the later one's blank leaves the earlier value in it."""

import pytest

from pengrade.release.convert.commands import import_all
from pengrade.release.prove.prover import Prover
from tests.helpers.drafts import Draft, code, earned, lost
from tests.helpers.masters import cell, config, question, write_master
from tests.helpers.nbgrader_courses import save, source_notebook

slow = pytest.mark.slow


def hidden(source):
    return f"# BEGIN SOLUTION\n{source}\n# END SOLUTION"


MASTER = (
    config()
    + cell("code", "sizes = [3, 1, 2]")
    + question("first", hidden("answer = 0\nfor size in sizes:\n    answer += 1"), ["answer == 3"])
    + question("second", hidden("if sizes:\n    answer = max(sizes)"), ["answer == 3"])
    + cell("raw", "# BEGIN QUESTION\nname: further")
    + cell("markdown", "This tests the answer above.")
    + cell("raw", "# BEGIN TESTS")
    + cell("code", "answer > 2")
    + cell("raw", "# END TESTS")
    + cell("raw", "# END QUESTION")
    + question(
        "both",
        cell("code", hidden("least = min(sizes)"))
        + cell("code", hidden("answer = sum(sizes) // 2"))
        + cell("code", "answer = int(answer)"),
        ["least == 1", "answer == 3"],
        "points: 2",
    )
    + question("rows", hidden("rows = list(sizes)"), ["len(rows) == 3"])
    + question("ordered", hidden("rows = sorted(rows)"), ["len(rows) == 3"])
    + question("again", hidden("answer = len(rows)"), ["answer == 3"])
    + question("step", hidden("step = 2") + "\nlast = 2 * step", ["last == 4"])
    + question("square", hidden("step = -2") + "\nlast = step**2", ["last == 4"])
    + question("grown", hidden("step = 2\nsizes.append(step)"), ["step == 2", "len(sizes) == 4"])
)
NOT_TAKEN = "if not sizes:\n    answer = 0"
SEARCH = "for size in sizes:\n    if size == {}:\n        answer = size"
SECOND = {"second": 1, "further": 1}


@pytest.fixture(scope="module")
def solved(released, tmp_path_factory):
    return Draft.solved(released(write_master(tmp_path_factory.mktemp("shared"), MASTER)))


def skipped(draft):
    return draft.unanswer("second")


EDITS = {
    "solved": (lambda d: d, {}),
    "set by a function that another calls": (
        lambda d: d.append(
            "first", "def put():\n    global answer\n    answer = 3\ndef go():\n    put()"
        ).write("second", "go()"),
        {},
    ),
    "set, and then tidied": (lambda d: d.write("second", "answer = 3.0\nanswer = int(answer)"), {}),
    "untouched": (skipped, SECOND),
    "deleted": (lambda d: d.delete("second"), SECOND),
    "the earlier answer had second thoughts": (
        lambda d: skipped(d).write("first", "answer = 1\nanswer = 3"),
        SECOND,
    ),
    "fails before it assigns": (lambda d: d.write("second", "answer = max(size_list)"), SECOND),
    "cannot be read": (lambda d: d.write("second", "answer = max(sizes"), SECOND),
    "sets another name": (lambda d: d.write("second", "anwser = 3"), SECOND),
    "fails, and then shows the earlier value": (
        lambda d: d.write("second", "answer = max(size_list)\nprint(answer)"),
        SECOND,
    ),
    "computed in the question above, and shown": (
        lambda d: d.append("rows", "answer = 3").write("again", "print(f'{answer}')"),
        {},
    ),
    "the earlier value is a stand-in's": (
        lambda d: d.write("first", "answer = 0").write("second", "answer = max(size_list)"),
        SECOND | {"first": 1},
    ),
    "one of two cells is untouched": (
        lambda d: d.unanswer("both").write("both", "least = 1"),
        {"both": 1},
    ),
    "one of two names fails": (
        lambda d: d.write(d.places("both")[1], "answer = sum(size_list) // 2"),
        {"both": 1},
    ),
    "an untouched change to a value": (lambda d: d.unanswer("ordered"), {"ordered": 1}),
    "a change that fails": (lambda d: d.write("ordered", "rows = sort(rows)"), {"ordered": 1}),
    "the blank's own line uses it": (lambda d: d.unanswer("square"), {"square": 1}),
    "an answer reuses what the solution makes again": (
        lambda d: d.write("square", "step = 2\nlast = step**2").write(
            "grown", "sizes.append(step)"
        ),
        {},
    ),
    "changed through another name": (lambda d: d.write("ordered", "own = rows\nown.sort()"), {}),
    "answered above the blank": (lambda d: skipped(d).above("second", code("answer = 3")), {}),
    "answered below the check": (
        lambda d: skipped(d).below_check("second", code("answer = 3")),
        {},
    ),
    "answered in the earlier cell, merged": (
        lambda d: d.append("first", "answer = max(sizes)").delete("second"),
        {},
    ),
    "a branch that is not taken": (lambda d: d.write("second", NOT_TAKEN), SECOND),
    "fails inside a try": (
        lambda d: d.write("second", "try:\n    answer = top\nexcept NameError:\n    pass"),
        SECOND,
    ),
    "a loop that finds nothing": (lambda d: d.write("second", SEARCH.format(9)), SECOND),
    "a loop that finds it": (lambda d: d.write("second", SEARCH.format(3) + "\nanswer"), {}),
    "a function that is never called": (
        lambda d: d.write("second", "def solve():\n    global answer\n    answer = 3"),
        SECOND,
    ),
    "shows the old value, and then finds it": (
        lambda d: d.write("second", "print(answer)\n" + SEARCH.format(3)),
        {},
    ),
    "improves on the old value": (
        lambda d: d.write(
            "second", "for size in sizes:\n    if size >= answer:\n        answer = size"
        ),
        {},
    ),
    "answered through a global": (
        lambda d: d.above(2, code("def solve():\n    global answer\n    answer = 3")).write(
            "second", "solve()"
        ),
        {},
    ),
}


@pytest.mark.parametrize("ids", ["with ids", pytest.param("without ids", marks=slow)])
@pytest.mark.parametrize("edit", EDITS)
def test_marks(solved, mark, edit, ids):
    change, expected = EDITS[edit]
    draft = change(solved)
    result = mark(draft if ids == "with ids" else draft.without_ids())
    assert (lost(result), result.full.holds) == (expected, ())


def test_a_spare_cell_between_two_questions_is_held(solved, mark):
    result = mark(skipped(solved).below_check("first", code("answer = max(sizes)")))
    assert lost(result) == SECOND
    assert [hold.questions for hold in result.full.holds] == [(*SECOND,)]


@pytest.mark.parametrize("above", ["# The same as above.", NOT_TAKEN, "answer = int(answer)"])
def test_showing_the_earlier_answer_is_held_if_it_would_pass(solved, mark, above):
    shown = solved.write("second", f"{above}\nanswer")
    result = mark(shown)
    assert lost(result) == SECOND
    assert [hold.questions for hold in result.full.holds] == [(*SECOND,)]
    assert mark(shown.write("first", "answer = 0")).full.holds == ()


def test_a_value_computed_early_from_a_failed_answer_is_held(solved, mark):
    result = mark(solved.write("rows", "rows = []\nanswer = len(rows)").write("again", "answer"))
    assert lost(result) == lost(mark(solved.write("rows", "rows = []"))) | {"again": 1}
    assert [hold.questions for hold in result.full.holds] == [("again",)]


def test_an_answer_that_a_missing_library_kept_from_assigning_is_held(solved, mark):
    result = mark(solved.write("second", "import absent_bars\nanswer = absent_bars.top(sizes)"))
    assert [hold.reason for hold in result.full.holds] == ["needs absent_bars"]


@slow
def test_nbgraders_stub(tmp_path, released, mark):
    source = source_notebook(
        "".join(
            f"--- markdown\nSet `answer` for {name}.\n--- code answer={name}\nanswer = {value}\n"
            f"--- code test=test_{name} points=1\nassert answer == 3\n"
            for name, value in [("first", "1 + 2"), ("second", "6 // 2")]
        )
    )
    with Prover() as prover:
        [imported] = import_all(save(tmp_path / "hw.ipynb", source), tmp_path / "out", prover)
    draft = Draft.solved(released(imported.master))
    first, second = (each.name for each in draft.release.questions)
    assert earned(mark(draft.unanswer(second))) == {first: 1}
    stub = "# YOUR CODE HERE\nraise NotImplementedError()"
    assert earned(mark(draft.write(second, stub))) == {first: 1}
    assert lost(mark(draft.write(second, stub).below(second, code("answer = 3")))) == {}
