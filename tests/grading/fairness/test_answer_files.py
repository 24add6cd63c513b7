"""Answers in a .py file are graded as fairly as answers in cells."""

import re

import msgspec
import pytest
from msgspec.structs import replace

from pengrade.classroom.copies.own_work import Part, Reader
from pengrade.grading.homework import Homework
from pengrade.grading.locate.answers import Layout
from pengrade.grading.locate.file_holds import file_holds
from pengrade.grading.master_notebooks import blank_submission, solved_submission
from pengrade.notebooks.modules import with_definitions
from pengrade.records import Cell, Report
from pengrade.web.work import file_answers
from tests.helpers.knn_package import FILE, FILES, in_file, master
from tests.helpers.masters import cell, config, release_master, write_master

pytestmark = pytest.mark.slow

# In a student's own words, so that any of the solution's in a report is a leak.
OWN = {
    "vote": "def vote(labels):\n    return max(sorted(labels), key=labels.count)",
    "KNN.distances": "def distances(self, X):\n"
    "    return np.array([np.sqrt(((self.X - x) ** 2).sum(1)) for x in as_rows(X)])",
    "KNN.fast_distances": "def fast_distances(self, X):\n"
    "    return np.sqrt(np.square(as_rows(X)[:, None, :] - self.X).sum(-1))",
    "KNN.predict": "def predict(self, X):\n"
    "    return [vote(self.y[d.argsort()[: self.k]].tolist()) for d in self.distances(X)]",
}
WRONG = {"KNN.distances": "def distances(self, X):\n    return -self.fast_distances(X)"}


@pytest.fixture(scope="module")
def release(released, tmp_path_factory):
    release = released(write_master(tmp_path_factory.mktemp("knn"), master(), "knn-package", FILES))
    return replace(release, limits=replace(release.limits, step_seconds=0.4, slowdown=3))


def written(release, changes=None):
    """The handout's file, answered but for `changes`. None leaves a part blank."""
    codes = {name: code for name, code in (OWN | (changes or {})).items() if code is not None}
    return with_definitions(blank_submission(release).files[FILE].decode(), codes)


def work(release, text):
    return replace(solved_submission(release), files={} if text is None else {FILE: text.encode()})


def lost(result):
    assert result.status == "graded", result.cause
    return [question.name for question in result.full.questions if question.score < 2]


def of(result, name):
    return next(question for question in result.full.questions if question.name == name)


def test_each_part_answers_the_first_question_that_needs_it(release):
    (file,) = release.answer_files
    assert {part.name: part.needed_by for part in file.parts} == {
        "vote": ("vote", "predict", "guess"),
        "KNN.distances": ("distances", "predict", "guess"),
        "KNN.fast_distances": ("fast_distances",),
        "KNN.predict": ("predict", "guess"),
    }
    assert all(part.questions == part.needed_by[:1] for part in file.parts)


def test_messages_give_paths_from_the_homeworks_folder(release, grade):
    vote = "def vote(labels):\n    import os\n    raise ValueError(os.getcwd(), __file__)"
    text = f"from {FILE.removesuffix('.py').replace('/', '.')} import absent\n"
    result = grade(release, work(release, text + written(release, {"vote": vote})), explain=True)
    assert result.public.errors[0].message.endswith(f" ({FILE})")
    assert f"('.', '{FILE}')" in of(result, "vote").cases[0].message
    assert b"pengrade-work" not in msgspec.json.encode(result)


def test_a_right_file_takes_one_replay(release, grade):
    result = grade(release, work(release, written(release)), explain=True)
    assert lost(result) == [] and len(result.explanation.replays) == 1


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("    ", "\t"),
        lambda text: text.replace("    ", "  "),
    ],
    ids=["plain", "BOM and CRLF", "tabs", "two spaces"],
)
def test_a_wrong_method_costs_only_its_own_question(release, grade, saved):
    result = grade(release, work(release, saved(written(release, WRONG))))
    assert lost(result) == ["distances"] and not result.full.holds
    assert of(result, "predict").repairs == (
        "Your answer to distances did not pass, so this one was checked with a correct version "
        "in place.",
    )
    (excerpt,) = of(result, "distances").answer
    assert excerpt.file == FILE and excerpt.code.startswith("def distances(self, X):\n")


