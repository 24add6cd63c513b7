"""Find the values that a check saw in an answer's names, but that the answer never gave them.

answer = 3                      q1's answer
raise NotImplementedError()     q2's blank, whose tests would read q1's `answer`
"""

import ast
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from pengrade.grading.homework import BUILTINS, HandoutQuestion
from pengrade.grading.locate.answers import Layout
from pengrade.grading.replay import Run
from pengrade.grading.replays.idle_assignments import always_binds, stay_unbound
from pengrade.grading.replays.slicing import feeding, runs_in
from pengrade.grading.replays.trials import Trial, TrialRunner
from pengrade.notebooks.cases import names_read_by
from pengrade.notebooks.names import Names
from pengrade.notebooks.python import Statement, parse_cell

_Line = tuple[Run, Statement]


class Inheritance(NamedTuple):
    # Some value is from before the question, so a case that a blank passes proves nothing.
    is_found: bool = False
    # The cases that read another question's answer, where this one was to give its own.
    void: frozenset[str] = frozenset()
    # The cell that gave such a value, if it lies between questions and may be meant for this one.
    spare_cell: int | None = None
    # The answer shows or uses such a value, so the student may mean it for both questions.
    is_claimed: bool = False


def inheritance(
    layout: Layout,
    question: HandoutQuestion,
    trial: Trial,
    position: int,
    idle: Collection[_Line] = (),
) -> Inheritance:
    """The `idle` statements ran, but are taken to have assigned nothing."""
    lines = [*trial.finished_statements(position)]
    origins: dict[str, Run] = {}
    foreign: set[str] = set()
    is_whole = is_claimed = False
    for asker in _askers(layout, question):
        answer = _Answer(layout, asker, lines, idle)
        found = inherited = answer.inherited()
        if any(map(answer.claims, inherited)):
            is_claimed = True
            found = {n: run for n, run in found.items() if not _is_extra(layout, n, run)}
        origins |= found
        foreign |= {n for n in found if found[n].question and n in _set_afresh(asker)}
        has_begun = question.parts or answer.has_effect or found != inherited
        is_whole = asker is question and not has_begun
    if origins.keys() - question.tested:
        read = _read_for(question, trial, position)
        origins = {name: run for name, run in origins.items() if name in read}
    if not (foreign := foreign & origins.keys()):
        return Inheritance(bool(origins), is_claimed=is_claimed)
    void = (case.name for case in question.cases if is_whole or foreign & names_read_by(case))
    # A stand-in's value is not the one that the student saw.
    is_claimed &= all(origins[name].author != "stand-in" for name in foreign)
    spare = (run.cell for name in sorted(foreign) if _is_spare(layout, run := origins[name]))
    return Inheritance(True, frozenset(void), next(spare, None), is_claimed)


def inheritance_by_running(
    layout: Layout, question: HandoutQuestion, trial: Trial, position: int, runner: TrialRunner
) -> Inheritance | None:
    """What is inherited because an assignment that is in the text never took place."""
    lines, steps = [*trial.finished_statements(position)], trial.steps[:position]
    for asker in _askers(layout, question):
        idle, names = _Answer(layout, asker, lines).unsure()
        if idle and not _Answer(layout, asker, lines, idle).has_effect:
            found = inheritance(layout, question, trial, position, idle)
            if found.void and stay_unbound(runner, steps, steps.index(idle[0][0]), names):
                return found
    return None


def _askers(layout: Layout, question: HandoutQuestion) -> list[HandoutQuestion]:
    names = [question.name] if question.has_open_cell else question.hosts
    return [asker for name in names if (asker := layout.homework.questions[name]).has_open_cell]


