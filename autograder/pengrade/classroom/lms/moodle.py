"""Moodle's offline grading worksheet, with its Grade column filled in."""

from pengrade.classroom.lms.grades import Grade, Upload
from pengrade.classroom.roster.class_list import Roster
from pengrade.classroom.roster.spreadsheet import number
from pengrade.classroom.standing.totals import total_possible
from pengrade.errors import PengradeError
from pengrade.points import points_text
from pengrade.records import Release


def moodle_upload(grades: list[Grade], release: Release, roster: Roster | None) -> Upload:
    """Every other cell stays as Moodle wrote it, so no grade or comment is lost."""
    if roster is None or roster.lms != "moodle":
        raise PengradeError(
            "Moodle takes grades in its own worksheet. On the assignment's Submissions page, "
            'choose "Download grading worksheet", and give that file as --roster.'
        )
    upload = Upload(rows=[list(roster.sheet.header)])
    grade_column, maximum = _grade_column(roster)
    scale = upload.scale(total_possible(release), maximum)
    scores = upload.scores_by_recipient(grades, lambda grade: grade.people)
    for person in roster.people:
        cells = list(person.row.cells)
        if person in scores:
            file, total = scores[person]
            score = points_text(total * scale)
            if maximum is not None and float(score) > maximum:
                upload.left_out.append(f"{file}: Moodle takes no grade above {maximum:g}.")
            else:
                cells[grade_column] = score
                upload.count += 1
        upload.rows.append(cells)
    return upload


def _grade_column(roster: Roster) -> tuple[int, float | None]:
    """Its place, and the most that it may hold."""
    sheet = roster.sheet
    grade, maximum = sheet.column("grade"), sheet.column("maximumgrade")
    if grade is None:
        # In any language, the maximum is the last column of one number, and follows the grade.
        places = range(len(sheet.header) - 1, 1, -1)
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
