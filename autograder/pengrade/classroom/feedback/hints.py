"""The hidden tests' fixed hints, for a student who can hand in again.

Their code sees the hidden inputs. A text input stands word for word in the release, as a hint
does, so that alone is not enough: the test must have said it, and not the student.
"""

import ast

from msgspec.structs import replace

from pengrade.classroom.feedback.findings import findings
from pengrade.notebooks.cases import python_of, strings_in
from pengrade.records import Case, CaseResult, Question, QuestionResult, Release, Report


def hidden_hints(release: Release, full: Report, helpers: str) -> dict[str, str]:
    """By question: the hint of its first failed hidden case that has one.

    `helpers` is the source of the handout's modules, which have hints of their own.
    """
    results = {each.name: each for each in full.questions if each.answered}
    found = {
        q.name: _first(q, results[q.name], helpers) for q in release.autograded if q.name in results
    }
    return {name: hint for name, hint in found.items() if hint}


def _first(question: Question, result: QuestionResult, helpers: str) -> str:
    failed = {each.name: each for each in result.cases if not each.passed}
    cases = (case for case in question.cases if case.hidden and case.name in failed)
    hints = (_hint(question, case, result, failed[case.name], helpers) for case in cases)
    return next(filter(None, hints), "")


def _hint(
    question: Question, case: Case, result: QuestionResult, failure: CaseResult, helpers: str
) -> str:
    [finding] = findings(replace(result, cases=(failure,)), question, "hints")
    messages = _assertion_messages(case)
    own = {each.strip() for each in strings_in(*python_of(case))}
    literal = {str(each.value).strip() for each in messages if isinstance(each, ast.Constant)}
    # A helper such as checks.compare is handed its hints. The judge can vouch for those, unless
    # what the student prints, raises or returns could have become the message.
    is_vouched = (
        failure.is_hint
        and (finding.hint in own or f'"{finding.hint}"' in helpers)
        and case.kind == "function"
        and not question.in_process
        and all(isinstance(each, ast.Constant) for each in messages)
    )
    return (finding.hint if is_vouched or finding.hint in literal else "") or finding.advice


def _assertion_messages(case: Case) -> list[ast.expr]:
    messages = []
    for source in python_of(case):
        try:
            tree = ast.parse(source)
        except SyntaxError:
            continue
        for node in ast.walk(tree):
            match node:
                case (
                    ast.Assert(msg=ast.expr() as message)
                    | ast.Call(func=ast.Name(id="AssertionError"), args=[message, *_])
                ):
                    messages.append(message)
    return messages
