"""After any order of steps, nothing is lost, and the page, feedback and export give one number.

The expected number comes from a model that knows only what the manual says.
"""

import re
import shutil
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition
from hypothesis.stateful import rule as step
from msgspec.structs import replace

from pengrade.classroom.batch.run import run_batch
from pengrade.classroom.export.run import ExportOptions, export_grades
from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.decisions import histories
from pengrade.classroom.gradebook.marks import mark_history
from pengrade.classroom.standing.totals import standing_of
from pengrade.web.app import create_app
from tests.helpers.batches import read_rows
from tests.helpers.downloads import notebook, written
from tests.helpers.gradebooks import RELEASE, mark, result, rule
from tests.helpers.lms import column, unzipped

STUDENTS = (1, 2, 3)
ROSTER = "Student,ID,SIS Login ID,Section,HW (55)\n" + "".join(
    f"Student 00{n},10{n},login{n},A,\n" for n in STUDENTS
)
POLICY = "percent_per_day = 10\nflagged_days = 2\n"
ITEM_POINTS = (2, 1)

students = st.sampled_from(STUDENTS)


@dataclass(frozen=True)
class Attempt:
    student: int
    serial: int
    vote: int
    answer: str
    late: bool

    @property
    def file(self):
        return f"student{self.student}{'_LATE' * self.late}_10{self.student}_{self.serial}_hw.ipynb"

    @property
    def content(self):
        return notebook(f"{self.vote} {self.answer} of student {self.student}")


@dataclass
class Expected:
    attempts: set = field(default_factory=set)
    picked: Attempt | None = None
    # Each answer with the points that it was given, oldest first.
    marks: list = field(default_factory=list)
    vote: float | None = None
    # Points, or "excused".
    total: float | str | None = None
    extension: int = 0
    decisions: int = 0

    @property
    def counted(self):
        return self.picked or max(self.attempts, key=lambda each: each.serial, default=None)

    def number(self, strictness):
        work, earned = self.counted, self.total
        if earned == "excused" or (earned is None and work is None):
            return None
        if earned is None:
            given = [points for answer, points in self.marks if answer == work.answer]
            marked = (given or [points for _, points in self.marks] or [0])[-1]
            earned = 2 + marked + (work.vote / strictness if self.vote is None else self.vote)
        days = max(0, 2 - self.extension) if work and work.late else 0
        return round(max(0, earned - 0.7 * days), 2)


class Grader:
    def __init__(self, strictness):
        self.strictness = strictness

    @contextmanager
    def open(self, _):
        yield self

    def grade(self, jobs):
        for job in jobs:
            vote, _, answer = job.submission.cells[0].source.partition(" ")
            yield job.key, result(answer, vote=int(vote) / self.strictness)


