"""Group a source's cells into questions, which nbgrader does not have.

The solution may stand in for any earlier question's answer. So each test goes in the question of
the answers that it judges, or else in one whose `also_tests` shields them.
"""

import ast
import re
from dataclasses import dataclass, field

from pengrade.grading.replays.slicing import needed
from pengrade.notebooks.names import Names
from pengrade.release.convert.nbgrader.cells import SourceCell
from pengrade.release.convert.nbgrader.flow import Flow, Line
from pengrade.release.convert.nbgrader.statements import Step, checks, free_names, names_of
from pengrade.release.convert.nbgrader.tests import Test

HEADING = re.compile(r"(?m)^ {0,3}#{1,6} +(\S.*)")


@dataclass(eq=False)
class Group:
    """A question: the cells from `start` to `end`, but for tests, and then its own tests."""

    start: int
    end: int
    # Its own autograded answers, or else its manual answer or task.
    answers: set[SourceCell] = field(default_factory=set)
    marked: SourceCell | None = None
    # The earlier answers that its tests judge too.
    also_tests: set[SourceCell] = field(default_factory=set)
    tests: list[Test] = field(default_factory=list)


class Grouping:
    def __init__(self, flow: Flow, tests: dict[SourceCell, Test]) -> None:
        self._flow, self._cells = flow, flow.cells
        self.groups: list[Group] = []
        # The answers that some test with points already judges.
        self._charged: set[SourceCell] = set()
        self._judged = {test: self._judged_by(test) for test in tests.values()}
        for at, cell in enumerate(self._cells):
            if cell.role == "test":
                if cell in tests:
                    self._add_test(at, tests[cell])
            elif cell.role != "supplied":
                self._add_answer(at, cell)
            elif self._follows_a_task(at) and cell.is_code and not cell.code.readable_statements:
                self.groups[-1].end = at

    def _judged_by(self, test: Test) -> set[SourceCell]:
        """Of each assertion, the last answer that it looks at, and any that nothing else tests."""
        flow, cell = self._flow, test.cell
        answers = [
            n for n in flow.feeding(_read_by(test.steps), cell, past_answers=True) if _is_answers(n)
        ]
        lines = [n for n in answers if n.cell.role == "answer" and n.cell not in self._charged]
        for steps in _checks(test.steps):
            lines += self._answers_read(steps, cell)[-1:]
            # `assert score == 3` judges every answer that went into the score.
            if steps and checks(steps[-1].node) and not self._answers_read(steps[-1:], cell):
                lines += self._answers_read([step for step in steps if step.is_repeat], cell)
        if test.gives_partial_credit:
            lines += self._answers_read(test.steps, cell)
        # An answer that prints, writes a file or imports shows in no name.
        above = [each for each in self._cells[: self._cells.index(cell)] if each.is_answer_code]
        judged = {line.cell for line in lines} or set(above[-1:])
        if cell.points:
            self._charged |= judged
        return judged

    def _answers_read(self, steps: list[Step], cell: SourceCell) -> list[Line]:
        lines = self._flow.feeding(_read_by(steps), cell, past_answers=False)
        return [line for line in lines if _is_answers(line)]

    def _add_answer(self, at: int, cell: SourceCell) -> None:
        last = self.groups[-1] if self.groups else None
        is_tested = any(cell in judged for judged in self._judged.values())
        if last and cell.role == "answer" and not is_tested and self._follows_a_task(at):
            last.end = at
        elif last and cell.role == "answer" and self._awaits_a_later_answer(last, cell):
            last.end = at
            last.answers.add(cell)
        elif cell.role == "answer":
            self.groups.append(Group(self._prompt_start(at), at, {cell}))
        else:
            start = at if cell.role == "task" else self._prompt_start(at)
            self.groups.append(Group(start, at, marked=cell))

    def _awaits_a_later_answer(self, group: Group, cell: SourceCell) -> bool:
        """Whether it has no tests of its own, and its first ones judge this answer too."""
        if group.marked or group.tests or self._has_a_test_of_its_own(group):
            return False
        first = next((each for each in self._judged.values() if each & group.answers), set())
        return any(self._cells.index(each) >= self._cells.index(cell) for each in first)

    def _has_a_test_of_its_own(self, group: Group) -> bool:
        return any(
            test.cell.points and judged and judged <= group.answers
            for test, judged in self._judged.items()
        )

    def _follows_a_task(self, at: int) -> bool:
        last = self.groups[-1] if self.groups else None
        if not (last and last.marked and last.marked.role == "task"):
            return False
        is_apart = last.marked.origin != self._cells[at].origin
        return not (is_apart or any(map(_has_heading, self._cells[last.end + 1 : at])))

    def _add_test(self, at: int, test: Test) -> None:
        judged = self._judged[test]
        for group in reversed(self.groups):
            is_last = group is self.groups[-1]
            # A question's other tests would lose the benefit of stand-ins for those answers.
            is_free = is_last and not group.tests and not self._has_a_test_of_its_own(group)
            fits = judged <= group.answers | group.also_tests or is_free
            if group.marked or not fits or (group.answers and not judged & group.answers):
                continue
            # A check of several answers does not take over each one's own tests.
            if not group.answers and judged < group.also_tests:
                continue
            between = self._cells[group.end + 1 : at]
            can_grow = is_last and not any(self._bears_on(between, each) for each in group.tests)
            must_grow = self._bears_on(between, test)
            if must_grow and not can_grow:
                break
            if must_grow or (can_grow and not any(map(_has_heading, between))):
                group.end = at
            group.tests.append(test)
            group.also_tests |= judged - group.answers
            return
        self.groups.append(Group(self._prompt_start(at), at, also_tests=set(judged), tests=[test]))

    def _bears_on(self, cells: list[SourceCell], test: Test) -> bool:
        """Whether the test could give another result on the other side of these cells."""
        read = _read_by(test.steps)
        for line in self._flow.feeding(read, test.cell, past_answers=True):
            read |= line.step.names.uses
        steps = [step for cell in cells for step in self._flow.steps_in(cell)]
        names, effects = names_of(steps), self._flow.effects
        changed = names.binds.union(*(effects.maybe_changed_by(step.node) for step in steps))
        draws = names.draws and names_of(test.steps).draws
        hidden_effects = names.opaque or names.uses_files or names.calls & effects.stateful
        return bool(changed & read or draws or hidden_effects)

    def _prompt_start(self, at: int) -> int:
        """The last heading since the previous question, or else the prose that leads up to here."""
        first = self.groups[-1].end + 1 if self.groups else 0
        # The course's header asks none of the notebook's questions.
        own = (n for n in range(first, at) if self._cells[n].origin == self._cells[at].origin)
        prose = [n for n in own if self._cells[n].node["cell_type"] == "markdown"]
        headed = [n for n in prose if _has_heading(self._cells[n])]
        if not self.groups:
            # The notebook's title and introduction belong to no question.
            return (headed[1:] or prose or [at])[-1]
        return headed[-1] if headed else (prose or [at])[0]


