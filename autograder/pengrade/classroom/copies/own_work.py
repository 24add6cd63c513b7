"""What a student wrote for each question: the answer, and the helpers that it uses.

Code that no answer uses is left out. That is what keeps out padding, and an older handout's cells.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from textwrap import dedent
from typing import NamedTuple

from pengrade.classroom.copies.phrases import Reading, bare, read_code, read_prose
from pengrade.grading.homework import Homework
from pengrade.grading.locate.answer_files import StudentsCopy
from pengrade.grading.locate.cells import LocatedCell, align
from pengrade.grading.locate.written_files import with_written_files
from pengrade.notebooks.modules import source_of
from pengrade.records import Cell, Record, Submission

MAX_ANSWER_CHARACTERS = 100_000

_STATEMENT = re.compile(r"(?m)^(?=[^\s#)\]}\"'])(?!(?:else|elif|except|finally)\b)")
_SETS = re.compile(r"(?:def|class) +(\w+)|([\w, ]+)(?::[^=\n]*)?=(?!=)|(\w+)(?:\.\w+)*(?:\[|\.\w)")
_SETS_INSIDE = re.compile(r"(?m)^[ \t]+(\w+)(?:\.append\(|(?:\[.*\])? *[-+*/]?=(?!=))")
_ALIAS = re.compile(r"(?m)^[ \t]*(?:from \S+ )?import +([\w.]+) +as +(\w+)")
_NAME = re.compile(r"\w+")
_NOT_CODE = re.compile(r"""(?s:\"\"\".*?\"\"\")|#.*""")
_QUOTED_CODE = re.compile(r"`+(?:python\n)?([^`]+)`")
_BLANK = re.compile(r"(?m)(?:^|=|return) *\.\.\. *$")
_PLACEHOLDER = "_Type your answer here, replacing this text._"
_BEGIN, _END = "<!-- BEGIN QUESTION -->", "<!-- END QUESTION -->"


class Part(NamedTuple):
    """A question's code, or its prose."""

    question: str
    is_code: bool


class Answer(NamedTuple):
    reading: Reading
    # Without those that the handout has.
    phrases: set[int]
    # Where its code lies in the answer files, as "knn.py, line 9".
    places: tuple[str, ...] = ()


class Inferred(Record, frozen=True):
    """Supplied text that only the class can show."""

    # Those of a cell that several notebooks have alike, with a blank still in it: an older
    # handout's scaffolding. Under a stock Otter zip, also those that most notebooks have.
    lines: tuple[str, ...] = ()
    # Ids of the prose cells in which nobody has a text of their own, as with an older handout's.
    cells: frozenset[str] = frozenset()


