"""Run one test case of either kind, and put its failure into words."""

import io
import traceback
from collections.abc import Callable
from contextlib import redirect_stdout
from typing import NamedTuple

from msgspec.structs import replace

from pengrade.failures import (
    FAILED,
    HINT_WORDS,
    RAISED,
    TEST_FAILED_AT,
    YOUR_CODE_RAISED,
    partial_credit,
)
from pengrade.grading.judge.borrowing import borrowed
from pengrade.grading.judge.compiling import APPARENT_TYPE, compile_test
from pengrade.grading.judge.doctests import run_doctest
from pengrade.grading.judge.handles import apparent_type
from pengrade.grading.judge.link import Link
from pengrade.grading.judge.scope import Scope
from pengrade.grading.judge.traces import TRACES
from pengrade.grading.judge.workers import WorkerLost
from pengrade.grading.replay import CaseOutcome
from pengrade.notebooks.cases import (
    ALL_GLOBALS,
    function_of,
    names_read_by,
    parameters_of,
    python_of,
    strings_in,
)
from pengrade.records import Case, Release
from pengrade.release_files import module_sources
from pengrade.sandbox.wire.messages import Raised

_MAX_MESSAGE = 2000
_MAX_ERROR = 1000

_Blame = Callable[[BaseException | None], str]


class Secrets(NamedTuple):
    """What a case may let out: these hints to a student, and these files to their code."""

    hints: frozenset[str]
    files: frozenset[str]


class _Discard(io.StringIO):
    def write(self, text: str) -> int:
        return len(text)


def fixed_hints(release: Release) -> frozenset[str]:
    """The sentences that stand word for word in the tests and their helper modules."""
    sources = list(module_sources(release).values())
    sources += [source for q in release.questions for case in q.cases for source in python_of(case)]
    return frozenset(text for text in strings_in(*sources) if len(text.split()) >= HINT_WORDS)


def run_case(
    case: Case, scope: Scope, link: Link, secrets: Secrets, locate: Callable[[Raised], str]
) -> CaseOutcome:
    def blame(error: BaseException | None) -> str:
        raised = link.origin_of(error) if error is not None else None
        place = locate(raised) if raised else ""
        return f"{YOUR_CODE_RAISED}{_error_text(error, raised)}{place}" if raised and place else ""

    try:
        with redirect_stdout(_Discard()), scope.displaying():
            try:
                with borrowed(
                    case,
                    link,
                    secrets.files,
                    scope.question.changed_attributes,
                    scope.students_modules,
                    scope.secret_importers,
                ):
                    outcome = _run(case, scope, blame)
            finally:
                link.flush()
    except WorkerLost:
        TRACES.interrupted = True
        raise
    except BaseException as error:
        TRACES.interrupted |= isinstance(error, MemoryError | RecursionError)
        outcome = _failure(case, error, link.origin_of(error), secrets.hints, blame)
    if outcome.passed:
        imitated = link.refused or scope.doubt()
    else:
        imitated = scope.doubt() or link.imitated or link.refused or scope.guess(outcome)
        imitated = "" if imitated and link.met_a_flatterer() else imitated
    return _finished(replace(outcome, imitated=imitated), link)


def run_plain_case(run: Callable[[], CaseOutcome], link: Link) -> CaseOutcome:
    try:
        with redirect_stdout(_Discard()):
            outcome = run()
    except WorkerLost:
        raise
    except BaseException as error:
        outcome = CaseOutcome(False, f"The test could not be run: {type(error).__name__}")
    return _finished(outcome, link)


def verdict_alone(outcome: CaseOutcome, secrets: Secrets) -> CaseOutcome:
    """A worker that has held a test may tell a student nothing but a fixed string."""
    if outcome.passed:
        return CaseOutcome(True, barred=outcome.barred)
    hint = outcome.hint if outcome.hint in secrets.hints else RAISED if outcome.raised else ""
    return CaseOutcome(
        False, hint or FAILED, hint, outcome.barred, raised=outcome.raised, earned=outcome.earned
    )


def _finished(outcome: CaseOutcome, link: Link) -> CaseOutcome:
    barred = tuple({entry for _, entry in link.barred})
    message = outcome.message[:_MAX_MESSAGE].encode(errors="replace").decode()
    return replace(
        outcome,
        message=message,
        barred=barred,
        reach=link.reach_used,
        obstacle=None if outcome.passed else link.obstacle,
    )


def _run(case: Case, scope: Scope, blame: _Blame) -> CaseOutcome:
    namespace = {APPARENT_TYPE: apparent_type, "__name__": "__main__"}
    if case.kind == "doctest":
        namespace |= scope.as_globals(names_read_by(case))
        return run_doctest(
            case, lambda source: exec(compile_test(source, case.name, "single"), namespace), blame
        )
    exec(compile_test(case.source, case.name, "exec"), namespace)
    given = {
        name: scope if name == ALL_GLOBALS else scope.get(name) for name in parameters_of(case)
    }
    namespace[function_of(case).name](**given)  # type: ignore[operator]
    return CaseOutcome(passed=True)


def _failure(
    case: Case,
    error: BaseException,
    raised: Raised | None,
    hints: frozenset[str],
    blame: _Blame,
) -> CaseOutcome:
    kind = type(error).__name__
    if raised is not None:
        message = blame(error) or YOUR_CODE_RAISED + _error_text(error, raised)
        return CaseOutcome(False, message, RAISED, raised=True)
    # Only its first argument is read: `str` on a handle would run the student's code.
    text = error.args[0] if error.args and type(error.args[0]) is str else ""
    frames = traceback.walk_tb(error.__traceback__)
    lines = [line for frame, line in frames if frame.f_code.co_filename == case.name]
    source = case.source.split("\n")[lines[0] - 1].strip() if lines else ""
    if isinstance(error, AssertionError) and text:
        if earned := partial_credit(text, source):
            return CaseOutcome(False, text, earned=earned)
        if text in hints:
            return CaseOutcome(False, text.strip(), text.strip())
        # A test that catches the notebook's error may say it again, before its own guess.
        own = blame(error.__context__)
        rest = text.removeprefix(own.rpartition(" (")[0])
        return CaseOutcome(False, f"{own}\n{rest.strip()}".strip())
    return CaseOutcome(False, f"{TEST_FAILED_AT}{source}\n{kind}: {text}".rstrip(": "))


def _error_text(error: BaseException | None, raised: Raised) -> str:
    return ": ".join(filter(None, [type(error).__name__, raised.message[:_MAX_ERROR]]))
