"""Who handed a file in, from the name that Canvas or Moodle gave it."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from pengrade.records import Student

OTTER_EXPORT_TIME = re.compile(r"_\d{4}_\d\d_\d\dT\d\d_\d\d_\d\d_\d+")

_CANVAS = re.compile(
    r"(?s)(?P<name>.*?)(?P<late>_LATE|_late)?_(?P<user>\d+)_"
    r"(?:(?P<file>\d+)_(?P<original>.+)|(?:text|link)\.html)"
)
_CANVAS_ANONYMOUS = re.compile(
    r"(?s)(?P<name>)(?P<late>LATE_)?(?P<user>anon_[A-Za-z0-9]{5})_"
    r"(?:(?P<file>\d+)_(?P<original>.+)|(?:text|link)\.html)"
)
_MOODLE = re.compile(
    r"(?s)(?P<name>.*?)_(?P<user>\d+)_assignsubmission_[a-z0-9]+(?:_(?P<original>.*))?"
)
# What would be Canvas's two ids, but is a date, or a date and a time.
_DATE = re.compile(
    r"(19|20)\d\d_\d\d?_|\d\d?_\d\d?_(20)?\d\d(\D|$)|20\d\d[01]\d[0-3]\d_(\d{4}|\d{6})_"
)


@dataclass(frozen=True, slots=True)
class LmsName:
    lms: Literal["canvas", "moodle"]
    student: Student
    late: bool
    # What the student called the file. Empty for Moodle's folder of one student's files.
    original: str
    # Canvas's id for the file.
    attachment: str = ""


def read_name(name: str) -> LmsName | None:
    """What one name says, if it has the form that an LMS gives."""
    moodle = _MOODLE.fullmatch(name)
    # A student chooses the end of a Canvas name, so the form that fits first wins.
    if moodle and not _CANVAS.fullmatch(moodle["name"] + "_"):
        student = Student(moodle["user"], moodle["name"])
        return LmsName("moodle", student, False, moodle["original"] or "")
    canvas = _CANVAS_ANONYMOUS.fullmatch(name) or _CANVAS.fullmatch(name)
    if not canvas or _DATE.match(name, canvas.start("user")):
        return None
    export_time = OTTER_EXPORT_TIME.search(name)
    original = canvas["original"] or name[-len("text.html") :]
    if export_time and export_time.start() < len(name) - len(original):
        return None
    student = Student(canvas["user"], canvas["name"])
    return LmsName("canvas", student, bool(canvas["late"]), original, canvas["file"] or "")


def read_names(names: Collection[str], work: Collection[str]) -> dict[str, LmsName]:
    """Those of a folder's names that an LMS gave. `work` names its notebooks, zips and folders.

    Students type names of Canvas's form too (`hw_2_1_final.ipynb`), so that form counts only where
    the folder as a whole looks like a download.
    """
    read = {name: found for name in names if (found := read_name(name))}
    by_user: dict[str, dict[str, LmsName]] = defaultdict(dict)
    for name, found in read.items():
        if found.lms == "canvas":
            by_user[found.student.id][name] = found
    plausible = [files for files in by_user.values() if _one_canvas_user(files.values())]
    if len(plausible) == 1:
        matching = sum(name in work for name in plausible[0])
        if matching > 2 or len(work) - matching > 1:
            plausible = []
    moodle = {name: found for name, found in read.items() if found.lms == "moodle"}
    return moodle | {name: found for files in plausible for name, found in files.items()}


def _one_canvas_user(files: Collection[LmsName]) -> bool:
    """Canvas gives a user one name, and each file an id of its own."""
    # After a name that ends in a number, such as team_1, the file's id comes one place later.
    ids = Counter(each.attachment for each in files if not re.match(r"\d+_", each.original))
    return len({each.student.name for each in files}) == 1 and max(ids.values(), default=1) == 1
