"""Which of the student's statements in the answer files one question needs, and which are broken.

from scipy.spatial import cdst          needed by `distances`, whose true error this is
def distances(A, B): return cdst(A, B)
def vote(labels): return max(labels)    needs neither
"""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile

from pengrade.failures import YOUR_CODE_RAISED, OwnError, own_error, place_text
from pengrade.grading.homework import HandoutQuestion
from pengrade.grading.locate.answer_files import StudentsCopy
from pengrade.grading.locate.answers import Layout
from pengrade.grading.replay import CaseOutcome, Run
from pengrade.notebooks.modules import Member, words_needed

_DEFINED = re.compile(r"(?m)\A(?:\s*@.*)*\s*(?:def |class )?\s*(\w+)")


class Needs:
    """`used` is the code behind the question's check. Earlier answers have their own needs."""

    def __init__(
        self,
        layout: Layout,
        question: HandoutQuestion,
        used: Iterable[Run],
        through_earlier: bool = False,
    ) -> None:
        self.words: set[str] = set()
        exchanged = set()
        for run in used:
            if run.definition and run.is_exchanged:
                exchanged.add((run.definition.file, run.definition.name))
                self.words |= words_needed(run.definition.text)
            elif run.author == "student" and not run.definition:
                self.words |= words_needed(run.source)
        earlier = {*takewhile(lambda name: name != question.name, layout.homework.questions)}
        without = set() if through_earlier else earlier.difference(question.hosts)
        tested = set()
        for part in layout.homework.parts:
            if part.questions and {*part.questions} <= without:
                exchanged.add((part.file, part.name))
            elif question.name in (*part.needed_by, *part.questions):
                tested.add((part.file, part.name))
                self.words.add(part.name.partition(".")[0])
        waiting = [
            (copy.name, member)
            for copy in layout.copies.values()
            for member in copy.members
            if (copy.name, member.name) not in exchanged
        ]
        self.members: list[tuple[str, Member]] = []
        while found := [e for e in waiting if (e[0], e[1].name) in tested or self._names(e[1])]:
            self.members += found
            waiting = [each for each in waiting if each not in found]
            # Supplied code may choose among many answers, of which the tests try one.
            own = (m for file, m in found if not layout.copies[file].is_supplied(m))
            self.words.update(*(words_needed(member.text) for member in own))

    def has_line(self, file: str, line: int) -> bool:
        return any(f == file and m.first_line <= line <= m.last_line for f, m in self.members)

    def _names(self, member: Member) -> bool:
        names = member.statement.names
        is_special = any(name == "*" or name.startswith("__") for name in names.binds)
        return is_special or not self.words.isdisjoint(names.changes)


def loading_error(layout: Layout, outcome: CaseOutcome) -> OwnError | None:
    """Where a test imports an answer file: an error outside the file's functions."""
    error = own_error(outcome.message)
    if error is None or error.file not in layout.copies:
        return None
    outside = (m for m in layout.copies[error.file].members if not m.statement.is_definition)
    is_loading = any(m.first_line <= error.line <= m.last_line for m in outside)
    return error if is_loading else None


def why_not_loaded(layout: Layout, question: HandoutQuestion, errors: Iterable[OwnError]) -> str:
    """What keeps the answer from running at all. `errors` were raised as the files loaded."""
    needs = Needs(layout, question, ())
    asked = {part.name.rpartition(".")[2] for part in layout.homework.parts}
    causes = []
    for copy in layout.copies.values():
        gone = {p.name for p in question.parts if p.file == copy.name} - {
            m.name for m in copy.members
        }
        wanted = {word for word in needs.words - asked if not copy.defines(word)}
        wanted |= {name.rpartition(".")[2] for name in gone}
        causes += [(copy.name, *error) for name, error in _syntax_errors(copy) if name in wanted]
    causes += [(e.file, e.line, e.error) for e in errors if needs.has_line(e.file, e.line)]
    if causes:
        file, line, message = causes[0]
        return f"{YOUR_CODE_RAISED}{message}{place_text(file, line)}"
    for part in question.parts:
        if name := layout.copies[part.file].lacking(part.name):
            return f"{part.file} does not define `{name}`. Keep the name that the handout gives."
    return ""


def _syntax_errors(copy: StudentsCopy) -> Iterator[tuple[str, tuple[int, str]]]:
    """Of each statement that cannot be read: the name that it defines, the line and the error."""
    for line, error in copy.syntax_errors.items():
        name = _DEFINED.match(copy.code.unreadable[line])
        if name and line not in copy.code.too_new:
            yield name[1], (error.lineno or line, f"{type(error).__name__}: {error.msg}")
