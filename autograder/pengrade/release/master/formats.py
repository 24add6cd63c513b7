"""Tell an Otter master from the notebooks that `pengrade import` turns into one."""

import re
import shlex
from pathlib import Path
from typing import Any, Literal

from pengrade.errors import PengradeError

Format = Literal["otter", "old otter", "nbgrader", "plain"]

# The key, in the metadata of an imported master's config cell, of what nbgrader handed out.
FORMER_HANDOUT = "nbgrader_handout"
_CONVERTIBLE: dict[Format, str] = {
    "nbgrader": "an nbgrader source",
    "old otter": "a master in Otter's old format",
}
_QUESTION = re.compile(r"(?im)(\A|^```otter\s*\n)\s*#\s*BEGIN QUESTION\s*$")
_OLD_QUESTION = re.compile(r"(?m)^\s*```\s*\n\s*BEGIN QUESTION\s*$")


def format_of(notebook: dict[str, Any]) -> Format:
    """`notebook` is the JSON of a file that `read_submission` accepts."""
    cells = notebook["cells"]
    if any(_QUESTION.search(_source_of(cell)) for cell in cells):
        return "otter"
    if any(_OLD_QUESTION.search(_source_of(cell)) for cell in cells):
        return "old otter"
    roles = ("grade", "solution", "task")
    if any(nbgrader_fields(cell).get(role) for cell in cells for role in roles):
        return "nbgrader"
    return "plain"


def refuse_if_convertible(path: Path, notebook: dict[str, Any]) -> None:
    if what := _CONVERTIBLE.get(format_of(notebook)):
        command = shlex.join(["pengrade", "import", str(path), "-o", f"solutions/{path.stem}"])
        raise PengradeError(
            f"{path} is {what}. Convert it with this command, and use the master that it "
            f"writes:\n  {command}"
        )


def _source_of(cell: dict[str, Any]) -> str:
    return "".join(cell.get("source") or "")


def nbgrader_fields(cell: dict[str, Any]) -> dict[str, Any]:
    match cell:
        case {"metadata": {"nbgrader": dict(fields)}}:
            return fields
    return {}