def test_an_error_is_named_by_its_file_and_line(release, grade):
    text = written(release, {"vote": "def vote(labels):\n    return labels[99]"})
    result, line = (
        grade(release, work(release, text)),
        text.split("\n").index("    return labels[99]") + 1,
    )
    assert lost(result) == ["vote"]
    assert f"({FILE}, line {line})" in of(result, "vote").cases[0].message
    error = result.public.errors[0]
    assert (error.file, error.line, error.question) == (FILE, line, "vote")


@pytest.mark.parametrize(
    ("old", "new", "costs"),
    [
        ("key=labels.count)", "key=labels.count", ["vote"]),
        ("def distances(self, X):", "def distances(self, X)", ["distances"]),
        ("for x in as_rows(X)])", "for x in as_rows(X)]", ["distances"]),
        ("        return np.array([", "    return np.array([", ["distances"]),
        ("        return np.array([", "       x = 1\n        return np.array([", ["distances"]),
        ("\nclass Model", "\nprint(vote(undefined))\nclass Model", []),
        ("\nclass Model", "\nvote = vote([1])\nclass Model", []),
        ("\nclass Model", "\nwhile True: vote([1])\nclass Model", []),
        ("\nclass Model", "\nimport not_installed_anywhere\nclass Model", []),
        ("import numpy as np\n", "", []),
        ("class KNN(Model):", "class KNN(Model)", []),
        ("class KNN(Model):", "Class KNN(Model:", []),
        ("class KNN(Model):", "class KNN(Modle):", []),
        ("self.k = k", "self.k = k +", []),
        ("np.asarray(y)", "None", []),
    ],
)
def test_a_bad_line_costs_no_other_answer(release, grade, old, new, costs):
    text = written(release)
    assert old in text
    result = grade(release, work(release, text.replace(old, new)))
    assert lost(result) == costs and not result.full.holds
    assert of(result, "predict").repairs


def test_a_syntax_error_is_reported_once_where_it_is(release, grade):
    text = written(release).replace("def distances(self, X):", "def distances(self, X)")
    result = grade(release, work(release, text))
    line = text.split("\n").index("    def distances(self, X)") + 1
    error, *later = result.public.errors
    assert (error.file, error.line, error.question) == (FILE, line, "distances")
    assert "SyntaxError" in error.message and not any("Syntax" in e.message for e in later)


def test_an_open_docstring_is_blamed_on_its_own_answer(release, grade):
    changes = {name: OWN[name].replace(":\n", ':\n    """It\'s mine."""\n', 1) for name in OWN}
    text = written(release, changes).replace('mine."""', 'mine.""', 1)
    result = grade(release, work(release, text))
    assert lost(result) == ["vote"]
    assert [error.question for error in result.public.errors if error.file] == ["vote"]
    assert of(result, "vote").repairs[0].startswith(f"In {FILE}, `vote` was missing")


def test_an_untouched_blank_is_an_honest_zero(release, grade):
    result = grade(release, blank_submission(release))
    assert not any(q.score or q.answered for q in result.full.questions) and not result.full.holds


def test_a_missing_file_is_held(release, grade):
    result = grade(release, work(release, None))
    (hold,) = result.public.holds
    assert hold.reason == f"was handed in without {FILE}"
    assert (
        list(hold.questions) == lost(result) == ["vote", "distances", "fast_distances", "predict"]
    )


def held(result):
    return [(hold.reason, hold.questions) for hold in result.full.holds]


@pytest.mark.parametrize(
    ("spare", "questions"),
    [({}, [("distances",)]), ({"KNN.distances": None}, []), (WRONG | {"vote": "vote = max"}, [])],
)
def test_a_spare_copy_holds_the_lost_points_that_it_differs_on(release, grade, spare, questions):
    spares = {FILE: {"knn (1).py": written(release, spare).encode()}}
    result = grade(release, replace(work(release, written(release, WRONG)), spare_copies=spares))
    assert held(result) == [(f"has several different copies of {FILE}", q) for q in questions]