def _is_answers(line: Line) -> bool:
    return line.cell.is_answer_code


def _has_heading(cell: SourceCell) -> bool:
    return cell.node["cell_type"] == "markdown" and bool(HEADING.search(cell.shown))


def _read_by(steps: list[Step]) -> set[str]:
    """With the names that it may look up by their spelling, as in `"total" in globals()`."""
    names = names_of(steps)
    nodes = (node for step in steps for node in ast.walk(step.node))
    texts = (node.value for node in nodes if isinstance(node, ast.Constant))
    spelt = {text for text in texts if isinstance(text, str) and text.isidentifier()}
    return free_names(steps) | (spelt if names.opaque or "dir" in names.calls else set())


def _conjuncts(step: Step) -> list[Step]:
    """`assert a and b` makes two checks."""
    match step.node:
        case ast.Assert(ast.BoolOp(ast.And(), values)):
            return [Step(ast.Assert(value), "") for value in values]
    return [step]


def _checks(steps: list[Step]) -> list[list[Step]]:
    """The whole test, and each statement that checks something, with those that it needs."""

    def names_at(step: Step) -> Names:
        names = step.names
        return Names(names.binds, names.replaces, names.touches, reads=names.uses)

    steps = [part for step in steps for part in _conjuncts(step)]
    checking = (
        step
        for step in steps
        if not (step.is_repeat or isinstance(step.node, ast.FunctionDef))
        and any(map(checks, ast.walk(step.node)))
    )
    return [steps, *(needed(steps, names_at, {step}.__contains__) for step in checking)]
