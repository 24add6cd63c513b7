import json
import subprocess
import sys

import pytest
from msgspec.structs import replace

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.standing.totals import standings
from pengrade.errors import PengradeError
from pengrade.records import Handin, Question
from tests.helpers.gradebooks import RELEASE, hand_in, handin, mark, notebook, result

ENDLESS_RUN = """
import itertools, pathlib, sys
from pengrade.classroom.gradebook.book import Gradebook
from tests.helpers.gradebooks import RELEASE, hand_in

with Gradebook.for_grading(pathlib.Path(sys.argv[1]), RELEASE) as book:
    for number in itertools.count(1):
        hand_in(book, number, f"Answer {number}")
        if number == 20:
            print("going", flush=True)
"""


def test_what_is_stored_comes_back(book, tmp_path):
    book.store(handin(1), "digest", result(), notebook())
    with Gradebook.open(tmp_path) as reopened:
        [entry] = reopened.entries()
        assert entry.handin == handin(1)
        assert (reopened.result(entry.id), reopened.notebook(entry.id)) == (result(), notebook())
        assert reopened.release == replace(RELEASE, files={})


def test_a_resubmission_counts_and_the_first_attempt_stays_whole(book):
    first = hand_in(book, 1, vote=1)
    book.store(handin(1, attempt=2), "new", result())
    [member] = book.members()
    assert [entry.handin for entry in book.entries()] == [handin(1, attempt=2)]
    assert [each.summary.scores["vote"] for each in book.attempts(member.id)] == [1, 2]
    assert book.notebook(first) == notebook()


def test_files_with_no_student_are_known_by_name(book):
    for file in ("a.ipynb", "b.ipynb", "a.ipynb"):
        book.store(Handin(file), "digest", result())
    assert [(each.name, each.attempts) for each in book.members()] == [
        ("a.ipynb", 1),
        ("b.ipynb", 1),
    ]


def test_withdrawn_work_comes_back_with_its_marks(book):
    entry = hand_in(book, 1)
    mark(book, entry, 0)
    book.withdraw([entry])
    assert standings(book) == []
    hand_in(book, 1)
    assert standings(book)[0].total == 6


@pytest.mark.parametrize(
    "other", [replace(RELEASE, name="hw2"), replace(RELEASE, questions=(Question("lloyd"),))]
)
def test_another_homework_is_refused(tmp_path, other):
    with Gradebook.for_grading(tmp_path, RELEASE) as book:
        hand_in(book, 1)
    with pytest.raises(PengradeError, match="another homework"):
        Gradebook.for_grading(tmp_path, other).__enter__()
    with Gradebook.open(tmp_path) as book:
        assert book.release.questions == RELEASE.questions
        assert not book.entries()[0].outdated


def test_a_folder_with_no_gradebook_is_refused_and_left_alone(tmp_path):
    with pytest.raises(PengradeError, match="holds no gradebook"):
        Gradebook.open(tmp_path).__enter__()
    assert list(tmp_path.iterdir()) == []


def test_a_run_shuts_out_a_second_but_not_a_marker_and_a_kill_spoils_nothing(tmp_path, request):
    command = [sys.executable, "-c", ENDLESS_RUN, tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=request.config.rootpath) as run:
        try:
            assert run.stdout.readline().strip() == b"going"
            with pytest.raises(PengradeError, match="already running"):
                Gradebook.for_grading(tmp_path, RELEASE).__enter__()
            with Gradebook.open(tmp_path) as book:
                mark(book, 1, 0)
        finally:
            run.kill()
    with Gradebook.for_grading(tmp_path, RELEASE) as book:
        assert book.database.run("PRAGMA integrity_check") == [("ok",)]
        rows = standings(book)
        assert len(rows) >= 20
        assert all(row.written[0].state == "answered" for row in rows)
        assert book.result(len(rows)).status == "graded"
        assert standings(book, 1)[0].total == 6


def test_a_saved_copy_of_plotly_js_is_dropped_and_figures_stay(book):
    script = ["<script>/**\n", "* plotly.js v3.0.0\n", "x" * 2**20, "</script>"]
    library = {"data": {"text/html": script}}
    figure = {"data": {"text/html": [*script, '<div class="plotly-graph-div">']}}
    book.store(handin(1), "digest", result(), notebook(outputs=[library, figure]))
    assert json.loads(book.notebook(1)) == json.loads(notebook(outputs=[figure]))
    cut_off = notebook(outputs=[library])[:-5]
    book.store(handin(1), "digest", result(), cut_off)
    assert book.notebook(1) == cut_off


def test_the_gradebook_and_feedback_load_nothing_heavy():
    code = (
        "import sys, pengrade.classroom.feedback.pages, pengrade.classroom.standing.final_grades;"
        "print({'numpy', 'pandas', 'otter', 'flask'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