@pytest.mark.parametrize(
    ("blanks", "saved", "is_held"),
    [
        (OWN, {"ran": True, "passed": True}, True),
        (["KNN.predict"], {"ran": True, "passed": True}, True),
        (OWN, {"ran": True}, False),
        # With no check to go by, the last answer ran on a file that has none.
        (OWN, {}, True),
    ],
)
def test_a_blank_that_worked_for_its_author_is_held(release, grade, blanks, saved, is_held):
    submission = work(release, written(release, dict.fromkeys(blanks)))
    cells = tuple(
        replace(each, **(saved if ".check(" in each.source else {"ran": True}))
        for each in submission.cells
    )
    result = grade(release, replace(submission, cells=cells))
    expected = (f"may have the wrong copy of {FILE}", tuple(lost(result)))
    assert lost(result) and held(result) == [expected] * is_held


BARRED = "def distances(self, X):\n    return np.linalg.norm(as_rows(X)[:, None] - self.X, axis=2)"


@pytest.mark.parametrize(
    ("answer", "reasons"),
    [
        (WRONG["KNN.distances"], [f"may have the wrong copy of {FILE}"]),
        ("def distances(self, X):\n    return self.rows", [f"may have the wrong copy of {FILE}"]),
        ("def distances(self, X):\n    return None + 1", [f"may have the wrong copy of {FILE}"]),
        ("def distances(self, X):\n    import absent_bars", ["needs absent_bars"]),
        (BARRED, []),
    ],
    ids=["wrong", "own attribute", "None", "missing library", "barred"],
)
def test_a_worked_copy_that_fails_a_check_which_passed_for_its_author(
    release, grade, answer, reasons
):
    submission = work(release, written(release, {"KNN.distances": answer}))
    cells = tuple(replace(each, ran=True, passed=True) for each in submission.cells)
    result = grade(release, replace(submission, cells=cells))
    assert held(result) == [(reason, ("distances",)) for reason in reasons]


def with_cells(submission, *sources):
    """Below the cell that imports the file."""
    added = (Cell("code", source) for source in sources)
    return replace(submission, cells=(*submission.cells, *added))


@pytest.mark.parametrize("beside", ["nothing", "the blank", "the same"])
def test_a_file_that_a_cell_writes_is_the_answer_file(release, grade, beside):
    text = written(release)
    sent = {"the blank": written(release, dict.fromkeys(OWN)), "the same": text}.get(beside)
    result = grade(release, with_cells(work(release, sent), f"%%writefile {FILE}\n{text}"))
    assert (lost(result), held(result)) == ([], [])


def test_review_and_similar_read_the_file_that_a_cell_writes(release):
    submission = with_cells(work(release, None), f"%%writefile {FILE}\n{written(release)}")
    ((_, shown),) = file_answers(submission, release)["predict"]
    compared = Reader(Homework(release)).answers(submission)[Part("predict", True)]
    assert "d.argsort()" in shown.source and "d.argsort()" in compared.reading.text


def test_a_cell_that_writes_the_file_undoes_no_stand_in(release, grade):
    text, submission = written(release, WRONG | {"vote": None}), work(release, None)
    writes = f"%%writefile ./{FILE}\n{text}", f"%%writefile -a {FILE}\n{OWN['vote']}"
    cells = (*(Cell("code", source) for source in writes), *submission.cells)
    result = grade(release, replace(submission, cells=cells))
    assert (lost(result), held(result)) == (["distances"], [])


def test_a_worked_file_that_a_cell_overwrites_is_a_spare_copy(release, grade):
    writing = f"%%writefile {FILE}\n{written(release, WRONG)}"
    result = grade(release, with_cells(work(release, written(release)), writing))
    assert held(result) == [(f"has several different copies of {FILE}", ("distances",))]


def test_an_empty_file_is_held(release, grade):
    result = grade(release, work(release, ""))
    assert held(result) == [(f"may have the wrong copy of {FILE}", tuple(lost(result)))]


