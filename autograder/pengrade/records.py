"""The frozen records that pass between the stages: a release, a submission and its result."""

from collections.abc import Mapping
from enum import IntEnum
from typing import Literal

from msgspec import Struct, field, json, structs

RELEASE_FORMAT = 3
# Saving a quicker statement's result would cost about as much as running it again.
SLOW_SECONDS = 0.25


class Record(Struct, frozen=True, omit_defaults=True):
    pass


class Cell(Record, frozen=True):
    kind: Literal["code", "markdown", "raw"]
    source: str
    id: str = ""
    # Tagged for Otter to skip.
    ignored: bool = False
    # What its saved outputs show: that it ran to its end for the student, that it is a check
    # which they passed, or the name of the exception that they got.
    ran: bool = False
    passed: bool = False
    raised: str = ""
    # nbgrader's name for it.
    grade_id: str = ""


# --- What an instructor releases ---


class MasterCell(Record, frozen=True):
    """A cell of the handout, with what the master holds in its place."""

    handout: Cell
    # "otter" marks the cells that Otter generates: set-up, checks and export.
    role: Literal["supplied", "answer", "otter"]
    question: str = ""
    # The master's text, for an answer cell.
    solution: str = ""

    @property
    def solved_source(self) -> str:
        """Its text in the finished homework."""
        return self.solution or self.handout.source


class Reach(IntEnum):
    """How much of a student's object a test case may use through a handle."""

    CALLS = 0
    ATTRIBUTES = 1
    OPERATORS = 2
    # With no solution to learn from: operators too, unless the object agrees with a decoy.
    GUARDED = 3


class Case(Record, frozen=True):
    name: str
    kind: Literal["doctest", "function"]
    # A doctest's text, or a module whose last statement defines the test function.
    source: str
    points: float
    hidden: bool
    success_message: str = ""
    failure_message: str = ""
    reach: Reach = Reach.CALLS
    # It passes with the question unanswered, so it proves nothing in a repaired replay.
    passes_blank: bool = field(default=False, name="free")


class RubricItem(Record, frozen=True):
    text: str
    points: float


class Question(Record, frozen=True):
    name: str
    # What the cases are worth together.
    points: float = 0
    cases: tuple[Case, ...] = ()
    all_or_nothing: bool = False
    # Dotted names of the library functions, classes and modules that the answer may not call.
    by_hand: tuple[str, ...] = ()
    # A person marks it, out of `manual_points`.
    manual: bool = False
    manual_points: float = 0
    prompt: str = ""
    model_answer: str = ""
    rubric: tuple[RubricItem, ...] = ()
    # The names that the answer must define for the tests and the rest of the notebook.
    defines: tuple[str, ...] = ()
    # The solution as it stands in for a failed answer.
    stand_in: tuple[str, ...] = ()
    # Supplied statements that the judge runs itself, and the names that it takes from them.
    trusted_source: tuple[str, ...] = ()
    trusted_names: tuple[str, ...] = ()
    # What the solution changes in supplied modules, and tests take from the worker: `config.SCALE`.
    changed_attributes: tuple[str, ...] = ()
    # Each case runs beside the notebook's variables, in a worker of its own.
    in_process: bool = False
    # Earlier questions whose answers its tests judge too, so that no stand-in may replace them.
    also_tests: tuple[str, ...] = ()


class Limits(Record, frozen=True, forbid_unknown_fields=True):
    """The `[limits]` table of a homework's pengrade.toml."""

    # CPU seconds for any cell or test case, before the share that scales with the solution's time.
    step_seconds: float = 4
    # How many times slower than the solution an answer may be.
    slowdown: float = 300
    # CPU seconds for a whole submission, before the share that scales with the solution's time.
    submission_seconds: float = 120
    memory_mb: int = 1024
    disk_mb: int = 256
    # CPU seconds for any cell or test case of the solution itself, which nothing can scale.
    solution_seconds: float = 300

    def for_solution(self, patience: float = 1) -> "Limits":
        """For a run of the solution itself, which has no earlier run to scale from."""
        # Whoever gives students long for a cell has given the solution as long, many times over.
        step = patience * max(self.solution_seconds, 15 * self.step_seconds)
        whole = max(100 * step, self.submission_seconds)
        return structs.replace(self, step_seconds=step, submission_seconds=whole)


