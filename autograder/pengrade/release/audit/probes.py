"""The notebooks that an audit hands in, each with what the grader must make of it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from difflib import unified_diff
from functools import partial
from typing import Literal

from msgspec.structs import replace

from pengrade.grading.homework import Homework
from pengrade.grading.master_notebooks import (
    blank_submission,
    files_unanswered,
    solved_submission,
)
from pengrade.records import Job, ProvedRelease, Question, QuestionResult, Report
from pengrade.release.audit.catalogue import Right, Wrong
from pengrade.release.audit.hints import misplaced_hints, missing_hints
from pengrade.release.audit.mutants import Mutant

ProbeKind = Literal["solution", "blank", "wrong", "right", "mutant"]
SURVIVED = "It survived, with full marks."


@dataclass(frozen=True)
class Probe:
    kind: ProbeKind
    # Empty for a probe of the whole notebook.
    question: str
    name: str
    job: Job
    # What is amiss with the report, or an empty string.
    complaint: Callable[[Report], str]
    diff: str = ""
    # It claims a specific hint.
    hinted: bool = False
    mutant: Mutant | None = None


class Probes:
    def __init__(self, release: ProvedRelease) -> None:
        self._release = release
        self._questions = Homework(release).questions
        self._everything = tuple(question.name for question in release.autograded)

    def solution(self) -> Probe:
        job = Job("", solved_submission(self._release), ())
        return Probe("solution", "", "the solution", job, _losses)

    def blank_handout(self) -> Probe:
        job = Job("", blank_submission(self._release), self._everything)
        return Probe("blank", "", "the blank handout", job, _gains)

    def blank_alone(self, question: Question) -> Iterator[Probe]:
        """Nothing for a question that needs no answer."""
        solved, name = solved_submission(self._release), question.name
        cells = tuple(
            cell.handout if cell.question == name else answered
            for cell, answered in zip(self._release.cells, solved.cells, strict=True)
        )
        files = files_unanswered(self._release, name)
        if (blank := replace(solved, cells=cells, files=files)) != solved:
            sharing = {other for part in self._questions[name].parts for other in part.questions}
            whole = (f for f in self._release.answer_files if f.name not in files)
            sharing |= {other for file in whole for other in file.needed_by}
            job = Job("", blank, tuple(n for n in self._everything if n not in sharing - {name}))
            complaint = partial(_unfair_blank, question)
            yield Probe("blank", name, "left blank", job, complaint)

    def catalogued(self, entry: Right, mistakes: Sequence[Wrong]) -> Probe:
        name = entry.question
        # An answer that passes is never replaced, so its users have to cope with it as it is.
        only = (name,) if isinstance(entry, Wrong) else self._with_users(name)
        job = Job("", solved_submission(self._release, {name: entry.code}), only)
        solution = "\n".join(
            cell.solution
            for cell in self._release.cells
            if (cell.role, cell.handout.kind, cell.question) == ("answer", "code", name)
        )
        parts = (each.text for part in self._questions[name].parts for each in part.stand_in)
        diff = _diff("\n".join([*parts, solution]), entry.code)
        if isinstance(entry, Wrong):
            (question,) = (q for q in self._release.questions if q.name == name)
            others = [other for other in mistakes if other.question == name]
            complaint = partial(_misjudged_answer, entry, others, question)
            return Probe("wrong", name, entry.name, job, complaint, diff, bool(entry.hint))
        return Probe("right", name, entry.name, job, _losses, diff)

    def mutant(self, question: str, mutant: Mutant) -> Probe:
        solved = solved_submission(self._release)
        cells, files = list(solved.cells), dict(solved.files)
        if mutant.file:
            files[mutant.file] = mutant.source.encode()
        else:
            cells[mutant.cell] = replace(cells[mutant.cell], source=mutant.source)
        changed = replace(solved, cells=tuple(cells), files=files)
        job = Job("", changed, mutant.questions or (question,))
        diff = _diff(mutant.original, mutant.source, context=0)
        return Probe("mutant", question, mutant.name, job, _survival, diff, mutant=mutant)

    def _with_users(self, question: str) -> tuple[str, ...]:
        """The question, and those whose answers use its answer, directly or through each other."""
        found: list[str] = []
        defined: set[str] = set()
        users = {name for part in self._questions[question].parts for name in part.needed_by}
        for name, other in self._questions.items():
            if name == question or name in users or defined & other.solution.uses:
                found.append(name)
                defined |= other.solution.binds
        return tuple(name for name in found if name in self._everything)


def _losses(report: Report) -> str:
    return "\n".join(
        f"{result.name} earns only {_score(result)}.\n{_feedback(result)}"
        for result in report.questions
        if not all(case.passed for case in result.cases)
    )


def _gains(report: Report) -> str:
    return "\n".join(
        f"{result.name} earns {_score(result)} with no answer."
        for result in report.questions
        if result.score
    )


def _unfair_blank(question: Question, report: Report) -> str:
    own = tuple(result for result in report.questions if result.name == question.name)
    others = tuple(result for result in report.questions if result.name != question.name)
    return "\n".join(filter(None, [_gains(Report(own)), _losses(Report(others))]))


def _survival(report: Report) -> str:
    return SURVIVED if all(each.score >= each.possible for each in report.questions) else ""


def _misjudged_answer(
    entry: Wrong, others: Sequence[Wrong], question: Question, report: Report
) -> str:
    (result,) = report.questions
    if survived := _survival(report):
        return survived
    if missing := missing_hints(entry, result):
        return f"It loses points, but without the hint {missing[0]!r}.\n{_feedback(result)}"
    misplaced = [
        f"{case} gives it the hint for {owner.name!r}: {sentence}"
        for case, sentence, owner in misplaced_hints(entry, others, question, result)
    ]
    advice = "Have the test tell the two apart. If the hint is true of both, list it under `also`."
    return "\n".join([*misplaced, advice]) if misplaced else ""


def _score(result: QuestionResult) -> str:
    return f"{result.score:g} of {result.possible:g}"


def _feedback(result: QuestionResult) -> str:
    return "\n".join(
        f"{case.name}: {case.message.strip()}" for case in result.cases if not case.passed
    )


def _diff(before: str, after: str, context: int = 1) -> str:
    lines = unified_diff(
        before.strip().splitlines(), after.strip().splitlines(), n=context, lineterm=""
    )
    return "\n".join(line for line in list(lines)[2:] if not line.startswith("@@"))
