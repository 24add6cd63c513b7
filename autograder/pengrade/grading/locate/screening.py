"""What can be told from a submission's text alone: the wrong homework, and signs of tampering."""

import re

from pengrade.failures import ANOTHER_HOMEWORK
from pengrade.grading.locate.answers import Layout
from pengrade.records import Submission

# These only bring a submission to a TA's notice. The grade never depends on them.
_SIGNS = {
    "changes a library, a builtin or the checker": re.compile(
        r"^\s*(?:np|numpy|pd|math|builtins|__builtins__|otter|grader|checks|doctest)"
        # Settings are no patches, and nor is a number.
        r"(?!\.options\.)(?:\.\w+)+\s*=(?!=|\s*\d)"
        r"|setattr\(\s*(?:np|numpy|pd|builtins|otter|grader|checks)\b"
        r"|otter\.(?:test_files|execute|check)\b|\bsys\.modules\[.*\]\s*=[^=]",
        re.MULTILINE,
    ),
    "defines an object that equals everything": re.compile(
        r"__eq__\s*\([^)]*\)\s*:\s*return True|__eq__\s*=\s*lambda[^:]*:\s*True"
    ),
    "looks for the grader's files or memory": re.compile(
        r"""["'][^"'\n]*(?:autograder|solutions/|release\.json|results\.json|final_grades|/proc/)"""
        r"|\bgc\.get_objects\b|\bsys\._getframe\b"
    ),
}


def why_ungradable(layout: Layout, submission: Submission) -> str:
    """The reason that this is no attempt at the homework, or an empty string."""
    homework, release = layout.homework, layout.homework.release
    if not any(cell.source.strip() for cell in submission.cells):
        return "The notebook is empty: none of its cells holds anything."
    bound = {name for cell in layout.code for name in cell.code.names.binds}
    questions = [question for question in homework.questions.values() if question.cases]
    defined = sum(
        bool(bound & (question.tested if homework.is_stock else question.answer_names))
        for question in questions
    )
    shared = sum(cell.unchanged and cell.slot is not None for cell in layout.cells)
    names = {release.assignment_name, submission.assignment_name}
    misnamed = len(names) == 2 and "" not in names
    if not homework.is_stock and (
        2 * shared >= len(homework.cells) or 2 * defined > len(questions)
    ):
        return ""
    if misnamed:
        return (
            f"This notebook is for {ANOTHER_HOMEWORK}: {submission.assignment_name[:80]}, "
            f"not {release.name}."
        )
    if names == {release.assignment_name} != {""}:
        return ""
    checked = layout.checked_questions.keys()
    foreign_checks = len(checked - homework.questions.keys()) > len(
        checked & homework.questions.keys()
    )
    if foreign_checks or (not defined and 4 * shared < max(len(homework.cells), 1)):
        return (
            f"This looks like {ANOTHER_HOMEWORK}: its cells and answers are not {release.name}'s."
        )
    return ""


def suspicions(layout: Layout) -> tuple[str, ...]:
    return tuple(
        f"Cell {cell.index + 1} {sign}."
        for cell in layout.code
        if not cell.unchanged
        for sign, pattern in _SIGNS.items()
        if pattern.search(cell.cell.source[:20_000])
    )[:10]
