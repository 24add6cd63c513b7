"""Canvas: "Download Submissions", the gradebook's CSV both ways, and "Re-Upload Submissions"."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from pengrade.classroom.lms.assignments import Assignment, find_assignment
from pengrade.classroom.lms.directory import Directory
from pengrade.classroom.lms.feedback_notebook import notebook_showing
from pengrade.classroom.lms.grades import Grade, Target, Upload
from pengrade.classroom.lms.people import Columns, Person, Roster
from pengrade.classroom.lms.source import OTTER_EXPORT_TIME, Listing, Lms, Named, Reading
from pengrade.errors import PengradeError
from pengrade.points import points_text
from pengrade.records import Handin, Student
from pengrade.system.advice import AS_ROSTER, USE_ASSIGNMENT
from pengrade.system.sheets import Row, Sheet, folded, number
from pengrade.system.terminal import listing
from pengrade.system.zips import zip_bytes

_END = r"_(?:(?P<file>[1-9]\d{0,17})_(?P<original>.+)|(?:text|link)\.html)"
_NAME = re.compile(r"(?s)(?P<name>.*?)(?P<late>_LATE|_late)?_(?P<user>\d+)" + _END)
_ANONYMOUS = re.compile(r"(?s)(?P<name>)(?P<late>LATE_)?(?P<user>anon_[A-Za-z0-9]{5})" + _END)
# What would be the two ids, but is a date, or a date and a time.
_DATE = re.compile(
    r"(19|20)\d\d_\d\d?_|\d\d?_\d\d?_(20)?\d\d(\D|$)|20\d\d[01]\d[0-3]\d_(\d{4}|\d{6})_"
)
# How students begin a name, as in hw_2_1005_x.ipynb. No Canvas user is called this.
_NUMBERED_HOMEWORK = re.compile(
    r"(?i)(?:.*[\W_])?(?:hw|homework|assignment|lab|project|p?set|ps|ex|exercise|sheet|week)_\d\d?_"
)
# Files that were handed in together have ids about this close.
_ONE_UPLOAD = 20

# Canvas reads these by position.
_STUDENT_HEADINGS = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
_ASSIGNMENT_HEADING = re.compile(r"(?s)(.*\S)\s*\(\d+\)")
_EXCUSED = "EX"


@dataclass(frozen=True, slots=True)
class _File:
    name: str
    student: Student
    late: bool
    # 0 for a text or a link.
    id: int
    original: str

    @property
    def unnumbered(self) -> str:
        """Canvas numbers a name that it has seen before, as in hw-1.ipynb."""
        return re.sub(r"(?<=.)-\d+(?=\.\w+$)", "", self.original)

    @property
    def is_work(self) -> bool:
        return self.name.lower().endswith((".ipynb", ".zip"))

    @property
    def may_be_shifted(self) -> bool:
        """After a name that ends in a number, such as team_1, the ids come one place later."""
        return bool(re.match(r"\d+_", self.original))


class Canvas(Lms):
    name = "canvas"
    title = "Canvas"
    grades_go_to = "Grades > Import"
    feedback_goes_to = "Re-Upload Submissions"

    def read_names(self, listing: Listing) -> Reading:
        by_user = defaultdict(list)
        for file in filter(None, map(_read_name, listing.names)):
            by_user[file.student.id].append(file)
        users = list(by_user.values())
        if not listing.told:
            users = _believable(users, listing.work)
        attempts = chain.from_iterable(map(_attempts, users))
        named = {file.name: _named(file, files) for files in attempts for file in files}
        return Reading(named, doubt="" if listing.told else _doubt(users))

    def columns(self, sheet: Sheet, usual: Columns) -> Columns | None:
        own = sheet.column("id")
        if None in (own, sheet.column("student", "lastname"), sheet.column("section")):
            return None
        return replace(usual, lms_id=own, ids=tuple(each for each in usual.ids if each != own))

    def is_student(self, sheet: Sheet, row: Row) -> bool:
        return row.text(sheet.column("student")) != "Student, Test"

    def owners(self, handin: Handin, directory: Directory) -> list[Person]:
        student, file = handin.students[0], _read_name(handin.file)
        readings = [(student.name, student.id)]
        if file and file.may_be_shifted:
            readings.append((f"{student.name}_{student.id}", str(file.id)))
        index = directory.by_number_in(self.name)
        found = [(person, name) for name, user in readings for person in index.only(user)]
        if len(found) != 1:
            return []
        # On a list that is not Canvas's, the number may be another kind of id.
        named = directory.spelt_with(found[0][1]) if directory.roster.lms != self.name else ()
        return [] if named and found[0][0] not in named else directory.teams.around(*found[0])

    def upload(self, grades: Sequence[Grade], target: Target, roster: Roster | None) -> Upload:
        """Only a score or an excusal gets a row, as Canvas takes an empty cell to clear a grade."""
        upload = Upload()
        if roster and roster.lms == self.name:
            found = find_assignment(roster, _assignments(roster), target)
            rows = _gradebook_rows(upload, grades, roster, found)
        else:
            found, rows = None, _download_rows(upload, grades)
        if found:
            upload.notes.append(f"The column is Canvas's {found.heading}.")
            upload.scale(target.possible, found.points)
        elif not target.assignment:
            upload.notes.append(
                f"The column is headed {target.homework}. If Canvas has no assignment of that "
                f"title, it will ask which one is meant. To name it here, {USE_ASSIGNMENT}."
            )
        upload.rows = [[*_STUDENT_HEADINGS, found.heading if found else target.title]]
        if (points := found.points if found else target.possible) is not None:
            upload.rows.append(["    Points Possible", "", "", "", "", points_text(points)])
        upload.rows += [
            [*who, _EXCUSED if each.excused else upload.score(each)] for who, each in rows
        ]
        upload.count = len(rows)
        return upload

    def points(self, roster: Roster, target: Target) -> float | None:
        found = find_assignment(roster, _assignments(roster), target)
        return found.points if found else None

    def feedback_name(self, grade: Grade) -> str:
        handin = grade.handin
        file = _read_name(handin.file) if handin and handin.lms == self.name else None
        if file and file.id and (file.is_work or file.name.lower().endswith((".html", ".htm"))):
            return file.name
        return ""

    def feedback_file(self, name: str, page: str) -> bytes:
        """Canvas gives an upload the name of the file that it answers, so it must open as one."""
        if name.lower().endswith(".ipynb"):
            return notebook_showing(page)
        data = page.encode()
        return zip_bytes({"feedback.html": data}) if name.lower().endswith(".zip") else data


def serial_of(name: str) -> int:
    return file.id if (file := _read_name(name)) else 0


def _read_name(name: str) -> _File | None:
    found = _ANONYMOUS.fullmatch(name) or _NAME.fullmatch(name)
    if not found or _DATE.match(name, found.start("user")):
        return None
    export_time = OTTER_EXPORT_TIME.search(name)
    original = found["original"] or name[-len("text.html") :]
    if export_time and export_time.start() < len(name) - len(original):
        return None
    student = Student(found["user"], found["name"])
    return _File(name, student, bool(found["late"]), int(found["file"] or 0), original)


def _believable(users: list[list[_File]], work: Collection[str]) -> list[list[_File]]:
    """Students type names of this form too (hw_2_1005_x.ipynb), so the folder must bear it out."""
    typed = {
        file.student.name for files in users if not _could_be_one_user(files) for file in files
    }
    users = [files for files in users if not typed & {file.student.name for file in files}]
    most = max(map(_notebook_count, users), default=0)
    if len(users) == 1:
        matching = sum(file.name in work for file in users[0])
        return [] if most > 2 or len(work) - matching > 1 else users
    # A class whose members all have one name is called after the homework.
    return [] if most > 1 and len({files[0].student.name for files in users}) == 1 else users


def _could_be_one_user(files: list[_File]) -> bool:
    """Canvas gives a user one name and an id with no zero in front, and each file its own id."""
    ids = Counter(file.id for file in files if not file.may_be_shifted)
    names = {file.student.name for file in files}
    first = files[0]
    start = f"{first.student.name}_{first.student.id}_"
    counts_homeworks = first.student.id.startswith("0") or _NUMBERED_HOMEWORK.fullmatch(start)
    if counts_homeworks and not first.may_be_shifted:
        return False
    return len(names) == 1 and max(ids.values(), default=1) == 1


def _notebook_count(files: list[_File]) -> int:
    """How many students these could be instead. A notebook beside its export is one."""
    names = {file.unnumbered for file in files if file.is_work}
    return max(Counter(name[-4:].lower() for name in names).values(), default=0)


def _doubt(users: list[list[_File]]) -> str:
    """Most of the notebooks would be one user's, and nothing else speaks for Canvas."""
    counts = list(map(_notebook_count, users))
    most = max(counts, default=0)
    if most < (2 if len(users) == 1 else 3) or most * 2 <= sum(counts):
        return ""
    work = [file for file in users[counts.index(most)] if file.is_work]
    usual = {file.unnumbered for files in users if work[0] not in files for file in files}
    if any(file.late or file.unnumbered in usual for file in work):
        return ""
    first, second, *_ = sorted(file.name for file in work)
    return f"{first} and {second} may be the work of one Canvas user, or of two students."


