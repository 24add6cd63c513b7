"""How names flow between a source's cells, where tests share one namespace with all the rest.

An Otter test is a function, and leaves nothing behind. So a test repeats the set-up that it took
from earlier tests, and set-up that students may need moves to a supplied cell. What records how
an earlier test went, such as a score, is no set-up: for that, it repeats all that test.
"""

import ast
import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby, takewhile
from textwrap import dedent

from pengrade.errors import PengradeError
from pengrade.grading.homework import BUILTINS
from pengrade.grading.replays.slicing import needed
from pengrade.notebooks.names import Names
from pengrade.release.convert.nbgrader.cells import SourceCell
from pengrade.release.convert.nbgrader.effects import Effects, restored_names
from pengrade.release.convert.nbgrader.randomness import GLOBAL_GENERATORS
from pengrade.release.convert.nbgrader.regions import Region, text_of
from pengrade.release.convert.nbgrader.repeats import Attempt, is_fixture, past_errors, renamed
from pengrade.release.convert.nbgrader.runners import Runners
from pengrade.release.convert.nbgrader.statements import (
    Step,
    checks,
    free_names,
    is_import,
    names_of,
    real_names,
    steps_of,
)
from pengrade.release.convert.parts import new_cell

# An import below such a line may not work without it.
_MOVES_IMPORTS = re.compile(r"\bsys\.path\b|\bchdir\b")


@dataclass(frozen=True, eq=False)
class Line:
    """A statement of the notebook's own."""

    cell: SourceCell
    step: Step
    # It is part of a test that is repeated whole.
    is_whole: bool = False


