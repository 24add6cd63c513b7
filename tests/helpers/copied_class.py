"""Classes of the model-labelled hw04 answers, stored without being run."""

import csv

from typer.testing import CliRunner

from pengrade.cli import app
from pengrade.records import QuestionResult, Report, Result
from tests.helpers.batches import EchoGrader, grade
from tests.helpers.written_classes import handout_of, notebook_of, read_class

HOMEWORK = "hw04-kmeans"
HANDOUT = handout_of(HOMEWORK)
HONEST = [each.cells for each in read_class(HOMEWORK) if not each.source]


class Marker(EchoGrader):
    """Full marks, but for a Question 11 that has a 99 in it."""

    def __init__(self, release):
        super().__init__()
        self._questions = release.autograded

    def grade(self, jobs):
        for job in jobs:
            wrong = {c.id[:3] for c in job.submission.cells if " 99" in c.source} & {"q11"}
            scores = (
                QuestionResult(q.name, q.points * (q.name[:3] not in wrong), q.points)
                for q in self._questions
            )
            yield job.key, Result("graded", full=Report(tuple(scores)))


def honest(count, start=0):
    return {f"s{n:03}": HONEST[n] for n in range(start, start + count)}


def hand_in_all(folder, release, works, **options):
    """Grade these into `folder`. Each is a notebook's text, or its answers by cell id."""
    (folder / "class").mkdir(parents=True, exist_ok=True)
    for name, work in works.items():
        text = work if isinstance(work, str) else notebook_of(HANDOUT, work)
        (folder / "class" / f"{name}.ipynb").write_text(text, encoding="utf-8")
    return grade(folder / "class", folder, release, Marker(release), **options)


def similar(folder, *options):
    """The rows that the command writes."""
    arguments = ["similar", folder, "-o", folder / "pairs.csv", *options]
    CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False)
    with open(folder / "pairs.csv", encoding="utf-8", newline="") as sheet:
        return list(csv.DictReader(sheet))


def names_in(row):
    return tuple(sorted(row[side].removesuffix(".ipynb") for side in ("file_a", "file_b")))


def flagged(folder, *options):
    return {names_in(row) for row in similar(folder, *options) if row["flagged"] == "true"}
