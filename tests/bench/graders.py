"""Each grader as whole commands. A run gives its times and how many earned full marks."""

import json
import os
import shutil
import sqlite3
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import nbformat
import psutil

from pengrade.notebooks.cases import parameters_of
from pengrade.notebooks.python import parse_cell
from pengrade.points import autograded_possible
from pengrade.release_files import content_of, with_files_as
from pengrade.sandbox.confinement.process import adopt_orphans
from tests.helpers.commands import BIN, JOBS, grade_command, graded_rows, run


class Timing(NamedTuple):
    seconds: float
    cpu: float
    submissions: int
    perfect: int

    @property
    def each(self):
        return self.seconds / self.submissions

    @property
    def cpu_each(self):
        return self.cpu / self.submissions


def timed(work, items):
    """The results of `work`, run two at a time, with the seconds and its processes' CPU time."""
    # The time of a process that outlives its parent would otherwise go uncounted.
    adopt_orphans()
    ours, before, started = set(psutil.Process().children()), os.times(), time.perf_counter()
    with ThreadPoolExecutor(JOBS) as pool:
        results = list(pool.map(work, items))
    seconds = time.perf_counter() - started
    while orphans := set(psutil.Process().children()) - ours:
        orphans.pop().wait(timeout=60)
    after = os.times()
    user = after.children_user - before.children_user
    return results, seconds, user + after.children_system - before.children_system


def times_for(*commands):
    return timed(lambda command: run(*command), commands)[1:]


def time_pengrade(release_folder, submissions, scratch):
    times = times_for(grade_command(release_folder, submissions, scratch))
    rows = graded_rows(scratch)
    assert all(row["grading_status"] == "Completed" for row in rows)
    return Timing(*times, len(rows), sum(float(row["percent_correct"]) == 1 for row in rows))


def time_floor(release_folder, submissions):
    floor = [sys.executable, Path(__file__).with_name("floor.py"), release_folder, submissions]
    [perfect], *times = timed(lambda jobs: run(*floor, str(jobs)), [JOBS])
    return Timing(*times, len(list(submissions.iterdir())), int(perfect))


def time_otter(release_folder, notebooks, scratch):
    autograder = next((release_folder / "autograder").glob("*.zip"))
    outputs = [scratch / notebook.stem for notebook in notebooks]
    commands = []
    for notebook, output in zip(notebooks, outputs, strict=True):
        output.mkdir(parents=True)
        # Otter's generated first cell names the notebook's file.
        named = shutil.copy(
            notebook, output / next((release_folder / "student").glob("*.ipynb")).name
        )
        commands.append([BIN / "otter", "run", "-a", autograder, "-o", output, named])
    times = times_for(*commands)
    results = [json.loads((output / "results.json").read_text())["tests"] for output in outputs]
    perfect = sum(all(t.get("score") == t.get("max_score") for t in tests) for tests in results)
    return Timing(*times, len(notebooks), perfect)


def time_nbgrader(release, notebooks, scratch):
    """Two `nbgrader autograde` commands at once, each with its own course and half of the class."""
    courses = [scratch / f"course{half}" for half in range(JOBS)]
    solution = [cell.solution or cell.handout.source for cell in release.cells]
    for half, course in enumerate(courses):
        _write_for_nbgrader(course / "source" / "hw", release, solution)
        for notebook in notebooks[half::JOBS]:
            sources = ["".join(c["source"]) for c in json.loads(notebook.read_text())["cells"]]
            _write_for_nbgrader(course / "submitted" / notebook.stem / "hw", release, sources)
    return time_autograde(courses, "hw", len(notebooks), autograded_possible(release))


def time_autograde(courses, assignment, students, full_marks):
    for course in courses:
        run(BIN / "nbgrader", "generate_assignment", assignment, cwd=course)
    _, *times = timed(lambda c: run(BIN / "nbgrader", "autograde", assignment, cwd=c), courses)
    return Timing(*times, students, sum(_perfect_in_nbgrader(c, full_marks) for c in courses))


def _perfect_in_nbgrader(course, full_marks):
    totals = "SELECT sum(auto_score) AS total FROM grade GROUP BY notebook_id"
    with closing(sqlite3.connect(course / "gradebook.db")) as book:
        query = f"SELECT count(*) FROM ({totals}) WHERE abs(total - ?) < 1e-4"
        return book.execute(query, [full_marks]).fetchone()[0]


def _write_for_nbgrader(folder, release, sources):
    """The same cells and tests, marked up in nbgrader's way."""

    def marked(source, name, **flags):
        defaults = {"grade": False, "solution": False, "locked": False, "schema_version": 3}
        grading = defaults | flags | {"grade_id": name}
        return nbformat.v4.new_code_cell(source, metadata={"nbgrader": grading})

    last_cells = {cell.question: slot for slot, cell in enumerate(release.cells)}
    cells = []
    for slot, (cell, source) in enumerate(zip(release.cells, sources, strict=True)):
        if cell.handout.kind == "markdown":
            cells.append(nbformat.v4.new_markdown_cell(source))
        elif cell.role == "answer":
            cells.append(marked(source.replace("SOLUTION", ""), f"answer{slot}", solution=True))
        elif cell.role == "supplied" and "otter" not in source:
            cells.append(nbformat.v4.new_code_cell(source))
        for question in release.questions:
            for number, case in enumerate(
                question.cases if last_cells[question.name] == slot else ()
            ):
                function = parse_cell(case.source).statements[-1].node.name
                test = f"{case.source}\n{function}({', '.join(parameters_of(case))})"
                name = f"test{slot}-{number}"
                cells.append(marked(test, name, grade=True, locked=True, points=case.points))
    folder.mkdir(parents=True)
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), folder / "hw.ipynb")
    for name, content in with_files_as(content_of, release).files.items():
        (folder / name).write_bytes(content)