class _Answer:
    """What one question's answer did among `lines`, the statements that ran to their end."""

    def __init__(
        self,
        layout: Layout,
        question: HandoutQuestion,
        lines: Sequence[_Line],
        idle: Collection[_Line] = (),
    ) -> None:
        self._homework, self._question, self._finished = layout.homework, question, lines
        self._lines = lines = [line for line in lines if line not in idle]
        readings = layout.answers[question.name].readings
        indexes = {cell.index for reading in readings for cell in reading}
        for cell in layout.code:
            is_inside = cell.slot is None and cell.previous in question.block
            if layout.owners.get(cell.index, question.name if is_inside else "") == question.name:
                indexes.add(cell.index)
        self._cells = {index: layout.cells[index] for index in indexes}
        self._untouched = {
            slot
            for slot in question.slots
            for c in self._cells.values()
            if c.unchanged
            if c.slot == slot
        }
        blanks = (parse_cell(self._homework.cells[slot].handout.source) for slot in question.slots)
        self._given = {statement.text for code in blanks for statement in code.statements}
        self._written = Names.of_sequence(s.names for run, s in lines if self._wrote(run, s))

    def inherited(self) -> dict[str, Run]:
        """By name, the code that gave it its value."""
        # `%run` may set any name, and so may a call to a function that has a `global` line.
        if self._written.opaque or self._written.reads & _may_set_anything(self._lines):
            return {}
        return {
            name: lines[-1][0]
            for name in self._question.shown_names
            if (lines := [*self._setters(name)])
            and not any(self._is_own(name, *line) for line in lines)
            # An answer may build on an earlier value that the solution happens to make again.
            and (not self.has_effect or self._is_owed(name))
        }

    def unsure(self) -> tuple[list[_Line], set[str]]:
        """Its assignments and their names, if each may be passed over and needs no old value."""
        question, lines = self._question, self._lines
        shown = question.shown_names
        assigned = {
            at: names
            for at, (run, s) in enumerate(lines)
            if self._wrote(run, s) and (names := (s.names.binds | _declared_global(s)) & shown)
        }
        if not assigned or question.parts:
            return [], set()
        names, idle = set[str]().union(*assigned.values()), [lines[at] for at in assigned]
        start = next(at for at, (run, _) in enumerate(lines) if run is idle[0][0])
        leading = Names.of_sequence(s.names for _, s in lines[start : max(assigned) + 1])
        used = {name for _, s in lines[start:] for name in s.names.uses}
        is_sure = any(always_binds(name, [s.node for _, s in idle]) for name in names)
        needs_old_value = (
            names & (leading.reads | self._written.mutates | self._written.may_mutate)
            or any(names & s.names.reads_later for _, s in lines)
            or any(s.names.opaque and not s.is_definition for _, s in lines[start:])
            or _may_set_anything(lines) & used
        )
        if is_sure or needs_old_value or not names <= _set_afresh(question):
            return [], set()
        return idle, names

    def claims(self, name: str) -> bool:
        """It read the value that the check saw, and no attempt of its own to set it has failed."""
        since = takewhile(
            lambda line: name not in line[1].names.changes or self._restates(name, line[1]),
            reversed(self._lines),
        )
        finished = {s.text for run, s in self._finished if run.cell in self._cells} | self._given
        codes = [cell.code for cell in self._cells.values() if cell.cell.kind == "code"]
        failed = (s for code in codes for s in code.readable_statements if s.text not in finished)
        return (
            any(self._wrote(run, s) and name in s.names.reads for run, s in since)
            and not any(name in statement.names.changes for statement in failed)
            and not any(code.error for code in codes)
        )

    @property
    def has_effect(self) -> bool:
        """What the student wrote does some of what the solution does."""
        question, names = self._question, self._written
        solution, afresh = question.solution, _set_afresh(question)
        return bool(
            names.changes & question.shown_names
            or names.touches & solution.touches & question.tested - afresh
            # A change in place can be made through another name.
            or (question.answer_names - afresh and (names.mutates or names.may_mutate))
            or (names.uses_files and solution.uses_files)
        )

    def _wrote(self, run: Run, statement: Statement) -> bool:
        is_theirs = run.cell in self._cells and run.author == "student"
        return is_theirs and statement.text not in self._given

    def _setters(self, name: str) -> Iterator[_Line]:
        """Backwards, as far as the one that set it afresh."""
        for run, statement in reversed(self._lines):
            if name in statement.names.changes:
                yield run, statement
                if name in statement.names.replaces - statement.names.reads:
                    return

    def _is_own(self, name: str, run: Run, statement: Statement) -> bool:
        question, names = self._question, statement.names
        is_afresh = name in names.replaces - names.reads
        if run.cell in self._cells or run.slot in question.slots:
            is_given = statement.text in self._given
            adds_nothing = is_given or self._restates(name, statement)
            return not adds_nothing or is_afresh or name not in _set_afresh(question)
        if run.slot is not None and self._homework.is_supplied_code(run.slot):
            return run.slot > question.slots[0] and is_afresh
        if run.author != "student" or not self._untouched.isdisjoint(question.slots):
            return False
        # With the blank gone, a cell that sets it a second time may hold the next answer too.
        first = next(s for s in parse_cell(run.source).statements if name in s.names.changes)
        return statement is not first and not isinstance(statement.node, ast.For | ast.While)

    def _restates(self, name: str, statement: Statement) -> bool:
        """As `answer = answer.lower()` does, where the earlier value would pass as it is."""
        return (
            isinstance(statement.node, ast.Assign)
            and statement.names.reads - BUILTINS == {name}
            and all(case.passes_blank for case in self._question.cases)
        )

    def _is_owed(self, name: str) -> bool:
        """The answer set out to give it a value, or the cell that should is untouched."""
        codes = [cell.code for cell in self._cells.values() if cell.cell.kind == "code"]
        unreadable = (text for code in codes for text in code.unreadable.values())
        solved = (s for slot in self._untouched for s in self._homework.solved(slot))
        return (
            any(name in code.names.binds for code in codes)
            or any(re.match(rf"(def |class )?{name}\b", text) for text in unreadable)
            or any(name in statement.names.binds for statement in solved)
        )


