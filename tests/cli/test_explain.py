import json
import subprocess
import sys

import pytest

from pengrade.classroom.feedback.explanation import explanation_text
from tests.helpers.classes import notebook_with
from tests.helpers.drafts import Draft, code
from tests.helpers.masters import config, question, write_master

pytestmark = pytest.mark.slow

BROKEN = "def pairwise_distances(A, B)\n    return '\x1b[2J'"


@pytest.fixture(scope="module")
def explain(release_folder, released, tmp_path_factory):
    folder, path = release_folder("hw02-knn"), tmp_path_factory.mktemp("one") / "mine.ipynb"
    notebook = notebook_with(folder, released("hw02-knn"), {"q2_distances": BROKEN}, "Student")
    path.write_text(json.dumps(notebook))
    command = [sys.executable, "-m", "pengrade", "explain", folder]
    return lambda *options, notebook=path: subprocess.run(
        [*command, notebook, *options], capture_output=True, text=True
    )


def test_each_replay_is_shown_with_what_ran_stood_in_and_failed(explain):
    first, *_, repaired, result = explain().stdout.split("\n\n")
    assert first.startswith("Replay 1: as written")
    assert "! line 1: SyntaxError" in first
    assert "[q4_knn_predict] passes 0 of 4" in first
    assert "NameError: name 'pairwise_distances' is not defined" in first
    assert "stand-in      [q2_distances]" in repaired
    assert "[q4_knn_predict] passes 4 of 4" in repaired
    assert result.startswith("Result: 72 of 78")
    assert f"q4_knn_predict: 9 of 9, from replay {repaired.split()[1][:-1]}" in result


def test_one_question_shows_its_code_and_nothing_unrelated(explain):
    shown = explain("--question", "q2").stdout
    assert "return ' [2J'" in shown
    assert "q5_accuracy" not in shown


def test_bad_input_is_named(explain, tmp_path):
    assert "There are: q1_distances_by_loops," in explain("-q", "q99").stderr
    (tmp_path / "essay.pdf").write_bytes(b"%PDF-1.7")
    assert "is a PDF" in explain(notebook=tmp_path / "essay.pdf").stderr


def test_a_hold_and_a_pass_that_does_not_count_are_explained(released, grade, tmp_path):
    release = released(write_master(tmp_path, config("name: guess") + question(), "guess"))
    draft = Draft.solved(release).write("q1", "total = 41").below("q1", code("total = 42"))
    result = grade(release, draft.submission, explain=True)
    shown = explanation_text(result, result.explanation)
    assert "does not count: The notebook gives several different answers" in shown
    assert "Held: it gives several different answers (q1)." in shown