class StoredFile(Record, frozen=True):
    """A support file that is left on this machine's disk, and read when it is needed."""

    path: str
    size: int
    modified_ns: int


class Definition(Record, frozen=True):
    """A function, a method or another statement of a .py file that students edit."""

    file: str
    # Such as `KNN.predict`. A statement that defines nothing is named by its line: `line 7`.
    name: str
    text: str
    # Where it begins, if it is the student's.
    line: int = 0


class Part(Record, frozen=True):
    """A definition that students are to write or complete."""

    file: str
    name: str
    # The questions that it answers, and all those whose tests fail without it.
    questions: tuple[str, ...] = ()
    needed_by: tuple[str, ...] = ()
    # The solution's version, after the helpers that only the solution has.
    stand_in: tuple[Definition, ...] = ()
    # Only in a draft: the solution's version, with each of its marked passages left blank in turn.
    gaps: tuple[str, ...] = ()


class AnswerFile(Record, frozen=True):
    """A file that students hand in beside the notebook."""

    name: str
    solution: bytes
    # None if they write it from nothing.
    handout: bytes | None = None
    parts: tuple[Part, ...] = ()
    # The questions whose tests fail if it is left as the handout has it, or without a starter.
    needed_by: tuple[str, ...] = ()

    @property
    def is_starter(self) -> bool:
        return self.handout == self.solution


class FormerCell(Record, frozen=True):
    # Its id in the source, and so in the master.
    id: str
    grade_id: str = ""
    # Empty for a supplied cell that reads the same in both handouts.
    source: str = ""
    role: Literal["", "test", "task", "read-only"] = ""


class FormerHandout(Record, frozen=True):
    """What nbgrader handed out for an imported master, which students may have begun from."""

    # The names of its folder, of its file, and of the other graded notebooks there.
    assignment: str
    notebook: str
    siblings: tuple[str, ...] = ()
    cells: tuple[FormerCell, ...] = ()


class Release(Record, frozen=True):
    """What every kind of release has. The kinds follow."""

    name: str
    questions: tuple[Question, ...]
    limits: Limits = field(default_factory=Limits)
    # Otter's settings of the same names.
    assignment_name: str = ""
    seed: int | None = None
    seed_variable: str = ""
    points_possible: float | None = None
    score_threshold: float | None = None
    show_hidden: bool = False
    student_files: tuple[str, ...] = ()
    # The same files in full, from format 3 on. None of them is among the support files.
    answer_files: tuple[AnswerFile, ...] = ()
    requirements: tuple[str, ...] = ()
    # Installed modules for the warm process to import.
    preload: tuple[str, ...] = ()
    # Support files by relative POSIX path: the handout's, and those that only the judge may read.
    files: Mapping[str, bytes | StoredFile] = field(default_factory=dict)
    secret_files: Mapping[str, bytes | StoredFile] = field(default_factory=dict)
    former_handout: FormerHandout | None = None

    @property
    def support_files(self) -> dict[str, bytes | StoredFile]:
        return {**self.files, **self.secret_files}

    @property
    def autograded(self) -> list[Question]:
        return [question for question in self.questions if question.cases]

    @property
    def written(self) -> list[Question]:
        return [question for question in self.questions if question.manual]


class StockRelease(Release, frozen=True):
    """A zip from `otter assign`. It has tests, but no handout and no solution."""


class MasterRelease(Release, frozen=True, kw_only=True):
    cells: tuple[MasterCell, ...]


