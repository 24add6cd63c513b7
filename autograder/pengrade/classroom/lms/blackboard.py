"""Blackboard Learn: "Assignment File Download", and the Grade Center's offline sheet both ways."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from itertools import takewhile
from pathlib import Path

from pengrade.classroom.lms.assignments import Assignment, find_assignment, unknown_assignment
from pengrade.classroom.lms.directory import Directory
from pengrade.classroom.lms.grades import Grade, Target, Upload
from pengrade.classroom.lms.people import Columns, Person, Roster
from pengrade.classroom.lms.source import Listing, Lms, Named, Reading
from pengrade.errors import PengradeError, UngradableError
from pengrade.records import Handin, Student
from pengrade.system.advice import AS_ROSTER
from pengrade.system.sheets import Sheet, Verbatim, number, write_csv, write_tabbed

# The stem is the assignment's title and the username. Either may hold underscores.
_NAME = re.compile(
    r"(?si)(?P<stem>.+?_.+?)_(?:attempt|poging|intento|tentativ[aeo]|versuch|forsøg|forsøk|försök)_"
    r"(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<original>.+)|\.txt)"
)
_RECEIPT = re.compile(r"[^:\n]+: *(?P<name>.*?) *\((?P<user>[^()\n]+)\)\s*$", re.MULTILINE)
# As in `Quiz 3 [Total Pts: 10 Score] |664617`.
_HEADING = re.compile(r"(?s)(?P<title>.*?)\s*(?:\[(?P<details>[^\[\]]*)\])?\s*\|\s*\d+")
_NOT_IN_POINTS = re.compile(r"(?i)percentage|letter|text|complete")
# After the last name and the first, in any language.
_USERNAME_COLUMN = 2


class Blackboard(Lms):
    name = "blackboard"
    title = "Blackboard"
    grades_go_to = "Grade Center > Work Offline > Upload"

    def read_names(self, listing: Listing) -> Reading:
        found = {name: match for name in listing.names if (match := _read_name(name))}
        receipts = {name: match["stem"] for name, match in found.items() if not match["original"]}
        students = _students({match["stem"] for match in found.values()}, receipts, listing)
        attempts = {(each["stem"], each["time"]) for each in found.values() if each["original"]}
        # A receipt alone is an attempt with no files, which a person should see.
        paperwork = {name for name in receipts if found[name].group("stem", "time") in attempts}
        named = {
            name: Named(
                Handin(name, "blackboard", (students[match["stem"]],), submitted_at=_time(match)),
                (match["original"] or "receipt.txt",),
            )
            for name, match in found.items()
            if name not in paperwork
        }
        return Reading(named, paperwork)

    def is_header(self, cells: Sequence[str]) -> bool:
        return any(_HEADING.fullmatch(cell.strip()) and "[" in cell for cell in cells[1:])

    def columns(self, sheet: Sheet, usual: Columns) -> Columns | None:
        own = sheet.column("username")
        if not self.is_header(sheet.header) and None in (own, sheet.column("lastaccess")):
            return None
        if own is None:
            if len(sheet.header) <= _USERNAME_COLUMN + 1:
                return None
            own = _USERNAME_COLUMN
            usual = replace(usual, ids=(own, *usual.ids), name=None, last_name=0, first_name=1)
        return replace(usual, lms_id=own)

    def owners(self, handin: Handin, directory: Directory) -> list[Person]:
        [student], match = handin.students, _read_name(handin.file)
        readings = [student.id]
        if match and not student.name:
            # With no receipt, the username may begin earlier than it seemed to.
            readings = [end for end in _endings(match["stem"]) if len(end) >= len(student.id)]
        index = directory.by_lms_id if directory.roster.lms == self.name else directory.by_id
        for reading in readings:
            if found := index.only(reading) or directory.teams.members(reading):
                return found
        return []

    def upload(self, grades: Sequence[Grade], target: Target, roster: Roster | None) -> Upload:
        """The one assignment's column, for the students with a score."""
        if roster is None or roster.lms != self.name or not _assignments(roster):
            raise PengradeError(
                "Blackboard takes grades under the heading that it gave the assignment. In the "
                f"Grade Center, choose Work Offline > Download, and give that file {AS_ROSTER}."
            )
        found, sheet = _assignment(roster, target), roster.sheet
        upload = Upload(notes=[f"The column is Blackboard's {found.heading}."])
        upload.scale(target.possible, found.points)
        who = list(range(_assignments(roster)[0].column))
        comments = _comment_columns(sheet, found)
        upload.rows = [[Verbatim(sheet.header[each]) for each in (*who, found.column, *comments)]]
        for person, grade in upload.by_person(grades, roster).items():
            cells = person.row.cells
            if grade.excused:
                upload.leave_excusal(grade, "In the Grade Center, choose Exempt Grade for them.")
                continue
            said: list[str] = [Verbatim(cells[each]) for each in comments]
            if said and (notes := upload.comment(grade, said[0])) != said[0]:
                said[:2] = notes, "HTML"
            upload.rows.append([*(cells[each] for each in who), upload.score(grade), *said])
            upload.count += 1
        return upload

    def write(self, upload: Upload, path: Path) -> None:
        (write_tabbed if ".xls" in path.name.lower() else write_csv)(path, upload.rows)

    def points(self, roster: Roster, target: Target) -> float | None:
        return _assignment(roster, target).points


