"""An explanation as text for a TA. It quotes hidden tests and solutions."""

from collections import defaultdict
from collections.abc import Iterator

from pengrade.classroom.feedback.text import NO_ANSWER
from pengrade.points import points_text
from pengrade.records import Explanation, QuestionResult, Result, ToldReplay, ToldStep
from pengrade.system.terminal import printable

_MARGIN = " " * 16


def explanation_text(result: Result, explanation: Explanation, only: str = "") -> str:
    """With `only`, just what bears on that question, and its code in full."""
    lines: list[str] = []
    counted_in: dict[str, tuple[int, ToldStep]] = {}
    for number, replay in enumerate(explanation.replays, start=1):
        counted_in |= {step.question: (number, step) for step in replay.steps if step.counted}
        lines += _replay(number, replay, only)
    earned = points_text(sum(question.score for question in result.full.questions))
    possible = points_text(sum(question.possible for question in result.full.questions))
    lines.append(f"Result: {earned} of {possible} autograded points")
    for question in result.full.questions:
        if only in ("", question.name):
            readings = explanation.readings[question.name]
            in_files = explanation.in_files.get(question.name, []) if readings else []
            lines += _result(question, readings, in_files, counted_in.get(question.name))
    for hold in result.full.holds:
        if not only or only in hold.questions:
            lines += [
                f"Held: it {hold.reason} ({', '.join(hold.questions)}).",
                f"  {hold.detail}",
                f"  {hold.remedy}",
            ]
    return "\n".join(map(printable, [*lines, *result.full.notes]))


def _replay(number: int, replay: ToldReplay, only: str) -> Iterator[str]:
    steps = [step for step in replay.steps if not only or only in step.bears_on]
    if steps:
        yield f"Replay {number}: {replay.title}"
        for step in steps:
            yield from _check(step) if step.cases else _cell(step, in_full=bool(only))
        if others := [s.label for s in replay.steps if s.source and s not in steps]:
            yield f"  Also run: {', '.join(dict.fromkeys(others))}"
        if replay.skipped:
            yield f"  Cells left out: {_numbers(replay.skipped)}"
        yield ""


def _cell(step: ToldStep, in_full: bool) -> Iterator[str]:
    first, *rest = step.source.strip().splitlines() or [""]
    if step.question:
        yield f"  {step.label:<13} [{step.question}]"
        yield _MARGIN + first
    else:
        yield f"  {step.label:<13} {first}"
    if in_full and step.question:
        yield from (_MARGIN + line for line in rest)
    yield from (f"{_MARGIN}! {line}" for error in step.errors for line in error.splitlines())


def _check(step: ToldStep) -> Iterator[str]:
    passed = sum(case.passed for case in step.cases)
    yield f"  {step.label:<13} [{step.question}] passes {passed} of {len(step.cases)}"
    failures = defaultdict(list)
    for case in step.cases:
        if not case.passed:
            failures[case.message].append(case.name + " (hidden)" * case.hidden)
    for message, cases in failures.items():
        yield f"{_MARGIN}Failed: {', '.join(cases)}"
        yield from (f"{_MARGIN}    {line}" for line in message.splitlines())


def _result(
    question: QuestionResult,
    readings: list[list[int]],
    in_files: list[str],
    counted: tuple[int, ToldStep] | None,
) -> Iterator[str]:
    score = f"{points_text(question.score)} of {points_text(question.possible)}"
    yield f"  {question.name}: {score}" + (f", from replay {counted[0]}" if counted else "")
    passed = {case.name for case in counted[1].cases if case.passed} if counted else set()
    for why in dict.fromkeys(
        c.message for c in question.cases if c.name in passed and not c.passed
    ):
        yield f"      A test that passed there does not count: {why}"
    if not readings:
        yield f"      {NO_ANSWER}"
    elif any(readings):
        others = sorted({cell for reading in readings for cell in reading} - {*readings[0]})
        also = f"; other cells that set it: {_numbers(others)}" if others else ""
        yield f"      Its answer's cells: {_numbers(readings[0])}{also}"
    yield from (f"      Its answer is in {place}." for place in in_files)
    yield from (f"      {sentence}" for sentence in question.repairs)


def _numbers(cells: list[int] | tuple[int, ...]) -> str:
    return ", ".join(map(str, cells))
