"""Read the class list: an LMS's own sheet, or any table of ids."""

import re
from collections.abc import Sequence
from pathlib import Path

from pengrade.classroom.lms.people import Columns, Person, Roster
from pengrade.classroom.lms.registry import SOURCE_BY_NAME
from pengrade.classroom.lms.source import Source
from pengrade.errors import PengradeError
from pengrade.system.sheets import Row, Sheet, folded, parse_sheet, sheet_bytes

# Headings as `folded` gives them, the likeliest first.
_IDS = (
    *("id", "studentid", "sid", "sisuserid", "orgdefinedid", "idnumber", "studentnumber"),
    *("studentno", "userid", "canvasid", "canvasuserid", "participantid", "identifier"),
    *("matrikelnummer", "sisloginid", "loginid", "login", "username", "netid"),
    *("githubusername", "githublogin", "github"),
)
_EMAILS = ("email", "emailaddress", "emailadresse", "studentemail", "mail")
_NAMES = ("name", "fullname", "student", "studentname", "vollständigername", "nomcomplet")
_FIRST_NAMES = ("firstname", "givenname", "first")
_LAST_NAMES = ("lastname", "surname", "familyname", "last")
_GROUPS = (
    *("group", "groupname", "team", "teamname", "gruppe", "groupe", "grupo", "groep", "gruppo"),
    *("grupp", "grupa", "grup", "ryhmä", "skupina", "csoport", "группа", "група", "ομάδα"),
    *("グループ", "小组", "群組", "그룹", "모둠", "קבוצה", "مجموعة"),
)
_FILES = ("file", "filename")
_TIMES = (
    *("lastmodifiedsubmission", "submittedat", "submitted", "submissiontime", "submitteddate"),
    "submissiondate",
)
# What stands where an id would in a row that sums the class up.
_FOOTERS = ("", "total", "totals", "sum", "average", "count")
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+")
_KEYS = {*_IDS, *_EMAILS, *_FILES}
_KNOWN = {*_KEYS, *_NAMES, *_FIRST_NAMES, *_LAST_NAMES, *_GROUPS}


def read_roster(path: Path) -> Roster:
    return parse_roster(path, sheet_bytes(path))


def parse_roster(path: Path, data: bytes) -> Roster:
    """`path` only names the file in messages."""
    sheet = parse_sheet(path, data, _header_score)
    if sheet is None:
        raise PengradeError(
            f"{path} has no column of ids. Use the sheet of grades that your LMS exports, or a "
            "CSV with a column headed ID, SID, Login, Email or File."
        )
    source, columns = _whose_sheet(sheet)
    people = _people(sheet, source, columns)
    if not people:
        raise PengradeError(f"{path} lists no students.")
    has_groups = any(person.group for person in people)
    return Roster(source.name if source else "", sheet, people, has_groups, columns.time)


def _header_score(cells: Sequence[str]) -> int:
    headings = set(map(folded, cells))
    usable = headings & _KEYS or any(each.is_header(cells) for each in SOURCE_BY_NAME.values())
    return 1 + len(headings & _KNOWN) if usable else 0


def _whose_sheet(sheet: Sheet) -> tuple[Source | None, Columns]:
    email = sheet.column(*_EMAILS)
    usual = Columns(
        ids=tuple(place for name in _IDS if (place := sheet.column(name)) is not None),
        name=sheet.column(*_NAMES),
        first_name=sheet.column(*_FIRST_NAMES),
        last_name=sheet.column(*_LAST_NAMES),
        email=_column_of_emails(sheet) if email is None else email,
        group=sheet.column(*_GROUPS),
        file=sheet.column(*_FILES),
        time=sheet.column(*_TIMES),
    )
    for source in SOURCE_BY_NAME.values():
        if columns := source.columns(sheet, usual):
            return source, columns
    return None, usual


def _column_of_emails(sheet: Sheet) -> int | None:
    """Under a heading in any language: everyone has an address there, and no two share one."""
    for column in range(len(sheet.header)):
        texts = {row.text(column) for row in sheet.rows}
        if len(texts) == len(sheet.rows) and all(map(_EMAIL.fullmatch, texts)):
            return column
    return None


def _people(sheet: Sheet, source: Source | None, columns: Columns) -> tuple[Person, ...]:
    people: dict[str, Person] = {}
    for row in sheet.rows:
        if source and not source.is_student(sheet, row):
            continue
        person = _person(sheet, row, source, columns)
        key = person.student.key or person.file
        if not key or (folded(key) in _FOOTERS and not (person.name or person.email)):
            continue
        # One person may be listed twice, as in two sections.
        earlier = people.setdefault(key, person)
        if folded(earlier.name) != folded(person.name):
            raise PengradeError(
                f"{sheet.path} gives {key} to two people, on lines {earlier.row.line} and "
                f"{row.line}. Correct one of them."
            )
    return tuple(people.values())


def _person(sheet: Sheet, row: Row, source: Source | None, columns: Columns) -> Person:
    name = row.text(columns.name) or f"{row.text(columns.first_name)} {row.text(columns.last_name)}"
    return Person(
        row,
        name=" ".join(name.split()),
        email=row.text(columns.email),
        lms_id=source.lms_id(_id(sheet, row, columns.lms_id)) if source else "",
        ids=tuple(filter(None, (_id(sheet, row, place) for place in columns.ids))),
        group=row.text(columns.group),
        file=row.text(columns.file),
    )


def _id(sheet: Sheet, row: Row, column: int | None) -> str:
    # People write '007 or ="007" to make a spreadsheet keep the zeros, and Brightspace #007.
    text = re.sub(r"""^['#]|^="(.*)"$""", r"\1", row.text(column))
    if re.search(r"[\r\n]", text):
        raise PengradeError(f"{sheet.path}, line {row.line}: an id has a line break in it.")
    if re.fullmatch(r"\d[.,]\d+[eE]\+\d+", text):
        raise PengradeError(
            f"{sheet.path}, line {row.line}: a spreadsheet has rounded an id to {text}. "
            "Download the file again, or format that column as text."
        )
    return re.sub(r"^(\d+)[.,]00?$", r"\1", text)
