import pytest

from pengrade.classroom.export.run import ExportOptions, export_grades
from pengrade.classroom.gradebook.book import Gradebook
from tests.helpers.batches import grade, read_rows
from tests.helpers.downloads import written, zipped
from tests.helpers.gradebooks import RELEASE


class Course:
    """A homework out of 7: a notebook's code plus 2, and 3 for a written answer."""

    def __init__(self, folder):
        self.folder = folder
        self.grades = folder / "grades"
        self.output = folder / "upload.csv"
        self.said = ""

    def grade(self, download):
        written(self.folder, {"download.zip": zipped(download)})
        return grade(self.folder / "download.zip", self.grades)

    def file(self, name, text):
        return written(self.folder, {name: text.encode()}) / name

    def export(self, to, roster=None, late=None, **options):
        options = {"allow_unmarked": True, "output": self.output} | options
        roster = roster and self.file("roster.csv", roster)
        late = late and self.file("policy.toml", late)
        self.said = export_grades(
            self.grades, ExportOptions(to, roster=roster, late=late, **options)
        )
        return read_rows(self.output)


@pytest.fixture
def course(tmp_path):
    return Course(tmp_path)


@pytest.fixture
def book(tmp_path):
    with Gradebook.for_grading(tmp_path, RELEASE) as book:
        yield book
