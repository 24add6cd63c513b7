"""What the tests of other courses' masters do, graded by pengrade and by stock Otter."""

import json
import subprocess
import sys
import zipfile
from functools import cache

import pytest
from msgspec.structs import replace

from pengrade.backends.local import LocalGrader
from pengrade.notebooks.ipynb import read_submission
from pengrade.points import autograded_total
from pengrade.records import Job
from pengrade.release_files import load_release
from tests.helpers.masters import LABS, filled_in, lab_settings, release_master, write_lab

pytestmark = pytest.mark.slow

SUBMISSIONS = [(lab, name) for lab in LABS for name in lab_settings(lab)["submissions"]]


def otter(*arguments, cwd):
    command = [sys.executable, "-m", "otter", *map(str, arguments)]
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


class Lab:
    def __init__(self, name, folder):
        self.name, self.folder = name, folder
        self.submissions = lab_settings(name)["submissions"]
        self.master = write_lab(name, folder / "source")
        self.built = release_master(self.master, folder / "ours")
        self.our_zip = folder / "ours" / "autograder" / f"{name}-autograder.zip"
        self.marks = cache(self._marks)
        self.stock_zip = cache(self._stock_zip)

    def files(self, submission):
        wanted = self.submissions[submission]
        handout = self.built.student[self.master.name]
        notebook = filled_in(handout, self.built.release, wanted.get("answers"))
        return notebook, {name: text.encode() for name, text in wanted.get("files", {}).items()}

    def expected(self, submission):
        wanted = self.submissions[submission]
        return wanted["marks"], wanted["total"]

    def otter_marks(self, submission, autograder):
        notebook, files = self.files(submission)
        with zipfile.ZipFile(self.folder / "submission.zip", "w") as archive:
            for name, content in (files | {self.master.name: notebook}).items():
                archive.writestr(name, content)
        otter("run", "-a", autograder, "submission.zip", cwd=self.folder)
        results = json.loads((self.folder / "results.json").read_text())
        marks = {test["name"]: test["score"] for test in results["tests"] if "score" in test}
        return marks, results.get("score", sum(marks.values()))

    def _marks(self, path):
        release, jobs = load_release(path), []
        for submission in self.submissions:
            notebook, files = self.files(submission)
            jobs.append(Job(submission, replace(read_submission(notebook), files=files)))
        with LocalGrader(release, workers=1) as grader:
            return {
                key: (
                    {question.name: question.score for question in result.full.questions},
                    result.cause or autograded_total(release, result.full),
                )
                for key, result in grader.grade(jobs)
            }

    def _stock_zip(self):
        otter("assign", "--no-run-tests", self.master, "stock", cwd=self.folder)
        (path,) = self.folder.glob("stock/autograder/*.zip")
        return path


@pytest.fixture(scope="module")
def labs(tmp_path_factory):
    return cache(lambda name: Lab(name, tmp_path_factory.mktemp(name)))


@pytest.mark.parametrize(("name", "submission"), SUBMISSIONS)
def test_marks(labs, name, submission):
    lab = labs(name)
    assert lab.marks(lab.folder / "ours")[submission] == lab.expected(submission)


@pytest.mark.parametrize(("name", "submission"), SUBMISSIONS)
def test_stock_otter_gives_the_same_marks(labs, name, submission):
    lab = labs(name)
    assert lab.otter_marks(submission, lab.stock_zip()) == lab.expected(submission)


@pytest.mark.parametrize(("name", "submission"), SUBMISSIONS)
def test_marks_from_a_stock_otter_zip(labs, name, submission):
    lab = labs(name)
    assert lab.marks(lab.stock_zip())[submission] == lab.expected(submission)


@pytest.mark.parametrize("name", LABS)
@pytest.mark.parametrize("submission", ["solution", "wrong"])
def test_stock_otter_can_use_our_zip(labs, name, submission):
    lab = labs(name)
    assert lab.otter_marks(submission, lab.our_zip) == lab.expected(submission)
