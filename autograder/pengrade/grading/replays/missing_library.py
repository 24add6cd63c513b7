"""With no solution to try here, tell a library that this machine lacks from a mistake."""

import re

from pengrade.grading.locate.answers import Layout
from pengrade.grading.replays.scoring import is_full
from pengrade.grading.replays.slicing import needed
from pengrade.notebooks.cases import packages_imported_by
from pengrade.records import Report

_NOT_FOUND = re.compile(r"ModuleNotFoundError: No module named '(\w+)")


def missing_library(layout: Layout, report: Report) -> str:
    """A module, if any, whose absence cost points and that a test or a set-up cell imports."""
    lost = [question for question in report.questions if not is_full(question)]
    questions = [layout.homework.questions[question.name] for question in lost]
    for question, result in zip(questions, lost, strict=True):
        for module in _NOT_FOUND.findall("\n".join(case.message for case in result.cases)):
            if any(module in packages_imported_by(case) for case in question.cases):
                return str(module)
    tested = frozenset().union(*(question.tested for question in questions))
    code = [cell.code.names for cell in layout.code]
    used = needed(code, lambda names: names, lambda names: bool(names.binds & tested))
    wanted = tested.union(*(names.uses for names in used))
    first_check = min(layout.checked_questions.values(), default=len(layout.cells))
    for error in report.errors:
        if lost and (found := _NOT_FOUND.match(error.message)) and error.cell <= first_check:
            statements = layout.cells[error.cell - 1].code.statements
            answers = any(s.names.binds & tested for s in statements if not s.is_import)
            failed = [s for s in statements if s.is_import and s.last_line >= error.line][:1]
            if not answers and any(s.names.binds & {"*", *wanted} for s in failed):
                return found[1]
    return ""
