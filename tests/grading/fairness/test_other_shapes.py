"""What students do with a lab of small variable questions, scaffolding and reused names."""

import pytest

from tests.helpers.drafts import code, earned, lost, named

WRONG_UNITS = "kilograms = masses / 100"

# Each is an edit to the solved lab, and the points that it should lose.
EDITS = {
    "a wrong choice that is right for the next question": (
        lambda d: d.write("choice_a", "answer = 2"),
        {"choice_a": 1},
    ),
    "a deleted choice does not inherit the one before": (
        lambda d: d.write("choice_a", "answer = 2").delete("choice_b"),
        {"choice_a": 1, "choice_b": 1},
    ),
    "an emptied choice does not inherit the one before": (
        lambda d: d.write("choice_a", "answer = 2").write("choice_b", "# no idea"),
        {"choice_a": 1, "choice_b": 1},
    ),
    "a choice made in a new cell": (
        lambda d: d.unanswer("choice_a").below_check("choice_a", code("answer = 3")),
        {},
    ),
    "the first of two answer cells is wrong": (
        lambda d: d.write("heavy", "def is_heavy(kg):\n    return kg > 5"),
        {"heavy": 1},
    ),
    "the second of two answer cells is wrong": (
        lambda d: d.write(d.places("heavy")[1], "share = 50"),
        {"heavy": 1},
    ),
    "a wrong answer whose solution has a helper": (
        lambda d: d.write("lightest", "lightest = 0.5"),
        {"lightest": 1},
    ),
    "a wrong answer whose solution borrows that helper": (
        lambda d: d.write("gap", "gap = 1"),
        {"gap": 1},
    ),
    "the student's helper has the name of the solution's": (
        lambda d: d.write("lightest", "to_two_places = 100\nlightest = 0.5").write(
            "percent", "percent = round(to_two_places * ratio)"
        ),
        {"lightest": 1},
    ),
    "a list where the next solution needs an array": (
        lambda d: d.write("units", "kilograms = [m / 1000 for m in masses.tolist()]").write(
            "gap", "gap = 1"
        ),
        {"gap": 1},
    ),
    "a list where the next answer needs an array": (
        lambda d: d.write("units", "kilograms = list(masses / 1000)").write(
            "lightest", "lightest = kilograms.min()"
        ),
        {},
    ),
    "a mistake in an answer that a person marks": (lambda d: d.write("ratio", "ratio = 7"), {}),
    "a blank answer that a person marks": (lambda d: d.unanswer("ratio"), {}),
    "one cell, wrong for the question that has no cell": (
        lambda d: d.write("totals", d.source("totals").replace("+ 1", "+ 2")),
        {"counts": 1},
    ),
    "one cell, wrong only for its own question": (
        lambda d: d.write("totals", d.source("totals").replace("+ kg", "- kg")),
        {"totals": 1},
    ),
    "scaffolding left blank": (lambda d: d.unanswer("totals"), {"totals": 1, "counts": 1}),
    "two mistakes in a row": (
        lambda d: d.write("units", WRONG_UNITS).write("spread", "spread = 5"),
        {"units": 2, "spread": 2},
    ),
    "a helper beside a wrong answer": (
        lambda d: d.write("units", f"{WRONG_UNITS}\nsize = len(masses)").write(
            "spread", "spread = math.sqrt(sum(centred**2) / size)"
        ),
        {"units": 2},
    ),
    "a helper made from a wrong answer": (
        lambda d: d.write("units", f"{WRONG_UNITS}\nordered = sorted(kilograms)").write(
            "lightest", "lightest = ordered[0]"
        ),
        {"units": 2},
    ),
    "a helper beside a syntax error": (
        lambda d: d.write("units", "size = len(masses)\nkilograms = masses // / 1000").write(
            "spread", "spread = math.sqrt(sum(centred**2) / size)"
        ),
        {"units": 2},
    ),
    "a wrong answer that also spoils the data": (
        lambda d: d.write("units", "islands.clear()\nmasses /= 100\nkilograms = masses"),
        {"units": 2},
    ),
    "a star import in a scratch cell, and a mistake": (
        lambda d: (
            d.above(2, code("from math import *"))
            .write("units", WRONG_UNITS)
            .write("spread", "spread = sqrt(np.mean(centred**2))")
        ),
        {"units": 2},
    ),
    "a helper that sets a global, and a mistake": (
        lambda d: (
            d.above(2, code("def set_up():\n    global size\n    size = 6\nset_up()"))
            .write("units", WRONG_UNITS)
            .write("spread", "spread = math.sqrt(sum(centred**2) / size)")
        ),
        {"units": 2},
    ),
    "a module written by the notebook, and a mistake": (
        lambda d: (
            d.above(2, code("%%writefile mine.py\nSIZE = 6"))
            .write("units", WRONG_UNITS)
            .write("spread", "import mine\nspread = math.sqrt(sum(centred**2) / mine.SIZE)")
        ),
        {"units": 2},
    ),
    "an edited supplied cell that an answer needs, and a mistake": (
        lambda d: (
            d.append(d.holding("centred ="), "centred = centred**2")
            .write("units", WRONG_UNITS)
            .write("spread", "spread = math.sqrt(np.mean(centred))")
        ),
        {"units": 2},
    ),
    "a builtin's name in an answer that a later one needs": (
        lambda d: d.write("lightest", "max = 0\nlightest = min(kilograms)"),
        {},
    ),
    "a builtin that is passed, not called": (
        lambda d: d.above(2, code("max = 10")).write(
            "gap", "gap = list(map(max, [kilograms]))[0] - lightest"
        ),
        {},
    ),
    "a builtin's name as a variable, and a mistake": (
        lambda d: (
            d.above("gap", code("max = sorted(kilograms)[-1]"))
            .write("gap", "gap = max - lightest")
            .write("units", WRONG_UNITS)
        ),
        {"units": 2},
    ),
    "an answer overwrites a supplied name that a later one needs": (
        lambda d: d.prepend("units", "islands = 3"),
        {},
    ),
    "a scratch cell empties a supplied list": (
        lambda d: d.below("units", code("islands.clear()")),
        {},
    ),
    "an answer in two cells, overwritten in a third": (
        lambda d: d.write("units", "kilograms = []").below(
            "units", code("for m in masses:\n    kilograms.append(m / 1000)"), code("kilograms = 0")
        ),
        {},
    ),
    "an old attempt kept as raw text": (
        lambda d: (
            d.below("lightest", code("lightest = 9"))
            .retype(d.index("lightest") + 1, "raw")
            .write("units", WRONG_UNITS)
            .above("gap", code("lightest = 0"))
        ),
        {"units": 2},
    ),
    "two answers in one cell, the first wrong": (
        lambda d: d.write("lightest", "lightest = 1\ngap = max(kilograms) - lightest").delete(
            "gap"
        ),
        {"lightest": 1},
    ),
    "a helper that is mended further down": (
        lambda d: (
            d.write("heavy", "LIMIT = 9\ndef is_heavy(kg):\n    return kg >= LIMIT")
            .write(d.places("heavy")[1], "share = 0.5")
            .write("order", "heavy = [4.45, 4.675, 5.2]")
            .at_end(code("LIMIT = 4"))
        ),
        {},
    ),
}


