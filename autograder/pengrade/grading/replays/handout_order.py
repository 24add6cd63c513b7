"""The handout's own cells, in its order, around the student's answers or their stand-ins.

    as handed in                  as replayed for q2
    mean = 0            (wrong)   mean = sum(masses) / 2    q1's stand-in
    masses = []         (scratch)
    spread = gap / 2              gap = max(masses) - mean  a helper, brought up from below
    gap = max(masses) - mean      spread = gap / 2

Earlier answers are *pinned*, so that a pasted copy, an alias or a module cannot undo a stand-in.
"""

import ast
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

from msgspec.structs import replace

from pengrade.grading.homework import BUILTINS, HandoutQuestion
from pengrade.grading.locate.answers import Layout
from pengrade.grading.locate.cells import LocatedCell
from pengrade.grading.locate.readings import Reading, likest_question
from pengrade.grading.replay import Check, Run, Step
from pengrade.grading.replays.notebook_order import past_failures
from pengrade.grading.replays.slicing import needed
from pengrade.notebooks.names import Names
from pengrade.notebooks.python import Statement, parse_cell

# Past this many statements, helpers are left to the replay in the notebook's own order.
_MAX_HELPERS = 200

# Not a name: the statements that may write a file provide it.
_FILES = "<files>"

# For each question: how to read the student's answer, or None to run the solution's stand-in.
Choices: TypeAlias = Mapping[str, Reading | None]


@dataclass(frozen=True, eq=False)
class _Line:
    cell: LocatedCell
    statement: Statement

    @property
    def place(self) -> tuple[int, int]:
        return self.cell.index, self.statement.node.lineno


class Restorer:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout

    @cached_property
    def lines_touching(self) -> dict[str, list[_Line]]:
        lines = defaultdict(list)
        for cell in self.layout.code:
            for statement in cell.code.readable_statements:
                names = statement.names
                if names.uses_files and not cell.unchanged:
                    lines[_FILES].append(_Line(cell, statement))
                for name in names.binds if cell.unchanged else names.touches:
                    # A scratch variable called `min` is not what an answer means by it.
                    if name not in BUILTINS or statement.is_definition or statement.is_import:
                        lines[name].append(_Line(cell, statement))
        return lines

    @cached_property
    def answered_in(self) -> dict[LocatedCell, set[str]]:
        questions = defaultdict(set)
        for name, answer in self.layout.answers.items():
            for cell in answer.readings[0] if answer.readings else ():
                questions[cell].add(name)
        return questions

    def steps(
        self,
        choices: Choices,
        checks: Mapping[str, Check],
        pin: bool = True,
        afresh: bool = False,
        twins: Mapping[str, Mapping[str, str]] | None = None,
    ) -> list[Step]:
        """The replay up to the last of these checks. `twins` are by-products, by question."""
        homework, build, remaining = self.layout.homework, _Build(self, pin), dict(checks)
        for slot, cell in enumerate(homework.cells):
            if not remaining:
                break
            question = homework.questions.get(cell.question)
            if homework.is_supplied_code(slot):
                build.supplied(slot)
            elif question and slot in question.slots:
                reading = choices[question.name]
                if reading is None:
                    build.stand_in(question, slot)
                    if twins and slot == question.slots[-1]:
                        build.by_products(twins.get(question.name, {}))
                else:
                    build.answer(
                        question, [c for c in reading if self.layout.slot_of(question, c) == slot]
                    )
            if question and slot == question.block[-1]:
                build.finish(question, remaining.pop(question.name, None))
        replaced = [name for name, reading in choices.items() if reading is None]
        return [*self.layout.definitions(replaced, checks, afresh), *build.steps]


