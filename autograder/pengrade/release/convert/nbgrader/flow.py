"""How names flow between a source's cells, where tests share one namespace with all the rest.

An Otter test is a function, and leaves nothing behind. So a test repeats the set-up that it took
from earlier tests, and set-up that the notebook itself needs moves to a supplied cell.
"""

import ast
from collections.abc import Iterable
from dataclasses import dataclass
from textwrap import dedent

from pengrade.errors import PengradeError
from pengrade.grading.homework import BUILTINS
from pengrade.grading.replays.slicing import needed
from pengrade.notebooks.names import Names
from pengrade.release.convert.nbgrader.cells import SourceCell
from pengrade.release.convert.nbgrader.effects import Effects
from pengrade.release.convert.nbgrader.regions import Region, text_of
from pengrade.release.convert.nbgrader.statements import Step, free_names, names_of, steps_of
from pengrade.release.convert.parts import new_cell


@dataclass(frozen=True, eq=False)
class Line:
    """A statement of the notebook's own."""

    cell: SourceCell
    step: Step


class Flow:
    def __init__(self, cells: list[SourceCell], notes: list[str]) -> None:
        self.cells, self._notes = list(cells), notes
        # Each test cell's statements, without its hidden ones (False) and with them (True).
        self._tests = {cell: self._read(cell) for cell in cells if cell.role == "test"}
        self._own: dict[SourceCell, list[Step]] = {}
        self._supply_star_imports()
        tested = (step for versions in self._tests.values() for step in versions[True])
        self.effects = Effects([*(line.step for line in self.lines_before(None)), *tested])
        self._setups = {cell: self._setup(cell) for cell in self.cells}
        self._put_tests_below_their_answers()
        self._supply_shared_setup()

    def steps_in(self, cell: SourceCell) -> list[Step]:
        if cell not in self._own:
            self._own[cell] = [Step(s.node, s.text) for s in cell.code.readable_statements]
        return self._own[cell]

    def lines_before(self, cell: SourceCell | None) -> list[Line]:
        cells = self.cells[: self.cells.index(cell)] if cell else self.cells
        return [Line(each, step) for each in cells for step in self.steps_in(each)]

    def own_steps(self, test: SourceCell, hidden: bool) -> list[Step]:
        return self._tests[test][hidden]

    def whole_test(self, test: SourceCell, hidden: bool) -> list[Step]:
        """Its statements, after those of earlier tests that they depend on."""
        own = self._tests[test][hidden]
        return [line.step for line in self._carried(test, own, hidden)] + own

    def feeding(self, names: set[str], cell: SourceCell, *, past_answers: bool) -> list[Line]:
        """The statements above this cell that these names come from."""

        def names_at(line: Line | None) -> Names:
            if line is None:
                return Names(reads=names)
            own = line.step.names
            changed = self.effects.changed_by(line.step.node)
            followed = Names(own.binds - self.effects.imported, own.replaces, changed)
            if past_answers or not line.cell.is_answer_code:
                followed.reads, followed.reads_later = own.reads, own.reads_later
            return followed

        lines: list[Line | None] = [*self.lines_before(cell), None]
        return [line for line in needed(lines, names_at, lambda line: line is None) if line]

    def _read(self, cell: SourceCell) -> dict[bool, list[Step]]:
        try:
            whole = steps_of(cell.solved)
        except SyntaxError as error:
            raise PengradeError(
                f"The test in {cell.place} is not valid Python 3: {error.msg}, at "
                f"`{(error.text or '').strip()}`. Correct it in the source."
            ) from None
        return {False: _steps_if_any(cell.shown), True: whole}

    def _setup(self, cell: SourceCell) -> dict[bool, list[Step]]:
        """What it leaves for later cells. A supplied cell may hide some set-up too."""
        if cell.role == "supplied" and cell.is_code:
            return {False: [], True: _steps_if_any(dedent(text_of(cell.regions, "test")))}
        versions = self._tests.get(cell, {False: [], True: []})
        shown, whole = (self.effects.without_checks(versions[hidden]) for hidden in (False, True))
        same = {step.text: step for step in shown}
        return {False: shown, True: [same.pop(step.text, step) for step in whole]}

    def _supply_star_imports(self) -> None:
        """A function cannot hold one."""
        for cell, versions in self._tests.items():
            stars = list(filter(_is_star_import, versions[True]))
            if stars:
                self.cells.insert(self.cells.index(cell), _supplied(cell, stars, "imports"))
            for steps in versions.values():
                steps[:] = [step for step in steps if not _is_star_import(step)]

    def _put_tests_below_their_answers(self) -> None:
        for test, versions in self._tests.items():
            above = [line.step for line in self.lines_before(test)]
            missing = free_names(self.whole_test(test, True)) - names_of(above).binds - BUILTINS
            last = None
            for cell in self.cells[self.cells.index(test) :]:
                binds = names_of(self.steps_in(cell)).binds - self.effects.imported
                if cell.is_answer_code and missing & binds and not _only_defines(versions[True]):
                    last, missing = cell, missing - binds
            if last:
                self.cells.remove(test)
                self.cells.insert(self.cells.index(last) + 1, test)
                self._notes.append(
                    f"The test in {test.place} stood above its answer, in {last.place}, where "
                    "nothing could pass it. It now runs below."
                )

    def _supply_shared_setup(self) -> None:
        shared: set[Step] = set()
        for cell in self.cells:
            if cell.role != "test":
                steps = self.steps_in(cell)
                lines = self._carried(cell, steps, hidden=False)
                missing = free_names(steps) - names_of([line.step for line in lines]).binds
                missing -= names_of([line.step for line in self.lines_before(cell)]).binds
                hidden = self._carried(cell, steps, hidden=True) if missing else []
                lines += [n for n in hidden if _is_import(n.step) and n.step.names.binds & missing]
            else:
                lines = self._carried(cell, self._tests[cell][False], hidden=False)
                stale = [at for at, line in enumerate(lines) if self._is_stale(line, cell)]
                lines = lines[: max(stale, default=-1) + 1]
            shared |= {line.step for line in lines}
        for cell, versions in list(self._setups.items()):
            steps = [s for s in dict.fromkeys(versions[True] + versions[False]) if s in shared]
            steps.sort(
                key=lambda step: versions[False].index(step) if step in versions[False] else -1
            )
            if steps:
                self.cells.insert(self.cells.index(cell) + 1, _supplied(cell, steps, "setup"))
                for hidden_too, kept in versions.items():
                    versions[hidden_too] = [step for step in kept if step not in shared]

    def _is_stale(self, line: Line, test: SourceCell) -> bool:
        """Whether it would do something else if it ran again at this later test."""
        between = self.cells[self.cells.index(line.cell) + 1 : self.cells.index(test)]
        changed = names_of([step for cell in between for step in self.steps_in(cell)]).changes
        return bool(
            changed & (line.step.names.reads | line.step.names.binds) - self.effects.imported
        )

    def _carried(self, cell: SourceCell, steps: list[Step], hidden: bool) -> list[Line]:
        wanted = free_names(steps)
        # The notebook's functions may read a global that only a test sets.
        feeding = self.feeding(wanted, cell, past_answers=True)
        wanted |= names_of([line.step for line in feeding]).reads_later
        while True:
            lines = self._setting(wanted, cell, hidden)
            later = names_of([line.step for line in lines]).reads_later
            if later <= wanted:
                return lines
            wanted |= later

    def _setting(self, names: set[str], cell: SourceCell, hidden: bool) -> list[Line]:
        live, lines = set(names), list[Line]()
        above = names_of([line.step for line in self.lines_before(cell)])
        for earlier in reversed(self.cells[: self.cells.index(cell)]):
            for step in reversed(self._setups.get(earlier, {}).get(hidden, [])):
                # A test changes a copy of the notebook's value, unless its functions share it.
                changed = self.effects.maybe_changed_by(step.node) - above.binds
                changed |= self.effects.changed_by(step.node) - above.reads_later
                if live & (step.names.binds | changed):
                    lines.insert(0, Line(earlier, step))
                    live = (live - step.names.replaces) | step.names.reads
            live -= names_of(self.steps_in(earlier)).binds
        return lines


def _steps_if_any(source: str) -> list[Step]:
    try:
        return steps_of(source)
    except SyntaxError:
        return []


def _is_import(step: Step) -> bool:
    return isinstance(step.node, ast.Import | ast.ImportFrom)


def _is_star_import(step: Step) -> bool:
    return _is_import(step) and "*" in step.names.binds


def _only_defines(steps: list[Step]) -> bool:
    return all(_is_import(s) or isinstance(s.node, ast.FunctionDef | ast.ClassDef) for s in steps)


def _supplied(test: SourceCell, steps: Iterable[Step], purpose: str) -> SourceCell:
    source = "\n".join(step.text for step in steps)
    node = new_cell("code", source, f"{test.node['id'][:50]}-{purpose}")
    return SourceCell(node, test.place, "supplied", [Region("shown", "", source.split("\n"))])
