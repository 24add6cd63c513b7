"""Time every review page, each kind of save and an export, for 200 and for 2,000 students.

    python -m tests.bench.review [SMALL LARGE]

The homework is hw02-knn, with a figure saved under every supplied plotting cell. Results are
made up rather than graded. There is a roster and a late policy. Each student has 10 attempts,
but for one in 50, who has none. One in 10 is late, one in 20 is held, and one in 4 has a decision.
Every written answer is distinct, and half are marked. Times are whole HTTP requests to the real
command; the slowest includes each page's first, cold request.
"""

import html
import json
import random
import re
import subprocess
import sys
import tempfile
import time
import urllib.request
from itertools import cycle
from pathlib import Path
from statistics import median
from urllib.parse import urljoin

import pandas as pd
import plotly.express as px
from msgspec.structs import replace

from pengrade.classroom.batch.run import refresh_outputs
from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.marks import save_mark
from pengrade.classroom.gradebook.rubric import rubric
from pengrade.classroom.standing.deciding import Ruling, decide_each
from pengrade.classroom.standing.totals import standings
from pengrade.classroom.standing.written import written_standings
from pengrade.records import (
    CaseResult,
    Handin,
    QuestionResult,
    Report,
    Result,
    Student,
    WrittenAnswer,
)
from pengrade.release_files import load_release
from tests.helpers.commands import PENGRADE, served
from tests.helpers.gradebooks import TQDM
from tests.helpers.masters import release_master
from tests.helpers.rostered_class import ON_TIME, enrol, set_policy

HOMEWORK = Path(__file__).parents[2] / "solutions" / "hw02-knn"
SIZES = (200, 2000)
ATTEMPTS, REPEATS = 10, 15
REQUEST_TARGET, EXPORT_TARGET = 0.2, 10
# These read the whole class more than once, to write it to files. They have the export's target.
WRITES_FILES = ("saved group", "saved match", "download", "export")


def made_up_report(release, chance, held):
    questions = []
    for question in release.autograded:
        right, hint = chance.random() > 0.15, f"Mistake number {chance.randrange(5)} shows here."
        cases = tuple(
            CaseResult(case.name, case.hidden, right, "" if right else hint, not right)
            for case in question.cases
        )
        repairs = ("Checked with an earlier answer replaced.",) * (chance.random() < 0.05)
        score = question.points * right
        questions.append(
            QuestionResult(question.name, score, question.points, cases, True, repairs)
        )
    hold = replace(TQDM, questions=(questions[0].name,))
    return Report(tuple(questions), holds=(hold,) * held)


def made_up_work(release, figure, number, chance):
    """A notebook, and its written answers: 60 words drawn from each model answer."""
    cells, written, last_figure = [], [], 0
    models = {question.name: question.model_answer.split() for question in release.written}
    for index, master in enumerate(release.cells):
        source, outputs = master.handout.source, []
        if master.role == "answer" and master.question in models:
            source = " ".join(chance.choices(models[master.question], k=60))
            answer = WrittenAnswer(master.question, "answered", source, (index,), (last_figure,))
            written.append(answer)
        elif master.role == "answer":
            source = f"{master.solution}\n# Student {number}"
        elif master.handout.kind == "code" and re.search(r"px\.|fig", source):
            outputs, last_figure = [{"data": {"application/vnd.plotly.v1+json": figure}}], index
        cells.append({"cell_type": master.handout.kind, "source": source, "outputs": outputs})
    return json.dumps({"cells": cells}).encode(), tuple(written), last_figure


def handin(number, attempt):
    who = Student(str(1000 + number), f"Student {number:03}")
    at = f"2027-01-{15 if number % 10 != 3 else 17}T10:{attempt:02}:00+00:00"
    file = f"student{number:03}_{who.id}_{attempt}_hw.ipynb"
    return Handin(file, "canvas", (who,), submitted_at=at, serial=attempt)


def fill(grades, release, size):
    """Return the index of a cell that has a figure."""
    chance = random.Random(0)
    penguins = pd.read_csv(HOMEWORK / "penguins.csv")
    figure = json.loads(px.scatter(penguins, "bill_length_mm", "body_mass_g", "species").to_json())
    with Gradebook.for_grading(grades, release) as book:
        enrol(book, range(1, size + 1))
        set_policy(book)
        for number in (each for each in range(1, size + 1) if each % 50):
            notebook, written, figure_cell = made_up_work(release, figure, number, chance)
            report = made_up_report(release, chance, held=number % 20 == 1)
            result = Result("graded", "", report, report, written)
            with book.database.transaction():
                for attempt in range(1, ATTEMPTS + 1):
                    # No page that is timed opens an earlier attempt's notebook.
                    saved = notebook if attempt == ATTEMPTS else b""
                    book.store(handin(number, attempt), f"{number} {attempt}", result, saved)
        for number in range(REPEATS):
            stray = Handin(f"homework {number}.ipynb", submitted_at=ON_TIME)
            book.store(stray, stray.file, result, notebook)
        rulings = [
            Ruling("extend", "A conference", days=1),
            Ruling("override", "Read it again", question=release.autograded[1].name, points=0),
            Ruling("accept", "It is fair", "repaired"),
            Ruling("excuse", "Ill"),
        ]
        with book.database.transaction():
            rows = [row for row in standings(book) if row.entry and row.member.listed][2::4]
            decide_each(book, zip(rows, cycle(rulings)), "ta")
        refresh_outputs(book)
        for question in release.written:
            ids = [item.id for item in rubric(book.database, question.name)]
            for entry, answer in list(written_standings(book, question))[::2]:
                given = {"items": chance.sample(ids, 2), "comment": f"Comment {entry % 40}"}
                seen = {entry: None}
                save_mark(book.database, question.name, seen, answer.digest, who="ta", **given)
    return figure_cell


