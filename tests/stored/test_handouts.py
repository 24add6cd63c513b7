"""Notebooks begun from each homework's first handout, which are stored with right answers."""

import json
from pathlib import Path

import pytest

from pengrade.grading.master_notebooks import solved_submission
from pengrade.notebooks.ipynb import read_submission
from tests.helpers.classes import HOMEWORKS, ROOT, mistakes_of

STORED = Path(__file__).parent / "first-handouts"
pytestmark = [pytest.mark.slow, pytest.mark.parametrize("homework", HOMEWORKS)]


def stored(homework):
    return json.loads((STORED / f"{homework}.ipynb").read_bytes())


def scores(result):
    assert (result.status, result.full.holds) == ("graded", ())
    return {question.name: question.score for question in result.full.questions}


@pytest.mark.parametrize("cell_ids", ["kept", "lost"])
def test_right_answers_earn_every_point(homework, cell_ids, released, grade):
    release, notebook = released(homework), stored(homework)
    if cell_ids == "lost":
        notebook["cells"] = [cell | {"id": None, "metadata": {}} for cell in notebook["cells"]]
    result = grade(release, read_submission(json.dumps(notebook).encode()))
    assert scores(result) == {question.name: question.points for question in release.autograded}
    assert result.full.errors == ()
    found = [
        each.question for each in result.written if f"My answer to {each.question}." in each.text
    ]
    assert found == [question.name for question in release.questions if question.manual]


def test_a_mistake_costs_what_it_does_in_the_current_handout(homework, released, grade):
    release, notebook = released(homework), stored(homework)
    question = release.autograded[2]
    mistakes = mistakes_of(ROOT / "solutions" / homework / f"{homework}.ipynb")
    code = next(entry["code"] for entry in mistakes if entry["question"] == question.name)
    (answer,) = (c for c in release.cells if (c.role, c.question) == ("answer", question.name))
    (cell,) = (cell for cell in notebook["cells"] if cell["id"] == answer.handout.id)
    cell["source"] = code
    old = scores(grade(release, read_submission(json.dumps(notebook).encode())))
    assert old == scores(grade(release, solved_submission(release, {question.name: code})))
    assert [q.name for q in release.autograded if old[q.name] < q.points] == [question.name]
