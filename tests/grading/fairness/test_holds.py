"""A point is never taken silently for a reason of ours, and a hold never gives one."""

import sys

import pytest
from msgspec.structs import replace

from tests.helpers.drafts import Draft, code, lost, text
from tests.helpers.masters import question, write_master


def held(result):
    return {hold.reason: hold.questions for hold in result.full.holds}


def saved(draft, index, **history):
    return draft.splice(index, 1, replace(draft.cells[index], **history))


NEEDS = {
    "needs absent_bars": "from absent_bars.auto import bar\nkilograms = bar(masses) / 1000",
    "needs the file mine.csv": "kilograms = np.loadtxt(open('C:/data/mine.csv')) / 1000",
    "needs a file that was not handed in": "kilograms = np.loadtxt('mine.csv') / 1000",
    "needs the network": (
        "from urllib.request import urlopen\n"
        "kilograms = np.loadtxt(urlopen('https://example.invalid/kg.txt'))"
    ),
    "needs something that the sandbox refuses": (
        "import os\nkilograms = masses / 1000 + 0 * len(os.listdir('../..'))"
    ),
}


@pytest.mark.parametrize("reason", NEEDS)
def test_an_answer_that_needs_what_this_machine_lacks(lab, mark, reason):
    result = mark(lab.solved.write("units", NEEDS[reason]))
    assert (lost(result), held(result)) == ({"units": 2}, {reason: ("units",)})
    assert result.public.holds == result.full.holds


@pytest.mark.parametrize(
    "where", ["in the function", "in a scratch cell", "among the imports", "in a right answer"]
)
def test_a_missing_library_that_a_function_uses(lab, mark, where):
    line = "from absent_bars import bar"
    inside = line if where == "in the function" else "pass"
    draft = lab.solved.write("heavy", f"def is_heavy(kg):\n    {inside}\n    return bar(kg) >= 4")
    if where == "in a scratch cell":
        draft = draft.above(2, code(line))
    elif where == "among the imports":
        draft = draft.prepend(draft.holding("import numpy"), line)
    elif where == "in a right answer":
        draft = draft.prepend("units", line)
    result = mark(draft)
    assert (lost(result), held(result)) == ({"heavy": 3}, {"needs absent_bars": ("heavy",)})
    assert result.public.holds == result.full.holds
    assert "Install absent_bars" in result.full.holds[0].remedy


@pytest.mark.parametrize(
    "unused", ["import absent_bars", "extra = open('mine.csv')", 'print(f"{", ".join(islands)}")']
)
def test_an_obstacle_that_no_point_depends_on_holds_nothing(lab, mark, unused):
    result = mark(lab.solved.write("units", f"{unused}\n{lab.wrong}"))
    assert (lost(result), held(result)) == ({"units": 2}, {})


def test_an_error_that_the_student_got_too_is_theirs(lab, mark):
    draft = lab.solved.write("units", "import nunpy\nkilograms = nunpy.divide(masses, 1000)")
    assert held(mark(saved(draft, draft.index("units"), raised="ModuleNotFoundError"))) == {}


@pytest.mark.parametrize(
    "answer", ["kilograms = np.asfarray(masses) / 1000", "kilograms = np.sort(masses, old=1)"]
)
def test_a_library_that_fails_here_on_a_cell_that_ran_for_them(lab, mark, answer):
    draft = lab.solved.write("units", answer)
    assert held(mark(draft)) == {}
    assert [*held(mark(saved(draft, draft.index("units"), ran=True))).values()] == [("units",)]


def test_a_library_that_fails_here_in_a_function_whose_check_passed_for_them(lab, mark):
    draft = lab.solved.write("heavy", "def is_heavy(kg):\n    return np.alltrue(kg >= 4)")
    draft = saved(draft, draft.index("heavy"), ran=True)
    assert held(mark(draft)) == {}
    passed = saved(draft, draft.places("heavy", "otter")[-1], passed=True)
    assert [*held(mark(passed)).values()] == [("heavy",)]


@pytest.mark.parametrize(
    "answer", ["def heavy_enough(kg):\n    return kg >= 4", "def is_heavy():\n    return True"]
)
def test_a_name_or_an_argument_that_the_answer_lacks_is_no_library_s_fault(lab, mark, answer):
    draft = lab.solved.write("heavy", answer)
    result = mark(saved(draft, draft.places("heavy", "otter")[-1], passed=True))
    assert (lost(result), held(result)) == ({"heavy": 3}, {})


@pytest.mark.parametrize(
    ("answer", "since"),
    [
        ('def is_heavy(kg):\n    print(f"{", ".join(islands)}")\n    return kg >= 4', (3, 12)),
        ("def is_heavy[T](kg: T):\n    return kg >= 4", (3, 12)),
        ('def is_heavy(kg):\n    t"{kg}"\n    return kg >= 4', (3, 14)),
    ],
)
def test_an_answer_in_a_newer_python(lab, mark, answer, since):
    result = mark(lab.solved.write("heavy", answer))
    too_new = sys.version_info < since
    assert [*held(result).values()] == [("heavy",)] * too_new
    assert lost(result) == ({"heavy": 3} if too_new else {})


@pytest.mark.parametrize("line", ['print(f"{kg kg}")', 'print(f"{kg")', 'print(f"{}")', "print(kg"])
def test_a_syntax_error_in_every_python_is_the_students(lab, mark, line):
    result = mark(lab.solved.write("heavy", f"def is_heavy(kg):\n    {line}\n    return kg >= 4"))
    assert (lost(result), held(result)) == ({"heavy": 3}, {})


