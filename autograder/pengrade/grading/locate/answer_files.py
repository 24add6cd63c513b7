"""The files that hold answers, as a student handed them in.

Each definition in one is a step of a replay, and the worker's copy is put together from the steps:

    knn.py, KNN.distances     q1's stand-in, in the place of a wrong answer
    knn.py, KNN.predict       the student's answer to q2
"""

import ast
from collections.abc import Collection, Iterator
from functools import cached_property
from textwrap import dedent
from typing import Literal

from pengrade.grading.homework import Homework
from pengrade.grading.replay import Run
from pengrade.notebooks.modules import (
    Member,
    codes_in,
    members_of,
    placeholder,
    source_of,
    with_class_lines,
    words_used,
)
from pengrade.notebooks.python import Code, parse_cell
from pengrade.records import AnswerFile, Definition, Submission

# Any more are no homework's, and run as they stand.
_MOST_MEMBERS = 500


class StudentsCopy:
    """Of one answer file. If it was not handed in, the handout's blank takes its place."""

    def __init__(self, master: AnswerFile, submission: Submission) -> None:
        self.name, self.parts = master.name, {part.name: part for part in master.parts}
        self.is_missing = master.name not in submission.files
        self.content = submission.files.get(master.name, master.handout)
        is_python = self.name.endswith(".py")
        self.source = source_of(self.content or b"") if is_python else ""
        blank = source_of(master.handout or b"") if is_python else ""
        self._given = codes_in(blank)
        classes = {name.partition(".")[0] for name in (*self._given, *self.parts) if "." in name}
        self._mended = with_class_lines(self.source, sorted(classes))
        # A broken `class` line counts as missing, though its methods do not.
        broken = classes - codes_in(self.source).keys()
        self._codes = {n: code for n, code in codes_in(self._mended).items() if n not in broken}
        self._supplied = {member.code for member in members_of(blank)}

    @property
    def code(self) -> Code:
        return parse_cell(self.source)

    @cached_property
    def members(self) -> tuple[Member, ...]:
        return members_of(self._mended)[:_MOST_MEMBERS]

    def has_attempted(self, part: str) -> bool:
        if part in self._codes:
            return self._codes[part] != self._given.get(part)
        # It may be among the lines that cannot be read, or be made in some other way.
        return part.rpartition(".")[2] in words_used(self.source)

    def lines_of(self, part: str) -> tuple[int, int] | None:
        """The first and the last, even where they cannot be read."""
        if found := [member for member in self.members if member.name == part]:
            return found[-1].first_line, found[-1].last_line
        start = f"def {part.rpartition('.')[2]}"
        for line, text in self.code.unreadable.items():
            if start in text:
                return line, line + text.rstrip().count("\n")
        return None

    def text_of(self, first_line: int, last_line: int) -> str:
        return dedent("\n".join(self.source.split("\n")[first_line - 1 : last_line]))

    def question_at(self, line: int) -> str:
        for name, part in self.parts.items():
            if part.questions and (lines := self.lines_of(name)) and lines[0] <= line <= lines[1]:
                return part.questions[0]
        return ""

    def as_written(self) -> list[Run]:
        return [self._run_of(member) for member in self.members]

    def repaired(self, replaced: Collection[str], kept: Collection[str], afresh: bool) -> list[Run]:
        """With stand-ins for the `replaced` questions, but never in a definition of a `kept` one.

        What the file lacks of the handout's is put back. `afresh`, so is all its supplied code, and
        the student's trial runs are left out.
        """
        chosen: dict[str, Run] = {}
        for name, code in self._given.items():
            is_edited = afresh and name not in self.parts and self._codes.get(name) != code
            if name not in self._codes or is_edited:
                chosen[name] = self._put_back(name, code)
        for name in self._trial_runs() if afresh else ():
            chosen[name] = self._put_back(name, "")
        for name, part in self.parts.items():
            failed = [question for question in part.questions if question in replaced]
            if failed and {*part.questions}.isdisjoint(kept):
                for each in part.stand_in:
                    chosen.pop(each.name, None)
                    chosen[each.name] = Run("", "stand-in", question=failed[0], definition=each)
            elif name not in {*self._codes, *self._given} and "." not in name:
                chosen[name] = self._put_back(name, placeholder(name))
        own = (self._run_of(member) for member in self.members if member.name not in chosen)
        return [*own, *chosen.values()]

    def _trial_runs(self) -> Iterator[str]:
        """The student's own statements that no function of theirs can need."""
        used = set[str]().union(*(words_used(m.text) for m in self.members if _defines(m)))
        for member in self.members:
            is_ours = member.code in self._supplied or member.name in {*self._given, *self.parts}
            is_prose = isinstance(getattr(member.statement.node, "value", None), ast.Constant)
            names = member.statement.names
            is_needed = (used - self._codes.keys() if not member.is_named else used) & names.changes
            if not (is_ours or is_needed or is_prose or _defines(member) or "*" in names.binds):
                yield member.name

    def _put_back(self, name: str, text: str) -> Run:
        return Run("", "handout", definition=Definition(self.name, name, text))

    def _run_of(self, member: Member) -> Run:
        part = self.parts.get(member.name)
        definition = Definition(self.name, member.name, member.text, member.first_line)
        is_supplied = not part and member.code in self._supplied
        question = next(iter(part.questions), "") if part else ""
        author: Literal["handout", "student"] = "handout" if is_supplied else "student"
        return Run("", author, question=question, definition=definition)


def students_copies(homework: Homework, submission: Submission) -> dict[str, StudentsCopy]:
    return {file.name: StudentsCopy(file, submission) for file in homework.release.answer_files}


def _defines(member: Member) -> bool:
    return member.statement.is_definition
