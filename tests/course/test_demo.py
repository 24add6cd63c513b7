import json

import pytest

from pengrade.classroom.batch.summary import summary_text
from pengrade.course.demo import run_demo
from pengrade.errors import PengradeError
from pengrade.points import autograded_possible
from pengrade.web.saved_notebook import SavedNotebook


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    return run_demo(tmp_path_factory.mktemp("demo"), print)


def test_each_kind_of_work_gets_the_grade_that_its_name_implies(demo):
    shares = {}
    for row in demo.standings:
        kind = row.entry.handin.file.removesuffix(".ipynb").partition("-")[2]
        share = row.autograded and row.autograded / autograded_possible(demo.release)
        shares.setdefault(kind, set()).add(share)
    assert shares.pop("right") == shares.pop("right-but-unusual") == {1}
    assert shares.pop("kills-the-kernel") == {1}
    assert shares.pop("blank") == shares.pop("tampering") == {0}
    assert shares.pop("upload-cut-short") == {None}
    assert set(shares) == {"one-mistake", "several-mistakes", "half-done", "missing-colon"}
    assert all(0 < share < 1 for found in shares.values() for share in found)


def test_it_ends_by_pointing_to_the_review_page(demo):
    text = summary_text(demo)
    assert "Signs of tampering (1)" in text
    assert "pengrade review" in text.splitlines()[-1]


def test_a_notebook_looks_like_a_students_own_with_its_figures(demo):
    data = (demo.grades.parent / "submissions" / "student001-right.ipynb").read_bytes()
    saved = SavedNotebook(data)
    kinds = [output.kind for cell in range(len(saved.cells)) for output in saved.outputs(cell)]
    assert kinds.count("figure") >= 3 and "text" in kinds
    assert b"SOLUTION" not in data and b"needs a working answer" not in data
    assert "synthetic" in json.loads(data)["cells"][0]["source"]


def test_someone_elses_folder_is_left_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("Mine.")
    with pytest.raises(PengradeError, match="left alone"):
        run_demo(tmp_path, print)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


@pytest.mark.slow
def test_a_rerun_keeps_what_the_user_added(demo):
    folder = demo.grades.parent
    (folder / "grades" / "notes.txt").write_text("Mine.")
    again = run_demo(folder, print)
    assert [row.autograded for row in again.standings] == [row.autograded for row in demo.standings]
    assert (folder / "grades" / "notes.txt").read_text() == "Mine."
