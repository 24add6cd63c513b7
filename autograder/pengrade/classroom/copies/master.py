"""Tell work that comes from the master: by its markers, its hidden tests, or its solution.

`grade` runs this, so it needs no NumPy, and reads each attempt only once: when it is stored.
"""

import re
from collections.abc import Iterable
from functools import cached_property

from pengrade.classroom.copies.own_work import Part, Reader
from pengrade.classroom.copies.pairs import Match
from pengrade.classroom.copies.phrases import bare
from pengrade.classroom.gradebook.entries import Likeness
from pengrade.grading.homework import Homework
from pengrade.grading.master_notebooks import solved_submission
from pengrade.notebooks.modules import source_of
from pengrade.records import MasterRelease, Submission

_MARKER = re.compile(
    r"(?m)# ?(?:BEGIN|END) (?:SOLUTION|QUESTION|TESTS|TEST CONFIG)\b"
    r"|(?<=[^\s#]) +# ?SOLUTION(?: NO PROMPT)? *$"
)
# A test's lines tell only if they are this long, and a few of them only if they are most of a test.
_TELLING_CHARACTERS, _TELLING_LINES, _MOST_OF_A_TEST = 20, 3, 0.8
# An answer *follows* the solution if it has this share of its phrases, and not many besides.
_FOLLOWS, _MOST_BESIDES = 0.8, 2
# An answer's tokens tell only between these counts, and a homework only with this many that do.
_SHORT, _LONG, _TELLING_TOKENS = 10, 40, 60
_TELLING_WORDS = 20


class Master:
    def __init__(self, homework: Homework) -> None:
        self._reader, self._release = Reader(homework), homework.release
        release = homework.release
        self.solution = solved_submission(release) if isinstance(release, MasterRelease) else None
        self._answers = self._reader.answers(self.solution) if self.solution else {}
        self._telling = {
            part: min(answer.reading.size, _LONG) - _SHORT
            for part, answer in self._answers.items()
            if part.is_code and answer.reading.size > _SHORT
        }
        self._handed_out = {
            marker.strip()
            for cell in homework.cells
            for marker in _MARKER.findall(cell.handout.source)
        }

    def likeness(self, submission: Submission) -> Likeness | None:
        given = self._reader.homework.slots_by_text
        own = {n: c.source for n, c in enumerate(submission.cells, 1) if c.source not in given}
        signs = []
        if marked := [number for number, source in own.items() if self._has_marker(source)]:
            signs.append(f"Cell {marked[0]} holds one of the master's markers.")
        asked_for = (name for name in self._release.student_files if name in submission.files)
        if files := [n for n in asked_for if self._has_marker(source_of(submission.files[n]))]:
            signs.append(f"{files[0]} holds one of the master's markers.")
        if self._has_hidden_tests(own.values()):
            signs.append("It holds hidden tests.")
        follows = self._followed(submission) if self._answers else {}
        if any(not p.is_code and self._answers[p].reading.size >= _TELLING_WORDS for p in follows):
            signs.append("It holds a model answer.")
        whole = sum(self._telling.values())
        followed = sum(self._telling.get(part, 0) for part in follows)
        share = round(followed / whole, 2) if whole >= _TELLING_TOKENS else 0
        return Likeness(tuple(signs), share) if signs or share else None

    def matches(self, submission: Submission) -> tuple[Match, ...]:
        """The answers that follow the solution, whatever the class wrote."""
        followed = self._followed(submission).items()
        return tuple(Match(*part, round(likeness, 2), None) for part, likeness in followed)

    def _followed(self, submission: Submission) -> dict[Part, float]:
        return {
            part: shared / max(len(model.phrases), len(answer.phrases))
            for part, answer in self._reader.answers(submission).items()
            if (model := self._answers.get(part))
            and (shared := len(answer.phrases & model.phrases))
            >= _FOLLOWS * max(len(model.phrases), len(answer.phrases) / _MOST_BESIDES)
        }

    def _has_marker(self, source: str) -> bool:
        is_likely = "SOLUTION" in source or "BEGIN" in source or "END" in source
        return is_likely and any(m.strip() not in self._handed_out for m in _MARKER.findall(source))

    def _has_hidden_tests(self, sources: Iterable[str]) -> bool:
        lines = _test_lines(sources)
        held = [test for test in self._hidden if len(test & lines) >= _MOST_OF_A_TEST * len(test)]
        return len(set().union(*held)) >= _TELLING_LINES

    @cached_property
    def _hidden(self) -> list[set[str]]:
        """The lines of each hidden test that an honest student has had no reason to write."""
        cases = [case for question in self._release.questions for case in question.cases]
        seen = _test_lines(case.source for case in cases if not case.hidden) | self._reader.lines
        seen |= _test_lines(cell.solution for cell in self._reader.homework.cells)
        return [own for case in cases if case.hidden and (own := _test_lines([case.source]) - seen)]


def _test_lines(sources: Iterable[str]) -> set[str]:
    lines = (bare(line).removeprefix(">>>") for source in sources for line in source.split("\n"))
    return {line for line in lines if len(line) >= _TELLING_CHARACTERS}
