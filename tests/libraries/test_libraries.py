"""Ordinary masters on a machine-learning course's libraries release and grade as they are."""

from pathlib import Path

import pytest

from pengrade.backends.local import LocalGrader
from pengrade.records import Job
from tests.helpers.exercises import Exercises
from tests.helpers.masters import release_master

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).parent.glob("*.exercises")), ids=lambda p: p.stem
)
def test_right_answers_pass_and_wrong_ones_fail(path, tmp_path):
    exercises = Exercises.read(path)
    built = release_master(exercises.write(tmp_path / "master"), tmp_path / "release")
    with LocalGrader(built.release) as grader:

        def grade(_release, submission, **options):
            ((_, result),) = grader.grade([Job("", submission, **options)])
            return result

        misgraded = {k: exercises.misgraded(built.release, grade, k) for k in ("right", "wrong")}
    assert misgraded == {"right": [], "wrong": []}
