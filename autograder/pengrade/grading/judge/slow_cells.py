"""Keep the effects of slow statements, and decide which workers may be given them.

Once a cell has been slow, or while none has been timed, the worker digests each statement's inputs,
and asks for a saved effect before it runs the statement. To the judge an effect is only bytes.
"""

import ast
import hashlib
import math
import mmap
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pengrade.grading.homework import Homework
from pengrade.grading.judge.surroundings import own_names
from pengrade.grading.master_notebooks import solved_submission, steps_of
from pengrade.grading.replay import Check, Replay, Run, Step
from pengrade.grading.replays.slicing import names_in_run, runs_in, slice_for
from pengrade.grading.replays.unseen import statements_in, unseen_in
from pengrade.notebooks.names import Names
from pengrade.notebooks.python import Statement, parse_cell
from pengrade.records import MasterRelease
from pengrade.sandbox.wire.messages import MAX_EFFECT_BYTES, SPARING_SHARE, SlowCell, SlowStatement

SAVED_FOLDER = ".saved"
# What sparing a cell may add to its time, in seconds, besides a share of that time.
_ALLOWANCE = 0.15
# For a cell that has never been timed, and is most likely quick.
_FIRST_ALLOWANCE = 0.03
_MAX_SUBMISSION_BYTES = 3 * MAX_EFFECT_BYTES
_MAX_CLASS_BYTES = 10 * MAX_EFFECT_BYTES
# Which cells are slow is up to the notebook, so each one tells a later worker a few bits.
_MAX_SLOW_CELLS = 8


class Seen(NamedTuple):
    """The secrets that a worker has had, and so could have put in an effect."""

    hidden_inputs: bool = False
    solutions: bool = False


class ClassWork:
    """What a lane keeps for everyone: how long each cell takes, and effects of the release's code.

    It is outside the judge's own memory, so that it outlasts the judge's forks.
    """

    def __init__(self, homework: Homework) -> None:
        self.homework, self._folder = homework, Path(SAVED_FOLDER).absolute()
        # By slot, the total seconds and the number of runs. The last is for cells with no slot.
        slots = len(homework.cells) + 1
        self.timings = np.frombuffer(mmap.mmap(-1, 16 * slots)).reshape(slots, 2)

    def is_the_releases(self, run: Run) -> bool:
        """An audit's answers are mostly the solution's, word for word."""
        if run.author != "student" or run.slot is None:
            return run.author != "student"
        return run.source == parse_cell(self.homework.cells[run.slot].solved_source).source

    def first_rehearsal_of(self, run: Run) -> Iterator[Replay]:
        """The cell after those of the solved notebook that it needs, unless that has been tried."""
        release, key = self.homework.release, _digest(run.source)
        if isinstance(release, MasterRelease) and run.slot is not None and self.get(key) is None:
            self.put(key, b"")
            solved = runs_in(steps_of(release, solved_submission(release)))
            above = [each for each in solved if (each.slot or 0) < run.slot]
            runs = slice_for(self.homework, [*above, run], len(above))
            if not _is_telling(run, runs):
                yield Replay(tuple(runs))

    def get(self, key: str) -> bytes | None:
        path = self._folder / key
        return path.read_bytes() if path.exists() else None

    def put(self, key: str, effect: bytes) -> None:
        self._folder.mkdir(exist_ok=True)
        if sum(path.stat().st_size for path in self._folder.iterdir()) < _MAX_CLASS_BYTES:
            (self._folder / "unfinished").write_bytes(effect)
            (self._folder / "unfinished").replace(self._folder / key)


class SlowCells:
    """For one submission. A cell is slow from `least_seconds` on."""

    def __init__(self, shared: ClassWork, least_seconds: float) -> None:
        self.shared, self.least_seconds = shared, least_seconds
        self.effects: dict[tuple[str, Seen], bytes] = {}
        self._usual = (shared.timings[:, 0] / np.maximum(shared.timings[:, 1], 1)).tolist()
        self._own: dict[tuple[str, int | None], float] = {}

    def note(self, run: Run, seconds: float) -> None:
        if run.slot is not None:
            self.shared.timings[run.slot] += seconds, 1
        if seconds > self.least_seconds and len(self._own) < _MAX_SLOW_CELLS:
            self._own.setdefault(_place_of(run), 4 ** math.ceil(math.log(seconds, 4)) / 2)

    def seconds_for(self, run: Run) -> float | None:
        """Roughly how long it takes, if it is slow."""
        usual = self._usual[-1 if run.slot is None else run.slot]
        return self._own.get(_place_of(run), usual if usual >= self.least_seconds else None)

    def rehearsals(self, steps: Sequence[Step]) -> Iterator[Replay]:
        """New replays, with no student's code, that would save a slow cell for everyone."""
        for run in runs_in(steps):
            if self.seconds_for(run) is not None and self.shared.is_the_releases(run):
                yield from self.shared.first_rehearsal_of(run)