@pytest.mark.parametrize("ids", ["with ids", pytest.param("without ids", marks=pytest.mark.slow)])
@pytest.mark.parametrize("edit", EDITS)
def test_marks(lab, mark, edit, ids):
    change, expected = EDITS[edit]
    draft = change(lab.solved)
    assert lost(mark(draft if ids == "with ids" else draft.without_ids())) == expected


def test_an_old_attempt_above_the_answer_and_scratch_below(lab, mark):
    draft = lab.solved.above("units", code(WRONG_UNITS)).below("units", code("kilograms = 0"))
    assert lost(mark(draft)) == {}


def test_the_blank_handout_earns_only_what_it_would_under_otter(lab, mark):
    result = mark(lab.blank)
    assert earned(result) == {"totals": 1}
    assert not any(question.answered or question.repairs for question in result.full.questions)


def test_a_case_that_a_blank_passes_is_not_won_by_a_repair(lab, mark):
    result = mark(lab.blank.write("lightest", "lightest = 0"))
    assert earned(result) == {"totals": 1}


def test_that_case_counts_beside_a_right_answer(lab, mark):
    result = mark(lab.blank.write("lightest", "lightest = min(kilograms)"))
    assert earned(result) == {"lightest": 2, "totals": 1}


@pytest.mark.parametrize("attempt", ["heavy = sorted(heavy", "heavy = unknown", "print(heavy)"])
def test_an_answer_that_sets_nothing_is_not_credited_with_an_earlier_value(lab, mark, attempt):
    assert earned(mark(lab.blank.write("order", attempt))) == {"totals": 1}


def test_a_comment_in_a_supplied_cell_answers_nothing(lab, mark):
    draft = lab.blank.append(lab.blank.holding("heavy = ["), "# Read")
    assert earned(mark(draft)) == earned(mark(draft.without_ids())) == {"totals": 1}


def test_an_answer_under_another_name_is_told_which_name_it_lacks(lab, mark):
    result = mark(lab.solved.write("totals", lab.solved.source("totals").replace("totals", "sums")))
    assert lost(result)["totals"] == 2 and named(result.public, "totals").answered
    assert "'totals' is not defined" in named(result.public, "totals").cases[0].message
    assert not named(mark(lab.blank.prepend("units", "size = 6")).public, "units").answered


def test_looking_at_an_unanswered_name_does_not_answer_it(lab, mark):
    result = mark(lab.blank.at_end(code("np.save('out', kilograms)")))
    assert not named(result.full, "units").answered
