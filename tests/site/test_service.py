"""The site's grader in a thread, over a backend that reads the score from the notebook."""

import io
import json
import os
import shutil
import threading
import time
import zipfile
from contextlib import closing, contextmanager
from datetime import UTC, datetime

import pytest

from pengrade.classroom.export.run import ExportOptions, export_grades
from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.site import receipts, tasks
from pengrade.classroom.site.accounts import accounts
from pengrade.classroom.site.store import open_store
from pengrade.classroom.standing.course_file import read_course
from pengrade.classroom.standing.totals import standings
from pengrade.errors import PengradeError
from pengrade.records import AnswerFile, QuestionResult, Report, Result
from pengrade.release_files import MANIFEST, load_release
from pengrade.service import loop
from tests.helpers import toy
from tests.helpers.downloads import zipped
from tests.helpers.terms import Term, roster_text


class Course(Term):
    """It is its own backend, which adds the release's seed to every score."""

    jobs, container = 2, False

    def __init__(self, folder):
        super().__init__(folder, homeworks=1)
        self.store, self.graded, self.trouble = open_store(folder), [], []
        self.release(seed=0)

    def send(self, number, content):
        student = accounts(read_course(self.folder))[f"student:s{number}"]
        return receipts.add(self.store, "hw1", student, "hw1.ipynb", content, datetime.now(UTC))

    @contextmanager
    def open(self, release):
        course = self

        class Reader:
            def grade(self, jobs):
                for job in jobs:
                    yield job.key, course.result(release, job)

        yield Reader()

    def result(self, release, job):
        said = job.submission.cells[-1].source
        if not said.startswith("# Earns"):
            return Result("graded")
        self.graded.append(job)
        if self.trouble and isinstance(self.trouble[-1], Exception):
            raise self.trouble.pop()
        if self.trouble:
            return self.trouble.pop()
        score = QuestionResult(release.questions[0].name, float(said.split()[-1]) + release.seed, 9)
        return Result("graded", full=Report((score,)))

    @contextmanager
    def running(self):
        stop = threading.Event()
        thread = threading.Thread(target=loop.Service(self.folder, self).run, args=[stop])
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()

    def scores(self):
        """By student, of the attempts that count."""
        try:
            with Gradebook.open(self.grades(1)) as book:
                rows = [row for row in standings(book) if row.scores and not book.runs.unfinished]
        except PengradeError:
            return {}
        return {row.member.student.id: sum(row.scores.values()) for row in rows}

    def settles_at(self, **scores):
        until(lambda: not receipts.queued(self.store) and self.scores() == scores)

    def export(self):
        options = ExportOptions("csv", self.output, allow_unmarked=True)
        return export_grades(self.grades(1), options)


def earning(points):
    sources = [*(cell.handout.source for cell in toy.RELEASE.cells), f"# Earns {points}"]
    cells = [{"cell_type": "code", "source": each, "metadata": {}} for each in sources]
    return json.dumps({"cells": cells, "nbformat": 4, "metadata": {}}).encode()