class _Build:
    def __init__(self, restorer: Restorer, pin: bool) -> None:
        self._lines, self._layout = restorer.lines_touching, restorer.layout
        self._homework, self._answered_in = self._layout.homework, restorer.answered_in
        self._cell_at = {cell.slot: cell.index for cell in self._layout.code}
        self.steps: list[Step] = []
        # Names that the handout or an earlier answer has set, and those that a stand-in has.
        self._settled: set[str] = set()
        self._stand_ins: dict[str, Run] = {}
        self._ran: set[tuple[int, Statement]] = set()
        self._imports: set[str] = set()
        self._helpers = 0
        self._last_asked: dict[str, str] = {}
        # What the current answer has overwritten that is not its own.
        self._borrowed: set[str] = set()
        self._shadowed: set[str] = set()
        # Earlier answers' names and their aliases, each with the name whose value it has.
        self._pin, self._pinned = pin, dict[str, str]()
        self._in_modules = {n for code in self._layout.modules.values() for n in code.names.binds}

    def supplied(self, slot: int) -> None:
        cell = self._homework.cells[slot]
        if cell.role == "answer":
            run = Run(cell.solution, "stand-in", slot=slot)
        else:
            source = parse_cell(cell.handout.source).source
            run = Run(source, "handout", self._cell_at.get(slot), slot=slot)
        self.steps.append(run)
        code = parse_cell(run.source)
        self._settled |= code.names.binds
        self._imports |= {statement.text for statement in code.statements if statement.is_import}

    def stand_in(self, question: HandoutQuestion, slot: int) -> None:
        run = question.stand_in_at(slot)
        self.steps.append(run)
        end = self._layout.answers[question.name].checkpoint
        for alias, (name, index) in self._layout.aliases.items() if self._pin else ():
            if name in question.answer_names and index <= end and slot == question.slots[-1]:
                self.steps.append(Run(f"{alias} = {name}", "grader"))
                self._pinned[alias] = name
                self._settled.add(alias)
        self._stand_ins |= dict.fromkeys(parse_cell(run.source).names.binds, run)

    def by_products(self, twins: Mapping[str, str]) -> None:
        for name, twin in twins.items():
            self._stand_ins[name] = Run(f"{name} = {twin}", "grader")
            self.steps.append(self._stand_ins[name])

    def answer(self, question: HandoutQuestion, cells: list[LocatedCell]) -> None:
        for cell in cells:
            if self._answered_in.get(cell, set()) <= {question.name} or not question.answer_names:
                self._run(question, cell, cell.code.readable_statements, None)
                continue
            # In a cell that holds several answers, each runs in its own question's place.
            own = [
                statement
                for statement in cell.code.readable_statements
                if statement.names.touches & question.shown_names
                and likest_question(self._homework, statement) in (None, question)
            ]
            for statement in own[:_MAX_HELPERS]:
                self._run(question, cell, [statement], cell.code.only([statement]))

    def _run(
        self,
        question: HandoutQuestion,
        cell: LocatedCell,
        statements: Sequence[Statement],
        source: str | None,
    ) -> None:
        self._ran |= {(cell.index, statement) for statement in statements}
        names = Names.of_sequence(statement.names for statement in statements)
        line = 0 if source is None else statements[0].node.lineno
        wanted = names.reads | (names.reads_later - names.binds) | self._files_for(statements)
        self._pull(question, wanted, (cell.index, line))
        inputs = self._own_inputs(question, statements)
        for name in names.binds - self._add(question, cell, source, names, inputs):
            self._stand_ins.pop(name, None)

    def _own_inputs(self, question: HandoutQuestion, statements: Sequence[Statement]) -> set[str]:
        """The earlier answers' names to which this one gives other values, to compute from."""
        values = [each for each in statements if not (each.is_definition or each.is_import)]
        if not any(each.names.binds & self._pinned.keys() for each in values):
            return set()
        answers = question.answer_names
        used = needed(values, lambda s: s.names, lambda s: bool(s.names.changes & answers))
        return {
            name
            for statement in used
            for name in statement.names.binds & self._pinned.keys() & self._last_asked.keys()
            if (earlier := self._last_written(name)) and ast.dump(statement.node) not in earlier
        }

    def _last_written(self, name: str) -> set[str]:
        """The statements of the latest earlier answer that was to set this name."""
        readings = self._layout.answers[self._last_asked[name]].readings
        return {
            ast.dump(statement.node)
            for cell in next(iter(readings), ())
            for statement in cell.code.readable_statements
        }

    def _files_for(self, statements: Sequence[Statement]) -> set[str]:
        modules = self._layout.modules.keys()
        loads = (s.names.reads_files or (modules and modules & s.modules) for s in statements)
        return {_FILES} if any(loads) else set()

    def _add(
        self,
        question: HandoutQuestion,
        cell: LocatedCell,
        source: str | None,
        names: Names,
        inputs: Collection[str] = (),
    ) -> set[str]:
        """Append the student's code, and give the names that it cannot change.

        An earlier answer is pinned if this code sets its name again, if a module of the student's
        defines it, or if this code uses an alias of it. Its own `inputs` are not.
        """
        own = {*question.solution.changes, *question.blank.changes, *question.answer_names, *inputs}
        pins = {
            name: like
            for name, like in self._pinned.items()
            # `table = table.dropna()` builds on an earlier answer, and is no copy of it.
            if like not in own and name not in own | (names.binds & names.reads)
            if name in names.binds | self._in_modules or (name != like and name in names.uses)
        }
        self._borrow(question, names.binds - pins.keys())
        run = past_failures(self._layout.run_of(cell, source, question.name))
        self.steps.append(replace(run, pins=tuple(pins.items())))
        return set(pins)

    def finish(self, question: HandoutQuestion, check: Check | None) -> None:
        self._tidy("if not callable({0}): del {0}", self._shadowed)
        if check is not None:
            self.steps.append(check)
        self._tidy("{0} = _kept_{0}", self._borrowed)
        self._borrowed, self._shadowed = set(), set()
        self._settled |= set(question.defines)
        asked = question.solution.binds | question.answer_names
        self._last_asked |= dict.fromkeys(asked, question.name)
        if self._pin:
            self._pinned |= {name: name for name in sorted(question.answer_names)}

    def _tidy(self, template: str, names: set[str]) -> None:
        self.steps += [Run(template.format(name), "grader") for name in sorted(names)]

    def _borrow(self, question: HandoutQuestion, binds: set[str]) -> None:
        """Put back afterwards what an answer's trial run overwrites, such as the handout's `X`."""
        foreign = binds - question.shown_names - set(question.defines)
        clobbered = (foreign & self._settled) - self._borrowed
        self._tidy("_kept_{0} = {0}", clobbered)
        self._borrowed |= clobbered
        self._shadowed |= (foreign & BUILTINS) - self._settled

    def _pull(
        self, question: HandoutQuestion, names: Iterable[str], place: tuple[int, int]
    ) -> None:
        """Run first the student's helpers that these names need, wherever they were written."""
        lines = {line for name in names for line in self._providers(question, name, place)}
        for line in sorted(lines, key=lambda line: (line.place, line.statement.node.col_offset)):
            if (line.cell.index, line.statement) in self._ran or self._helpers >= _MAX_HELPERS:
                continue
            self._ran.add((line.cell.index, line.statement))
            self._helpers += 1
            helper = line.statement.names
            self._pull(question, helper.uses | self._files_for([line.statement]), line.place)
            pinned = self._add(question, line.cell, line.cell.code.only([line.statement]), helper)
            spoiled = sorted((helper.binds - pinned | helper.mutates) & self._stand_ins.keys())
            self.steps += dict.fromkeys(self._stand_ins[name] for name in spoiled)

    def _providers(
        self, question: HandoutQuestion, name: str, place: tuple[int, int]
    ) -> list[_Line]:
        """The lines since `name` was last set afresh above `place`, or else the first below."""
        if name in self._settled or name in self._stand_ins or self._helpers >= _MAX_HELPERS:
            return []
        if name not in self._lines:
            stars = () if name in BUILTINS or name == _FILES else self._lines.get("*", ())
            return [line for line in stars if line.statement.text not in self._imports]
        lines = self._lines[name]
        if name in question.answer_names:
            lines = [line for line in lines if not line.cell.unchanged]
        start = split = bisect_left(lines, place, key=lambda line: line.place)
        while start > max(split - _MAX_HELPERS, 0):
            start -= 1
            names = lines[start].statement.names
            if name in names.replaces and name not in names.reads:
                break
        if split:
            return lines[start:split]
        # A cell's own statements run when the cell does.
        below = (line for line in lines if line.cell.index != place[0] or place[1])
        return [line for line in below if name in line.statement.names.binds][:1]
