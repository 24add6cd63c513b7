"""Results in plain words. Pass a result's public report until hidden results are published."""

from pengrade.records import CaseResult, CellError, Hold, QuestionResult, Report, Result

NO_ANSWER = "No answer to this question was found."
OUR_FAULT = (
    "The grader failed while checking this submission. That is our fault, not yours, and it does "
    "not count as a zero. The course staff will grade it again."
)


def ungraded_text(result: Result) -> str:
    """Why there is no score. A fault's cause may quote a hidden test, so it is left out."""
    if result.status == "fault":
        return OUR_FAULT
    cause = result.cause.rstrip(". ")
    return f"This submission could not be graded: {cause}. It has no score yet, not a zero."


def hold_text(hold: Hold) -> str:
    """True before a person has settled it and after, so it never tells which."""
    return (
        f"Held for the course staff: this work {hold.reason}. That may be no mistake of yours, so "
        f"a person has the last word on {', '.join(hold.questions)}. {hold.detail}"
    ).strip()


def error_place(error: CellError) -> str:
    place = f"Cell {error.cell}, line {error.line}" if error.line else f"Cell {error.cell}"
    return f"{place} ({error.question})" if error.question else place


def case_label(case: CaseResult) -> str:
    return f"{'Hidden' if case.hidden else 'Public'} test {case.name}"


def question_text(question: QuestionResult) -> str:
    """A question's repairs and test cases, failures first. The score is the caller's to show."""
    lines = [*([] if question.answered else [NO_ANSWER]), *question.repairs]
    for case in sorted(question.cases, key=lambda case: case.passed):
        lines.append(f"{case_label(case)}: {'passed' if case.passed else 'FAILED'}")
        lines += _indented(case.message)
    return "\n".join(lines)


def errors_text(report: Report) -> str:
    """A report's errors, the root cause first, then its notes. Empty when it has neither."""
    lines = []
    for number, error in enumerate(report.errors):
        if number == 0:
            lines.append("Start here. This is the first error in your notebook:")
        elif number == 1:
            lines.append("Later errors, which may follow from the first:")
        lines += [error_place(error), *_indented(error.code), *_indented(error.message), ""]
    return "\n".join([*lines, *report.notes]).strip()


def _indented(text: str) -> list[str]:
    return [f"    {line}" for line in text.splitlines()]