def _set_afresh(question: HandoutQuestion) -> frozenset[str]:
    """The solution makes no use of their earlier values."""
    return question.shown_names & question.solution.binds - question.solution.reads


def _may_set_anything(lines: Sequence[_Line]) -> set[str]:
    """The functions that have a `global` line, and those that call one."""
    found = {name for _, s in lines if s.names.opaque for name in s.names.binds}
    defined = [s.names for _, s in lines if s.is_definition]
    while more := {name for each in defined if each.uses & found for name in each.binds} - found:
        found |= more
    return found


def _declared_global(statement: Statement) -> set[str]:
    nodes = statement.nodes if statement.names.opaque else ()
    return {name for node in nodes if isinstance(node, ast.Global) for name in node.names}


def _read_for(question: HandoutQuestion, trial: Trial, position: int) -> set[str]:
    """The names that the tests read, directly or through the code behind them."""
    read = set(question.tested)
    for step, number in feeding(trial.steps[:position], question.tested):
        (run,) = runs_in([trial.steps[step]])
        read |= parse_cell(run.source).statements[number].names.uses
    return read


def _is_extra(layout: Layout, name: str, run: Run) -> bool:
    """The student's code gave it a value that is not the answer to that code's own question."""
    asker = layout.homework.questions.get(run.question)
    is_asked = asker is not None and name in asker.shown_names
    return run.author == "student" and (not is_asked or _is_spare(layout, run))


def _is_spare(layout: Layout, run: Run) -> bool:
    """An added cell past the end of its question, which has an answer without it."""
    if run.cell is None or run.slot is not None or run.question not in layout.answers:
        return False
    cell, readings = layout.cells[run.cell], layout.answers[run.question].readings
    is_past = cell.previous >= layout.homework.questions[run.question].block[-1]
    return is_past and not any(cell in reading for reading in readings[:1])
