"""A course folder whose homeworks are graded by hand-built results. Each is out of 7."""

from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from msgspec.structs import replace

from pengrade.classroom.export.run import ExportOptions
from pengrade.classroom.export.term_export import export_term
from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.standing.course_place import note_place, roster_for
from pengrade.classroom.standing.totals import standings
from pengrade.records import Handin, Student
from pengrade.release_files import MANIFEST, manifest_bytes
from tests.helpers import toy
from tests.helpers.batches import read_rows
from tests.helpers.gradebooks import RELEASE, result, rule

LATE = "[late]\npercent_per_day = 10\n"


def due(number):
    return datetime(2020, 1, 1, 23, 59, tzinfo=UTC) + timedelta(weeks=number)


def roster_text(students):
    rows = (f"s{n},Student {n:03},student{n:03}@example.invalid\n" for n in students)
    return "ID,Name,Email\n" + "".join(rows)


def timed_handin(homework, students, days, attempt=0):
    """Gradescope's, so many days after the deadline."""
    moment = due(homework) + timedelta(days=days, hours=-1, minutes=attempt)
    team = tuple(Student(f"s{n}", f"Student {n:03}") for n in students)
    file = f"submission_{students[0]}_{attempt}"
    return Handin(file, "gradescope", team, submitted_at=moment.isoformat())


class Term:
    def __init__(self, folder, top="", *, homeworks=3, students=3, own=None):
        self.folder, self.output, self.said = folder, folder / "term.csv", ""
        self.path = folder / "course.toml"
        tables = []
        for n in range(1, homeworks + 1):
            (folder / "dist" / f"hw{n}").mkdir(parents=True)
            keys = (own or {}).get(n, "")
            tables.append(f"[homeworks.hw{n}]\ndue = {due(n):%Y-%m-%d %H:%M:%S}\n{keys}\n")
        # The last first, since it is the deadlines that give the order.
        self.write(f'timezone = "UTC"\nroster = "roster.csv"\n{top}\n{"".join(tables[::-1])}')
        self.write(roster_text(range(1, students + 1)), "roster.csv")

    def write(self, text, name="course.toml"):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text, encoding="utf-8")
        return self.folder / name

    def edit(self, old, new):
        assert old in self.path.read_text()
        self.write(self.path.read_text().replace(old, new))

    def release(self, homework=1, **changes):
        """Put its manifest in dist/."""
        release = replace(toy.RELEASE, **{"name": f"hw{homework}"} | changes)
        self.write(manifest_bytes(release).decode(), f"dist/hw{homework}/autograder/{MANIFEST}")

    def grades(self, homework):
        return self.folder / "grades" / f"hw{homework}"

    @contextmanager
    def grading(self, homework, release=RELEASE):
        release = replace(release, name=f"hw{homework}")
        with Gradebook.for_grading(self.grades(homework), release) as book:
            note_place(book)
            if roster := roster_for(book.folder, release):
                roster.give_to(book)
            yield book

    def hand_in(self, homework, *students, days=0, outcome=None):
        """It earns 4 unless the outcome says otherwise."""
        with self.grading(homework) as book:
            who = timed_handin(homework, students, days)
            return book.store(who, f"{who}", outcome or result(state="untouched"))

    def rule(self, homework, student, kind, **details):
        with Gradebook.open(self.grades(homework)) as book:
            [member] = (each for each in book.members() if each.student.id == f"s{student}")
            rule(book, member.id, kind, **details)

    def standing(self, homework, student):
        with Gradebook.open(self.grades(homework)) as book:
            [row] = (r for r in standings(book) if r.member.name == f"Student {student:03}")
            if row.entry:
                assert row in standings(book, row.entry.id)
            return row

    def export(self, **options):
        """The rows by name, with "Student 001" as 1."""
        self.said = export_term(self.folder, ExportOptions("csv", self.output, **options))
        names = ((row["name"].removeprefix("Student "), row) for row in read_rows(self.output))
        return {int(name) if name.isdecimal() else name: row for name, row in names}
