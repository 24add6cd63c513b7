"""What a student is told of a failed case: its hint and their own error, but not the test.

A result stores each message whole, for staff. Whatever is not known to be safe is left out here.
"""

import re
from textwrap import dedent
from typing import Literal, NamedTuple

from pengrade import failures
from pengrade.records import Case, CaseResult, Question, QuestionResult

# Of a hidden case: its hints; the student's own errors too; or all, with any test's code.
Disclosure = Literal["hints", "errors", "tests"]

_UNKNOWN = Case("", "function", "", 0, hidden=True)
_DOCTEST = r"(?s)Test:\n.*?\nExpected:\n(.*?)\nGot:\n(.*)"
_EXCEPTION = r"(?s)[\w.]*(Error|Exception)(: .*)?"


class Finding(NamedTuple):
    hint: str = ""
    # An exception, and the line that raised it, in a cell or an answer file. The line may be 0.
    error: str = ""
    cell: int = 0
    line: int = 0
    code: str = ""
    # Text that keeps its layout, such as two values.
    detail: str = ""
    # The case's `failure_message`, which is the same whatever went wrong.
    advice: str = ""
    # The answer file that has the line, if no cell does.
    file: str = ""


def findings(
    result: QuestionResult, question: Question | None, disclosure: Disclosure
) -> dict[Finding, list[CaseResult]]:
    """Each thing that there is to say, with the cases that it is true of. Errors come first."""
    cases = {case.name: case for case in question.cases} if question else {}
    lines = {(each.cell, each.file, each.line): each.code for each in result.raising_lines}
    found: dict[Finding, list[CaseResult]] = {}
    advice: dict[Finding, dict[str, None]] = {}
    for each in result.cases:
        if not each.passed:
            finding = _finding(each, cases.get(each.name, _UNKNOWN), disclosure)
            finding = finding._replace(
                code=lines.get((finding.cell, finding.file, finding.line), "").strip()
            )
            gist = finding._replace(advice="")
            found.setdefault(gist, []).append(each)
            advice.setdefault(gist, {})[finding.advice] = None
    return {
        gist._replace(advice="\n".join(filter(None, advice[gist]))): found[gist]
        for gist in sorted(found, key=lambda gist: (not gist.line, not any(gist)))
    }


def _finding(result: CaseResult, case: Case, disclosure: Disclosure) -> Finding:
    advice = case.failure_message if result.message.endswith(case.failure_message) else ""
    message = result.message.removesuffix(advice).rstrip("\n")
    if result.is_hint:
        return Finding(message, advice=advice)
    error, cell, file, line, rest = failures.own_error(message) or failures.OwnError(rest=message)
    hint, detail = _hint_in(rest, case), ""
    if disclosure == "tests":
        detail = "" if rest == hint else rest
    elif result.hidden:
        # With no line of the notebook's, the error may be a library's, and quote the test's values.
        if rest.startswith(failures.YOUR_CODE_RAISED) or (error and disclosure == "hints"):
            error, hint = "", hint or failures.RAISED
    elif not hint:
        detail = _without_source(rest, raised=bool(error))
    return Finding(hint, error, cell, line, detail=detail, advice=advice, file=file)


def _hint_in(text: str, case: Case) -> str:
    """One of our verdicts, or an assertion's message that stands word for word in the test."""
    if text in failures.VERDICTS:
        return text
    if doctest := re.fullmatch(_DOCTEST, text):
        kind, _, text = doctest[2].strip().partition(": ")
        text = text if kind == "AssertionError" else ""
    is_quoted = any(f"{quote}{text}{quote}" in case.source for quote in "\"'")
    return text if is_quoted and len(text.split()) >= failures.HINT_WORDS else ""


def _without_source(text: str, raised: bool) -> str:
    """What a public case saw."""
    if doctest := re.fullmatch(_DOCTEST, text):
        expected, got = (dedent(part) for part in doctest.groups())
        if raised or (expected, got) == ("True", "False"):
            return ""
        if not re.fullmatch(_EXCEPTION, got):
            return f"Expected:\n{doctest[1]}\nGot:\n{doctest[2]}"
        text = got
    elif text.startswith(failures.TEST_FAILED_AT):
        text = text.partition("\n")[2]
    # A doctest that was cut short for its length.
    return "" if text == "AssertionError" or text.startswith("Test:\n") else text
