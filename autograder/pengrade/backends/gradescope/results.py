"""A result as Gradescope's results.json: the public report at once, and the rest on publishing."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec.structs import replace

from pengrade.classroom.feedback.findings import Disclosure
from pengrade.classroom.feedback.text import (
    Titles,
    errors_text,
    hold_text,
    listed,
    question_text,
    ungraded_text,
)
from pengrade.notebooks.titles import question_titles
from pengrade.points import autograded_possible, autograded_total, points_text
from pengrade.records import QuestionResult, Release, Report, Result

_TestEntry = dict[str, Any]

_NOT_THE_GRADE = (
    "These are the public tests. Your score and the results of any other tests follow when your "
    "instructor publishes them."
)
_STAFF_DECIDE = (
    "The lost points may be no mistake of yours. Ask the course staff if they have not looked."
)
_NEEDS_A_NUMBER = "Gradescope needs a number, so ignore the 0 that it shows."


def results_json(release: Release, result: Result) -> bytes:
    result = _without_prose_holds(result)
    extra_data: dict[str, object] = {"status": result.status}
    if held := _held_questions(result.full):
        extra_data["held"] = held
    if result.status == "graded":
        score = autograded_total(release, result.full)
        titles = question_titles(release)
        output = _introduction(release, titles)
        tests = [
            *_public_entries(release, result.public, titles),
            *_published_entries(release, result.full, titles),
        ]
    else:
        score, output = 0, f"{ungraded_text(result)} {_NEEDS_A_NUMBER}"
        tests = [_entry("Not graded", "visible", output, status="failed")]
    results = {
        "score": score,
        "output": output,
        # Students' text is in these, and must not be taken for markup.
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "visibility": "visible",
        "stdout_visibility": "hidden",
        "extra_data": extra_data,
        "tests": tests,
    }
    return msgspec.json.format(msgspec.json.encode(results), indent=1) + b"\n"


def staff_text(result: Result) -> str:
    """All that was found, for the standard output, which only staff can see."""
    if result.status != "graded":
        return f"NOT GRADED ({result.status}): {result.cause}"
    questions = [
        f"{question.name}: {points_text(question.score)} of {points_text(question.possible)}\n"
        f"{question_text(question, None, {}, 'tests')}"
        for question in result.full.questions
    ]
    warnings = [f"Sign of tampering: {suspicion}" for suspicion in result.suspicions]
    holds = [
        f"HELD ({', '.join(hold.questions)}): {hold.reason}. {hold.remedy} {hold.detail}".strip()
        for hold in result.full.holds
    ]
    return "\n\n".join([*holds, *warnings, *result.full.notes, *questions])


def _introduction(release: Release, titles: Titles) -> str:
    written = listed((question.name for question in release.written), titles)
    return _NOT_THE_GRADE + (f" A person marks these: {written}." if written else "")


def _public_entries(release: Release, report: Report, titles: Titles) -> Iterator[_TestEntry]:
    if report.holds:
        text = "\n".join(hold_text(hold, titles) for hold in report.holds)
        yield _entry("Held", "visible", text, status="failed")
    if text := errors_text(report, titles):
        yield _entry("Your notebook", "visible", text, status=_status(not report.errors))
    for question in report.questions:
        if question.cases:
            status = _status(all(case.passed for case in question.cases))
            name = f"{question.name}: public tests"
            text = _told(release, question, titles, "errors")
            yield _entry(name, "visible", text, status=status)


def _published_entries(release: Release, report: Report, titles: Titles) -> Iterator[_TestEntry]:
    """Gradescope keeps the total from students for as long as any entry is out of their sight."""
    if held := _held_questions(report):
        text = f"The tests' scores for {listed(held, titles)} are provisional. {_STAFF_DECIDE}"
        # A hold's own words may quote a hidden test's input.
        told = [text, *(hold_text(hold, titles) for hold in report.holds if release.show_hidden)]
        yield _entry("Held: provisional score", "after_published", "\n".join(told), status="failed")
    for question in report.questions:
        text = _told(release, question, titles, "tests" if release.show_hidden else "hints")
        score, possible = question.score, question.possible
        yield _entry(question.name, "after_published", text, score=score, max_score=possible)
    lines = [
        f"Autograded score: {points_text(autograded_total(release, report))} of "
        f"{points_text(autograded_possible(release))}.",
        *report.notes,
    ]
    if release.score_threshold is not None:
        lines.append(f"Full marks need {release.score_threshold:.0%} of the points; less earns 0.")
    elif release.points_possible:
        lines.append("That is the questions' points, scaled.")
    yield _entry("Total", "after_published", "\n".join(lines))


def _without_prose_holds(result: Result) -> Result:
    """Written answers get no score here, and whoever marks them reads the whole notebook."""
    full, public = (
        replace(report, holds=tuple(hold for hold in report.holds if not hold.is_prose))
        for report in (result.full, result.public)
    )
    return replace(result, full=full, public=public)


def _held_questions(report: Report) -> list[str]:
    return [*dict.fromkeys(name for hold in report.holds for name in hold.questions)]


def _told(release: Release, result: QuestionResult, titles: Titles, disclosure: Disclosure) -> str:
    question = next((each for each in release.questions if each.name == result.name), None)
    text = question_text(result, question, titles, disclosure)
    return f"{titles.get(result.name, result.name)}\n{text}"


def _entry(name: str, visibility: str, output: str, **fields: object) -> _TestEntry:
    return {"name": name, "visibility": visibility, "output": output, **fields}


def _status(passed: bool) -> str:
    return "passed" if passed else "failed"
