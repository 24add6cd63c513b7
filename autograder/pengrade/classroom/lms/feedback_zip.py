"""Feedback pages, zipped under the names by which an LMS hands them to their students."""

import re
import zipfile
from collections.abc import Callable, Iterable
from pathlib import Path

import msgspec

from pengrade.classroom.feedback.names import page_name
from pengrade.classroom.intake.lms_names import read_name
from pengrade.classroom.lms.grades import Grade
from pengrade.system.zips import zip_bytes

# A page's files in the zip, by name. None of them if the LMS could not deliver it.
Packer = Callable[[Grade, str], dict[str, bytes]]


def write_feedback_zip(
    path: Path, grades: Iterable[Grade], page: Callable[[Grade], str], pack: Packer
) -> list[str]:
    """Write the zip, and return the file names of the submissions that it has nothing for."""
    left_out = []
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for grade in grades:
            files = pack(grade, page(grade))
            for name, content in files.items():
                archive.writestr(name, content)
            if not files:
                left_out.append(grade.handin.file)
    return left_out


def pack_plainly(grade: Grade, page: str) -> dict[str, bytes]:
    return {page_name(grade.handin): page.encode()}


def pack_for_moodle(grade: Grade, page: str) -> dict[str, bytes]:
    """Moodle splits a name at underscores, reads the second part as the id, and skips dot files."""
    students, file = [person.student for person in grade.people], page_name(grade.handin)
    if students and grade.handin.lms == "moodle":
        # For a team, that id is the group's.
        students, file = list(grade.handin.students), "feedback.html"
    files = {}
    for student in students:
        name = " ".join(re.findall(r"[^\W_]+", student.name[:50])) or "Participant"
        files[f"{name}_{student.id}_assignsubmission_file_{file}"] = page.encode()
    return files


def pack_for_canvas(grade: Grade, page: str) -> dict[str, bytes]:
    """Canvas gives an upload the name of the file that it answers, so it must open as that type."""
    name = grade.handin.file
    named = read_name(name) if grade.handin.lms == "canvas" else None
    if named is None or not named.attachment:
        return {}
    match name.rpartition(".")[2].lower():
        case "ipynb":
            return {name: _notebook_showing(page)}
        case "zip":
            return {name: zip_bytes({"feedback.html": page.encode()})}
        case "html" | "htm":
            return {name: page.encode()}
    return {}


def _notebook_showing(page: str) -> bytes:
    output = {"output_type": "display_data", "data": {"text/html": page}, "metadata": {}}
    cell = {
        "cell_type": "code",
        "id": "feedback",
        "metadata": {"editable": False},
        "source": "# Your feedback is below. Running this cell would clear it.",
        "execution_count": None,
        "outputs": [output],
    }
    # Without a kernel's name, Jupyter would open on a dialog.
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    notebook = {"cells": [cell], "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return msgspec.json.encode(notebook)
