import json
from contextlib import contextmanager
from itertools import islice

import pytest
from msgspec.structs import replace

from pengrade.backends.local import LocalGrader
from pengrade.classroom.batch.run import run_batch
from pengrade.classroom.gradebook.book import Gradebook
from pengrade.errors import PengradeError
from pengrade.grading.processes.client import WarmProcess
from pengrade.records import StockRelease
from tests.helpers.changes import CHANGES, DRAFTS, RELEASE
from tests.helpers.downloads import written

pytestmark = pytest.mark.slow


class Counting(LocalGrader):
    def grade(self, jobs):
        return super().grade(self.sent.append(job) or job for job in islice(jobs, self.most))


@pytest.fixture
def run(tmp_path):
    """`run(release, folder)` gives the jobs that were sent, and all that was stored."""
    notebooks = {
        f"{name}.ipynb": json.dumps(
            {"cells": [{"cell_type": c.kind, "source": c.source, "id": c.id} for c in draft.cells]}
        ).encode()
        for name, draft in islice(DRAFTS.items(), 4)
    }
    submissions = written(tmp_path / "class", notebooks)

    def run_once(release, name, most=None):
        grades, sent = tmp_path / name, []

        @contextmanager
        def open_grader(_workers):
            with Counting(release, warm=warm) as grader:
                grader.sent, grader.most = sent, most
                yield grader

        run_batch(release, submissions, grades, open_grader)
        with Gradebook.open(grades) as book:
            results = [(book.result(e.id), book.notebook(e.id), e.outdated) for e in book.entries()]
        pages = {path.name: path.read_text() for path in (grades / "feedback").iterdir()}
        return sent, (sorted(map(str, results)), pages, (grades / "final_grades.csv").read_text())

    with WarmProcess(["numpy"]) as warm:
        yield run_once


def test_new_points_start_no_grader_and_new_limits_keep_nothing(run):
    run(RELEASE, "grades")
    sent, stored = run(CHANGES["points"], "grades")
    assert sent == [] and stored == run(CHANGES["points"], "afresh")[1]
    sent, _ = run(replace(RELEASE, limits=replace(RELEASE.limits, memory_mb=500)), "grades")
    assert [job.journal for job in sent] == [b""] * 4


@pytest.mark.parametrize("stock", [False, True])
def test_a_regrade_that_was_cut_short_can_be_overtaken_by_another(run, stock):
    releases = RELEASE, CHANGES["a stricter hidden test"], CHANGES["a weaker public test"]
    first, second, third = (StockRelease(r.name, r.questions) if stock else r for r in releases)
    run(first, "grades")
    with pytest.raises(PengradeError, match="stopped after 2 of 4"):
        run(second, "grades", most=2)
    sent, stored = run(third, "grades")
    assert [bool(job.journal) for job in sent] == [True] * 4
    assert stored == run(third, "afresh")[1]