class Flow:
    def __init__(self, cells: list[SourceCell], notes: list[str], withheld: set[str]) -> None:
        """`withheld` are the course's modules that students do not get."""
        self.cells, self._notes, self._withheld = list(cells), notes, withheld
        # Each test cell's statements, without its hidden ones (False) and with them (True).
        self._tests = {cell: self._read(cell) for cell in cells if cell.role == "test"}
        self._own: dict[SourceCell, list[Step]] = {}
        self._supply_imports()
        for hidden in (False, True):
            self._adapt_runners(hidden)
        tested = (step for versions in self._tests.values() for step in versions[True])
        self.effects = Effects([*(line.step for line in self.lines_before(None)), *tested])
        self._setups = {cell: self._setup(cell) for cell in self.cells}
        # Each supplied cell that holds a test's set-up, with that test.
        self._moved: dict[SourceCell, SourceCell] = {}
        answers = [line.step for line in self.lines_before(None) if line.cell.is_answer_code]
        self._answered = names_of(answers).binds - self.effects.imported
        self._attempts = {hidden: self._find_attempts(hidden) for hidden in (False, True)}
        self._put_tests_below_their_answers()
        self._supply_former_values()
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

    def is_setup(self, test: SourceCell) -> bool:
        """It has no points and tries nothing, and its hidden lines only set names."""
        shown, whole = self._tests[test][False], self._tests[test][True]
        visible = {step.text for step in shown}
        hidden = [step for step in whole if step.text not in visible]
        return not (
            test.points
            or self._attempts[True][test].unsure
            or any(not step.names.binds or step.names.uses_files for step in hidden)
            or names_of(hidden).binds & names_of(shown).reads
            or any(map(self._is_withheld, shown))
        )

    def whole_test(self, test: SourceCell, hidden: bool) -> list[Step]:
        """Its statements, after those of earlier tests that they depend on."""
        own = self._tests[test][hidden]
        repeated = []
        for cell, run in groupby(self._carried(test, own, hidden), key=lambda line: line.cell):
            lines = list(run)
            steps = [line.step for line in lines]
            # An answer that is called only for its draws may fail without harm to this test.
            if not lines[0].is_whole and any(self.effects.draws(step.node) for step in steps):
                attempt = Attempt.of(steps, self._answered)
                steps = attempt.sure + [past_errors([s], cell.place) for s in attempt.unsure]
            repeated += steps
        return repeated + own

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

    def _adapt_runners(self, hidden: bool) -> None:
        above: list[Step] = []
        is_imported = any(re.search("unittest|doctest", c.solved) for c in self.cells if c.is_code)
        for cell in self.cells:
            versions = self._tests.get(cell)
            if versions and is_imported:
                runners = Runners(cell.solved, versions[hidden], above)
                versions[hidden] = runners.rewritten()
                remarks = dict.fromkeys(runners.remarks if hidden else ())
                self._notes += [f"The test in {cell.place} {remark}." for remark in remarks]
            above = above + (versions[hidden] if versions else self.steps_in(cell))

    def _find_attempts(self, hidden: bool) -> dict[SourceCell, Attempt]:
        attempts, risky, earlier = {}, set(self._answered), set[str]()
        for cell in self.cells:
            steps = self._tests[cell][hidden] if cell in self._tests else self.steps_in(cell)
            for step in steps:
                if step.names.uses & risky or any(map(checks, ast.walk(step.node))):
                    risky |= step.names.binds
            if cell not in self._tests:
                continue
            attempts[cell] = attempt = Attempt.of(steps, risky)
            above = names_of([line.step for line in self.lines_before(cell)])
            earlier |= names_of(attempt.sure).binds
            for step in attempt.unsure:
                changed = self._changes(step, above) - self.effects.draws(step.node)
                changed -= restored_names(steps)
                if not is_fixture(step):
                    attempt.records |= changed
                elif step.names.reads & risky:
                    attempt.records |= changed & earlier
                elif isinstance(step.node, ast.Assign):
                    attempt.fixtures |= changed
                earlier |= step.names.binds
        return attempts

    def _records(self, cell: SourceCell | None, reader: SourceCell, hidden: bool) -> set[str]:
        """The names by which a later test can tell how far this cell got."""
        attempts = self._attempts[hidden]
        if cell not in attempts or reader not in attempts:
            return set()
        # A test with no answer to try them on has no other use for them.
        return attempts[cell].records | (
            set() if attempts[reader].tries else attempts[cell].fixtures
        )

    def _supply_imports(self) -> None:
        """Any answer could use the visible ones, and a function cannot hold one with a star."""
        own = names_of([n.step for n in self.lines_before(None) if not is_import(n.step)]).binds
        for cell, versions in self._tests.items():
            had = self._imports_above(cell)
            visible = takewhile(lambda step: not _MOVES_IMPORTS.search(step.text), versions[False])
            given = {
                step.text
                for step in filter(is_import, visible)
                if ast.unparse(step.node) not in had
                and not (step.names.binds & own or self._is_withheld(step))
            }
            if imports := [s for s in versions[True] if s.text in given or _is_star_import(s)]:
                self.cells.insert(self.cells.index(cell), _supplied(cell, imports, "imports"))
            for steps in versions.values():
                steps[:] = [step for step in steps if not _is_star_import(step)]

    def _imports_above(self, cell: SourceCell) -> set[str]:
        supplied = (n.step for n in self.lines_before(cell) if n.cell.role == "supplied")
        return {ast.unparse(step.node) for step in filter(is_import, supplied)}

    def _is_withheld(self, step: Step) -> bool:
        modules = real_names([step.node]).values() if is_import(step) else ()
        tops = {module.partition(".")[0] for module in modules} | step.names.binds
        return is_import(step) and bool(tops & self._withheld)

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

    def _supply_former_values(self) -> None:
        """A repeated test has to see a name as it was, where the notebook has since changed it."""
        read: dict[SourceCell, set[str]] = {}
        for test, versions in self._tests.items():
            for line in self._carried(test, versions[True], hidden=True):
                if line.is_whole:
                    free = free_names(self._tests[line.cell][True])
                    stale = free & self._former(line.cell, test).keys()
                    read.setdefault(line.cell, set()).update(stale)
        for test, names in read.items():
            if names:
                kept = [f"{_former_name(name, test)} = deepcopy({name})" for name in sorted(names)]
                steps = steps_of("\n".join(["from copy import deepcopy", *kept]))
                self.cells.insert(self.cells.index(test) + 1, _supplied(test, steps, "kept"))

    def _former(self, earlier: SourceCell, test: SourceCell) -> dict[str, str]:
        used = names_of(self._tests[earlier][True])
        stale = self._changed_between(earlier, test) & (used.uses | used.binds)
        return {name: _former_name(name, earlier) for name in stale}

    def _supply_shared_setup(self) -> None:
        shared: set[Step] = set()
        for cell in self.cells:
            if cell.role != "test":
                steps = self.steps_in(cell)
                lines = self._carried(cell, steps, hidden=False)
                missing = free_names(steps) - names_of([line.step for line in lines]).binds
                missing -= names_of([line.step for line in self.lines_before(cell)]).binds
                hidden = self._carried(cell, steps, hidden=True) if missing else []
                lines += [n for n in hidden if is_import(n.step) and n.step.names.binds & missing]
                self._note_hidden_names(cell, missing & names_of(steps).reads - BUILTINS, hidden)
                if not (cell.is_answer_code or names_of(steps).changes - self.effects.imported):
                    lines = self._first_values(lines, cell)
            else:
                lines = self._carried(cell, self._tests[cell][False], hidden=False)
                lines = [line for line in lines if line.cell.role == "test" and not line.is_whole]
                stale = [at for at, line in enumerate(lines) if self._is_stale(line, cell)]
                lines = lines[: max(stale, default=-1) + 1] + self._meant_for_students(cell)
            shared |= {line.step for line in lines}
        for cell, versions in list(self._setups.items()):
            steps = [s for s in dict.fromkeys(versions[True] + versions[False]) if s in shared]
            had = self._imports_above(cell)
            steps = [step for step in steps if ast.unparse(step.node) not in had]
            steps.sort(
                key=lambda step: versions[False].index(step) if step in versions[False] else -1
            )
            if steps:
                self._moved[setup := _supplied(cell, steps, "setup")] = cell
                self.cells.insert(self.cells.index(cell) + 1, setup)
                for hidden_too, kept in versions.items():
                    versions[hidden_too] = [step for step in kept if step not in steps]

    def _meant_for_students(self, test: SourceCell) -> list[Line]:
        """Visible set-up that an answer below may use, though the solution does not."""
        below = self.cells[self.cells.index(test) + 1 :]
        answer = next((cell for cell in below if cell.is_answer_code), None)
        if not answer or any(map(self._is_withheld, self._tests[test][False])):
            return []
        attempt, is_setup = self._attempts[False][test], self.is_setup(test)
        prose = "\n".join(cell.shown for cell in below if not cell.is_code)
        quoted = set(re.findall(r"`(\w+)", prose))
        taken = names_of([line.step for line in self.lines_before(None)]).binds
        taken = set() if is_setup else taken | attempt.records | names_of(attempt.unsure).binds
        sure, given = {step.text for step in attempt.sure}, []
        for step in self._setups[test][False]:
            names = step.names
            is_plain = not any(map(checks, ast.walk(step.node)))
            is_offered = is_plain and (is_setup or isinstance(step.node, ast.FunctionDef))
            is_free = step.text in sure and not (names.uses & self._answered or names.binds & taken)
            if is_free and (is_offered or names.binds & quoted):
                given.append(step)
        wanted = free_names(given) | names_of(given).binds
        needs = self._setting(wanted, below[0], hidden=False)
        return [*(n for n in needs if n.cell.role == "test"), *(Line(test, s) for s in given)]

    def _note_hidden_names(self, cell: SourceCell, names: set[str], hidden: list[Line]) -> None:
        for line in hidden:
            for name in () if is_import(line.step) else sorted(line.step.names.binds & names):
                self._notes.append(
                    f"The code in {cell.place} reads `{name}`, which only a hidden test sets, in "
                    f"{line.cell.place}. Hidden lines are not handed out, so that code will fail. "
                    f"In the source, set `{name}` where students can see it."
                )

    def _first_values(self, lines: list[Line], cell: SourceCell) -> list[Line]:
        """For a cell that only shows a score. With its checks left out, a tally would be false."""
        above = [line.step for line in self.lines_before(cell)]
        kept, known = [], names_of(above).binds
        for line in lines:
            names = line.step.names
            attempt = self._attempts[False].get(line.cell)
            if not (attempt and names.changes & known & attempt.records):
                kept.append(line)
            known |= names.binds
        return kept

    def _is_stale(self, line: Line, test: SourceCell) -> bool:
        """Whether it would do something else if it ran again at this later test."""
        names = line.step.names
        return bool(self._changed_between(line.cell, test) & (names.reads | names.binds))

    def _changed_between(self, first: SourceCell, last: SourceCell) -> set[str]:
        between = self.cells[self.cells.index(first) + 1 : self.cells.index(last)]
        steps = [s for cell in between if cell not in self._moved for s in self.steps_in(cell)]
        return names_of(steps).changes - self.effects.imported

    def _carried(self, cell: SourceCell, steps: list[Step], hidden: bool) -> list[Line]:
        wanted = free_names(steps)
        # The notebook's functions may read a global that only a test sets.
        feeding = self.feeding(wanted, cell, past_answers=True)
        wanted |= names_of([line.step for line in feeding]).reads_later
        wanted |= self._needed_before(steps, set()) & GLOBAL_GENERATORS
        while True:
            lines = self._setting(wanted, cell, hidden)
            later = names_of([line.step for line in lines]).reads_later
            if later <= wanted:
                return lines
            wanted |= later

    def _setting(self, names: set[str], cell: SourceCell, hidden: bool) -> list[Line]:
        live, lines = set(names), list[Line]()
        above = names_of([line.step for line in self.lines_before(cell)])
        for earlier, seeded in reversed(self._seeded_above(cell, hidden)):
            live -= GLOBAL_GENERATORS - seeded
            if live & self._records(earlier, cell, hidden):
                former = self._former(earlier, cell)
                whole = self._attempts[hidden][earlier].repeated(live, earlier.place)
                steps = [renamed(step, former) for step in whole]
                lines[:0] = [Line(earlier, step, is_whole=True) for step in steps]
                live = self._needed_before(steps, live)
                continue
            own = self.steps_in(earlier)
            seeds = [step for step in own if self.effects.randomness.seeded_by(step.node)]
            for step in reversed(seeds + self._setups.get(earlier, {}).get(hidden, [])):
                drawn = self.effects.draws(step.node) & GLOBAL_GENERATORS
                if live & (drawn if step in seeds else self._changes(step, above)):
                    lines.insert(0, Line(earlier, step))
                    live = self._needed_before([step], live)
            live -= names_of(own).binds - self._records(self._moved.get(earlier), cell, hidden)
        return lines

    def _changes(self, step: Step, notebook: Names) -> set[str]:
        """A test changes a copy of the notebook's value, unless its functions share it."""
        changed = self.effects.maybe_changed_by(step.node) - notebook.binds
        changed |= self.effects.changed_by(step.node) - notebook.reads_later
        return changed | step.names.binds

    def _needed_before(self, steps: list[Step], live: set[str]) -> set[str]:
        for step in reversed(steps):
            live = (live - step.names.replaces) | step.names.reads | self.effects.draws(step.node)
            live -= self.effects.randomness.seeded_by(step.node)
        return live

    def _seeded_above(self, cell: SourceCell, hidden: bool) -> list[tuple[SourceCell, set[str]]]:
        """Each cell, with the generators whose state after it can be had again from a seed."""
        found, seeded = [], set[str]()
        for earlier in self.cells[: self.cells.index(cell)]:
            for step in self._setups.get(earlier, {}).get(hidden, []):
                seeded = seeded | self.effects.randomness.seeded_by(step.node)
            for step in self.steps_in(earlier):
                seeded = seeded - self.effects.draws(step.node)
                if (earlier.role, cell.role, type(step.node)) == ("supplied", "test", ast.Expr):
                    seeded |= self.effects.randomness.seeded_by(step.node)
            found.append((earlier, seeded))
        return found


def _former_name(name: str, test: SourceCell) -> str:
    return re.sub(r"\W+", "_", f"{name} in {test.place}")


def _steps_if_any(source: str) -> list[Step]:
    try:
        return steps_of(source)
    except SyntaxError:
        return []


def _is_star_import(step: Step) -> bool:
    return is_import(step) and "*" in step.names.binds


def _only_defines(steps: list[Step]) -> bool:
    return all(is_import(s) or isinstance(s.node, ast.FunctionDef | ast.ClassDef) for s in steps)


def _supplied(test: SourceCell, steps: Iterable[Step], purpose: str) -> SourceCell:
    source = "\n".join(step.text for step in steps)
    node = new_cell("code", source, f"{test.node['id'][:50]}-{purpose}")
    return SourceCell(node, test.place, "supplied", [Region("shown", "", source.split("\n"))])