def time_requests(url, release, figure_cell):
    browser = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
    )
    times = {}

    def timed(label, path, **options):
        start = time.perf_counter()
        text = browser.open(urllib.request.Request(urljoin(url, path), **options)).read().decode()
        times.setdefault(label, []).append(time.perf_counter() - start)
        return text

    def post(label, path, content):
        return timed(label, path, data=json.dumps(content).encode(), headers={"X-Page-Key": key})

    def data(name, page):
        return json.loads(html.unescape(re.search(f"data-{name}='(.+?)'", page, re.S)[1]))

    key = re.search('page-key" content="(.+)"', timed("class", url))[1]
    for turn in range(1, REPEATS + 1):
        question = release.written[turn % len(release.written)].name
        timed("class", "/")
        timed("students", "/students?order=total")
        timed("search", f"/students?search=student+{turn:03}")
        timed("candidates", f"/students/{turn}/candidates?search=login{turn}")
        timed("code answers", f"/students/{turn}?view=code")
        timed("export form", "/download")
        seen = data("seen", timed("one student", f"/students/{turn}"))
        ruling = {"kind": "override", "points": turn, "reason": "An oral exam"}
        post("preview", "/decisions/preview", {"seen": seen, "ruling": ruling})
        page = timed("queue", "/todo?concern=missing")
        post("saved zero", "/decisions", {"seen": data("seen", page), "ruling": {"kind": "zero"}})
        ruling = {"kind": "award", "concern": "held"}
        page = timed("queue", "/held")
        post("saved hold", "/decisions", {"seen": data("seen", page), "ruling": ruling})
        page = timed("queue", "/todo?concern=repaired")
        kind = "accept" if turn % 2 else "undo"
        post("saved group", "/todo/group", {**data("group", page), "kind": kind})
        page = timed("queue", "/todo?concern=unmatched")
        ruling = {"kind": "match", "students": []}
        post("saved match", "/decisions", {"seen": data("seen", page), "ruling": ruling})
        timed("feedback", f"/students/{turn}/feedback?published=1")
        timed("figure", f"/figures/{turn * ATTEMPTS}/{figure_cell}/0")
        page = timed("next answer", f"/mark/{question}?after={turn * ATTEMPTS}")
        mark = {
            "digest": re.search('data-digest="(.+?)"', page)[1],
            "seen": json.loads(re.search("data-seen='(.+?)'", page)[1]),
            "items": [int(re.search(r'data-item="(\d+)"', page)[1])],
        }
        post("saved mark", f"/mark/{question}", mark)
    assert json.loads(post("download", "/download", {"to": "csv", "allow_unmarked": True}))["files"]
    return times


def time_export(grades):
    command = [*PENGRADE, "export", grades, "--to", "canvas", "-o", grades / "upload.csv"]
    command += ["--allow-unmarked", "--feedback", grades / "feedback.zip", "--show-hidden"]
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return [time.perf_counter() - start]


def main():
    times, sizes = {}, [int(each) for each in sys.argv[1:]] or SIZES
    with tempfile.TemporaryDirectory() as scratch:
        release_master(HOMEWORK / f"{HOMEWORK.name}.ipynb", Path(scratch, "release"))
        release = load_release(Path(scratch, "release"))
        for size in sizes:
            grades = Path(scratch, str(size))
            figure_cell = fill(grades, release, size)
            with served(grades) as url:
                times[size] = time_requests(url, release, figure_cell)
            times[size]["export"] = time_export(grades)

    small, large = sizes
    print(f"{'ms':12}{f'median, {small}':>14}{f'median, {large}':>14}{'slowest':>9}{'growth':>8}")
    missed = []
    for label, slow in times[large].items():
        before, after = median(times[small][label]), median(slow)
        figures = f"{1000 * before:14.0f}{1000 * after:14.0f}{1000 * max(slow):9.0f}"
        print(f"{label:12}{figures}{after / before:7.1f}x")
        target = EXPORT_TARGET if label in WRITES_FILES else REQUEST_TARGET
        if max(slow) > target or after / before > large / small:
            missed.append(label)
    sys.exit(f"Over the target, or worse than linear: {', '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
