"""The files that hold answers, as a student handed them in.

Each definition in one is a step of a replay, and the worker's copy is put together from the steps:

    knn.py, KNN.distances     q1's stand-in, in the place of a wrong answer
    knn.py, KNN.predict       the student's answer to q2
"""

import ast
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from textwrap import dedent
from typing import Literal

from msgspec.structs import replace

from pengrade.grading.homework import Homework
from pengrade.grading.locate.versions import later_values, leftover_stubs, overwrites
from pengrade.grading.replay import Run
from pengrade.notebooks.modules import (
    Member,
    codes_in,
    members_of,
    placeholder,
    source_of,
    with_whole_classes,
    words_needed,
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
        self._mended = with_whole_classes(self.source, sorted(classes))
        # A broken `class` line counts as missing, though its methods do not.
        broken = classes - codes_in(self.source).keys()
        self._codes = {n: code for n, code in codes_in(self._mended).items() if n not in broken}
        self._supplied = {member.code for member in members_of(blank)}
        self._blanks = {self._given.get(name, "") for name in self.parts}

    @property
    def code(self) -> Code:
        return parse_cell(self.source)

    @cached_property
    def members(self) -> tuple[Member, ...]:
        return members_of(self._mended)[:_MOST_MEMBERS]

    @cached_property
    def syntax_errors(self) -> dict[int, SyntaxError]:
        """By first line: the error of each statement that cannot be read, taken on its own."""
        alone = {
            line: parse_cell("\n" * (line - 1) + dedent(text)).error
            for line, text in sorted(self.code.unreadable.items())
        }
        return {line: error for line, error in alone.items() if error}

    @property
    def first_error(self) -> SyntaxError | None:
        """An open string or bracket can make Python blame a sound statement further down."""
        error = self.code.error
        if error and any(m.first_line <= (error.lineno or 0) <= m.last_line for m in self.members):
            return next(iter(self.syntax_errors.values()), error)
        return error

    def is_supplied(self, member: Member) -> bool:
        return member.name not in self.parts and member.code in self._supplied

    def defines(self, word: str) -> bool:
        return any(word in member.statement.names.binds for member in self.members)

    def lacking(self, part: str) -> str:
        """Its name, or its class's, if the file was handed in without that."""
        owner, _, own = part.rpartition(".")
        if self.is_missing or self.code.names.opaque or "*" in self.code.names.binds:
            return ""
        if owner and not self.defines(owner):
            return owner
        # A method may be inherited, or be set below its class.
        alike = (m for m in self.members if ("." in m.name) == bool(owner))
        binds = {name for member in alike for name in member.statement.names.binds}
        return "" if binds >= {*own.split(",")} or f"{part} =" in self.source else part

    def has_attempted(self, part: str) -> bool:
        if part in self._codes:
            return self._codes[part] != self._given.get(part)
        # It may be among the lines that cannot be read, or be made in some other way.
        if part.rpartition(".")[2] in words_used(self.source):
            return True
        # Or it may have been renamed.
        added = (m for m in self.members if m.name not in {*self._given, *self.parts})
        return part in self._given and any(map(_defines, added))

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
        spare = [*self._trial_runs(), *leftover_stubs(self.members, self._blanks)] if afresh else []
        for name, part in self.parts.items():
            failed = [question for question in part.questions if question in replaced]
            if failed and {*part.questions}.isdisjoint(kept):
                spare += self._changing(name)
                for each in part.stand_in:
                    chosen.pop(each.name, None)
                    chosen[each.name] = Run("", "stand-in", question=failed[0], definition=each)
            elif name not in {*self._codes, *self._given} and "." not in name:
                chosen[name] = self._put_back(name, placeholder(name))
        own = (m for m in self.members if m.name not in chosen and m not in spare)
        return [*map(self._run_of, own), *self._left_out(spare), *chosen.values()]

    def without_overwrites(self) -> list[Run]:
        return self._left_out(overwrites(self.members, self._blanks | self._supplied))

    def overwriting(self, constant: str) -> list[int]:
        """The lines that change the student's first value. A leftover blank is none of them."""
        changes = later_values(self.members, constant)
        return [member.first_line for member in changes if member.code not in self._blanks]

    def with_only(self, needed: Collection[Member], exchanged: Collection[str]) -> list[Run]:
        """Take out the student's other statements, if they can fail as the file loads."""
        runs = [self._put_back(f"line {line}", "") for line in self.code.unreadable]
        for member in self.members:
            name = member.name
            if member in needed or name in exchanged or member.code in self._supplied:
                continue
            if member.is_header or not _can_fail(member) or "__future__" in member.text:
                continue
            # The notebook may import it.
            is_imported = name in self.parts and "." not in name
            blank = self._given.get(name, placeholder(name))
            runs += [self._put_back(name, blank)] if is_imported else self._left_out([member])
        return runs

    def with_pasted(self, pasted: Sequence[Member], own: Collection[str]) -> list[Run]:
        """The notebook's version of each part that is blank here, and of `own` functions."""
        runs = []
        for member in pasted:
            part = self.parts.get(member.name)
            if not part and member.name in self._codes:
                continue
            is_own = part and _defines(member) and not {*part.questions}.isdisjoint(own)
            if (
                not part
                or is_own
                or self._codes.get(part.name) in (None, self._given.get(part.name))
            ):
                definition = Definition(self.name, member.name, member.code)
                runs.append(replace(self._run_of(member), definition=definition))
        return runs if any(run.question for run in runs) else []

    def _trial_runs(self) -> Iterator[Member]:
        """The student's own statements that no definition of theirs can need."""
        spare = [
            member
            for member in self.members
            if not (member.code in self._supplied or member.name in {*self._given, *self.parts})
            if not (_defines(member) or "*" in member.statement.names.binds or _is_prose(member))
            if "__future__" not in member.text
        ]
        used = {name.partition(".")[0] for name in self.parts}
        more = [member for member in self.members if member not in spare]
        while more:
            used.update(*(words_needed(member.text) for member in more))
            more = [member for member in spare if _may_build(member) & used]
            spare = [member for member in spare if member not in more]
        return iter(spare)

    def _changing(self, part: str) -> Iterator[Member]:
        """The student's statements that would change this part's stand-in."""
        for member in self.members:
            changes = part in member.statement.names.changes or member.code.startswith(f"{part} = ")
            if changes and not member.is_named and member.code not in self._supplied:
                yield member

    def _left_out(self, members: Iterable[Member]) -> list[Run]:
        return [self._put_back(f"line {member.first_line}", "") for member in members]

    def _put_back(self, name: str, text: str) -> Run:
        return Run("", "handout", definition=Definition(self.name, name, text))

    def _run_of(self, member: Member) -> Run:
        part = self.parts.get(member.name)
        definition = Definition(self.name, member.name, member.text, member.first_line)
        question = next(iter(part.questions), "") if part else ""
        author: Literal["handout", "student"] = "handout" if self.is_supplied(member) else "student"
        return Run("", author, question=question, definition=definition)


def students_copies(homework: Homework, submission: Submission) -> dict[str, StudentsCopy]:
    return {file.name: StudentsCopy(file, submission) for file in homework.release.answer_files}


def attempted_parts(master: AnswerFile, content: bytes) -> list[str]:
    copy = StudentsCopy(master, Submission((), files={master.name: content}))
    return [part.name for part in master.parts if copy.has_attempted(part.name)]


def _defines(member: Member) -> bool:
    return member.statement.is_definition


def _is_prose(member: Member) -> bool:
    node = member.statement.node
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _may_build(member: Member) -> set[str]:
    """The names that it sets or changes. A loop's own variable is left over, not built."""
    node, names = member.statement.node, member.statement.names
    counters = ast.walk(node.target) if isinstance(node, ast.For) else ()
    return names.changes - {each.id for each in counters if isinstance(each, ast.Name)}


def _can_fail(member: Member) -> bool:
    """A plain `def` or literal runs nothing as the file loads."""
    reads = member.statement.names.reads
    return bool(reads) or not (_defines(member) or _is_literal(member.statement.node))


def _is_literal(node: ast.stmt) -> bool:
    return isinstance(getattr(node, "value", None), ast.Constant | ast.Set | ast.List | ast.Tuple)