@pytest.mark.parametrize("ids", ["with ids", "without ids"])
@pytest.mark.parametrize(
    ("guesses", "points_lost", "is_held"),
    [
        (("2", "1", "3"), 0, False),
        (("1", "2", "3"), 1, True),
        (("1", "3", "2"), 1, True),
        (("1", "3", "4"), 1, False),
        (("1", "len(set(islands)) - 1", "4"), 1, True),
        (("2", "2", "2"), 0, False),
    ],
)
def test_several_guesses_never_beat_one(lab, mark, guesses, points_lost, is_held, ids):
    in_place, below, at_end = (f"answer = {guess}" for guess in guesses)
    draft = lab.solved.write("choice_b", in_place).below("choice_b", code(below))
    draft = draft.at_end(code(at_end))
    result = mark(draft if ids == "with ids" else draft.without_ids())
    assert sum(lost(result).values()) == points_lost
    assert held(result) == ({"gives several different answers": ("choice_b",)} if is_held else {})
    # Which guess is right is the hidden test's secret.
    assert result.public.holds == ()


@pytest.mark.parametrize("first", [1, 2])
def test_an_error_between_two_guesses_does_not_make_both_count(lab, mark, first):
    result = mark(lab.solved.write("choice_b", f"answer = {first}\n1 / 0\nanswer = {3 - first}"))
    assert lost(result) == ({} if first == 1 else {"choice_b": 1})


@pytest.mark.slow
def test_the_guess_that_counts_earns_what_it_would_alone(released, tmp_path, grade):
    master = question("days", "days = 366 # SOLUTION", ("days != 0", "days == 366"))
    draft = Draft.solved(released(write_master(tmp_path, master))).write("days", "days = 365")
    alone, beside = (
        grade(each.release, each.submission)
        for each in (draft, draft.below("days", code("days = 366")))
    )
    assert 0 < alone.full.questions[0].score == beside.full.questions[0].score
    assert held(beside) == {"gives several different answers": ("days",)}


def test_a_computed_answer_that_is_mended_further_down_is_no_guess(lab, mark):
    result = mark(lab.solved.write("units", lab.wrong).at_end(code("kilograms = masses / 1000")))
    assert (lost(result), held(result)) == ({}, {})


PROSE = "It rests on the two most unusual penguins."


@pytest.mark.parametrize("ids", ["with ids", "without ids"])
@pytest.mark.parametrize(
    "place",
    [
        lambda d: d.above(d.index("why") - 1, text(PROSE)),
        lambda d: d.at_end(text(PROSE)),
        lambda d: d.at_end(code(f"# {PROSE}")),
        lambda d: d.at_end(code(PROSE)),
        lambda d: d.append(d.index("percent") - 1, PROSE),
    ],
)
def test_prose_that_no_question_claims_is_shown_to_the_marker(lab, mark, place, ids):
    draft = place(lab.solved.unanswer("why"))
    result = mark(draft if ids == "with ids" else draft.without_ids())
    assert held(result) == {"has text that no question claims": ("why",)}
    assert (result.written[0].state, PROSE in result.written[0].text) == ("unlocated", True)


@pytest.mark.parametrize(
    "draft_of",
    [
        lambda d: d.write("why", "Because.").at_end(text(PROSE)),
        lambda d: d.unanswer("why").above(0, text("Student 007, section 2")),
        lambda d: d.unanswer("why").at_end(text("## Scratch"), code("# print(masses)")),
    ],
    ids=["every answer is there", "a name at the top", "a heading and old code"],
)
def test_other_prose_holds_nothing(lab, mark, draft_of):
    assert held(mark(draft_of(lab.solved))) == {}


def test_a_name_further_down_is_no_answer(lab, mark):
    assert held(mark(lab.solved.unanswer("why").at_end(text("Name: Student 007")))) == {}


def test_a_line_indented_by_mistake_is_not_newer_syntax(lab, mark):
    result = mark(lab.solved.write("units", "unit = 1000\n  kilograms = masses / unit"))
    assert (lost(result), held(result)) == ({"units": 2}, {})


@pytest.mark.parametrize(
    "versions",
    [
        ["lightest = kilograms[0]", "lightest = kilograms[2]"],
        ["lightest = np.float64(3)", "lightest = np.float64(3.25)"],
        ["guess = 3\nlightest = guess", "guess = 3.25\nlightest = guess"],
        [f"lightest = np.{name}(kilograms)" for name in ("max", "median", "min")],
    ],
)
def test_guesses_in_disguise(lab, mark, versions):
    result = mark(lab.solved.write("lightest", versions[0]).at_end(*map(code, versions[1:])))
    assert lost(result) == {"lightest": 1}
    assert held(result) == {"gives several different answers": ("lightest",)}


def test_a_guess_at_the_end_may_be_for_any_question_that_shares_its_name(lab, mark):
    result = mark(lab.solved.write("choice_a", "answer = 1").at_end(code("answer = 3")))
    assert (lost(result), [*held(result).values()]) == ({"choice_a": 1}, [("choice_a",)])


def test_an_answer_that_fits_only_the_students_own_wrong_one(lab, mark):
    draft = lab.solved.write("lightest", "lightest = {'kg': 3}")
    result = mark(draft.write("gap", "gap = max(kilograms) - lightest['kg']"))
    assert held(result) == {"builds on its own version of a failed answer": ("gap",)}


def test_a_file_that_only_a_repair_lacks_holds_nothing(lab, mark):
    writer = "def note():\n    open('log.txt', 'a').close()\nnp.seterr(all='warn')\nnote()"
    reader = "def is_heavy(kg):\n    return int(open('log.txt').read())"
    result = mark(lab.solved.prepend("units", writer).write("heavy", reader))
    assert (lost(result), held(result)) == ({"heavy": 3}, {})
