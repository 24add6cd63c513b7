"""A second notebook that the homework loads with `%run` is one of the student's own modules."""

import io
import re

from pengrade.classroom.intake.copies import Copy
from pengrade.classroom.intake.tree import File, Found
from pengrade.notebooks.python import parse_cell


def is_run_by(helper: Copy, homework: Copy) -> bool:
    running = re.compile(rf"(?m)^[ \t]*%run\b.*(?<![\w-]){re.escape(helper.path.stem)}(?![\w-])")
    return any(running.search(source) for kind, source in homework.text if kind == "code")


def as_module(helper: Copy) -> Found:
    """The .py file that does the same, which a worker can run without Jupyter's libraries."""
    cells = [parse_cell(source) for kind, source in helper.text if kind == "code"]
    data = "\n".join(cell.source for cell in cells if not cell.error).encode(errors="replace")
    path = helper.path.with_suffix(".py")
    return Found(path, helper.archives, File(path.name, len(data), "", lambda: io.BytesIO(data)))
