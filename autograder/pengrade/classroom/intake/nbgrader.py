"""nbgrader's folder of collected work: `submitted/<student>/<assignment>/<notebook>.ipynb`."""

import re
from datetime import UTC, datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pengrade.classroom.intake.parcels import Parcel
from pengrade.classroom.intake.tree import File, Folder, Node
from pengrade.classroom.intake.zips import read
from pengrade.errors import UngradableError
from pengrade.records import FormerHandout, Handin, Student

_TIMESTAMP = "timestamp.txt"
_TIME = re.compile(r"(\d{4}-\d\d-\d\d[ T][\d:.]+(?:Z|[+-][\d:]+)?)\s*(\S*)")


def collected(level: list[Node], handout: FormerHandout) -> list[Parcel]:
    """A parcel for each student who has this assignment. None unless the folders are nbgrader's."""
    # A course's root also holds the source, and graded copies of the students' work.
    if submitted := next((each for each in _folders(level) if each.name == "submitted"), None):
        level = submitted.children()
    students = {student.name: _folders(student.children()) for student in _folders(level)}
    every = [folder for folders in students.values() for folder in folders]
    names = {folder.name for folder in every if _file(folder, handout.notebook)}
    if any(folder.name == handout.assignment for folder in every):
        assignment = handout.assignment
    elif len(names) == 1 and any(_file(folder, _TIMESTAMP) for folder in every):
        # The source was imported from a folder of another name.
        (assignment,) = names
    else:
        return []
    others = (_TIMESTAMP, *handout.siblings)
    parcels = [
        Parcel(
            Handin(name, students=(Student(name),), submitted_at=_time(folder)),
            tuple(node for node in folder.children() if node.name not in others),
        )
        for name, folders in students.items()
        for folder in folders
        if folder.name == assignment
    ]
    # Among loose notebooks, such a folder is only how one student packed their work.
    is_mixed = any(node.name.lower().endswith((".ipynb", ".zip")) for node in level) or any(
        node.name.lower().endswith((".ipynb", ".zip"))
        for student in _folders(level)
        if assignment not in (folder.name for folder in students[student.name])
        for node in student.children()
    )
    return parcels if submitted or not is_mixed else []


def _folders(level: list[Node]) -> list[Folder]:
    return [node for node in level if isinstance(node, Folder)]


def _file(folder: Folder, name: str) -> File | None:
    return next((n for n in folder.children() if isinstance(n, File) and n.name == name), None)


def _time(folder: Folder) -> str:
    """Empty where it cannot be told. A time with no zone is in UTC, as in nbgrader."""
    file = _file(folder, _TIMESTAMP)
    try:
        found = file and _TIME.fullmatch(read(file, 200).decode("utf-8-sig").strip())
        if not found:
            return ""
        moment = datetime.fromisoformat(found[1])
        zone = moment.tzinfo or (ZoneInfo(found[2]) if found[2] else UTC)
    except (UngradableError, ValueError, ZoneInfoNotFoundError, OSError):
        return ""
    return moment.replace(tzinfo=zone).isoformat(timespec="seconds")