def test_without_the_notebook_a_written_answer_is_held(release):
    *others, last = release.questions
    asking = replace(release, questions=(*others, replace(last, manual=True)))
    alone = replace(blank_submission(asking), lacks_notebook=True)
    (hold,) = file_holds(Layout(Homework(asking), alone), Report())
    assert (hold.is_prose, hold.questions) == (True, ("guess",))


def test_without_the_notebook_its_questions_alone_are_held(release, grade):
    files = {FILE: written(release, WRONG).encode()}
    result = grade(release, replace(blank_submission(release), files=files, lacks_notebook=True))
    assert lost(result) == ["distances", "guess"]
    assert held(result) == [("was handed in without the notebook", ("guess",))]


@pytest.mark.parametrize("line", ["from lib import mine", "from .mine import mine"])
def test_a_helper_that_was_not_handed_in_holds_its_users(release, grade, line):
    uses = {"vote": "def vote(labels):\n    return mine.commonest(labels)"}
    result = grade(release, work(release, f"{line}\n{written(release, uses)}"))
    assert held(result) == [("needs mine", ("vote",))]


def test_a_library_that_is_missing_here_holds_only_its_users(release, grade):
    uses = {"vote": "def vote(labels):\n    return commonest(labels)"}
    text = f"from not_installed_anywhere import commonest\n{written(release, uses)}"
    result = grade(release, work(release, text))
    assert lost(result) == ["vote"]
    assert [(h.reason, h.questions) for h in result.full.holds] == [
        ("needs not_installed_anywhere", ("vote",))
    ]


@pytest.mark.parametrize(
    ("blank", "forwarding"), [("distances", "fast_distances"), ("fast_distances", "distances")]
)
def test_a_stand_in_answers_no_question(release, grade, blank, forwarding):
    code = f"def {forwarding}(self, X):\n    return self.{blank}(X)"
    text = written(release, {f"KNN.{blank}": None, f"KNN.{forwarding}": code})
    assert lost(grade(release, work(release, text))) == ["distances", "fast_distances"]


def test_by_hand_holds_in_a_file(release, grade):
    result = grade(release, work(release, written(release, {"KNN.distances": BARRED})))
    assert lost(result) == ["distances"] and "by hand" in of(result, "distances").cases[0].message


def test_no_report_quotes_the_solution(release, grade):
    telling = "def predict(self, X):\n    raise ValueError(open(__file__).read()[::1][-1900:])"
    result = grade(release, work(release, written(release, WRONG | {"KNN.predict": telling})))
    told = msgspec.json.encode(result).decode()
    assert "ValueError" in told and "for b in self.X" not in told


def test_a_worker_has_only_the_stand_ins_that_it_needs(release, grade):
    """This `predict` is right unless it finds some other part of the solution."""
    looking = OWN["KNN.predict"].replace(
        "\n",
        "\n    import pathlib\n    for path in pathlib.Path().rglob('*.*'):\n"
        "        for word in (b'spag', b'tseraen', b'yllat_'):\n"
        "            assert word[::-1] not in path.read_bytes()\n",
        1,
    )
    result = grade(release, work(release, written(release, WRONG | {"KNN.predict": looking})))
    assert lost(result) == ["distances"]


def test_a_journal_does_not_outlast_a_change_to_the_file_alone(release, grade):
    first = grade(release, work(release, written(release, WRONG)), journal=b"")
    again = grade(release, work(release, written(release, WRONG)), journal=first.journal)
    mended = grade(release, work(release, written(release)), journal=first.journal)
    assert (again.full, lost(mended)) == (first.full, [])


def test_a_solution_that_fails_here_is_a_fault(release, grade):
    (file,) = release.answer_files
    broken = replace(file, solution=file.solution.replace(b"return max(", b"return numpy_3_max("))
    result = grade(replace(release, answer_files=(broken,)), work(release, written(release, WRONG)))
    assert result.status == "fault" and "solution fails" in result.cause


