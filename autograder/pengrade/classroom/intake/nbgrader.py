"""nbgrader's folder of collected work: `submitted/<student>/<assignment>/<notebook>.ipynb`."""

import re
from datetime import UTC, datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pengrade.classroom.intake.parcels import WORK_SUFFIXES, Parcel, holding
from pengrade.classroom.intake.tree import File, Folder, Node, Special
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
    # Elsewhere, a folder with the assignment's name is only how one student packed their work.
    is_stamped = any(_file(folder, _TIMESTAMP) for folder in every)
    has_loose_work = any(
        node.name.lower().endswith(WORK_SUFFIXES)
        for node in (*level, *(node for student in _folders(level) for node in student.children()))
    )
    all_have_it = all(handout.assignment in (f.name for f in own) for own in students.values())
    if has_loose_work or not (is_stamped or all_have_it):
        return []
    names = {folder.name for folder in every if _file(folder, handout.notebook)}
    if any(folder.name == handout.assignment for folder in every):
        assignment = handout.assignment
    elif len(names) == 1:
        # The source was imported from a folder of another name.
        (assignment,) = names
    else:
        return []
    return [
        Parcel(
            Handin(name, students=(Student(name),), submitted_at=_time(folder)),
            _work_in(folder, handout),
        )
        for name, folders in students.items()
        for folder in folders
        if folder.name == assignment
    ]


def _work_in(folder: Folder, handout: FormerHandout) -> tuple[Node, ...]:
    """Without the assignment's other notebooks, each of which is a homework of its own."""
    nodes = [n for n in folder.children() if n.name not in (_TIMESTAMP, *handout.siblings)]
    stem = handout.notebook.removesuffix("ipynb")
    if holding(nodes, WORK_SUFFIXES) or any(node.name.startswith(stem) for node in nodes):
        return tuple(nodes)
    siblings = ", ".join(name for name in handout.siblings if _file(folder, name))
    cause = f"{handout.notebook} was not handed in{siblings and ', only '}{siblings}."
    return *nodes, Special(handout.notebook, cause)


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
