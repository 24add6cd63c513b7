"""The masters work under stock Otter, and pengrade gives the marks that it gives."""

import json
import shutil
from functools import cache

import pytest

from pengrade.grading.homework import Homework
from pengrade.grading.master_notebooks import solved_submission, steps_of
from pengrade.grading.replay import Check, Run
from pengrade.grading.replays.slicing import prune
from pengrade.notebooks.ipynb import read_submission
from tests.helpers.classes import HOMEWORKS, ROOT, mistakes_of, notebook_with
from tests.helpers.commands import BIN, run

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("homework", HOMEWORKS)]


@pytest.fixture(scope="module")
def stock(tmp_path_factory):
    """Stock `otter assign`, which itself fails unless the solution earns full marks."""

    @cache
    def assign(homework):
        folder = tmp_path_factory.mktemp(homework)
        shutil.copytree(ROOT / "solutions" / homework, folder / "source")
        run(BIN / "otter", "assign", folder / "source" / f"{homework}.ipynb", folder / "dist")
        return next(folder.glob("dist/autograder/*.zip"))

    return assign


def both_marks(notebook, release, autograder, grade, folder):
    (folder / "handed in.ipynb").write_text(json.dumps(notebook))
    run(BIN / "otter", "run", "-a", autograder, "handed in.ipynb", cwd=folder)
    tests = json.loads((folder / "results.json").read_text())["tests"]
    result = grade(release, read_submission(json.dumps(notebook).encode()))
    return (
        {question.name: question.score for question in result.full.questions},
        {test["name"]: test["score"] for test in tests if "score" in test},
    )


def test_the_solution(homework, stock, release_folder, released, grade, tmp_path):
    release = released(homework)
    notebook = notebook_with(release_folder(homework), release, {}, "Solved")
    ours, otters = both_marks(notebook, release, stock(homework), grade, tmp_path)
    assert ours == otters == {question.name: question.points for question in release.autograded}


def test_the_blank_handout(homework, stock, release_folder, released, grade, tmp_path):
    notebook = json.loads((release_folder(homework) / "student" / f"{homework}.ipynb").read_text())
    ours, otters = both_marks(notebook, released(homework), stock(homework), grade, tmp_path)
    assert ours == otters
    assert set(ours.values()) == {0}


def test_mistakes_on_which_nothing_depends(
    homework, stock, release_folder, released, grade, tmp_path
):
    release = released(homework)
    master = Homework(release)
    steps = steps_of(release, solved_submission(release))
    depended_on = {
        step.question
        for position, check in enumerate(steps)
        if isinstance(check, Check)
        for step in prune(master, [*(s for s in steps[:position] if isinstance(s, Run)), check])
        if step.question != check.question
    }
    mistakes = mistakes_of(ROOT / "solutions" / homework / f"{homework}.ipynb")
    wrong = {
        m["question"]: m["code"] for m in reversed(mistakes) if m["question"] not in depended_on
    }
    notebook = notebook_with(release_folder(homework), release, wrong, "Mistaken")
    ours, otters = both_marks(notebook, release, stock(homework), grade, tmp_path)
    assert ours == pytest.approx(otters)
    assert wrong and all(ours[q.name] < q.points for q in release.autograded if q.name in wrong)
