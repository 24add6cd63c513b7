"""The class list: Canvas's gradebook export, Moodle's grading worksheet, or any table of ids."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pengrade.classroom.roster.spreadsheet import Row, Sheet, folded, read_sheet
from pengrade.errors import PengradeError
from pengrade.records import Student

# Headings as `folded` gives them, the likeliest first.
_IDS = (
    *("id", "studentid", "sid", "sisuserid", "idnumber", "studentnumber", "studentno", "userid"),
    *("canvasid", "canvasuserid", "participantid", "identifier", "matrikelnummer"),
    *("sisloginid", "loginid", "login", "username", "netid"),
)
_EMAILS = ("email", "emailaddress", "emailadresse", "studentemail", "mail")
_NAMES = ("name", "fullname", "student", "studentname", "vollständigername", "nomcomplet")
_FIRST_NAMES = ("firstname", "givenname", "first")
_LAST_NAMES = ("lastname", "surname", "familyname", "last")
_GROUPS = ("group", "groupname", "team", "gruppe", "groupe", "grupo")
_FILES = ("file", "filename")
_KEYS = {*_IDS, *_EMAILS, *_FILES}
_KNOWN = {*_KEYS, *_NAMES, *_FIRST_NAMES, *_LAST_NAMES, *_GROUPS}

_MOODLE_IDENTIFIER = re.compile(r"\D+(\d+)")


@dataclass(frozen=True, eq=False)
class Person:
    row: Row
    name: str
    email: str
    # Canvas's user id or Moodle's participant id, on that LMS's own sheet.
    lms_id: str
    # The institution's ids and logins.
    ids: tuple[str, ...]
    group: str
    # The file that the roster gives to this person.
    file: str

    @property
    def student(self) -> Student:
        return Student(self.lms_id or next(iter(self.ids), ""), self.name, self.email)

    @property
    def keys(self) -> list[str]:
        """Everything that another list may know this person by."""
        return [self.lms_id, *self.ids, self.email]


@dataclass(frozen=True)
class Roster:
    lms: Literal["", "canvas", "moodle"]
    sheet: Sheet
    people: tuple[Person, ...]


def read_roster(path: Path) -> Roster:
    sheet = read_sheet(path, _header_score)
    if sheet is None:
        raise PengradeError(
            f"{path} has no column of ids. Use Canvas's gradebook export, Moodle's grading "
            "worksheet, or a CSV with a column headed ID, SID, Login, Email or File."
        )
    lms = _whose_sheet(sheet)
    people = _people(sheet, lms)
    if not people:
        raise PengradeError(f"{path} lists no students.")
    return Roster(lms, sheet, people)


def moodle_time_columns(header: Sequence[str]) -> list[int]:
    """The places of "Last modified (submission)" and "Last modified (grade)", in any language."""
    found = [re.fullmatch(r"(.+?)\s*[(（]\D+[)）]", heading.strip()) for heading in header]
    stems = [match[1].casefold() if match else "" for match in found]
    counts = Counter(stems)
    return [place for place, stem in enumerate(stems) if stem and counts[stem] == 2][-2:]


def _header_score(cells: Sequence[str]) -> int:
    headings = set(map(folded, cells))
    usable = headings & _KEYS or (len(cells) > 5 and moodle_time_columns(cells))
    return 1 + len(headings & _KNOWN) if usable else 0


def _whose_sheet(sheet: Sheet) -> Literal["", "canvas", "moodle"]:
    headings = set(map(folded, sheet.header))
    if {"identifier", "grade"} <= headings or moodle_time_columns(sheet.header):
        column = sheet.column("identifier") or 0
        if any(_MOODLE_IDENTIFIER.fullmatch(row.text(column)) for row in sheet.rows):
            return "moodle"
    named = headings & {"student", "lastname"}
    return "canvas" if named and {"id", "section"} <= headings else ""


def _people(sheet: Sheet, lms: str) -> tuple[Person, ...]:
    own = {"canvas": sheet.column("id"), "moodle": sheet.column("identifier") or 0}.get(lms)
    others = [place for name in _IDS if (place := sheet.column(name)) not in (None, own)]
    name, first, last, email, group, file = (
        sheet.column(*names)
        for names in (_NAMES, _FIRST_NAMES, _LAST_NAMES, _EMAILS, _GROUPS, _FILES)
    )
    people: dict[str, Person] = {}
    for row in sheet.rows:
        lms_id = _id(sheet, row, own)
        if lms == "moodle":
            lms_id = match[1] if (match := _MOODLE_IDENTIFIER.fullmatch(lms_id)) else ""
        person = Person(
            row,
            name=row.text(name) or f"{row.text(first)} {row.text(last)}".strip(),
            email=row.text(email),
            lms_id=lms_id,
            ids=tuple(filter(None, (_id(sheet, row, place) for place in others))),
            group=row.text(group),
            file=row.text(file),
        )
        if any("\n" in text for text in (person.name, person.email, *person.ids)):
            raise PengradeError(f"{sheet.path}, line {row.line} has a quote that is never closed.")
        key = person.student.key or person.file
        if not key or (lms == "canvas" and person.name == "Student, Test"):
            continue
        # One person may be listed twice, as in two sections.
        earlier = people.setdefault(key, person)
        if folded(earlier.name) != folded(person.name):
            raise PengradeError(
                f"{sheet.path} gives {key} to two people, on lines {earlier.row.line} and "
                f"{row.line}. Correct one of them."
            )
    return tuple(people.values())


def _id(sheet: Sheet, row: Row, column: int | None) -> str:
    # People write '007 or ="007" to make a spreadsheet keep the zeros.
    text = re.sub(r"""^'|^="(.*)"$""", r"\1", row.text(column))
    if re.fullmatch(r"\d[.,]\d+[eE]\+\d+", text):
        raise PengradeError(
            f"{sheet.path}, line {row.line}: a spreadsheet has rounded an id to {text}. "
            "Download the file again, or format that column as text."
        )
    return re.sub(r"^(\d+)[.,]00?$", r"\1", text)
