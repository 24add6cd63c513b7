"""A real homework, handed in as a .py file, gets the notebook's result."""

import pytest

from pengrade.classroom.intake.contents import read_one
from pengrade.web.saved_notebook import SavedNotebook
from tests.helpers.downloads import written
from tests.helpers.drafts import Draft, code, lost
from tests.helpers.exports import EXPORTS


@pytest.fixture(scope="module")
def draft(released):
    release = released("hw02-knn")
    solved = Draft.solved(release).below("q1_distances_by_loops", code("print(a_typo)"))
    return solved.unanswer("q5_accuracy").write(release.written[0].name, "It memorises the rows.")


@pytest.mark.parametrize("export", ["nbconvert", "colab"])
def test_an_export(draft, export, grade, tmp_path):
    release = draft.release
    contents = read_one(written(tmp_path, {"a.py": EXPORTS[export](draft.cells)}), release)
    result = grade(release, contents.submission)
    assert list(lost(result)) == ["q5_accuracy"]
    assert (result.written[0].state, result.written[0].text) == (
        "answered",
        "It memorises the rows.",
    )
    shown = SavedNotebook(contents.notebook).cells
    assert shown[result.written[0].cells[0]].source == "It memorises the rows."


def test_a_script_of_the_answers_alone(draft, grade, tmp_path):
    release = draft.release
    answers = (draft.source(question.name) for question in release.autograded)
    script = "\n".join(["import numpy as np", *answers]).encode()
    result = grade(release, read_one(written(tmp_path, {"a.py": script}), release).submission)
    assert list(lost(result)) == ["q5_accuracy"]
    assert {answer.state for answer in result.written} == {"unlocated"}
