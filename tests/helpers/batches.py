"""A stand-in grader for tests of what surrounds grading. A notebook's code is its first score."""

import csv
from contextlib import contextmanager

from pengrade.classroom.batch.run import run_batch
from pengrade.records import Result
from tests.helpers.gradebooks import RELEASE, result


class EchoGrader:
    def __init__(self, before_each=lambda count: None, holds=()):
        # For every submission that loses a point.
        self._holds = holds
        self.started = False
        self.sources = []
        self._before_each = before_each

    @contextmanager
    def open(self, workers):
        self.started = True
        yield self

    def grade(self, jobs):
        for job in jobs:
            self._before_each(len(self.sources))
            source = job.submission.cells[0].source
            self.sources.append(source)
            if source == "fault":
                yield job.key, Result("fault", "Oops")
            else:
                holds = self._holds if float(source) < 2 else ()
                yield job.key, result(vote=float(source), holds=holds)


def grade(submissions, grades, release=RELEASE, grader=None, **options):
    return run_batch(release, submissions, grades, (grader or EchoGrader()).open, **options)


def read_rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
