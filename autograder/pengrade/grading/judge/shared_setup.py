"""Run the homework's set-up once, and tell which replays can start from its snapshot.

The set-up is the supplied code above the first answer. A replay can start after it if it would have
begun with those same cells, or with those of them that it needs.
"""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from multiprocessing.connection import Connection
from pathlib import PurePosixPath

import msgspec

from pengrade.grading.homework import Homework
from pengrade.grading.replay import Replay, Run
from pengrade.grading.replays.unseen import unseen_in
from pengrade.release_files import module_sources
from pengrade.sandbox.wire.messages import AskAboutSnapshot, KeepAsSnapshot

# Code with these words may find a file without naming it.
_LISTING = {"glob", "iglob", "rglob", "iterdir", "listdir", "scandir", "walk", "ls"}

# Runs cells in a new worker. It keeps that worker if it can be forked after the last of them,
# and says after how many it could have been.
TrySetup = Callable[[Sequence[Run]], int]


class SharedSetup:
    def __init__(self, homework: Homework, spawner: Connection) -> None:
        self._release, self._cells, self._spawner = homework.release, homework.setup, spawner
        self.cells_run, self._unseen = 0, unseen_in(homework)

    def steps_done(self, replay: Replay, try_setup: TrySetup) -> int | None:
        """How many of its first steps the snapshot has run, or None if it must start afresh."""
        if not self._cells or any(map(self._may_read, replay.files)):
            return None
        self.cells_run = self._snapshot_cells(try_setup)
        shared = self._cells[: self.cells_run]
        # The answer files' definitions come first, and run nothing.
        slots = {cell.slot for cell in shared}
        done = sum(isinstance(step, Run) and bool(step.definition) for step in replay.steps)
        for cell in shared:
            step = replay.steps[done] if done < len(replay.steps) else None
            if isinstance(step, Run) and _is_same(step, cell):
                done += 1
            elif cell.slot in replay.deleted_setup:
                return None
        # The snapshot's readings grow old, and a fork's CPU time starts from nothing.
        if self._unseen.times_across(shared, replay, done):
            return None
        later = [step.slot if isinstance(step, Run) else None for step in replay.steps[done:]]
        # A replay that ends inside the set-up is there to save one of its cells.
        return done if shared and later and slots.isdisjoint(later) else None

    def _snapshot_cells(self, try_setup: TrySetup) -> int:
        self._spawner.send_bytes(msgspec.msgpack.encode(AskAboutSnapshot()))
        count: int | None = msgspec.msgpack.decode(self._spawner.recv_bytes())
        if count is not None:
            return count
        count = len(self._cells)
        while count and (sound := try_setup(self._cells[:count])) < count:
            count = sound
        self._spawner.send_bytes(msgspec.msgpack.encode(KeepAsSnapshot(count)))
        return self._snapshot_cells(try_setup)

    def _may_read(self, name: str) -> bool:
        """Whether the set-up might have gone otherwise beside this file of the student's."""
        if name in self._release.files and name not in self._release.student_files:
            return False
        stem = PurePosixPath(PurePosixPath(name).parts[0]).stem
        return _words(stem) <= self._words or not _LISTING.isdisjoint(self._words)

    @cached_property
    def _words(self) -> set[str]:
        sources = [*(cell.source for cell in self._cells), *module_sources(self._release).values()]
        return _words(" ".join(sources))


def _is_same(step: Run, cell: Run) -> bool:
    return (step.author, step.slot, step.source) == (cell.author, cell.slot, cell.source)


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", text))
