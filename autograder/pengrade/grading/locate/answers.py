"""Find each question's answer among a submission's cells, by place and by the names they set.

    [1] mean = total / 3      in q1's answer cell
    [2] print(mean)           sets nothing, so no part of the answer
    [9] mean = total / 2      far below, but it sets q1's answer name

q1 has two readings: cell 1 alone, and then cells 1 and 9, the student's last word.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from msgspec.structs import replace

from pengrade.grading.homework import HandoutQuestion, Homework
from pengrade.grading.locate.answer_files import students_copies
from pengrade.grading.locate.calls import follow_calls
from pengrade.grading.locate.cells import LocatedCell, align
from pengrade.grading.locate.guesses import Guess, rival_guesses
from pengrade.grading.locate.own_modules import own_modules, spelled_out
from pengrade.grading.locate.pasted_parts import pasted_from
from pengrade.grading.locate.readings import (
    Reading,
    likest_question,
    readings_of,
    with_alternatives,
)
from pengrade.grading.locate.supplied_files import lost_edits
from pengrade.grading.locate.written_files import with_written_files
from pengrade.grading.replay import Run
from pengrade.notebooks.python import parse_cell
from pengrade.records import Part, Submission

_CHECK_CALL = re.compile(r"""\.check\(\s*["'](?:tests/)?([^"']+?)(?:\.py)?["']""")


@dataclass(frozen=True)
class Answer:
    # Likeliest first, and the student's last word last. Empty when the question is unanswered.
    readings: tuple[Reading, ...]
    # As written, the question is checked after the cell with this index.
    checkpoint: int
    # Unanswered, with its blank deleted, so the tests may find what the blank would overwrite.
    blank_deleted: bool = False
    rivals: frozenset[Guess] = frozenset()
    # It has no reading, but the student wrote something in its place under another name.
    is_misnamed: bool = False

    @property
    def is_attempted(self) -> bool:
        return bool(self.readings) or self.is_misnamed


class Layout:
    def __init__(self, homework: Homework, submission: Submission) -> None:
        submission = with_written_files(homework, submission)
        self.homework, self.submission = homework, submission
        self.copies = students_copies(homework, submission)
        blanks = {n: c.content for n, c in self.copies.items() if c.content is not None}
        # What a worker is given.
        self.files = blanks | submission.files
        self.modules = own_modules(homework, replace(submission, files=self.files))
        self.cells = align(
            homework, [spelled_out(homework, c, self.modules) for c in submission.cells]
        )
        self.code = [cell for cell in self.cells if self._is_code(cell) and not cell.cell.ignored]
        follow_calls(homework, self.code)
        self.pasted = {
            file.name: pasted_from(homework, file, self.code)
            for file in homework.release.answer_files
        }
        self.owners: dict[int, str] = {}
        self._ends = {cell.previous: cell.index for cell in self.cells}
        self._indexes = {cell.slot: cell.index for cell in self.cells}
        self._places: dict[str, list[LocatedCell]] = defaultdict(list)
        self._setters: dict[str, list[LocatedCell]] = defaultdict(list)
        # *Strays*: cells that seem to hold other questions' answers than their place suggests.
        self._strayed: dict[LocatedCell, set[HandoutQuestion]] = {}
        # Added cells in no question's answer space.
        self._loose: list[LocatedCell] = []
        self._sort_cells()
        self.answers: dict[str, Answer] = {}
        for name, question in homework.questions.items():
            self.answers[name] = self._answer(question)

    @cached_property
    def checked_questions(self) -> dict[str, int]:
        """The questions that the notebook's own `grader.check` calls name, and where."""
        return {
            name: cell.index for cell in self.code for name in _CHECK_CALL.findall(cell.cell.source)
        }

    @cached_property
    def lost_edits(self) -> dict[str, list[str]]:
        return lost_edits(self.submission, self.homework.release, lambda: self.homework)

    @cached_property
    def aliases(self) -> dict[str, tuple[str, int]]:
        """The student's other names for answers, each with the answer's name and its first cell."""
        homework, found = self.homework, {}
        for cell in reversed(self.code):
            for statement in () if cell.unchanged else cell.code.readable_statements:
                for pair in _same_values(statement.node):
                    for alias, name in (pair, pair[::-1]):
                        if name in homework.asked_by and not homework.reserves(alias):
                            found[alias] = name, cell.index
        return found

    def index_before(self, slot: int) -> int:
        """The last of the cells that lead up to where this handout cell belongs."""
        return next((self._ends[s] for s in range(slot - 1, -2, -1) if s in self._ends), -1)

    def slot_of(self, question: HandoutQuestion, cell: LocatedCell) -> int:
        """Which of a question's answer cells this one stands for."""
        by_place = next(
            (slot for slot in question.slots if slot >= cell.previous), question.slots[-1]
        )
        sets = cell.code.names.changes & question.answer_names if cell.slot != by_place else set()
        by_name = (
            slot
            for slot in (by_place, *question.slots)
            if any(statement.names.changes & sets for statement in self.homework.solved(slot))
        )
        return next(by_name, by_place)

    def run_of(
        self, cell: LocatedCell, source: str | None = None, question: str | None = None
    ) -> Run:
        return Run(
            cell.code.source if source is None else source,
            "handout" if cell.unchanged else "student",
            cell.index,
            self.owners.get(cell.index, "") if question is None else question,
            cell.slot,
        )

    def definitions(
        self, replaced: Collection[str], checked: Collection[str], afresh: bool = False
    ) -> list[Run]:
        """The answer files, for a repair. Only questions before the `checked` ones are replaced."""
        questions = self.homework.questions
        earlier = {*takewhile(lambda name: name not in checked, questions)}.intersection(replaced)
        kept = {own for name in checked for own in (name, *questions[name].hosts)}
        return [run for c in self.copies.values() for run in c.repaired(earlier, kept, afresh)]

    def lines_in_files(self, question: HandoutQuestion) -> list[tuple[str, int, int]]:
        """The file, and the first and last lines, of each part of its answer that was handed in."""
        found = ((self.copies[part.file], part.name) for part in question.parts)
        return [
            (copy.name, *lines)
            for copy, name in found
            if not copy.is_missing and (lines := copy.lines_of(name))
        ]

    def is_in_a_cell(self, part: Part) -> bool:
        sign = f"def {part.name.rpartition('.')[2]}("
        edited = (cell.cell.source for cell in self.code if not cell.unchanged)
        return any(member.name == part.name for member in self.pasted[part.file]) or any(
            sign in source for source in edited
        )

    def is_otters(self, cell: LocatedCell) -> bool:
        """Otter's own cells, those that it is told to skip, and empty ones are never run."""
        if cell.unchanged and cell.slot is not None:
            return self.homework.cells[cell.slot].role == "otter"
        return cell.cell.ignored or not cell.cell.source.strip()

    def _is_code(self, cell: LocatedCell) -> bool:
        """Code cells, and answers whose cell was turned into text."""
        if cell.cell.kind == "code":
            return True
        if cell.slot is not None and self.homework.cells[cell.slot].handout.kind != "code":
            return False
        if cell.unchanged:
            return cell.slot is not None
        return cell.code.error is None and (
            cell.slot in self.homework.question_at
            or not cell.code.names.binds.isdisjoint(self.homework.asked_by)
        )

    def _sort_cells(self) -> None:
        owner = None
        for cell in self.code:
            owner = self._place_of(cell, owner)
            if owner is not None:
                self._places[owner.name].append(cell)
                self.owners[cell.index] = owner.name
            elif cell.slot is None and not cell.unchanged:
                self._loose.append(cell)
            if not cell.unchanged:
                for question in self._questions_set_by(cell, owner):
                    self._setters[question.name].append(cell)
                    self.owners.setdefault(cell.index, question.name)
                likest = {likest_question(self.homework, s) for s in cell.code.readable_statements}
                if others := {other for other in likest if other and other is not owner}:
                    self._strayed[cell] = others

    def _place_of(
        self, cell: LocatedCell, before: HandoutQuestion | None
    ) -> HandoutQuestion | None:
        """The question in whose answer space this cell lies.

        An added cell has it from its neighbours. Where they leave several open, as when prompts
        were deleted, the names that it sets decide, and failing that the cell above it.
        """
        question_at = self.homework.question_at
        if cell.slot is not None:
            return question_at.get(cell.slot)
        if cell.unchanged:
            return None
        between = range(cell.previous, max(cell.previous, cell.following) + 1)
        near = [*dict.fromkeys(question_at[slot] for slot in between if slot in question_at)]
        sets, mutates = cell.code.names.binds, cell.code.names.mutates
        if named := [t for t in near if (sets | (mutates - t.solution.binds)) & t.answer_names]:
            # Where several questions set one name, the cells answer them in turn.
            fresh = [question for question in named if not self._setters[question.name]]
            return (fresh or named[::-1])[0]
        if not sets.isdisjoint(self.homework.asked_by):
            return None
        return near[0] if len(near) == 1 else before if before in near else None

    def _questions_set_by(
        self, cell: LocatedCell, owner: HandoutQuestion | None
    ) -> list[HandoutQuestion]:
        found: dict[HandoutQuestion, None] = {}
        for name in sorted(cell.code.names.touches & self.homework.asked_by.keys()):
            questions = self.homework.asked_by[name]
            if owner is not None and name in owner.solution.touches | owner.blank.binds:
                questions = [question for question in questions if question is owner]
            elif owner is not None and name not in cell.code.names.changes:
                continue
            if questions:
                earlier = [question for question in questions if question.block[0] <= cell.previous]
                found[earlier[-1] if earlier else questions[0]] = None
        return [*found]

    def _answer(self, question: HandoutQuestion) -> Answer:
        """From the cells in its `place`, and the `setters` of its names, wherever they are."""
        if self.homework.is_stock:
            end = self.checked_questions.get(question.name, len(self.cells) - 1)
            return Answer(((),), end, rivals=rival_guesses(self.homework, question, self.code, end))
        place, setters = self._places[question.name], self._setters[question.name]
        block = [self._indexes[slot] for slot in question.block if slot in self._indexes]
        block_end = max(
            [*block, *(cell.index for cell in place)] or [self.index_before(question.block[0])]
        )
        in_file = any(map(self._has_attempted, question.parts))
        if not question.has_open_cell:
            hosts = [self.answers[host] for host in question.hosts]
            answered = all(host.readings for host in hosts) and (in_file or not question.parts)
            checkpoint = max([block_end, *(host.checkpoint for host in hosts)])
            is_misnamed = any(host.is_misnamed for host in hosts)
            return Answer((tuple(place),) if answered else (), checkpoint, is_misnamed=is_misnamed)
        attempts = {cell for cell in {*place, *setters} if self._is_attempt(question, cell)}
        setters = [cell for cell in setters if cell in attempts]
        in_place = not attempts.isdisjoint(place)
        rewritten = {
            name for cell in setters for name in cell.code.names.binds
        } & question.answer_names
        changed_in_place = question.answer_names - question.solution.binds
        strays = tuple(cell for cell, owners in self._strayed.items() if question in owners)
        if not (in_place or rewritten or (setters and changed_in_place)):
            if strays:
                return Answer((strays,), max(block_end, strays[-1].index))
            if in_file:
                return Answer((tuple(place),), block_end)
            blank_deleted = question.overwrites and self._is_vacant(question, place)
            return Answer((), block_end, blank_deleted, is_misnamed=_is_misnamed(question, place))
        # A blank that was left beside the answer would undo it.
        kept = [c for c in place if c in attempts or not c.code.names.binds & rewritten]
        readings = readings_of(question, kept if in_place else [], {*kept, *setters})
        end = max([block_end, *(cell.index for cell in readings[0])])
        # Where questions share a name, a guess outside them all may be meant for any.
        loose = [cell for cell in self._loose if cell.index > end]
        cells = [*dict.fromkeys([*readings[-1], *loose])]
        rivals = rival_guesses(self.homework, question, cells, end)
        return Answer(
            with_alternatives(readings, rivals, cells, strays, self._strayed), end, rivals=rivals
        )

    def _has_attempted(self, part: Part) -> bool:
        return self.copies[part.file].has_attempted(part.name) or self.is_in_a_cell(part)

    def _is_vacant(self, question: HandoutQuestion, place: list[LocatedCell]) -> bool:
        """Its blank is gone, and no cell that stretches over its place may hold the answer."""
        blanks = {cell.slot for cell in place if cell.unchanged}
        return not blanks.issuperset(question.slots) and not any(
            cell.previous < question.slots[0] < cell.following
            and cell.slot is None
            and self.owners.get(cell.index) != question.name
            and cell.code.names.changes & question.answer_names
            for cell in self.code
        )

    def _is_attempt(self, question: HandoutQuestion, cell: LocatedCell) -> bool:
        """Has the student written something here that could bear on the question?"""
        code = cell.code
        if cell.unchanged:
            return False
        if code.error or code.names.opaque:
            return True
        given = [
            statement
            for slot in question.slots
            for statement in parse_cell(self.homework.cells[slot].handout.source).statements
        ]
        relevant = question.answer_names | question.blank.binds | question.blank.uses
        # A change in place can be made through another name.
        by_alias = cell.slot in question.slots and question.solution.mutates & question.answer_names
        supplied = () if cell.slot in question.slots else question.not_answers
        return any(
            (
                statement.names.touches & relevant
                or not question.answer_names
                or (by_alias and statement.names.mutates)
            )
            and statement.text not in supplied
            and not any(_same(statement.node, other.node) for other in given)
            for statement in code.statements
        )


def _is_misnamed(question: HandoutQuestion, place: list[LocatedCell]) -> bool:
    """The blank's name is gone, and a new one is there."""
    edited = (s for cell in place if not cell.unchanged for s in cell.code.readable_statements)
    new = {name for s in edited if not s.is_import for name in s.names.binds} - question.blank.binds
    return bool(new) and not any(cell.code.names.binds & question.answer_names for cell in place)


def _same_values(node: ast.stmt) -> Iterator[tuple[str, str]]:
    """(`mine`, `vote`) for `vote = mine`, `vote = lib.mine` and `from lib import mine as vote`."""
    match node:
        case ast.Assign([ast.Name(id=name)], ast.Name(id=other) | ast.Attribute(attr=other)):
            yield other, name
        case ast.ImportFrom(names=imported):
            yield from ((each.name, each.asname) for each in imported if each.asname)


def _same(first: ast.AST, second: ast.AST) -> bool:
    if type(first) is not type(second):
        return False
    bodies = [getattr(node, "body", None) for node in (first, second)]
    if isinstance(bodies[0], list) and list(map(type, bodies[0])) != list(
        map(type, bodies[1] or [])
    ):
        return False
    try:
        return ast.dump(first) == ast.dump(second)
    except RecursionError:
        return False