def infer_supplied(homework: Homework, submissions: Iterable[Submission]) -> Inferred:
    lines: Counter[str] = Counter()
    cells: Counter[tuple[str, int]] = Counter()
    unfinished: Counter[str] = Counter()
    count = 0
    for submission in submissions:
        count += 1
        cells.update({(c.id, hash(c.source)) for c in submission.cells if c.kind == "markdown"})
        code = {cell.source for cell in submission.cells if cell.kind == "code"}
        unfinished.update(source for source in code if "..." in source and _BLANK.search(source))
        if homework.is_stock:
            lines.update({line for cell in submission.cells for line in cell.source.split("\n")})
    # Two of three who share a line may have copied it. Of two, nothing can be told.
    most = max(count // 2 + 1, min(count, 3))
    supplied = {line for line, holders in lines.items() if holders >= most}
    supplied.update(*(source.split("\n") for source, holders in unfinished.items() if holders > 1))
    written_in = {"", *(name for (name, _), holders in cells.items() if holders == 1)}
    return Inferred(tuple(sorted(supplied)), frozenset(name for name, _ in cells) - written_in)


class Reader:
    def __init__(self, homework: Homework, inferred: Inferred | None = None) -> None:
        self.homework, self._inferred = homework, inferred or Inferred()
        self._handout = [cell.handout for cell in homework.cells]
        self._handout += [Cell("markdown", "\n".join([_PLACEHOLDER, *self._inferred.lines]))]
        files = homework.release.answer_files
        self._handout += [Cell("code", source_of(file.handout)) for file in files if file.handout]
        self.lines = {bare(line) for cell in self._handout for line in cell.source.split("\n")}
        self._aliases = _aliases(cell.source for cell in self._handout)
        questions = homework.questions.values()
        self._written_at = {slot: q.name for q in questions if q.manual for slot in q.block}
        self._wanted = {
            q.name: q.tested if homework.is_stock else q.answer_names for q in questions
        }
        self._askers = defaultdict(list)
        for question in questions:
            for name in self._wanted[question.name]:
                self._askers[name].append(question)

    @cached_property
    def _phrases(self) -> set[int]:
        """The handout's, with the code that its prompts quote."""
        found: set[int] = set()
        for cell in self._handout:
            is_code = cell.kind == "code"
            found |= set() if is_code else read_prose(cell.source).phrases()
            for code in [cell.source] if is_code else _QUOTED_CODE.findall(cell.source):
                found |= read_code(code, renamed=self._aliases).phrases()
        return found

    def answers(self, submission: Submission) -> dict[Part, Answer]:
        submission = with_written_files(self.homework, submission)
        texts, elsewhere = self._sorted(submission)
        places = defaultdict(list)
        for question, place, text in self._in_answer_files(submission):
            if question:
                texts[Part(question, True)].append(text)
                places[Part(question, True)].append(place)
            else:
                elsewhere.append((-1, text))
        helpers = defaultdict(list)
        for slot, statement in elsewhere:
            names = _names_set(statement)
            if askers := [q for name in sorted(names) for q in self._askers.get(name, ())]:
                above = [q for q in askers if q.block and q.block[0] <= slot]
                texts[Part((above[-1] if above else askers[0]).name, True)].append(statement)
                continue
            for name in names:
                if not self.homework.reserves(name):
                    helpers[name].append(statement)
        code = [text for part, own in texts.items() if part.is_code for text in own]
        own_names = {n for text in code for s in _statements(text) for n in _names_set(s, True)}
        own_names = {name for name in own_names if not self.homework.reserves(name)}
        renamed = dict.fromkeys((own_names | helpers.keys()) - self._askers.keys(), "v")
        renamed |= self._aliases | _aliases([*code, *(text for _, text in elsewhere)])
        found = {}
        for part, own in texts.items():
            used = _used(own, helpers) if part.is_code else []
            text = "\n".join(each.strip("\n") for each in [*used, *own])[:MAX_ANSWER_CHARACTERS]
            if part.is_code:
                reading = read_code(text, self.lines, self._wanted[part.question], renamed)
            else:
                reading = read_prose(text, self.lines)
            if phrases := reading.phrases() - self._phrases:
                found[part] = Answer(reading, phrases, tuple(places[part]))
        return found

    def _sorted(
        self, submission: Submission
    ) -> tuple[defaultdict[Part, list[str]], list[tuple[int, str]]]:
        """The text in each answer's place, and all other code, by the slot that it follows."""
        homework, texts, elsewhere = self.homework, defaultdict(list), []
        for each in align(homework, submission.cells):
            cell = each.cell
            own = None if each.slot is None else homework.cells[each.slot]
            if each.unchanged:
                continue
            if own and own.role == "answer" and own.question:
                texts[Part(own.question, own.handout.kind == "code")].append(cell.source)
            elif cell.kind == "code":
                elsewhere += [(each.previous, text) for text in _statements(cell.source)]
            elif each.previous in self._written_at and self._is_own_prose(each):
                texts[Part(self._written_at[each.previous], False)].append(cell.source)
        if homework.is_stock:
            for number, cell in _between_otters_comments(submission):
                if cell.id not in self._inferred.cells:
                    texts[Part(f"written answer {number}", False)].append(cell.source)
        known = {*homework.release.files, *(part.file for part in homework.parts)}
        for name, content in submission.files.items():
            if name.lower().endswith(".py") and name not in known:
                elsewhere += [(-1, text) for text in _statements(source_of(content))]
        return texts, elsewhere

    def _in_answer_files(self, submission: Submission) -> Iterator[tuple[str, str, str]]:
        """Each definition that is not the handout's: its question if it has one, place and text."""
        for file in (file for file in self.homework.release.answer_files if file.parts):
            copy = StudentsCopy(file, submission)
            for run in copy.as_written():
                if run.author == "student" and (each := run.definition):
                    yield run.question, f"{each.file}, line {each.line}", dedent(each.text)

    def _is_own_prose(self, each: LocatedCell) -> bool:
        """It was added near the prompt, or typed into it."""
        if each.cell.kind != "markdown" or each.cell.id in self._inferred.cells:
            return False
        return each.slot is None or self._handout[each.slot].source.strip() in each.cell.source


def _between_otters_comments(submission: Submission) -> Iterator[tuple[int, Cell]]:
    """Otter puts one comment above a written question's prompt, and one after its answer."""
    number, inside = 0, False
    for cell in submission.cells:
        if _BEGIN in cell.source or _END in cell.source:
            inside = _BEGIN in cell.source
            number += inside
        elif inside and cell.kind == "markdown":
            yield number, cell


@lru_cache(1024)
def _statements(source: str) -> list[str]:
    return [text for text in _STATEMENT.split(source) if text.strip()]


@lru_cache(1024)
def _names_set(statement: str, outright: bool = False) -> frozenset[str]:
    """What a top-level statement sets or, unless `outright`, may change."""
    if statement.startswith(("for ", "while ", "if ", "try:")):
        return frozenset(_SETS_INSIDE.findall(statement))
    match = _SETS.match(statement)
    changed = match and not outright and "=" in statement and match[3]
    return frozenset(_NAME.findall((match and (match[1] or match[2])) or changed or ""))


def _aliases(sources: Iterable[str]) -> dict[str, str]:
    importing = (source for source in sources if " as " in source)
    return {alias: name for source in importing for name, alias in _ALIAS.findall(source)}


def _used(texts: list[str], helpers: dict[str, list[str]]) -> list[str]:
    """Take out the helpers that these texts use, so that each counts for one question."""
    found, waiting = [], [*texts]
    while waiting and helpers:
        code = _NOT_CODE.sub("", waiting.pop())
        names = set(_NAME.findall(code)) & helpers.keys()
        if names and code.startswith("def "):
            # A function's own variables are not the notebook's.
            names -= {*_NAME.findall(code.partition("\n")[0]), *_SETS_INSIDE.findall(code)}
        for name in sorted(names):
            new = [text for text in helpers.pop(name) if text not in found]
            found += new
            waiting += new
    return found
