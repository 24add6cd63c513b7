"""The messages between a judge, its spawner and a worker.

The judge is trusted and sends pickles. A worker is not, and sends only a `Reply`, as MessagePack.
"""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from msgspec import Struct

from pengrade.sandbox.wire.codec import Tree

MAX_REPLY_BYTES = 128 * 2**20
MAX_EFFECT_BYTES = 100 * 2**20
# The share of a slow statement's time that may go on saving its effect.
SPARING_SHARE = 0.25
MAX_PRINTED_BYTES = 2**20
CELL_FILE_PREFIX = "<cell "

# The tags of references in a tree.
OBJECT = "object"
CLASS = "class"
# A mutable value by its number, with its content if it is new, and an array in another's memory.
COPY = "copy"
VIEW = "view"
ARITHMETIC = "add sub mul matmul truediv floordiv mod pow and or xor lshift rshift".split()  # noqa: SIM905
# A reference says which of these special methods its object has. Its handle has just those.
PROTOCOLS = (
    *("call", "len", "iter", "next", "getitem", "enter", "setitem", "delitem", "reversed"),
    *("int", "float", "index", "round", "bool", "contains", "hash", "neg", "pos", "abs", "invert"),
    *("eq", "ne", "lt", "le", "gt", "ge", "iadd", "isub", "imul", "itruediv"),
    *ARITHMETIC,
    *(f"r{name}" for name in ARITHMETIC),
)


class Request(NamedTuple):
    """Sent as a plain tuple. A second pickle numbers the mutable values that are new in it."""

    # A name in the worker's table of operations, or RETURN or RAISE in answer to a callback.
    operation: str
    arguments: tuple[Any, ...]
    keywords: dict[str, Any]
    # By number, the copies that the test has changed, and those that it has let go of.
    changes: dict[int, Any]
    dropped: list[int]
    # The global generators' new states, once a test has seeded them.
    random_states: dict[str, bytes] | None
    # The test is inside `torch.no_grad()`.
    no_grad: bool
    # In a case, its question's `by_hand`. None in a cell, whose values may reach any question.
    by_hand: tuple[str, ...] | None


class SlowStatement(NamedTuple):
    reads: set[str]
    binds: set[str]
    replaces: set[str]


class SlowCell(NamedTuple):
    """How to spare a slow cell's statements, by their numbers, a second run."""

    statements: dict[int, SlowStatement]
    # By name, the last statement that reads it, which may lie past the cell. None if unknown.
    last_reads: dict[str, int] | None
    # A quicker statement is not worth saving.
    least_seconds: float
    # The CPU seconds that may go on digesting and saving.
    allowance: float
    # Calls to the judge, with a statement's number and digests of its inputs.
    recall: Callable[..., bytes | None]
    keep: Callable[[int, bytes, bytes], None]


class CellRequest(NamedTuple):
    file: str
    source: str
    # Marshalled: for each statement its code object, or why it does not compile.
    code: bytes
    # The statements whose failure does not end the cell.
    passable: frozenset[int]
    # A variable's name, or "" for the global generators, and Otter's seed for it.
    seed: tuple[str, int] | None
    pins: dict[str, str]
    own_modules: list[str]
    slow: SlowCell | None
    # The judge wants to know whether the checks that follow leave a trace.
    watched: bool


# A request's first byte: whether it begins a cell or a case, and so lets go of all earlier handles.
BEGINS, GOES_ON = b"1", b"0"
RETURN = "return"
RAISE = "raise"


class Obstacle(Struct, frozen=True, array_like=True):
    """What an exception suggests that this machine lacks, and the student's own may have had."""

    # "library": it arose in one, which may be of another version than theirs.
    kind: Literal["module", "file", "network", "refusal", "library"]
    # The exception's type, and the module's or file's name.
    error: str
    name: str = ""


class Raised(Struct, array_like=True):
    cls: Tree
    message: str
    # The innermost line of the notebook in the traceback.
    file: str = ""
    line: int = 0
    obstacle: Obstacle | None = None
    # The lines of the folder's files that it passed through after that one, innermost last.
    within: list[tuple[str, int]] = []


class CellFailure(Struct, array_like=True):
    """A statement that raised, counted from 0. Running a cell gives a list of these."""

    statement: int
    kind: str
    raised: Raised


class Reply(Struct, array_like=True):
    # With an exception, this holds its attributes.
    value: Tree = None
    raised: Raised | None = None
    # The student's code is calling this function of the test's; `value` is (arguments, keywords).
    callback: int | None = None
    printed: str = ""
    # The result is the very object that was passed at this position.
    argument: int | None = None
    # By number, the copies that have changed, and all those that the worker still holds.
    changes: dict[int, Tree] = {}
    held: list[int] = []
    # The next words of each global generator that the student's code has used.
    upcoming: dict[str, bytes] = {}
    # The `by_hand` entries that were called, each with the number of the statement that did it.
    barred: list[tuple[int, str]] = []


# A worker fills this in. Pickled handles and callbacks name `resolve`, which looks here.
RESOLVERS: dict[str, Callable[..., object]] = {}


def resolve(kind: str, *details: object) -> object:
    return RESOLVERS[kind](*details)


# How a worker says that it has passed a limit. Exiting needs no memory, as a reply would.
EXIT_CODES = {"memory": 101, "disk": 102, "threads": 103, "time": 104}
# A worker looks for an endless loop after each of these spells of a step's CPU time, for this long.
LOOKS_AFTER = (0.04, 0.15, 0.6, 2.4)
LOOK_SECONDS = 0.03


class StartWorker(Struct, tag=True):
    # A worker "for the set-up" is given supplied cells alone, and may become the snapshot.
    kind: Literal["fresh", "for the set-up", "from the snapshot"]
    # Note the most memory and disk that it uses.
    measured: bool = False


class AskAboutSnapshot(Struct, tag=True):
    """The answer is how many of the set-up's cells it has run, or None until one was tried."""


class KeepAsSnapshot(Struct, tag=True):
    """The judge has hung up on the set-up's worker. With no cells, it has stopped that worker."""

    cells: int


class StopWorker(Struct, tag=True):
    pid: int


class WorkerEnd(Struct):
    cpu_seconds: float
    # How many of the last cell's statements had finished.
    progress: int
    # A key of EXIT_CODES, "killed" from outside the grader, "host disk full", or nothing.
    cause: str
    # If it was measured: the least value of each limit that it would have kept within.
    needs_mb: dict[str, int] = {}
