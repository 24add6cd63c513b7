"""Run replays in this process, with every cell taken to be slow unless it is named as quick."""

import marshal
import sys
from pathlib import Path
from types import ModuleType
from unittest import mock

from pengrade.grading.homework import Homework
from pengrade.grading.judge.compiling import compile_cell
from pengrade.grading.judge.slow_cells import ClassWork, SlowCells, Sparer
from pengrade.grading.replay import Replay, Run
from pengrade.sandbox.worker import effects
from pengrade.sandbox.worker.cells import execute, make_repeatable
from tests.helpers import toy


def student(source):
    return Run(source, "student")


class Notebooks:
    """One submission's replays. `ran` has the lines that the latest one really ran."""

    def __init__(self, shared=None, release=toy.RELEASE, least_seconds=0):
        self.cells = SlowCells(shared or ClassWork(Homework(release)), least_seconds)

    def run(self, *steps, quick=(), **options):
        steps = tuple(student(step) if isinstance(step, str) else step for step in steps)
        sparer, main = Sparer(self.cells, Replay(steps, **options)), ModuleType("__main__")
        self.ran, self.sparer, real_main = [], sparer, sys.modules["__main__"]
        make_repeatable()
        try:
            sys.modules["__main__"] = main
            for position, step in enumerate(steps):
                if isinstance(step, Run):
                    slow = sparer.slow_cell(position) if step.source not in quick else None
                    self._run_cell(step.source, vars(main), slow, dict(step.pins))
        finally:
            sys.modules["__main__"] = real_main
        return vars(main)

    def _run_cell(self, source, names, slow, pins):
        def noted(namespace, code):
            self.ran.append(source)
            execute(namespace, code)

        with mock.patch.object(effects, "execute", noted):
            for number, code in enumerate(marshal.loads(compile_cell(source).code)):
                if slow:
                    effects.Shortcuts(names, Path.cwd(), slow, pins).execute(number, code)
                else:
                    noted(names, code)


def second_run(first, slow, look, second=None):
    """Whether `slow` was spared the second time, and `look` then and from the top."""
    notebooks, look = Notebooks(), f"seen = repr([{look}])"
    # A library may draw a number when it is first imported.
    notebooks.run(first, quick=[first])
    notebooks.run(first, slow, look, quick=[first, look])
    steps = (second or first, slow, look)
    names, spared = notebooks.run(*steps, quick=steps[::2]), slow not in notebooks.ran
    return spared, names["seen"], notebooks.run(*steps, quick=steps)["seen"]