def until(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture
def course(tmp_path, monkeypatch):
    waits = ["loop._LOOK", "loop._POLL", "post._REST", "post._FAULT_RETRY", "turns._RETRY"]
    for name in waits:
        monkeypatch.setattr(f"pengrade.service.{name}_SECONDS", 0.01)
    course = Course(tmp_path)
    with closing(course.store):
        yield course


def test_the_latest_readable_hand_in_counts_and_its_public_report_comes_first(course):
    for number, content in [(1, earning(3)), (2, earning(2)), (1, earning(1)), (2, b"%PDF-1.7")]:
        course.send(number, content)
    with course.running():
        course.settles_at(s1=1, s2=2)
        until(lambda: "s1_3_hw1.ipynb" in (course.grades(1) / "final_grades.csv").read_text())
    assert len(course.graded) == 3 and all(job.public_first for job in course.graded)


def test_a_bare_notebook_is_graded_with_the_answer_file_that_came_before(course):
    asked = AnswerFile("knn.py", b"k = 3")
    course.release(seed=0, student_files=(asked.name,), answer_files=(asked,))
    course.send(1, zipped({"hw1.ipynb": earning(1), "knn.py": b"k = 1"}))
    course.send(2, earning(2))
    course.send(1, earning(3))
    with course.running():
        course.settles_at(s1=3, s2=2)
    files = {job.submission.cells[-1].source: job.submission.files for job in course.graded}
    assert (files["# Earns 3"], files["# Earns 2"]) == ({"knn.py": b"k = 1"}, {})


def test_a_corrected_release_regrades_the_class_and_says_what_moved(course):
    course.send(1, earning(1))
    with course.running():
        course.settles_at(s1=1)
        course.release(seed=1)
        course.settles_at(s1=2)
        until(lambda: tasks.latest(course.store, "hw1"))
    [task] = tasks.latest(course.store, "hw1")
    assert task.outcome.changes == (("s1_1_hw1.ipynb", toy.RELEASE.questions[0].name, 1, 2),)
    assert all(job.public_first for job in course.graded)


def test_receipts_wait_out_a_damaged_release_and_the_staff_are_told(course):
    course.write("{", f"dist/hw1/autograder/{MANIFEST}")
    course.send(1, earning(1))
    with course.running():
        until(lambda: "damaged" in tasks.problem(course.store, "hw1"))
        course.release(seed=0)
        course.settles_at(s1=1)
        until(lambda: not tasks.problem(course.store, "hw1"))


def test_the_last_good_release_serves_while_its_successor_is_damaged(course):
    with course.running():
        course.send(1, earning(1))
        course.settles_at(s1=1)
        course.write("{", f"dist/hw1/autograder/{MANIFEST}")
        until(lambda: "damaged" in tasks.problem(course.store, "hw1"))
        course.send(2, earning(2))
        course.settles_at(s1=1, s2=2)
        course.release(seed=1)
        course.settles_at(s1=2, s2=3)


@pytest.mark.parametrize("trouble", [Result("fault", "No room."), PengradeError("No engine.")])
def test_a_failure_of_ours_is_tried_again(course, trouble):
    course.trouble = [trouble, trouble]
    course.send(1, earning(1))
    with course.running():
        course.settles_at(s1=1)


def test_a_receipt_that_was_stored_but_not_ticked_off_is_one_attempt(course):
    course.send(1, earning(1))
    for _ in range(2):
        course.store.run("UPDATE receipts SET attempt = NULL")
        with course.running():
            course.settles_at(s1=1)
    assert course.standing(1, 1).member.attempts == 1


def test_export_waits_for_receipts_and_a_restored_gradebook_catches_up(course):
    course.send(1, earning(1))
    with course.running():
        course.settles_at(s1=1)
    shutil.copytree(course.grades(1), course.folder / "backup")
    course.send(1, earning(2))
    with course.running():
        course.settles_at(s1=2)
    shutil.rmtree(course.grades(1))
    (course.folder / "backup").rename(course.grades(1))
    with pytest.raises(PengradeError, match="yet to grade 1 hand-in"):
        course.export()
    with course.running():
        course.settles_at(s1=2)
    course.export()


def test_a_gradebook_that_has_gone_is_rebuilt_only_when_the_staff_say_so(course):
    course.send(1, earning(1))
    with course.running():
        course.settles_at(s1=1)
    shutil.rmtree(course.grades(1))
    with course.running():
        until(lambda: "has gone" in tasks.problem(course.store, "hw1"))
        assert not course.grades(1).exists()
        course.grades(1).mkdir()
        course.settles_at(s1=1)


def test_a_student_who_joins_is_matched_without_a_restart(course):
    with course.running():
        course.send(1, earning(1))
        course.settles_at(s1=1)
        course.write(roster_text([1, 2, 3, 4]), "roster.csv")
        course.send(4, earning(4))
        course.settles_at(s1=1, s4=4)
        until(lambda: course.standing(1, 4).member.listed)


def test_receipts_do_not_wait_for_a_grade_command(course):
    with course.running():
        course.send(1, earning(1))
        course.settles_at(s1=1)
    release = load_release(course.folder / "dist/hw1")
    with Gradebook.for_grading(course.grades(1), release), course.running():
        course.send(2, earning(2))
        course.settles_at(s1=1, s2=2)


def test_a_dropped_download_is_graded_or_refused_with_its_cause_and_then_deleted(course):
    download = io.BytesIO()
    with zipfile.ZipFile(download, "w") as archive:
        for number in (1, 2):
            archive.writestr(f"s{number}.ipynb", earning(number))
    upload = tasks.keep_upload(course.store, "../class.zip", io.BytesIO(download.getvalue()))
    roster = tasks.keep_upload(course.store, "list.csv", io.BytesIO(b"Colour\nRed\n"))
    again, later, arriving, abandoned = (
        tasks.keep_upload(course.store, "class.zip", io.BytesIO(download.getvalue()))
        for _ in range(4)
    )
    for order in (tasks.Order("ta1", upload, roster), tasks.Order("ta1", again)):
        tasks.add(course.store, "hw1", order)
    tasks.add(course.store, "hw2", tasks.Order("ta1", later))
    site = course.folder / "site"
    for old in (later, abandoned):
        os.utime((site / old).parent, (0, 0))
    with course.running():
        until(lambda: not tasks.waiting(course.store, "hw1"))
    assert set(site.glob("downloads/*/*")) == {site / later, site / arriving}
    done, refused = (each.outcome for each in tasks.latest(course.store, "hw1"))
    assert refused.status == "refused" and "no column of ids" in refused.words
    assert "hw1: graded 2 of 2" in done.words and "pengrade review" not in done.words
    assert done.status == "done" and course.scores() == {"s1": 1, "s2": 2}


def test_a_stopped_grade_command_stays_unfinished_through_a_regrade(course):
    course.send(1, earning(1))
    with course.running():
        course.settles_at(s1=1)
    with Gradebook.open(course.grades(1)) as book:
        book.runs.begin("file:///download.zip", {})
    course.release(seed=1)
    with course.running():
        until(lambda: tasks.latest(course.store, "hw1"))
    with pytest.raises(PengradeError, match="was stopped"):
        course.export()