def test_an_edit_to_a_supplied_module_holds_what_it_may_bear_on(release, grade):
    using = {"vote": "def vote(labels):\n    from lib.shapes import mode\n    return mode(labels)"}
    shapes = (
        f"{FILES['lib/shapes.py']}\ndef mode(labels):\n    return max(labels, key=labels.count)"
    )
    files = {FILE: written(release, WRONG | using).encode(), "lib/shapes.py": shapes.encode()}
    result = grade(release, replace(solved_submission(release), files=files))
    assert lost(result) == ["vote", "distances"]
    assert [(hold.reason, hold.questions) for hold in result.full.holds] == [
        ("relies on changes to lib/shapes.py", ("vote",))
    ]


def test_the_search_for_copies_reads_each_answer_from_its_file(release):
    answers = Reader(Homework(release)).answers(work(release, written(release)))
    predict = answers[Part("predict", True)]
    assert "d.argsort()" in predict.reading.text and "np.square" not in predict.reading.text
    assert re.fullmatch(rf"{FILE}, line \d+", *predict.places)


LAYERS = """\
import statistics

def centre(values):
    return sum(values) / len(values) # SOLUTION

def loss(values):
    middle = centre(values)
    gaps = [value - middle for value in values] # SOLUTION

    total = sum(gap**2 for gap in gaps) if gaps is not ... else 0 # SOLUTION
    return gaps, total
"""


@pytest.mark.parametrize(
    ("loading", "prefix"),
    [
        ("import importlib, layers\nimportlib.reload(layers)", "layers."),
        ("from layers import *", ""),
        ("%run layers.py", ""),
        ("pass", "layers."),
    ],
)
def test_however_the_notebook_loads_it(grade, tmp_path, loading, prefix):
    """Two questions share `loss`, so neither may have its stand-in."""
    imported = "import layers\n" if loading == "pass" else ""
    text = (
        config("student_files: [layers.py]")
        + cell("code", loading)
        + cell("code", "" if imported else f"found = {prefix}centre([1, 3])")
        + in_file(
            "centre",
            f"{imported}{prefix}centre([1, 3]) == 2" if imported else "found == 2",
            keys="by_hand: [statistics.mean]",
        )
        + in_file("gaps", f"{imported}{prefix}loss([1, 3])[0] == [-1, 1]")
        + in_file("total", f"{imported}{prefix}loss([1, 3])[1] == 2")
    )
    release = release_master(
        write_master(tmp_path, text, files={"layers.py": LAYERS}), tmp_path / "out"
    ).release
    cells = (*blank_submission(release).cells, Cell("code", ""))

    def lost_with(old, new):
        files = {"layers.py": LAYERS.replace(old, new).encode()}
        return lost(grade(release, replace(solved_submission(release), cells=cells, files=files)))

    assert lost_with("/ len(values)", "") == ["centre"]
    assert lost_with("sum(values) / len(values)", "statistics.mean(values)") == ["centre"]
    assert lost_with("value - middle", "value") == ["gaps", "total"]
    assert lost_with("gap**2", "gap") == ["total"]


def test_a_package_of_files_that_import_each_other(grade, tmp_path):
    files = {
        "net/__init__.py": "",
        "net/layers.py": "def relu(x):\n    return max(x, 0) # SOLUTION\n",
        "net/model.py": "from .layers import relu\ndef step(x):\n    return relu(x) + 1 # SOLUTION",
        "net/solver.py": "from . import model\ndef solve(x):\n    return model.step(x)\n",
        "best.txt": "42",
    }
    text = (
        config("files: [net]\nstudent_files: [best.txt]")
        + cell("code", "from net.solver import solve\ndef score():\n    return solve(-3)")
        + in_file("relu", "from net import layers\nlayers.relu(-2) == 0")
        + in_file("step", "score() == 1")
        + in_file("best", "open('best.txt').read() == '42'")
    )
    release = release_master(write_master(tmp_path, text, files=files), tmp_path / "out").release
    assert not any(case.passes_blank for q in release.questions for case in q.cases)
    solved = solved_submission(release)
    theirs = {"net/layers.py": b"relu = abs", "net/model.py": solved.files["net/model.py"]}
    result = grade(release, replace(solved, files=theirs))
    assert lost(result) == ["relu", "best"]
    assert [hold.reason for hold in result.full.holds] == ["was handed in without best.txt"]