def _read_name(name: str) -> re.Match[str] | None:
    match = _NAME.fullmatch(name) if name.count("-") >= 5 else None
    return match if match and _time(match) else None


def _time(match: re.Match[str]) -> str:
    year, month, day, hour, minute, second = map(int, match["time"].split("-"))
    try:
        return datetime(year, month, day, hour, minute, second).isoformat()
    except ValueError:
        return ""


def _endings(stem: str) -> list[str]:
    """What may follow the title, the longest first."""
    return [stem[found.end() :] for found in re.finditer("_(?=.)", stem)]


def _students(stems: set[str], receipts: dict[str, str], listing: Listing) -> dict[str, Student]:
    students: dict[str, Student] = {}
    for name, stem in receipts.items():
        student = students.get(stem) or _read_receipt(name, listing)
        if student and student.id.casefold() in _endings(stem.casefold()):
            students[stem] = student
    # With no receipt, the title is what the others' receipts show, or else what all names share.
    titles = {stem[: -len(student.id)] for stem, student in students.items()}
    titles = titles or {_shared_start(stems)}
    for stem in stems - students.keys():
        title = max((each for each in titles if stem.startswith(each)), key=len, default="")
        students[stem] = Student(stem.removeprefix(title) if title else _endings(stem)[-1])
    return students


def _shared_start(stems: set[str]) -> str:
    places = zip(*(stem.split("_")[:-1] for stem in stems), strict=False)
    return "".join(f"{words[0]}_" for words in takewhile(lambda each: len(set(each)) == 1, places))


def _read_receipt(name: str, listing: Listing) -> Student | None:
    """From its first line alone, since the student writes what comes later."""
    try:
        first_line = listing.read(name)[:1000].decode(errors="replace").partition("\n")[0]
    except UngradableError:
        return None
    found = _RECEIPT.match(first_line)
    return Student(found["user"], found["name"] or found["user"]) if found else None


def _assignments(roster: Roster) -> list[Assignment]:
    assignments = []
    for column, heading in enumerate(roster.sheet.header):
        if found := _HEADING.fullmatch(heading):
            points = re.search(r"\d+(?:[.,]\d+)*", found["details"] or "")
            worth = number(re.sub(r",(?=\d{3}\b)", "", points[0])) if points else None
            assignments.append(Assignment(column, heading, found["title"], worth))
    return assignments


def _assignment(roster: Roster, target: Target) -> Assignment:
    # Totals, which Blackboard works out itself, are worth "up to" their points.
    choices = [each for each in _assignments(roster) if ": up to " not in each.heading]
    found = find_assignment(roster, choices, target)
    if found is None:
        raise unknown_assignment(roster, choices, target.homework)
    if shown := _NOT_IN_POINTS.search(found.heading.removeprefix(found.title)):
        raise PengradeError(
            f"Blackboard shows {found.title} as {shown[0]}, so it might misread points. Set that "
            "column's Primary Display to Score, then download the sheet again."
        )
    return found


def _comment_columns(sheet: Sheet, found: Assignment) -> list[int]:
    """Grading Notes, Feedback to Learner and their formats, if they were downloaded with it."""
    if sheet.column("gradingnotes") != found.column + 1 or not sheet.column("notesformat"):
        return []
    return list(range(found.column + 1, min(found.column + 5, len(sheet.header))))
