"""Each grader as whole commands. A run gives its seconds and how many earned full marks."""

import json
import shutil
import sqlite3
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import nbformat

from pengrade.notebooks.cases import parameters_of
from pengrade.notebooks.python import parse_cell
from pengrade.release_files import content_of, with_files_as
from tests.helpers.commands import BIN, JOBS, grade_command, graded_rows, run


class Timing(NamedTuple):
    seconds: float
    submissions: int
    perfect: int

    @property
    def each(self):
        return self.seconds / self.submissions


def seconds_for(*commands, cwd=None):
    """Run these commands, two at a time."""
    started = time.perf_counter()
    with ThreadPoolExecutor(JOBS) as pool:
        list(pool.map(lambda command: run(*command, cwd=cwd), commands))
    return time.perf_counter() - started


def time_pengrade(release_folder, submissions, scratch):
    seconds = seconds_for(grade_command(release_folder, submissions, scratch))
    rows = graded_rows(scratch)
    assert all(row["grading_status"] == "Completed" for row in rows)
    return Timing(seconds, len(rows), sum(float(row["percent_correct"]) == 1 for row in rows))


def time_floor(release_folder, submissions):
    started = time.perf_counter()
    script = Path(__file__).with_name("floor.py")
    perfect = int(run(sys.executable, script, release_folder, submissions, str(JOBS)))
    return Timing(time.perf_counter() - started, len(list(submissions.iterdir())), perfect)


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
    seconds = seconds_for(*commands)
    results = [json.loads((output / "results.json").read_text())["tests"] for output in outputs]
    perfect = sum(all(t.get("score") == t.get("max_score") for t in tests) for tests in results)
    return Timing(seconds, len(notebooks), perfect)


def time_nbgrader(release, notebooks, scratch):
    """Two `nbgrader autograde` commands at once, each with its own course and half of the class."""
    courses = [scratch / f"course{half}" for half in range(JOBS)]
    solution = [cell.solution or cell.handout.source for cell in release.cells]
    for half, course in enumerate(courses):
        _write_for_nbgrader(course / "source" / "hw", release, solution)
        run(BIN / "nbgrader", "generate_assignment", "hw", cwd=course)
        for notebook in notebooks[half::JOBS]:
            sources = ["".join(c["source"]) for c in json.loads(notebook.read_text())["cells"]]
            _write_for_nbgrader(course / "submitted" / notebook.stem / "hw", release, sources)
    started = time.perf_counter()
    with ThreadPoolExecutor(JOBS) as pool:
        list(pool.map(lambda c: run(BIN / "nbgrader", "autograde", "hw", cwd=c), courses))
    seconds = time.perf_counter() - started
    return Timing(seconds, len(notebooks), sum(map(_perfect_in_nbgrader, courses)))


def _perfect_in_nbgrader(course):
    possible = "SELECT sum(max_score) FROM grade_cells"
    totals = "SELECT sum(auto_score) AS total FROM grade GROUP BY notebook_id"
    with closing(sqlite3.connect(course / "gradebook.db")) as book:
        query = f"SELECT count(*) FROM ({totals}) WHERE abs(total - ({possible})) < 1e-6"
        return book.execute(query).fetchone()[0]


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
