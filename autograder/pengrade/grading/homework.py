"""A release's cells and questions, indexed once for the whole class.

    slot 0   masses = [3750, 3800]       supplied
    slot 1   mean = ...                  q1's answer, solved as `n = 2; mean = sum(masses) / n`
    slot 2   grader.check("q1")          q1's tests read `mean`

Here q1 has the block (1, 2), the slots (1,) and the answer names {mean}. `n` is the solution's own.
"""

import builtins
import re
from collections import defaultdict

from msgspec.structs import asdict

from pengrade.grading.replay import Run
from pengrade.notebooks.cases import names_tested_by
from pengrade.notebooks.modules import module_name
from pengrade.notebooks.names import Names
from pengrade.notebooks.python import Statement, parse_cell
from pengrade.records import MasterCell, Part, Question, Release, StockRelease, handout_cells

BUILTINS = frozenset(vars(builtins))
PLOTTING = {"plotly", "matplotlib", "seaborn", "altair"}

# Otter's comments in a prompt, which differ by version, and which nbgrader's handout lacks.
_OTTERS_COMMENTS = re.compile(
    r"<!--\nBEGIN QUESTION\n[^<>]*-->\n?|<!-- (?:BEGIN|END) QUESTION -->\s*"
)


class HandoutQuestion(Question, frozen=True, eq=False, kw_only=True):
    """A question, with where it stands in the handout and the names that matter to it."""

    # The slots of all its cells, and of its answer's code cells.
    block: tuple[int, ...]
    slots: tuple[int, ...]
    solution: Names
    blank: Names
    tested: frozenset[str]
    # A cell that sets one of these is an answer to this question, wherever it is.
    answer_names: frozenset[str]
    # What the solution sets or changes, of the names that a student is shown.
    shown_names: frozenset[str]
    # What it asks for in the answer files.
    parts: tuple[Part, ...]
    # The handout leaves code to write, in its cells and anywhere.
    has_open_cell: bool
    is_open: bool
    # `also_tests`, and with no code of its own to write, the questions that set what it tests.
    hosts: tuple[str, ...]
    # Its blank overwrites an earlier value, which the tests would find if the blank were deleted.
    overwrites: bool
    # The supplied statements, which answer nothing when their cell is edited or copied.
    not_answers: frozenset[str]

    def stand_in_at(self, slot: int) -> Run:
        return Run(self.stand_in[self.slots.index(slot)], "stand-in", question=self.name, slot=slot)


