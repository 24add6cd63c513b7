"""A plain CSV: a row for each student, with every part of the total."""

from collections.abc import Iterable
from dataclasses import dataclass

from pengrade.classroom.lms.grades import Upload
from pengrade.classroom.roster.class_list import Person
from pengrade.classroom.standing.totals import Standing, total_possible
from pengrade.points import points_text
from pengrade.records import Handin, Release, Student

_SUMS = ["autograded", "written", "override", "days_late", "late_penalty", "total"]


@dataclass(frozen=True)
class Grade:
    standing: Standing
    # Those on the roster whose work it is.
    people: tuple[Person, ...] = ()
    days_late: int = 0
    penalty: float = 0

    @property
    def handin(self) -> Handin:
        return self.standing.entry.handin

    @property
    def total(self) -> float | None:
        """After the late penalty. None is no score, and is never uploaded."""
        return None if self.standing.total is None else round(self.standing.total - self.penalty, 6)

    @property
    def no_score_line(self) -> str:
        return f"{self.handin.file}: no score. {self.standing.entry.cause}"


def plain_upload(
    grades: list[Grade], release: Release, missing: Iterable[Person], *, has_roster: bool
) -> Upload:
    autograded = [question.name for question in release.autograded]
    written = [question.name for question in release.written]
    # A question may have both tests and a written part.
    questions = autograded + [
        f"{name} (written)" if name in autograded else name for name in written
    ]
    upload = Upload(
        rows=[["id", "name", "email", "file", *questions, *_SUMS, "possible", "status"]]
    )
    possible = points_text(total_possible(release))
    for grade in grades:
        status = _status(grade)
        if has_roster and not grade.people:
            status += "; matches nobody on the roster"
        cells = ["" if each is None else points_text(each) for each in _points(grade, release)]
        students = [person.student for person in grade.people] or grade.handin.students
        for student in students or [Student("")]:
            upload.rows.append([*_who(student), grade.handin.file, *cells, possible, status])
            upload.count += grade.total is not None
        if grade.total is None:
            upload.left_out.append(grade.no_score_line)
    nothing = [""] * (len(questions) + len(_SUMS))
    upload.rows += [[*_who(each.student), "", *nothing, possible, "Missing"] for each in missing]
    return upload


def _who(student: Student) -> list[str]:
    return [student.id, student.name, student.email]


def _points(grade: Grade, release: Release) -> list[float | None]:
    standing, scored = grade.standing, grade.total is not None
    marks = {answer.question: answer.points for answer in standing.written}
    return [
        *(standing.scores.get(question.name) for question in release.autograded),
        *(marks.get(question.name) for question in release.written),
        standing.autograded,
        None if standing.autograded is None else standing.written_points,
        standing.override.points if standing.override else None,
        grade.days_late if scored else None,
        grade.penalty if scored else None,
        grade.total,
    ]


def _status(grade: Grade) -> str:
    if grade.total is None:
        return f"No score: {grade.standing.entry.cause}"
    unmarked = ", ".join(grade.standing.unmarked)
    waits = [grade.standing.held_status, unmarked and f"Unmarked, counted as 0: {unmarked}"]
    return "; ".join(filter(None, waits)) or "Completed"
