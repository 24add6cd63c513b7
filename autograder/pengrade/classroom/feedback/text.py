"""Results in plain words. Pass a result's public report until hidden results are published.

`titles` is what `question_titles` gives. A question that is not in it goes by its name.
"""

import re
from collections.abc import Iterable, Mapping, Sequence

from pengrade.classroom.feedback.findings import Disclosure, Finding, findings
from pengrade.records import (
    CaseResult,
    CellError,
    Excerpt,
    Hold,
    Question,
    QuestionResult,
    Report,
    Result,
)
from pengrade.system.terminal import counted

Titles = Mapping[str, str]

NO_ANSWER = "No answer to this question was found."
OUR_FAULT = (
    "The grader failed while checking this submission. That is our fault, not yours, and it does "
    "not count as a zero. The course staff will grade it again."
)
# Where the grader's sentences name questions. Elsewhere, a name such as `mean` is just a word.
_NAMING = r"(?<=answer to ).+(?= did not pass)|(?:(?<=version of )|(?<=solution to )).+(?=\.$)"


def ungraded_text(result: Result) -> str:
    """Why there is no score. A fault's cause may quote a hidden test, so it is left out."""
    if result.status == "fault":
        return OUR_FAULT
    cause = result.cause.rstrip(". ")
    return f"This submission could not be graded: {cause}. It has no score yet, not a zero."


def listed(names: Iterable[str], titles: Titles) -> str:
    """Questions for a sentence. A title may have commas of its own, so each is in quotes."""
    *first, last = [f"“{titles[name]}”" if name in titles else name for name in names] or [""]
    return " and ".join(filter(None, [", ".join(first), last]))


def with_titles(sentence: str, titles: Titles) -> str:
    """A sentence on a repair or a hold, which is stored with the questions' names."""

    def retitled(found: re.Match[str]) -> str:
        names = re.split(", | and ", found[0])
        return listed(names, titles) if titles.keys() >= {*names} else found[0]

    return re.sub(_NAMING, retitled, sentence)


def hold_text(hold: Hold, titles: Titles) -> str:
    """True before a person has settled it and after, so it never tells which."""
    return (
        f"Held for the course staff: this work {hold.reason}. That may be no mistake of yours, so "
        f"a person has the last word on {listed(hold.questions, titles)}. "
        f"{with_titles(hold.detail, titles)}"
    ).strip()


def place(at: CellError | Finding) -> str:
    where = at.file or f"Cell {at.cell}"
    return f"{where}, line {at.line}" if at.line else where


def error_place(error: CellError, titles: Titles) -> str:
    where = place(error)
    return f"{where} ({titles.get(error.question, error.question)})" if error.question else where


def excerpt_label(excerpt: Excerpt) -> str:
    start = f", from line {excerpt.line}" if excerpt.line > 1 else ""
    return f"Your code, in {excerpt.file or f'cell {excerpt.cell}'}{start}"


def tests_text(cases: Sequence[CaseResult]) -> str:
    """Such as "1 public test and 2 hidden tests"."""
    hidden = sum(case.hidden for case in cases)
    counts = {"public test": len(cases) - hidden, "hidden test": hidden}
    return " and ".join(counted(count, kind) for kind, count in counts.items() if count)


def question_text(
    result: QuestionResult, question: Question | None, titles: Titles, disclosure: Disclosure
) -> str:
    """A question's repairs and cases, failures first. The score is the caller's to show."""
    lines = [] if result.answered else [NO_ANSWER]
    lines += [with_titles(repair, titles) for repair in result.repairs]
    for finding, cases in findings(result, question, disclosure).items():
        lines += [f"{_case_label(case)}: FAILED" for case in cases]
        if finding.cell or finding.file:
            lines += _indented(f"{place(finding)}: {finding.code}".strip(": "))
        for part in (finding.error, finding.hint, finding.detail, finding.advice):
            lines += _indented(part)
    lines += [f"{_case_label(case)}: passed" for case in result.cases if case.passed]
    for excerpt in () if result.raising_lines else result.answer:
        lines += [f"{excerpt_label(excerpt)}:", *_indented(excerpt.code)]
    return "\n".join(lines)


def errors_text(report: Report, titles: Titles) -> str:
    """A report's errors, the root cause first, then its notes. Empty when it has neither."""
    lines = []
    for number, error in enumerate(report.errors):
        if number == 0:
            lines.append("Start here. This is the first error in your notebook:")
        elif number == 1:
            lines.append("Later errors, which may follow from the first:")
        lines += [error_place(error, titles), *_indented(error.code), *_indented(error.message), ""]
    return "\n".join([*lines, *report.notes]).strip()


def _case_label(case: CaseResult) -> str:
    return f"{'Hidden' if case.hidden else 'Public'} test {case.name}"


def _indented(text: str) -> list[str]:
    return [f"    {line}" for line in text.splitlines()]