class Term(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.grades = written(self.folder / "grades", {"late.toml": POLICY.encode()})
        self.roster = written(self.folder, {"roster.csv": ROSTER.encode()}) / "roster.csv"
        self.expected = {student: Expected() for student in STUDENTS}
        self.in_canvas, self.downloads, self.strictness, self.serial = {}, [], 1, 0

    def teardown(self):
        shutil.rmtree(self.folder)

    @initialize()
    def begin(self):
        self._submit(1, 2, "First", late=False)
        self._grade(self._download(self.in_canvas.values()), roster=self.roster)
        self.client = create_app(self.grades, "token").test_client()
        self.client.get("/?token=token")

    @step(
        student=students,
        vote=st.integers(0, 2),
        answer=st.sampled_from(["First", "Second"]),
        late=st.booleans(),
        then=st.sampled_from(["grade it alone", "grade the class", "only download"]),
    )
    def hand_in(self, student, vote, answer, late, then):
        attempt = self._submit(student, vote, answer, late)
        download = self._download(
            [attempt] if then == "grade it alone" else self.in_canvas.values()
        )
        if then != "only download":
            self._grade(download)

    @step(data=st.data(), strictness=st.sampled_from([None, 1, 2]), with_roster=st.booleans())
    def grade_any_download(self, data, strictness, with_roster):
        self.strictness = strictness or self.strictness
        download = data.draw(st.sampled_from(self.downloads))
        self._grade(download, roster=self.roster if with_roster else None)

    @step(data=st.data(), item=st.sampled_from([0, 1]))
    def mark_an_answer(self, data, item):
        student = data.draw(self._with_work())
        expected = self.expected[student]
        with Gradebook.open(self.grades) as book:
            mark(book, self._standing(book, student).entry.id, item)
        expected.marks.append((expected.counted.answer, ITEM_POINTS[item]))

    @step(data=st.data(), points=st.sampled_from([0.5, 2]))
    def override_a_question(self, data, points):
        student = data.draw(self._with_work())
        self._decide(
            student, "override", question="vote", points=points, reason="Why"
        ).vote = points

    @step(student=students, kind=st.sampled_from(["override", "zero", "excuse"]))
    def set_the_total(self, student, kind):
        total = {"override": 5, "zero": 0, "excuse": "excused"}[kind]
        self._decide(student, kind, points=5, reason="Why").total = total

    @precondition(lambda self: any(each.total is not None for each in self.expected.values()))
    @step(data=st.data())
    def take_a_total_back(self, data):
        decided = [n for n, each in self.expected.items() if each.total is not None]
        self._decide(data.draw(st.sampled_from(decided)), "undo", subject="total").total = None

    @step(student=students, days=st.integers(0, 3))
    def extend(self, student, days):
        self._decide(student, "extend", days=days).extension = days

    @step(data=st.data())
    def pick(self, data):
        student = data.draw(self._with_work())
        mine = sorted(self.expected[student].attempts, key=lambda each: each.serial)
        attempt = data.draw(st.sampled_from(mine))
        with Gradebook.open(self.grades) as book:
            entry = book.attempts(self._standing(book, student).member.id)[mine.index(attempt)]
        self._decide(student, "pick", attempt=entry.id).picked = attempt
        # It may have been graded with an earlier release.
        self._grade(self.downloads[0])

    @invariant()
    def nothing_is_lost(self):
        with Gradebook.open(self.grades) as book:
            for student, expected in self.expected.items():
                row = self._standing(book, student)
                kept = [book.notebook(each.id) for each in book.attempts(row.member.id)]
                in_order = sorted(expected.attempts, key=lambda each: each.serial)
                assert kept == [each.content for each in in_order]
                history = histories(book.database, [row.member.id])[row.member.id]
                assert sum(each.who == "ta1" for each in history) >= expected.decisions
                marks = mark_history(book.database, row.entry.id) if row.entry else []
                assert len(marks) >= len(expected.marks)

    @invariant()
    def there_is_one_number(self):
        sheet, feedback = self.folder / "sheet.csv", self.folder / "feedback.zip"
        options = ExportOptions(
            "csv", sheet, allow_unmarked=True, feedback=feedback, show_hidden=True
        )
        export_grades(self.grades, options)
        exported, pages = column(read_rows(sheet), "id", "total"), unzipped(feedback).values()
        for student, expected in self.expected.items():
            number = expected.number(self.strictness)
            told = [] if number is None else [f"{number:g}"]
            with Gradebook.open(self.grades) as book:
                address = f"/students/{self._standing(book, student).member.id}"
            assert exported[f"10{student}"] == "".join(told)
            assert totals_in(self.client.get(address).text) == told
            mine = [page.decode() for page in pages if f"Student 00{student}".encode() in page]
            assert [total for page in mine for total in totals_in(page)] == told

    def _submit(self, student, vote, answer, late):
        self.serial += 1000
        self.in_canvas[student] = Attempt(student, self.serial, vote, answer, late)
        return self.in_canvas[student]

    def _download(self, attempts):
        folder = self.folder / f"download {len(self.downloads)}"
        written(folder, {each.file: each.content for each in attempts})
        self.downloads.append((folder, list(attempts)))
        return self.downloads[-1]

    def _grade(self, download, **options):
        folder, attempts = download
        release = replace(RELEASE, seed=self.strictness)
        run_batch(release, folder, self.grades, Grader(self.strictness).open, **options)
        for attempt in attempts:
            self.expected[attempt.student].attempts.add(attempt)

    def _decide(self, student, kind, **details):
        with Gradebook.open(self.grades) as book:
            rule(book, self._standing(book, student).member.id, kind, **details)
        self.expected[student].decisions += 1
        return self.expected[student]

    def _with_work(self):
        return st.sampled_from([n for n, each in self.expected.items() if each.attempts])

    def _standing(self, book, student):
        [member] = [each for each in book.members() if each.student.id == f"10{student}"]
        return standing_of(book, member.id)


def totals_in(page):
    """The headline total of a student's page or their feedback, if it has one."""
    return re.findall(r'(?:id|class)="total"[^>]*>\s*([\d.]+) / 7', page)


TestTerm = pytest.mark.slow(Term.TestCase)
TestTerm.settings = settings(
    derandomize=True,
    # Shrinking a failure would take minutes.
    phases=[Phase.generate],
    database=None,
    deadline=None,
    max_examples=8,
    stateful_step_count=15,
    suppress_health_check=list(HealthCheck),
)
