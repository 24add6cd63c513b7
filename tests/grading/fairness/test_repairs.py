"""A bad statement, a copy, an alias or a module costs no more than the mistake in it."""

from textwrap import indent

import pytest
from msgspec.structs import replace

from tests.helpers.drafts import Draft, code, lost, named

WRONG_VOTE = "def vote(labels):\n    return 'Nobody'"

BAD_STATEMENTS = {
    "another file": "extra = np.loadtxt('another.csv')",
    "a download": "import urllib.request\nurllib.request.urlretrieve('https://example.invalid/a')",
    "Colab's upload": "from google.colab import files\nname = list(files.upload())[0]",
    "a try-out": "print(kilograms[:2])",
    "an open bracket": "print(len(masses)",
    "an open string": "print('grams)",
    "a stray bracket": ")",
    "prose": "Here I divide by 1000",
    "a broken function": "def other(x):\n    return (x +\n",
    "a return outside a function": "return 3",
    "newer syntax": 'print(f"{", ".join(islands)}")',
    "an exit": "exit()",
}


@pytest.mark.parametrize("edit", ["prepend", "append"])
@pytest.mark.parametrize("statement", BAD_STATEMENTS)
def test_a_bad_statement_costs_only_itself(lab, mark, statement, edit):
    result = mark(getattr(lab.solved, edit)("units", BAD_STATEMENTS[statement]))
    assert (lost(result), result.full.holds) == ({}, ())
    assert all(question.score == question.possible for question in result.public.questions)


def test_the_skipped_line_is_told(lab, mark):
    draft = lab.solved.prepend("units", "# Mine\nprint(stale)")
    assert named(mark(draft).public, "units").repairs == (
        f"The statement at line 2 of cell {draft.index('units') + 1} fails, so it was skipped.",
    )


def test_what_plain_python_gives_is_never_lowered_by_going_on(lab, mark):
    result = mark(lab.solved.append("units", "print(stale)\nkilograms = masses"))
    assert lost(result) == {}
    assert not named(result.full, "units").repairs


@pytest.mark.slow
def test_of_three_functions_in_a_cell_only_the_broken_one_is_lost(knn, mark):
    solved = knn.solved
    broken = "def vote(labels):\n    return max(sorted(labels), key=list(labels).count"
    together = "\n\n".join([solved.source("q2_distances"), broken, solved.source("q5_accuracy")])
    draft = solved.write("q2_distances", together).delete("q3_vote").delete("q5_accuracy")
    assert lost(mark(draft)) == knn.worth("q3_vote")


@pytest.mark.slow
def test_newer_syntax_beside_every_answer(released, mark):
    draft = Draft.solved(released("hw01-data"))
    for question in draft.release.autograded:
        draft = draft.append(question.name, 'print(f"{len(mini["sex"])}")')
    result = mark(draft)
    assert (lost(result), result.full.holds) == ({}, ())


def with_files(grade, draft, /, **modules):
    files = {f"{name}.py": source.encode() for name, source in modules.items()}
    return grade(draft.release, replace(draft.submission, files=files))


def charged_once(knn, result):
    assert lost(result) == knn.worth("q3_vote")
    assert "q3_vote did not pass" in " ".join(named(result.full, knn.later).repairs)


@pytest.mark.slow
def test_a_pasted_copy_of_a_wrong_answer(knn, mark):
    charged_once(knn, mark(knn.solved.write("q3_vote", WRONG_VOTE).prepend(knn.later, WRONG_VOTE)))


@pytest.mark.slow
def test_a_pasted_wrong_copy_of_a_right_answer(knn, mark):
    result = mark(knn.solved.prepend(knn.later, WRONG_VOTE))
    assert lost(result) == {}
    assert "sets `vote` again" in named(result.full, knn.later).repairs[0]


@pytest.mark.slow
def test_an_alias_of_a_wrong_answer(knn, mark):
    draft = knn.solved.write("q3_vote", WRONG_VOTE.replace("vote", "mine") + "\nvote = mine")
    later = draft.source(knn.later).replace("vote(", "mine(")
    charged_once(knn, mark(draft.write(knn.later, later)))


