"""The CSV for Canvas's gradebook import."""

import re

from pengrade.classroom.lms.grades import Grade, Upload
from pengrade.classroom.roster.class_list import Roster
from pengrade.classroom.roster.spreadsheet import folded, number
from pengrade.classroom.standing.totals import total_possible
from pengrade.errors import PengradeError
from pengrade.points import points_text
from pengrade.records import Release
from pengrade.system.terminal import listing

# Canvas reads these by position.
_STUDENT_HEADINGS = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
_ASSIGNMENT_HEADING = re.compile(r"(?s)(.*\S)\s*\(\d+\)")
_EXCUSED = "ex"


def canvas_upload(
    grades: list[Grade], release: Release, roster: Roster | None, assignment: str | None
) -> Upload:
    """Only students with a score get a row, as Canvas takes an empty cell to clear a grade."""
    if roster and roster.lms == "canvas":
        return _from_gradebook(grades, release, roster, assignment)
    if not any(map(_canvas_ids, grades)):
        raise PengradeError(
            "These submissions carry no Canvas ids. Export the gradebook from Canvas and give it "
            "as --roster. After anonymous grading, download again once names are shown."
        )
    upload = Upload()
    upload.rows = _top_rows(_new_column(upload, release, assignment), total_possible(release))
    names = {each.id: each.name for grade in grades for each in grade.handin.students}
    for user, (_, total) in upload.scores_by_recipient(grades, _canvas_ids).items():
        upload.rows.append([names[user], user, "", "", "", points_text(total)])
        upload.count += 1
    return upload


def _from_gradebook(
    grades: list[Grade], release: Release, roster: Roster, assignment: str | None
) -> Upload:
    upload, sheet = Upload(), roster.sheet
    column = _assignment_column(roster, release, assignment)
    ours = total_possible(release)
    if column is None:
        theirs = None
        upload.rows = _top_rows(_new_column(upload, release, assignment), ours)
    else:
        theirs = _points_possible(roster, column)
        upload.rows = _top_rows(sheet.header[column], theirs)
        upload.notes.append(f"The column is Canvas's {sheet.header[column]}.")
    scale = upload.scale(ours, theirs)
    details = [sheet.column(folded(heading)) for heading in _STUDENT_HEADINGS[2:]]
    scores = upload.scores_by_recipient(grades, lambda grade: grade.people)
    for person in filter(scores.__contains__, roster.people):
        file, total = scores[person]
        if person.row.text(column).casefold() == _EXCUSED:
            upload.left_out.append(f"{file}: {person.name} is excused in Canvas.")
            continue
        who = [person.name, person.lms_id, *map(person.row.text, details)]
        upload.rows.append([*who, points_text(total * scale)])
        upload.count += 1
    return upload


def _canvas_ids(grade: Grade) -> list[str]:
    students = grade.handin.students if grade.handin.lms == "canvas" else ()
    return [student.id for student in students if student.id.isdigit()]


def _top_rows(heading: str, possible: float | None) -> list[list[str]]:
    rows = [[*_STUDENT_HEADINGS, heading]]
    if possible is not None:
        rows.append(["    Points Possible", "", "", "", "", points_text(possible)])
    return rows


def _new_column(upload: Upload, release: Release, assignment: str | None) -> str:
    if not assignment:
        upload.notes.append(
            f"The column is headed {release.name}. If Canvas has no assignment of that title, it "
            "will ask which one is meant. To name it here, use --assignment."
        )
    return assignment or release.name


def _assignment_column(roster: Roster, release: Release, assignment: str | None) -> int | None:
    header = roster.sheet.header
    headings = enumerate(map(_ASSIGNMENT_HEADING.fullmatch, header))
    titles = {place: found[1] for place, found in headings if found}
    wanted = {folded(assignment)} if assignment else {folded(release.name)}
    named = [
        place for place, title in titles.items() if wanted & {folded(title), folded(header[place])}
    ]
    if len(named) == 1:
        return named[0]
    if titles and (assignment or named):
        choices = listing("Its assignments", [header[place] for place in named or titles])
        raise PengradeError(
            f"{roster.sheet.path} has {'several assignments' if named else 'no assignment'} called "
            f"{assignment or release.name}. Give one of these as --assignment.\n{choices}"
        )
    if len(titles) == 1:
        [only] = titles
        # A lone assignment is this one, unless it is worth something else or is already graded.
        graded = any(number(person.row.text(only)) is not None for person in roster.people)
        if not graded and _points_possible(roster, only) in (None, total_possible(release)):
            return only
    return None


def _points_possible(roster: Roster, column: int) -> float | None:
    for row in roster.sheet.rows:
        if "pointspossible" in map(folded, row.cells):
            return number(row.text(column))
    return None