def _attempts(files: list[_File]) -> list[list[_File]]:
    """One download holds one attempt, but a later download may have been unpacked over it."""
    uploads: list[list[_File]] = []
    for file in sorted(files, key=lambda file: file.id):
        last = uploads[-1][-1] if uploads else None
        if last and last.late == file.late and file.id - last.id <= _ONE_UPLOAD:
            uploads[-1].append(file)
        else:
            uploads.append([file])
    attempts = uploads[:1]
    for upload in uploads[1:]:
        earlier = {file.unnumbered for file in attempts[-1] if file.is_work}
        if upload[0].late != attempts[-1][0].late or any(f.unnumbered in earlier for f in upload):
            attempts.append(upload)
        else:
            attempts[-1] += upload
    return attempts


def _named(file: _File, attempt: list[_File]) -> Named:
    handin = Handin(file.name, "canvas", (file.student,), late=file.late, serial=attempt[-1].id)
    # The notebook still asks for helpers.py, whatever number Canvas gave that.
    originals = [file.original] if file.is_work else [file.original, file.unnumbered]
    return Named(handin, tuple(dict.fromkeys(originals)))


def _assignments(roster: Roster) -> list[Assignment]:
    rows = (row for row in roster.sheet.rows if "pointspossible" in map(folded, row.cells))
    points = next(rows, None)
    return [
        Assignment(column, heading, found[1], number(points.text(column)) if points else None)
        for column, heading in enumerate(roster.sheet.header)
        if (found := _ASSIGNMENT_HEADING.fullmatch(heading))
    ]


