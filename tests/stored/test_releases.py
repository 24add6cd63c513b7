"""Releases that users have stored must keep opening, whole. Never regenerate the samples here."""

import json
import shutil
from pathlib import Path

import pytest
from msgspec.structs import replace

from pengrade.errors import PengradeError
from pengrade.grading.master_notebooks import solved_submission
from pengrade.points import autograded_total
from pengrade.release_files import MANIFEST, load_release, manifest_bytes

FORMAT_1 = Path(__file__).parent / "release-format-1"
FORMAT_2 = Path(__file__).parent / "release-format-2"


def test_format_1_opens_whole():
    stored = json.loads((FORMAT_1 / MANIFEST).read_bytes())
    assert json.loads(manifest_bytes(load_release(FORMAT_1))) == stored | {"format": 3}


def test_format_1_grades(grade):
    release = load_release(FORMAT_1)
    result = grade(release, solved_submission(release, {"q1": "total = 5000"}))
    assert [question.score for question in result.full.questions] == [1, 1]
    assert autograded_total(release, result.full) == pytest.approx(20 / 3)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda folder: (folder / MANIFEST).write_text('{"format": 4}'), "newer pengrade"),
        (lambda folder: (folder / MANIFEST).write_text('{"format": 1, "fil'), "damaged"),
        (lambda folder: (folder / "masses.txt").unlink(), "damaged.*masses.txt"),
        (lambda folder: (folder / MANIFEST).unlink(), "not a release"),
    ],
)
def test_a_release_that_cannot_be_opened_says_why(tmp_path, damage, cause):
    folder = shutil.copytree(FORMAT_1, tmp_path / "release")
    damage(folder)
    with pytest.raises(PengradeError, match=cause):
        load_release(folder)


def test_format_2_opens_whole_and_grades_a_students_own_file(grade):
    """It lists `student_files`, and has no solved copy of them."""
    stored, release = json.loads((FORMAT_2 / MANIFEST).read_bytes()), load_release(FORMAT_2)
    assert json.loads(manifest_bytes(release)) == stored | {"format": 3}
    for factor, score in [(2, 1), (3, 0)]:
        files = {"own.py": f"def double(x):\n    return {factor} * x".encode()}
        result = grade(release, replace(solved_submission(release), files=files))
        assert [question.score for question in result.full.questions] == [score]