class DraftRelease(MasterRelease, frozen=True):
    """A master as it was read. Nothing has run, so it has no stand-ins and cannot be saved."""


class ProvedRelease(MasterRelease, frozen=True):
    """Completed with what running its solution showed."""


def handout_cells(release: Release) -> tuple[MasterCell, ...]:
    return release.cells if isinstance(release, MasterRelease) else ()


# --- What a student hands in ---


class Student(Record, frozen=True):
    # The LMS's own id, as text: a user's or participant's number, a username, or Gradescope's SID.
    id: str
    name: str = ""
    email: str = ""

    @property
    def key(self) -> str:
        """What tells this student from the others. Empty if nothing does."""
        return self.id or self.email

    @property
    def display_name(self) -> str:
        return self.name or self.key

    def __str__(self) -> str:
        return f"{self.name} ({self.key})" if self.name and self.key else self.display_name


class Handin(Record, frozen=True):
    """Who handed a submission in, and when, as far as the download and the roster say."""

    # The name as it was handed in, unique within a batch.
    file: str
    lms: Literal["", "canvas", "moodle", "gradescope", "blackboard", "brightspace", "site"] = ""
    students: tuple[Student, ...] = ()
    # What the roster calls the student or the team. For display alone.
    roster_name: str = ""
    late: bool = False
    # ISO 8601. It has no offset where the LMS gives no zone.
    submitted_at: str = ""
    # Grows with each later hand-in, where the LMS gives no time: Canvas's greatest file id.
    serial: int = 0

    @property
    def is_receipt(self) -> bool:
        """It came by the course site: its student and time are sure, and `serial` is its id."""
        return self.lms == "site"

    @property
    def identity(self) -> str:
        """Hand-ins with the same students, or else the same file name, are attempts at one."""
        keys = sorted(student.key for student in self.students if student.key)
        return json.encode([self.lms, *keys] if keys else self.file).decode()

    @property
    def display_name(self) -> str:
        names = ", ".join(student.display_name for student in self.students)
        return self.roster_name or names or self.file


class Submission(Record, frozen=True):
    """All that a grade may depend on."""

    cells: tuple[Cell, ...]
    # From the notebook's `metadata.otter`.
    assignment_name: str = ""
    # The student's own modules and data, by path relative to the notebook.
    files: dict[str, bytes] = field(default_factory=dict)
    # By answer file: its other worked copies, under the names that they came with. None is run.
    spare_copies: dict[str, dict[str, bytes]] = field(default_factory=dict)
    # Only answer files came, so the cells are the handout's, with their blanks.
    lacks_notebook: bool = False


# --- What grading finds ---


class CellError(Record, frozen=True):
    # Both count from 1, the cell among all of the submission's cells. Line 0 is the whole cell.
    cell: int
    line: int
    message: str
    code: str = ""
    question: str = ""
    # For a line of an answer file, whose cell is 0.
    file: str = ""


class CaseResult(Record, frozen=True):
    name: str
    hidden: bool
    passed: bool
    message: str = ""
    # The message is a fixed string of the release, so students with one mistake share it.
    is_hint: bool = False


class Excerpt(Record, frozen=True):
    """Lines of a submission. The cell and the first line count from 1."""

    cell: int
    line: int
    code: str
    # For lines of an answer file, whose cell is 0.
    file: str = ""


class QuestionResult(Record, frozen=True):
    name: str
    score: float
    possible: float
    cases: tuple[CaseResult, ...] = ()
    answered: bool = True
    # Sentences that say what was changed to reach this score, and why.
    repairs: tuple[str, ...] = ()
    # Only with a failed case: the answer's cells, and the lines that the cases' messages point to.
    answer: tuple[Excerpt, ...] = ()
    raising_lines: tuple[Excerpt, ...] = ()
    # An error kept the answer from being set, so the cases say no more than that it is missing.
    interrupted: bool = False


