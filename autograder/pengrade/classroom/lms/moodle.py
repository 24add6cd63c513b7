"""Moodle: "Download all submissions", the offline grading worksheet, and feedback files."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from pengrade.classroom.lms.directory import Directory, name_key, name_words
from pengrade.classroom.lms.grades import Grade, Target, Upload
from pengrade.classroom.lms.people import Columns, Person, Roster
from pengrade.classroom.lms.source import Listing, Lms, Named, Reading
from pengrade.errors import PengradeError
from pengrade.records import Handin, Student
from pengrade.system.advice import AS_ROSTER
from pengrade.system.sheets import Row, Sheet, Verbatim, number

_NAME = re.compile(
    r"(?s)(?P<name>.*?)_(?:(?P<user>\d*)_)?assignsubmission_[a-z0-9]+(?:_(?P<original>.*))?"
)
# Stands for the team of all who are in no other, whose folder has no id.
_DEFAULT_GROUP = "0"
_IDENTIFIER = re.compile(r"(\D+)(\d+)")
# Moodle skips a row whose grade it has touched since this time, as any upload does.
_NEVER_STALE = "2037-12-31 23:59"
_CALLS_A_FUNCTION = re.compile(r"(?s)\s*(?:[=@]|[+-].*[(|!])")


class Moodle(Lms):
    name = "moodle"
    title = "Moodle"
    grades_go_to = "Upload grading worksheet"
    feedback_goes_to = "Upload multiple feedback files in a zip"

    def read_names(self, listing: Listing) -> Reading:
        named = {}
        for name in listing.names:
            found = _NAME.fullmatch(name)
            # After two ids of Canvas's, the rest is only what a student called their file.
            if found and not re.search(r"_\d+_\d+_", found["name"] + "_"):
                student = Student(found["user"] or _DEFAULT_GROUP, found["name"])
                originals = (found["original"],) if found["original"] else ()
                named[name] = Named(Handin(name, "moodle", (student,)), originals)
        return Reading(named)

    def is_header(self, cells: Sequence[str]) -> bool:
        return len(cells) > 5 and bool(_time_columns(cells))

    def columns(self, sheet: Sheet, usual: Columns) -> Columns | None:
        times, own = _time_columns(sheet.header), sheet.column("identifier") or 0
        if None in (sheet.column("identifier"), sheet.column("grade")) and not times:
            return None
        if not (rows := _participants(sheet)):
            return None
        is_name = own + 1 not in (*usual.ids, usual.email) and _are_names(rows, own + 1)
        return replace(
            usual,
            lms_id=own,
            ids=tuple(column for column in usual.ids if column != own),
            name=usual.name or (own + 1 if is_name else None),
            time=times[0] if times else usual.time,
        )

    def is_student(self, sheet: Sheet, row: Row) -> bool:
        return bool(_identifier(sheet, row))

    def lms_id(self, cell: str) -> str:
        return re.sub(r"\D", "", cell)

    def owners(self, handin: Handin, directory: Directory) -> list[Person]:
        """A team's folder has the group's id, which may be a participant's, so names count."""
        [student], roster = handin.students, directory.roster
        if student.name in directory.teams:
            return directory.teams.members(student.name)
        people = directory.by_number_in(self.name).only(student.id)
        if roster.lms != self.name:
            # Another list's numbers are not Moodle's, unless its heading or the name says so.
            is_moodles = roster.sheet.column("identifier", "participantid") is not None
            named = (each for each in people if each.name or is_moodles)
            return [each for each in named if _is_in(each.name, student.name)]
        if people and name_key(people[0].name) == name_key(student.name):
            return people
        # Under a heading in any language, the team's name is somewhere before the grade.
        for column in range(2, 2 if roster.has_groups else min(len(roster.sheet.header), 12)):
            if student.name in directory.teams_in(column):
                return directory.teams_in(column).members(student.name)
        return [each for each in people if _is_folder_of(each, student.name, roster.sheet)]

    def upload(self, grades: Sequence[Grade], target: Target, roster: Roster | None) -> Upload:
        """The whole worksheet, so that no grade or comment is lost."""
        if roster is None or roster.lms != self.name:
            raise PengradeError(
                "Moodle takes grades in its own worksheet. On the assignment's Submissions page, "
                f'choose "Download grading worksheet", and give that file {AS_ROSTER}.'
            )
        upload = Upload(rows=[list(map(Verbatim, roster.sheet.header))])
        grade_column, maximum = _grade_column(roster)
        modified, comments = _feedback_columns(roster.sheet)
        upload.scale(target.possible, maximum)
        by_person = upload.by_person(grades, roster)
        for person in roster.people:
            cells = [_as_it_was(cell, at == comments) for at, cell in enumerate(person.row.cells)]
            upload.rows.append(cells)
            if not (grade := by_person.get(person)):
                continue
            if grade.excused:
                upload.leave_excusal(grade, "In Moodle's gradebook, tick Excluded for them.")
            elif maximum is not None and float(upload.score(grade)) > maximum:
                upload.left_out.append(f"{grade.label}: Moodle takes no grade above {maximum:g}.")
                continue
            else:
                cells[grade_column] = upload.score(grade)
                upload.count += 1
                if modified is not None:
                    cells[modified] = _NEVER_STALE
            if comments is not None:
                cells[comments] = upload.comment(grade, cells[comments])
        upload.notes.append(
            "For these students, it replaces any grade or comment that was entered in Moodle "
            "after the worksheet was downloaded. Moodle lists each change before it saves."
        )
        return upload

    def points(self, roster: Roster, target: Target) -> float | None:
        return _grade_column(roster)[1]

    def feedback_name(self, grade: Grade) -> str:
        """Moodle splits a name at underscores, and takes the second part as the id."""
        if grade.handin and grade.handin.lms == self.name:
            # For a team, that id is the group's.
            student = grade.handin.students[0]
        elif grade.person and not grade.person.group:
            student = grade.person.student
        else:
            return ""
        if student.id == _DEFAULT_GROUP:
            return ""
        name = " ".join(re.findall(r"[^\W_]+", student.name[:50])) or "Participant"
        return f"{name}_{student.id}_assignsubmission_file_feedback.html"


