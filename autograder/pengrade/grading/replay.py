"""A replay is a list of cells with check points, run in a fresh worker, and has an outcome."""

from collections.abc import Callable
from typing import Literal, TypeAlias

from msgspec import Struct, field

from pengrade.notebooks.python import Statement
from pengrade.records import Definition, Reach, Record
from pengrade.sandbox.wire.messages import Obstacle


class Run(Record, frozen=True, tag=True):
    source: str
    # "stand-in" is a solution's code in the place of a failed answer.
    author: Literal["student", "handout", "stand-in", "grader"]
    # Its index in the submission, where it has one.
    cell: int | None = None
    question: str = ""
    # Its index in the handout, where it has one.
    slot: int | None = None
    # A statement that fails does not end the cell.
    keeps_going: bool = False
    # Names that the cell cannot change, each with the name whose value it has throughout.
    pins: tuple[tuple[str, str], ...] = ()
    # In the place of a source: this is put in its file before any cell runs.
    definition: Definition | None = None

    @property
    def text(self) -> str:
        """All that tells its effect from another's."""
        if (each := self.definition) is None:
            return self.source.strip()
        return f"{each.file} {each.name} {each.text}"

    @property
    def is_exchanged(self) -> bool:
        """It is a definition that takes the place of the student's."""
        return self.definition is not None and not self.definition.line

    def goes_past(self, failed: Statement) -> bool:
        # A library that is missing here was there for the student, so their cell went on.
        return self.keeps_going or failed.is_import


class Check(Record, frozen=True, tag=True):
    question: str
    cases: tuple[str, ...]


Step: TypeAlias = Run | Check


class Replay(Record, frozen=True, tag=True):
    steps: tuple[Step, ...]
    files: dict[str, bytes] = field(default_factory=dict)
    # End after the first check that has a failed case, or at that very case.
    stop_after: Literal["", "failed check", "failed case"] = ""
    # The cells are the instructor's, so also note what a release needs to know about them.
    survey: bool = False
    # Run every case in the worker, as plain Python would. No point may come from such a replay.
    plain: bool = False
    # The student's modules, in which pins hold too.
    own_modules: tuple[str, ...] = ()
    # Find the checks that leave no trace.
    watched: bool = False
    # The slots of the set-up that the notebook lacks. Any other that the steps lack may run too.
    deleted_setup: tuple[int | None, ...] = ()


class CaseOutcome(Record, frozen=True):
    passed: bool
    message: str = ""
    # The part of the message that is a fixed string of the release, if any is.
    hint: str = ""
    # The `by_hand` entries that the student's code called.
    barred: tuple[str, ...] = ()
    # What a doctest printed.
    output: str = ""
    reach: Reach = Reach.CALLS
    # It failed on an exception, not on a wrong value.
    raised: bool = False
    obstacle: Obstacle | None = None
    # It failed across the boundary, and passes beside the notebook's own variables.
    passes_in_process: bool = False
    # What the boundary had to imitate, if the verdict may hang on it: "the notebook's `Model`".
    imitated: str = ""
    # Run plainly, the test function's own code met a NameError.
    lacks_a_name: bool = False
    # The partial credit that it gave as it failed.
    earned: float = 0


class RunError(Record, frozen=True):
    step: int
    # The step and line where it was raised, which may be a function defined earlier.
    origin: int
    line: int
    message: str
    # Which of the step's statements it was, from 0.
    statement: int = 0
    obstacle: Obstacle | None = None
    # Where it was raised, if that is in an answer file.
    file: str = ""
    file_line: int = 0


class BarredCall(Record, frozen=True):
    step: int
    statement: int
    entry: str


Cause: TypeAlias = Literal["time", "memory", "crash", "disk", "threads", "budget"]


class Fatal(Record, frozen=True):
    """The worker had to be given up, in a cell after `progress` statements or in a case."""

    step: int
    cause: Cause
    case: str = ""
    progress: int = 0


class ReplayOutcome(Struct):
    cases: dict[int, dict[str, CaseOutcome]] = {}
    errors: list[RunError] = []
    barred: list[BarredCall] = []
    fatal: Fatal | None = None
    # How many of the steps were begun.
    reached: int = 0
    # How many cells of the set-up had run in the snapshot that it began from.
    setup_cells: int = 0
    # It may have been given an effect that was saved after a hidden case.
    had_hidden_effects: bool = False
    # By position, the checks that changed nothing, each with fingerprints of what it found.
    traceless: dict[int, dict[str, bytes]] = {}
    # For a survey: CPU seconds by step and by case, and the modules loaded by the end.
    seconds: dict[str, float] = {}
    modules: list[str] = []
    # Also the least `memory_mb` and `disk_mb` that would have been enough.
    needs_mb: dict[str, int] = {}
    # By question, its trusted names whose values in the judge are not the notebook's.
    unlike: dict[str, list[str]] = {}
    # Likewise, the attributes of supplied modules.
    changed_attributes: dict[str, list[str]] = {}


# Before a survey's outcome, the judge sends the position of each step that it begins, and its case.
Begun: TypeAlias = tuple[int, str]
Perform: TypeAlias = Callable[[Replay], ReplayOutcome]
