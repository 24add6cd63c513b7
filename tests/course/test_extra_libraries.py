"""The libraries that students most often add are there wherever a shipped homework is graded."""

import pytest

from pengrade.backends.pins import requirements_text
from pengrade.grading.master_notebooks import solved_submission
from tests.helpers.classes import HOMEWORKS, ROOT

EXTRAS = {"ipywidgets", "matplotlib", "seaborn", "tqdm"}


@pytest.mark.parametrize("homework", HOMEWORKS)
def test_every_image_has_them_and_no_worker_starts_with_them(homework, released):
    release = released(homework)
    by_hand = (ROOT / "autograder/course-requirements.txt").read_text()
    for pins in (requirements_text(release), by_hand):
        assert {line.partition("==")[0] for line in pins.splitlines()} >= EXTRAS
    assert EXTRAS.isdisjoint(module.partition(".")[0] for module in release.preload)


@pytest.mark.slow
def test_an_answer_that_uses_them_earns_its_points(released, grade):
    answer = """
import matplotlib.pyplot as plt
import seaborn as sns
from tqdm.notebook import tqdm

def accuracy(y_true, y_pred):
    hits = [int(a == b) for a, b in zip(tqdm(y_true), y_pred)]
    sns.rugplot(hits)
    plt.show()
    return np.mean(hits)
"""
    release = released("hw02-knn")
    report = grade(release, solved_submission(release, {"q5_accuracy": answer})).full
    assert all(question.score == question.possible for question in report.questions)
    assert (report.errors, report.holds) == ((), ())