def _time_columns(header: Sequence[str]) -> list[int]:
    """The places of "Last modified (submission)" and "Last modified (grade)", in any language."""
    found = [re.fullmatch(r"(.+?)\s*[(（]\D+[)）]", heading.strip()) for heading in header]
    stems = [match[1].casefold() if match else "" for match in found]
    counts = Counter(stems)
    return [place for place, stem in enumerate(stems) if stem and counts[stem] == 2][-2:]


def _identifier(sheet: Sheet, row: Row) -> re.Match[str] | None:
    return _IDENTIFIER.fullmatch(row.text(sheet.column("identifier") or 0))


def _participants(sheet: Sheet) -> list[Row]:
    return [row for row in sheet.rows if _identifier(sheet, row)]


def _are_names(rows: list[Row], column: int) -> bool:
    """Names follow the identifier. Under blind marking the status does, which has few values."""
    texts = [row.text(column) for row in rows if column < len(row.cells)]
    statuses = any(" - " in text for text in texts)
    return len(set(texts)) * 2 > len(rows) and not statuses


def _is_in(name: str, folder: str) -> bool:
    return all(word in name_key(folder) for word in name_words(name))


def _is_folder_of(person: Person, folder: str, sheet: Sheet) -> bool:
    """By their name, perhaps beside a group or login, or else by the word for "participant"."""
    identifier = _identifier(sheet, person.row)
    blind = bool(identifier and name_key(folder).endswith(name_key(identifier[1])))
    named = blind or (bool(person.name) and _is_in(person.name, folder))
    return named and name_key(folder).startswith(name_key(person.group))


def _as_it_was(cell: str, is_read_back: bool) -> str:
    """Students write some cells, such as online text, and none may run in a spreadsheet."""
    return Verbatim(cell) if is_read_back or not _CALLS_A_FUNCTION.match(cell) else cell


def _feedback_columns(sheet: Sheet) -> tuple[int | None, int | None]:
    """The places of "Last modified (grade)" and of "Feedback comments", which follows it."""
    if (modified := sheet.column("lastmodifiedgrade")) or not (
        times := _time_columns(sheet.header)
    ):
        return modified, sheet.column("feedbackcomments")
    return times[1], times[1] + 1 if times[1] + 1 < len(sheet.header) else None


def _grade_column(roster: Roster) -> tuple[int, float | None]:
    """Its place, and the most that it may hold."""
    sheet = roster.sheet
    grade, maximum = sheet.column("grade"), sheet.column("maximumgrade")
    if grade is None:
        # In any language, the maximum is the last column of one number, and follows the grade.
        places = range((roster.time_column or len(sheet.header)) - 1, 1, -1)
        maximum = next((place for place in places if _one_number(roster, place)), None)
        grade = maximum and maximum - 1
    if grade is None or sheet.column("scale") is not None:
        raise PengradeError(
            f"{sheet.path} has no column for a grade in points. In the assignment's settings, set "
            "the grade type to Point, then download the worksheet again."
        )
    most = _one_number(roster, maximum)
    if maximum is not None and most is None:
        raise PengradeError(
            f"In {sheet.path}, {sheet.header[maximum]} is not one number all the way down. "
            "Download the worksheet again."
        )
    return grade, most


def _one_number(roster: Roster, column: int | None) -> float | None:
    values = {number(person.row.text(column)) for person in roster.people}
    return values.pop() if len(values) == 1 else None
