import json
import re
from contextlib import closing

import pytest

from pengrade.classroom.batch.summary import summary_text
from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.site.store import open_store
from pengrade.classroom.standing.course_file import read_course
from pengrade.classroom.standing.course_roster import course_roster
from pengrade.classroom.standing.totals import standings
from pengrade.course.demo import run_demo
from pengrade.course.demo_site import invitation
from pengrade.errors import PengradeError
from pengrade.points import autograded_possible
from pengrade.web.saved_notebook import SavedNotebook
from pengrade.web.site.app import create_site
from tests.helpers.copied_class import flagged


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    return run_demo(tmp_path_factory.mktemp("demo"), print)


@pytest.mark.slow
def test_each_kind_of_work_gets_the_grade_that_its_name_implies(demo):
    shares = {}
    for row in demo.standings:
        kind = row.entry.handin.file.removesuffix(".ipynb").partition("-")[2]
        share = row.autograded and row.autograded / autograded_possible(demo.release)
        shares.setdefault(kind, set()).add(share)
    assert shares.pop("right") == shares.pop("right-but-unusual") == {1}
    assert shares.pop("kills-the-kernel") == {1}
    assert shares.pop("copies-a-classmate") == shares.pop("copies-the-solution") == {1}
    assert shares.pop("blank") == shares.pop("tampering") == {0}
    assert shares.pop("upload-cut-short") == {None}
    assert set(shares) == {"one-mistake", "several-mistakes", "half-done", "missing-colon"}
    assert all(0 < share < 1 for found in shares.values() for share in found)


@pytest.mark.slow
def test_it_ends_by_pointing_to_the_review_page(demo):
    text = summary_text(demo)
    assert "Signs of tampering (1)" in text
    assert "pengrade review" in text.splitlines()[-1]


@pytest.mark.slow
def test_only_the_two_copies_are_found(demo):
    copier, keyed = "student024-copies-a-classmate", "student025-copies-the-solution"
    assert [row.label for row in demo.standings if row.from_master] == [f"{keyed}.ipynb"]
    assert flagged(demo.grades) == {("student002-right", copier), ("solution", keyed)}


@pytest.mark.slow
def test_a_notebook_looks_like_a_students_own_with_its_figures(demo):
    data = (demo.grades.parent / "submissions" / "student001-right.ipynb").read_bytes()
    saved = SavedNotebook(data)
    kinds = [output.kind for cell in range(len(saved.cells)) for output in saved.outputs(cell)]
    assert kinds.count("figure") >= 3 and "text" in kinds
    assert b"SOLUTION" not in data and b"needs a working answer" not in data
    assert "synthetic" in json.loads(data)["cells"][0]["source"]


@pytest.mark.slow
def test_its_links_open_a_site_with_the_class_in_it(demo):
    folder = demo.grades.parent / "course"
    words = invitation(folder.parent)
    assert words == invitation(folder.parent) and f"cd {folder} && " in words
    student, ta, _ = re.findall("http://127.0.0.1:8000(/sign-in/.+)", words)
    with Gradebook.open(folder / "grades" / "hw02-knn") as book:
        course_roster(read_course(folder)).give_to(book)
        assert [row.member.name for row in standings(book) if not row.entry] == ["Student 029"]
    with closing(open_store(folder)) as store:
        app = create_site(folder, store)
        assert "Student 029" in app.test_client().get(student, follow_redirects=True).text
        staff = app.test_client()
        staff.get(ta)
        assert "Student 001" in staff.get("/staff/hw02-knn/students").text
    assert all(path.name in words for path in (folder / "to-hand-in").iterdir())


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
