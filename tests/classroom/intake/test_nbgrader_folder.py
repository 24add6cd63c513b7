import json
import shutil

import pytest

from pengrade.classroom.intake.copies import LazyHomework
from pengrade.classroom.intake.downloads import open_submissions
from pengrade.errors import UngradableError
from pengrade.records import FormerHandout, Release
from pengrade.system.files import write_files

HOMEWORK = LazyHomework(
    Release("a", (), former_handout=FormerHandout("ps1", "a.ipynb", siblings=("b.ipynb",)))
)
NOTEBOOK = json.dumps({"cells": [{"cell_type": "code", "source": "x = 1"}]}).encode()
COURSE = {
    "source/ps1/a.ipynb": NOTEBOOK,
    "autograded/student001/ps1/a.ipynb": NOTEBOOK,
    "submitted/student001/ps1/a.ipynb": NOTEBOOK,
    "submitted/student001/ps1/b.ipynb": NOTEBOOK,
    "submitted/student001/ps1/timestamp.txt": b"2027-01-15 14:58:23.948203 America/Los_Angeles",
    "submitted/student001/ps2/a.ipynb": NOTEBOOK,
    "submitted/student002/ps1/a.ipynb": NOTEBOOK,
    "submitted/student002/ps1/timestamp.txt": b"2027-01-16 01:00:00\n",
    "submitted/student003/ps1/a.ipynb": NOTEBOOK,
    "submitted/student003/ps1/timestamp.txt": b"soon",
    "submitted/student004/ps2/a.ipynb": NOTEBOOK,
}


def rows(path):
    with open_submissions(path, HOMEWORK) as parcels:
        return {
            each.handin.display_name: (each.handin.submitted_at, [node.name for node in each.nodes])
            for each in parcels
        }


@pytest.mark.parametrize("given", ["course/submitted", "course", "submitted.zip"])
def test_each_student_has_a_row_for_this_assignment_alone(tmp_path, given):
    write_files(tmp_path / "course", COURSE)
    shutil.make_archive(tmp_path / "submitted", "zip", tmp_path / "course", "submitted")
    assert rows(tmp_path / given) == {
        "student001": ("2027-01-15T14:58:23-08:00", ["a.ipynb"]),
        "student002": ("2027-01-16T01:00:00+00:00", ["a.ipynb"]),
        "student003": ("", ["a.ipynb"]),
    }


def test_one_students_folder_named_after_the_assignment_hides_nobody_else(tmp_path):
    names = ("student001/ps1/a.ipynb", "student002/a.ipynb", "student003/mine/a.ipynb")
    write_files(tmp_path, dict.fromkeys(names, NOTEBOOK))
    assert rows(tmp_path).keys() == {"student001", "student002", "student003"}
    shutil.rmtree(tmp_path / "student002")
    write_files(tmp_path, {"student004/own/a.ipynb": NOTEBOOK})
    assert rows(tmp_path).keys() == {"student001", "student003", "student004"}


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (["b.ipynb"], "a.ipynb was not handed in, only b.ipynb."),
        (["b.ipynb", "data.csv"], "a.ipynb was not handed in, only b.ipynb."),
        ([], "a.ipynb was not handed in."),
    ],
)
def test_a_missing_notebook_is_named(tmp_path, files, cause):
    own = {f"submitted/student005/ps1/{name}": b"1" for name in (*files, "timestamp.txt")}
    write_files(tmp_path, COURSE | own)
    with open_submissions(tmp_path, HOMEWORK) as parcels, pytest.raises(UngradableError) as raised:
        parcels[-1].read(HOMEWORK)
    assert str(raised.value) == cause
