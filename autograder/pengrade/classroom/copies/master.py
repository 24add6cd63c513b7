"""Tell work that comes from the master: by its markers, its hidden tests, or its solution.

`grade` runs this, so it needs no NumPy, and reads each attempt only once: when it is stored.
"""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from statistics import fmean, pstdev

from pengrade.classroom.copies.own_work import Part, Reader
from pengrade.classroom.copies.phrases import bare
from pengrade.classroom.gradebook.entries import Entry, Likeness
from pengrade.grading.homework import Homework
from pengrade.grading.master_notebooks import solved_submission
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
# Work is listed if the share of it that follows is this many deviations above the class's mean.
_DEVIATIONS, _LOWEST_BAR, _HIGHEST_BAR = 4, 0.7, 0.95
# Made-up shares, which speak for honest students where the class has few.
_USUAL_SHARES = (0.15, 0.25, 0.25, 0.35)
# From here on, work says nothing of what is usual: copies must not vouch for each other.
_NEARLY_ALL = 0.9
# A class that usually follows this much has a homework with only one natural solution.
_ONE_WAY = 0.65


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
        if self._has_hidden_tests(own.values()):
            signs.append("It holds hidden tests.")
        follows = self._followed(submission) if self._answers else []
        if any(not p.is_code and self._answers[p].reading.size >= _TELLING_WORDS for p in follows):
            signs.append("It holds a model answer.")
        whole = sum(self._telling.values())
        followed = sum(self._telling.get(part, 0) for part in follows)
        share = round(followed / whole, 2) if whole >= _TELLING_TOKENS else 0
        return Likeness(tuple(signs), share) if signs or share else None

    def _followed(self, submission: Submission) -> list[Part]:
        return [
            part
            for part, answer in self._reader.answers(submission).items()
            if (model := self._answers.get(part))
            and len(answer.phrases & model.phrases)
            >= _FOLLOWS * max(len(model.phrases), len(answer.phrases) / _MOST_BESIDES)
        ]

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


def is_suspect(entry: Entry) -> bool:
    """Whether it has enough of the master for the class to be worth consulting."""
    found = entry.summary.likeness
    return bool(found and (found.signs or found.share >= _LOWEST_BAR))


def from_the_master(entries: Sequence[Entry]) -> dict[int, str]:
    """By attempt, why it seems to come from the master. `entries` are those of the whole class."""
    likenesses = {each.id: each.summary.likeness or Likeness() for each in entries}
    answered = (each for each in entries if each.summary.scores and not each.summary.blank)
    shares = [*_USUAL_SHARES, *(likenesses[each.id].share for each in answered)]
    usual = [share for share in shares if share < _NEARLY_ALL]
    bar = min(max(fmean(usual) + _DEVIATIONS * pstdev(usual), _LOWEST_BAR), _HIGHEST_BAR)
    has_other_ways, found = fmean(usual) < _ONE_WAY, {}
    for key, each in likenesses.items():
        reasons = [*each.signs]
        if has_other_ways and each.share >= bar:
            reasons.append(f"Its longer code answers are {each.share:.0%} the solution's.")
        if reasons:
            found[key] = " ".join(reasons)
    return found


def _test_lines(sources: Iterable[str]) -> set[str]:
    lines = (bare(line).removeprefix(">>>") for source in sources for line in source.split("\n"))
    return {line for line in lines if len(line) >= _TELLING_CHARACTERS}