def _gradebook_rows(
    upload: Upload, grades: Sequence[Grade], roster: Roster, found: Assignment | None
) -> list[tuple[list[str], Grade]]:
    details = [roster.sheet.column(folded(heading)) for heading in _STUDENT_HEADINGS[2:]]
    by_person = upload.by_person(grades, roster)
    rows = []
    if found and (
        excused := [
            each.name
            for each in roster.people
            if each.row.text(found.column).upper() == _EXCUSED
            and not (each in by_person and by_person[each].excused)
        ]
    ):
        heading = "Excused in Canvas alone. A term's total knows only excusals made in review"
        upload.notes.append(listing(heading, excused))
    for person, grade in by_person.items():
        if found and person.row.text(found.column).upper() == _EXCUSED and not grade.excused:
            upload.left_out.append(f"{grade.label}: {person.name} is excused in Canvas.")
        else:
            rows.append(([person.name, person.lms_id, *map(person.row.text, details)], grade))
    return rows


def _download_rows(upload: Upload, grades: Sequence[Grade]) -> list[tuple[list[str], Grade]]:
    if not any(map(_user_id, grades)):
        raise PengradeError(
            "These submissions carry no Canvas ids. Export the gradebook from Canvas and give it "
            f"{AS_ROSTER}. After anonymous grading, download again once names are shown."
        )
    by_user = upload.by_recipient(grades, _user_id)
    return [([grade.student.name, user, "", "", ""], grade) for user, grade in by_user.items()]


def _user_id(grade: Grade) -> str:
    if not (grade.handin and grade.handin.lms == "canvas"):
        return ""
    user = grade.handin.students[0].id
    # A team's file names one member. The others have an id only if their roster gives Canvas's.
    if grade.person and grade.person.group:
        return user if user in grade.person.keys else ""
    return user if user.isdigit() else ""
