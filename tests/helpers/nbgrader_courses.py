"""Write nbgrader sources as plain text, make students' notebooks of them, and ask nbgrader itself.

`--- code test=name points=2` starts a cell. After the cells, `=== name 12` starts a student who
earns 12 points, and `--- name` gives one of their answers. The rest are the solution's.
`=== name 12 nbgrader=10` is a student whom nbgrader marks differently.
"""

import copy
import json
import re
import shutil
import sqlite3
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from tests.helpers.commands import BIN, run
from tests.helpers.masters import KERNEL

SOURCES = Path(__file__).parents[1] / "release" / "convert" / "nbgrader_sources"
_FLAGS = {
    "locked": {"locked": True},
    "answer": {"solution": True},
    "manual": {"solution": True, "grade": True},
    "test": {"grade": True, "locked": True},
    "task": {"task": True, "locked": True},
}
_STUBS = {"code": "# YOUR CODE HERE\nraise NotImplementedError()", "markdown": "YOUR ANSWER HERE"}


class Pupil(NamedTuple):
    name: str
    points: float
    in_nbgrader: float
    answers: dict[str, str]


def source_notebook(text):
    cells = []
    parts = re.split(r"(?m)^--- (code|markdown)\b(.*)\n", text)
    for kind, options, body in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        cell = {"cell_type": kind, "metadata": {}, "source": body.rstrip("\n")}
        options = dict(option.split("=") for option in options.split())
        for role in options.keys() & _FLAGS.keys():
            fields = dict.fromkeys(("grade", "solution", "locked", "task"), False) | _FLAGS[role]
            points = {"points": float(options["points"])} if "points" in options else {}
            fields |= points | {"grade_id": options[role], "schema_version": 3}
            cell["metadata"]["nbgrader"] = fields
        cells.append(cell | ({"execution_count": None, "outputs": []} if kind == "code" else {}))
    return {"nbformat": 4, "nbformat_minor": 2, "metadata": {"kernelspec": KERNEL}, "cells": cells}


def read_example(name):
    text = (SOURCES / f"{name}.txt").read_text(encoding="utf-8")
    source, *rest = re.split(r"(?m)^=== (\w+) ([\d.]+)(?: nbgrader=([\d.]+))?\n", text)
    pupils = []
    for pupil, points, theirs, answers in zip(*(rest[n::4] for n in range(4)), strict=True):
        parts = re.split(r"(?m)^--- (\S+)\n", answers)
        by_id = dict(zip(parts[1::2], parts[2::2], strict=True))
        pupils.append(Pupil(pupil, float(points), float(theirs or points), by_id))
    return source_notebook(source), pupils


def handed_in(source, answers, blank=False):
    """nbgrader's handout, with these answers by `grade_id`. The rest are right, or else blank."""
    notebook = copy.deepcopy(source)
    for cell in notebook["cells"]:
        fields, text = cell["metadata"].get("nbgrader", {}), "".join(cell["source"])
        text = re.sub(r"(?s)\n?[^\n]*BEGIN (HIDDEN TESTS|MARK SCHEME).*?END \1[^\n]*", "", text)
        if blank and fields.get("solution"):
            text = _blanked(text, _STUBS[cell["cell_type"]])
        text = re.sub(r".*(BEGIN|END) SOLUTION.*\n?", "", text)
        cell["source"] = answers.get(fields.get("grade_id"), text)
    return notebook


def _blanked(text, stub):
    def indented(region):
        return "\n".join(region[1] + line for line in stub.split("\n"))

    blanked = re.sub(r"(?ms)^( *)[^\n]*BEGIN SOLUTION.*?END SOLUTION[^\n]*", indented, text)
    return stub if blanked == text else blanked


def save(path, notebook):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(notebook), encoding="utf-8")
    return path


def copy_example_course(folder):
    """The course in nbgrader's manual, with the header that the manual gives it."""
    guide = Path(find_spec("nbgrader").origin).parent / "docs" / "source" / "user_guide"
    for name in ("source", "submitted"):
        shutil.copytree(guide / name, folder / name)
    shutil.copy(guide / "autotests.yml", folder)
    settings = 'c = get_config()\nc.IncludeHeaderFooter.header = "source/header.ipynb"\n'
    (folder / "nbgrader_config.py").write_text(settings)
    return folder


def marks_in_nbgrader(course, assignment):
    """By student and notebook, the points of each test cell after a real `nbgrader autograde`."""
    run(BIN / "nbgrader", "generate_assignment", assignment, cwd=course)
    run(BIN / "nbgrader", "autograde", assignment, cwd=course)
    query = """
        SELECT student_id, notebook.name, base_cell.name, auto_score FROM grade
        JOIN base_cell ON base_cell.id = cell_id
        JOIN grade_cells ON grade_cells.id = cell_id AND cell_type = 'code'
        JOIN notebook ON notebook.id = base_cell.notebook_id
        JOIN submitted_notebook ON submitted_notebook.id = grade.notebook_id
        JOIN submitted_assignment ON submitted_assignment.id = submitted_notebook.assignment_id
        JOIN assignment ON assignment.id = notebook.assignment_id AND assignment.name = ?
    """
    marks = {}
    with closing(sqlite3.connect(course / "gradebook.db")) as book:
        for student, notebook, cell, points in book.execute(query, [assignment]):
            marks.setdefault((student, notebook), {})[cell] = points or 0
    return marks