@dataclass
class Sparer:
    """Follows one worker through one replay."""

    cells: SlowCells
    replay: Replay
    seen: Seen = field(default_factory=Seen)
    was_spared: bool = False
    # With an effect from a worker that had seen a hidden input.
    was_given_secrets: bool = False

    def __post_init__(self) -> None:
        self._homework = homework = self.cells.shared.homework
        self._is_first = not self.cells.shared.timings.any()
        # The state of a module in the folder is among a statement's inputs.
        self._libraries = homework.imported - homework.plotting - own_names(homework.release)

    @cached_property
    def _is_timed(self) -> bool:
        """A statement that is not run takes no time, which the notebook might notice."""
        return unseen_in(self._homework).is_timed(self.replay)

    @cached_property
    def _touching(self) -> set[Statement]:
        return unseen_in(self._homework).touching_libraries(statements_in(self.replay.steps))

    def slow_cell(self, position: int) -> SlowCell | None:
        (run,) = runs_in([self.replay.steps[position]])
        seconds, self.was_spared = self.cells.seconds_for(run), False
        statements = parse_cell(run.source).statements
        if seconds is None and not (self._is_first and any(map(_may_be_spared, statements))):
            return None
        if self._is_timed:
            return None
        earlier = runs_in(self.replay.steps[:position])
        self._follow(position)
        setup = {each.source for each in self._homework.setup}
        above = [
            s for r in earlier if r.source not in setup for s in parse_cell(r.source).statements
        ]
        patches = [s.text for s in above if self._may_change_a_library(s)]
        # By statement, all that its key holds besides the digest of its inputs.
        texts = {}
        for number, statement in enumerate(statements):
            if _may_be_spared(statement):
                texts[number] = _digest(ast.dump(statement.node), *patches)
            patches += [statement.text] if self._may_change_a_library(statement) else []

        def key_of(number: int, inputs: bytes) -> str:
            return _digest(texts[number], bytes.hex(inputs))

        def recall(number: int, room: int, *inputs: bytes) -> bytes | None:
            found = (self._recall(run, key_of(number, each)) for each in inputs[:2])
            effect = next((each for each in found if each and len(each) < room), None)
            self.was_spared |= effect is not None
            return effect

        def keep(number: int, inputs: bytes, effect: bytes) -> None:
            if type(effect) is bytes:
                self._keep(run, earlier, key_of(number, inputs), effect)

        names = ((number, statements[number].names) for number in texts)
        described = {n: SlowStatement(each.uses, each.binds, each.replaces) for n, each in names}
        last_reads = self._last_reads(statements, position)
        allowance = _FIRST_ALLOWANCE if seconds is None else _ALLOWANCE + SPARING_SHARE * seconds
        return SlowCell(described, last_reads, self.cells.least_seconds, allowance, recall, keep)

    def _follow(self, position: int) -> None:
        steps = self.replay.steps[: position + 1]
        self.seen = Seen(
            self.seen.hidden_inputs or self._has_hidden_case(steps),
            any(run.author == "stand-in" for run in runs_in(steps)),
        )

    def _recall(self, run: Run, key: str) -> bytes | None:
        if self.cells.shared.is_the_releases(run) and (effect := self.cells.shared.get(key)):
            return effect
        # No message of a replay with a hidden case is public, and none after a stand-in is shown.
        hidden = self._has_hidden_case(self.replay.steps)
        for seen in map(Seen._make, product({False, hidden}, {False, self.seen.solutions})):
            if effect := self.cells.effects.get((key, seen)):
                self.was_given_secrets |= seen.hidden_inputs
                self.seen = self.seen._replace(hidden_inputs=self.seen[0] or seen.hidden_inputs)
                return effect
        return None

    def _keep(self, run: Run, earlier: list[Run], key: str, effect: bytes) -> None:
        is_honest = not self.replay.files and all(map(self.cells.shared.is_the_releases, earlier))
        if is_honest and self.cells.shared.is_the_releases(run) and not _is_telling(run, earlier):
            self.cells.shared.put(key, effect)
            return
        has_room = sum(map(len, self.cells.effects.values())) + len(effect) <= _MAX_SUBMISSION_BYTES
        # A plain replay's worker has held the tests themselves.
        if has_room and not self.replay.plain:
            self.cells.effects[key, self.seen] = effect

    def _has_hidden_case(self, steps: Sequence[Step]) -> bool:
        return any(
            case.hidden and case.name in step.cases
            for step in steps
            if isinstance(step, Check)
            for case in self._homework.questions[step.question].cases
        )

    def _may_change_a_library(self, statement: Statement) -> bool:
        """As `np.mean = max` does, which no digest of a statement's inputs would show."""
        names = statement.names
        changed = self._libraries & (names.mutates | names.may_mutate)
        return statement in self._touching or bool(changed and not names.draws)

    def _last_reads(self, statements: Sequence[Statement], position: int) -> dict[str, int] | None:
        last = {name: number for number, each in enumerate(statements) for name in each.names.reads}
        for at, step in enumerate(self.replay.steps):
            if isinstance(step, Check):
                question = self._homework.questions[step.question]
                names = Names(reads={*question.tested, *question.trusted_names})
            elif step.author == "stand-in":
                # Which of these it reads is a secret until it has run.
                names = Names(reads_later=self._homework.public_names)
            else:
                names = names_in_run(step)
            if names.opaque:
                return None
            last |= dict.fromkeys(names.uses if at > position else names.reads_later, sys.maxsize)
        return last


def _may_be_spared(statement: Statement) -> bool:
    return not (statement.is_import or statement.is_definition or statement.names.opaque)


def _place_of(run: Run) -> tuple[str, int | None]:
    """Where an answer is slow, its stand-in will be too."""
    return ("cell", run.cell) if run.slot is None else ("slot", run.slot)


def _is_telling(run: Run, earlier: list[Run]) -> bool:
    """To find a supplied cell saved after the solution would show that one's answer is right."""
    return run.author == "handout" and any(each.author != "handout" for each in earlier)


def _digest(*texts: str) -> str:
    return hashlib.sha256(repr(texts).encode()).hexdigest()
