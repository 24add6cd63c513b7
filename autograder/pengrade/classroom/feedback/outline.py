"""A report's parts, in the order in which a student should deal with them.

Later answers build on earlier ones, so what was lost comes in the homework's order. An error
outside the questions comes before them only where it may be what broke one.
"""

from collections.abc import Collection
from typing import NamedTuple

from pengrade.classroom.feedback.findings import Disclosure, Finding, findings
from pengrade.records import CaseResult, CellError, QuestionResult, Release, Report


class Failed(NamedTuple):
    result: QuestionResult
    # Those raised in its own cells, as the notebook ran from the top.
    errors: list[CellError]
    findings: dict[Finding, list[CaseResult]]


class Outline(NamedTuple):
    root_cause: CellError | None
    # By name: the answers that lost something, though they may have failed no case.
    failed: dict[str, Failed]
    unanswered: list[str]
    other_errors: list[CellError]
    # The questions that passed after a repair, by what was said of it.
    repaired: dict[tuple[str, ...], list[str]]


def outline(
    release: Release, report: Report, lost: Collection[str], disclosure: Disclosure
) -> Outline:
    questions = {question.name: question for question in release.questions}
    failed, unanswered = {}, []
    repaired: dict[tuple[str, ...], list[str]] = {}
    for result in report.questions:
        name = result.name
        if name not in lost:
            if result.repairs:
                repaired.setdefault(result.repairs, []).append(name)
        elif result.answered:
            errors = [error for error in report.errors if error.question == name]
            failed[name] = _failed(
                result, errors, findings(result, questions.get(name), disclosure)
            )
        else:
            unanswered.append(name)
    others = [error for error in report.errors if error.question not in failed]
    first = report.errors[0] if others and others[0] is report.errors[0] else None
    if first and not first.question and any(_met_an_error(each) for each in failed.values()):
        return Outline(first, failed, unanswered, others[1:], repaired)
    return Outline(None, failed, unanswered, others, repaired)


def _failed(
    result: QuestionResult, errors: list[CellError], found: dict[Finding, list[CaseResult]]
) -> Failed:
    # Where an error kept the answer from being set, the cases only say that it is missing.
    if result.interrupted and errors and not any(case.passed for case in result.cases):
        return Failed(result, errors, {})
    # Trying the answer out in the notebook raises what the tests do.
    raised = {(finding.cell, finding.file, finding.line) for finding in found}
    return Failed(
        result, [each for each in errors if (each.cell, each.file, each.line) not in raised], found
    )


def _met_an_error(failed: Failed) -> bool:
    """Or it has no cell to be found, as under a stock zip when its cell never ran."""
    raised = any(finding.error for finding in failed.findings)
    return bool(failed.errors or raised or not failed.result.answer)