def test_an_earlier_answers_name_used_for_something_else(lab, mark):
    draft = lab.solved.write("units", lab.wrong)
    draft = draft.write("gap", "spread = max(kilograms)\ngap = spread - lightest")
    assert lost(mark(draft)) == {"units": 2}


@pytest.mark.parametrize(
    ("third", "fourth"),
    [
        ("from lib import vote", "from lib import knn_predict"),
        ("import lib\nvote = lib.vote", "knn_predict = lib.knn_predict"),
        ("from lib import *", "from lib import *"),
        ("%run lib.py", ""),
    ],
)
@pytest.mark.parametrize("rest", ["", "stale", "def f(:"])
@pytest.mark.slow
def test_a_mistake_in_their_own_module(knn, grade, third, fourth, rest):
    solved = knn.solved
    parts = ["import numpy as np", solved.source(knn.early), WRONG_VOTE, solved.source(knn.later)]
    draft = solved.write("q3_vote", third).write(knn.later, fourth)
    result = with_files(grade, draft, lib="\n".join([rest, *parts]))
    assert lost(result) == knn.worth("q3_vote")


@pytest.mark.parametrize("file", ["answers.py", "answers.ipynb"])
def test_a_script_that_is_run_below_untouched_blanks(lab, grade, file):
    script = "import numpy as np\nkilograms = np.loadtxt('masses.csv') / 1000\nlightest = 3.25"
    draft = lab.solved.unanswer("units").unanswer("lightest").at_end(code(f"%run {file}"))
    assert lost(with_files(grade, draft, answers=script)) == {}


@pytest.mark.parametrize(
    "spoil",
    [
        lambda d, line: d.below_check("heavy", code(line)),
        lambda d, line: d.above("totals", code(line)),
        lambda d, line: d.append("units", line),
    ],
    ids=["in a scratch cell", "just above the answer", "in another answer"],
)
def test_a_supplied_value_changed_through_an_alias(lab, mark, spoil):
    assert lost(mark(spoil(lab.solved, "places = islands; places.insert(0, 'Anvers')"))) == {}


def test_a_function_replaced_by_its_result(lab, mark):
    assert lost(mark(lab.solved.append("heavy", "is_heavy = is_heavy(5)"))) == {}


@pytest.mark.slow
def test_no_repair_is_claimed_where_the_stand_in_changed_nothing(knn, mark):
    later = "def knn_predict(X_train, y_train, X_new, k):\n    return vote and [0] * len(X_new)"
    result = mark(knn.solved.write("q3_vote", WRONG_VOTE).write(knn.later, later))
    assert lost(result) == knn.worth("q3_vote", knn.later)
    assert not named(result.full, knn.later).repairs


@pytest.mark.parametrize(
    "answer",
    [
        "def pairwise_distances(A, B):\n    return distances_by_loops(A, B)",
        "pairwise_distances = lambda A, B: distances_by_loops(B, A).T",
        "import __main__\npairwise_distances = getattr(__main__, 'distances_by' + '_loops')",
    ],
)
@pytest.mark.slow
def test_a_stand_in_never_answers_a_later_question(knn, mark, answer):
    result = mark(knn.solved.unanswer("q1_distances_by_loops").write(knn.early, answer))
    assert lost(result) == knn.worth("q1_distances_by_loops", knn.early)
    assert named(result.public, knn.early).score == 0


@pytest.mark.slow
def test_that_stand_in_still_serves_the_questions_that_build_on_it(knn, mark):
    later = knn.solved.source(knn.later).replace("pairwise_distances", "distances_by_loops")
    draft = knn.solved.unanswer("q1_distances_by_loops").write(knn.later, later)
    assert lost(mark(draft)) == knn.worth("q1_distances_by_loops")


ACCURACY = """
from sklearn.metrics import accuracy_score
def theirs(a, b):
    return accuracy_score(a, b)
def accuracy(y_true, y_pred):
    mine = np.mean(np.asarray(y_true) == np.asarray(y_pred))
    {}
    return mine
"""