class Homework:
    def __init__(self, release: Release) -> None:
        self.release = release
        self.cells = handout_cells(release)
        self.is_stock = isinstance(release, StockRelease)
        self.slot_by_id = {cell.handout.id: slot for slot, cell in enumerate(self.cells)}
        self.slot_by_id.pop("", None)
        self.slots_by_text: dict[str, list[int]] = defaultdict(list)
        for slot, cell in enumerate(self.cells):
            self.slots_by_text[normalised(cell.handout.source)].append(slot)
        self._first_set: dict[str, int] = {}
        self.imported: set[str] = set()
        # The imported names that come from a plotting library.
        self.plotting: set[str] = set()
        for slot in range(len(self.cells)):
            for statement in self.solved(slot):
                if statement.is_import:
                    self.imported |= statement.names.binds
                    modules = statement.modules
                    if all(module.partition(".")[0] in PLOTTING for module in modules):
                        self.plotting |= statement.names.binds
                for name in statement.names.binds:
                    self._first_set.setdefault(name, slot)
        self._supplied = frozenset(
            statement.text
            for slot, cell in enumerate(self.cells)
            if cell.role == "supplied"
            for statement in self.solved(slot)
        )
        self.parts = [part for file in release.answer_files for part in file.parts]
        self.questions: dict[str, HandoutQuestion] = {}
        for question in release.questions:
            self.questions[question.name] = self._outline(question)
        self.question_at = {
            slot: question for question in self.questions.values() for slot in question.slots
        }
        self.asked_by: dict[str, list[HandoutQuestion]] = {}
        for question in self.questions.values():
            for name in question.answer_names:
                self.asked_by.setdefault(name, []).append(question)
        loading = {module_name(name).partition(".")[0] for name in release.student_files}
        first_answer = next(
            (slot for slot, cell in enumerate(self.cells) if _may_run_answers(cell, loading)), 0
        )
        # The supplied code above every answer, which gives the whole class the same state.
        self.setup = tuple(
            Run(parse_cell(cell.handout.source).source, "handout", slot=slot)
            for slot, cell in enumerate(self.cells[:first_answer])
            if self.is_supplied_code(slot)
        )
        # What a stand-in may read of the notebook.
        self.public_names = {*filter(self.reserves, self._first_set)}.union(
            *(question.shown_names for question in self.questions.values())
        )
        self.blank_passes_something = any(
            c.passes_blank for q in release.questions for c in q.cases
        )

    def reserves(self, name: str) -> bool:
        """Whether the name has a meaning before the student writes anything."""
        slot = self._first_set.get(name)
        is_supplied = slot is not None and self.is_supplied_code(slot)
        return is_supplied or name in self.asked_by or name in BUILTINS

    def is_supplied_code(self, slot: int) -> bool:
        cell = self.cells[slot]
        outside_questions = cell.role == "answer" and not cell.question
        return cell.handout.kind == "code" and (cell.role == "supplied" or outside_questions)

    def solved(self, slot: int) -> tuple[Statement, ...]:
        """The statements that the master has in this cell."""
        cell = self.cells[slot]
        if cell.handout.kind != "code" or cell.role == "otter":
            return ()
        return parse_cell(cell.solved_source).statements

    def _outline(self, question: Question) -> HandoutQuestion:
        block = [slot for slot, cell in enumerate(self.cells) if cell.question == question.name]
        slots = [slot for slot in block if _is_answer_code(self.cells[slot])]
        solved = [statement for slot in slots for statement in self.solved(slot)]
        solution = Names.of_sequence(statement.names for statement in solved)
        blank = Names.of_sequence(parse_cell(self.cells[s].handout.source).names for s in slots)
        tested = names_tested_by(question)
        has_open_cell = any(self.cells[s].solution != self.cells[s].handout.source for s in slots)
        parts = tuple(part for part in self.parts if question.name in part.questions)
        is_open = has_open_cell or bool(parts)
        is_first = any(part.questions[0] == question.name for part in parts)
        binds, touches = solution.binds - self.imported, solution.touches - self.imported
        shown_names = (binds & {*question.defines}) | (solution.mutates - binds - self.imported)
        answer_names = (binds & tested) or (touches & tested) or shown_names
        hosts = () if has_open_cell or is_first else self._hosts(tested - binds)
        return HandoutQuestion(
            **asdict(question),
            block=(*block,),
            slots=(*slots,),
            solution=solution,
            blank=blank,
            tested=tested,
            answer_names=frozenset(answer_names),
            shown_names=frozenset(shown_names | answer_names),
            parts=parts,
            has_open_cell=has_open_cell,
            is_open=is_open,
            hosts=(*dict.fromkeys([*hosts, *question.also_tests]),),
            overwrites=blank.opaque
            or any(self._first_set.get(name, slots[0]) < slots[0] for name in blank.changes),
            not_answers=self._supplied - {statement.text for statement in solved},
        )

    def _hosts(self, tested: frozenset[str]) -> tuple[str, ...]:
        last_setters = {
            name: question.name
            for question in self.questions.values()
            if question.is_open
            for name in sorted(question.solution.changes & tested - self.imported)
        }
        return tuple(dict.fromkeys(last_setters.values()))


def _is_answer_code(cell: MasterCell) -> bool:
    return cell.role == "answer" and cell.handout.kind == "code"


def _may_run_answers(cell: MasterCell, modules: set[str]) -> bool:
    names_one = not modules.isdisjoint(re.findall(r"\w+", cell.handout.source) if modules else ())
    return _is_answer_code(cell) or (
        cell.role == "supplied" and cell.handout.kind == "code" and names_one
    )


def normalised(source: str) -> str:
    if "<!--" in source:
        source = _OTTERS_COMMENTS.sub("", source) or source
    return "\n".join(line.rstrip() for line in source.strip().splitlines())