class Hold(Record, frozen=True):
    """Lost points that may be our doing, and not the student's. A person has to settle them."""

    kind: Literal["environment", "boundary", "stand-in", "several answers", "unclaimed prose"]
    # Follows "Held: ", and is the same for everyone with this cause: "needs tqdm".
    reason: str
    # What a TA can do about it: "Install tqdm and grade again."
    remedy: str
    questions: tuple[str, ...]
    # A sentence on this submission alone, such as the cell and its error.
    detail: str = ""

    @property
    def is_prose(self) -> bool:
        """It holds its questions' written points. Any other holds their tests' points."""
        return self.kind == "unclaimed prose"


class Report(Record, frozen=True):
    questions: tuple[QuestionResult, ...] = ()
    # In notebook order, so the root cause comes first.
    errors: tuple[CellError, ...] = ()
    # Sentences about the submission as a whole, such as a spent time budget.
    notes: tuple[str, ...] = ()
    # With any of these, the scores are provisional.
    holds: tuple[Hold, ...] = ()


class WrittenAnswer(Record, frozen=True):
    question: str
    # "unlocated": the prompt is gone, so a person has to look through the notebook.
    state: Literal["answered", "untouched", "unlocated"]
    text: str = ""
    # Indexes into the submission's cells: the answer, and the code cells that it discusses.
    cells: tuple[int, ...] = ()
    context: tuple[int, ...] = ()


class ToldStep(Record, frozen=True):
    """A cell or a check, as `pengrade explain` shows it."""

    # Such as "cell 7", "stand-in" or "check".
    label: str
    question: str
    # The checked questions that it matters to.
    bears_on: tuple[str, ...]
    source: str = ""
    errors: tuple[str, ...] = ()
    cases: tuple[CaseResult, ...] = ()
    # This check gave its question's final result.
    counted: bool = False


class ToldReplay(Record, frozen=True):
    title: str
    steps: tuple[ToldStep, ...]
    # The submission's code cells that did not run, counted from 1.
    skipped: tuple[int, ...]


class Explanation(Record, frozen=True):
    # By question: each reading of its answer, as cells counted from 1.
    readings: dict[str, list[list[int]]]
    replays: tuple[ToldReplay, ...]
    # By question: where its answer lies in the answer files, as "knn.py, lines 3 to 9".
    in_files: dict[str, list[str]] = field(default_factory=dict)


class Result(Record, frozen=True):
    # "ungradable" is the submission's doing and "fault" is ours. Neither has a score.
    status: Literal["graded", "ungradable", "fault"]
    cause: str = ""
    # Every case. For staff, and for students once hidden results are published.
    full: Report = field(default_factory=Report)
    # Public cases alone, with nothing that a hidden test could have influenced.
    public: Report = field(default_factory=Report)
    written: tuple[WrittenAnswer, ...] = ()
    # Why a TA should look: signs of tampering. Staff only, and never part of the score.
    suspicions: tuple[str, ...] = ()
    # Only where the job asked for one. Staff only.
    explanation: Explanation | None = None
    # Only where the job had one: what its replays showed, for the next regrade. Staff only.
    journal: bytes = b""


class Job(Record, frozen=True, tag=True):
    """A submission to grade, under a key that comes back with its result."""

    key: str
    submission: Submission
    # Check these questions alone, and leave the public report out. Empty means all.
    only: tuple[str, ...] = ()
    # Stop at the first lost point, with no repair: enough to tell whether a mutant is caught.
    until_failure: bool = False
    # Build the public report before any hidden case runs, for students who can resubmit at will.
    public_first: bool = False
    explain: bool = False
    # Keep a journal of the replays, and spare those that this earlier one has. It may be empty.
    journal: bytes | None = None
    # A statement that takes this long is not run twice. With infinity, nothing at all is reused.
    slow_seconds: float = SLOW_SECONDS