@pytest.mark.parametrize(
    ("lines", "is_breach"),
    [
        ("assert np.isclose(mine, accuracy_score(y_true, y_pred))", False),
        ("print(mine, theirs(y_true, y_pred))", False),
        ("gap = mine - accuracy_score(y_true, y_pred)\n    if abs(gap) > 0.1: print(gap)", False),
        ("mine = theirs(y_true, y_pred)", True),
        ("other = accuracy_score(y_true, y_pred)\n    if other != mine: mine = other", True),
        ("assert (mine := accuracy_score(y_true, y_pred)) >= 0", True),
        ("box = []\n    print(box.append(theirs(y_true, y_pred)))\n    mine = box[0]", True),
    ],
)
@pytest.mark.slow
def test_a_check_against_the_library_inside_an_answer(knn, mark, lines, is_breach):
    result = mark(knn.solved.write("q5_accuracy", ACCURACY.format(lines)), only=("q5_accuracy",))
    assert lost(result) == (knn.worth("q5_accuracy") if is_breach else {})


@pytest.mark.parametrize(
    ("line", "suspicious"),
    [
        ("pd.options.display.max_rows = 20", False),
        ("pd.options.display.float_format = '{:.2f}'.format", False),
        ("np.random.seed = 42", False),
        ("np.testing.assert_allclose = print", True),
    ],
)
def test_a_setting_is_no_sign_of_tampering(lab, mark, line, suspicious):
    assert bool(mark(lab.solved.at_end(code(line))).suspicions) == suspicious


def test_a_module_that_the_notebook_never_loads_has_no_say(lab, grade):
    old = 'kilograms = [float(f"{", ".join(m)}") for m in masses]'
    result = with_files(grade, lab.solved.write("units", lab.wrong), draft_1=old)
    assert (lost(result), result.full.holds) == ({"units": 2}, ())


@pytest.mark.parametrize("broken", ["answer = option 2", "answer = b", "anwser = 2"])
def test_a_broken_choice_does_not_inherit_the_one_before(lab, mark, broken):
    draft = lab.solved.write("choice_a", "answer = 2").write("choice_b", broken)
    assert lost(mark(draft)) == {"choice_a": 1, "choice_b": 1}


def test_a_blank_left_below_the_answer_in_its_cell(lab, mark):
    assert lost(mark(lab.solved.append("units", "kilograms = ..."))) == {}


def test_an_alias_changed_above_an_answer_that_others_build_on(lab, mark):
    assert lost(mark(lab.solved.above("units", code("grams = masses\ngrams *= 2")))) == {}


@pytest.mark.slow
def test_a_wrong_answer_pasted_inside_a_later_one(knn, mark):
    header, body = knn.solved.source(knn.later).split("\n", 1)
    later = "\n".join([header, indent(WRONG_VOTE, "    "), body])
    charged_once(knn, mark(knn.solved.write("q3_vote", WRONG_VOTE).write(knn.later, later)))


@pytest.mark.slow
def test_a_pasted_copy_does_not_bring_in_a_solution_that_answers_the_question(knn, mark):
    wrong = "def distances_by_loops(A, B):\n    return 0"
    draft = knn.solved.write("q1_distances_by_loops", wrong)
    result = mark(draft.write(knn.early, f"{wrong}\npairwise_distances = distances_by_loops"))
    assert lost(result) == knn.worth("q1_distances_by_loops", knn.early)


@pytest.mark.slow
def test_a_mistake_in_a_module_that_a_cell_writes(knn, mark):
    parts = ["import numpy as np", knn.solved.source(knn.early), WRONG_VOTE]
    module = code("\n".join(["%%writefile lib.py", *parts, knn.solved.source(knn.later)]))
    draft = knn.solved.above("q3_vote", module).write("q3_vote", "from lib import vote")
    result = mark(draft.write(knn.later, "from lib import knn_predict"))
    assert (lost(result), result.full.holds) == (knn.worth("q3_vote"), ())
