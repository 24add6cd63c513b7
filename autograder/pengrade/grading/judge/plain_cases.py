"""Have a worker run a case itself, as plain Python does. What it says can be forged."""

import marshal
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import Any, Literal

from pengrade.failures import TEST_FAILED_AT, partial_credit
from pengrade.grading.judge.compiling import APPARENT_TYPE, compile_test
from pengrade.grading.judge.doctests import run_doctest
from pengrade.grading.judge.link import Link
from pengrade.grading.judge.workers import WorkerLost
from pengrade.grading.replay import CaseOutcome
from pengrade.notebooks.cases import function_of, names_read_by, parameters_of
from pengrade.records import Case, Question, Release
from pengrade.release_files import content_of

_OWN_NAMES = {APPARENT_TYPE: type, "__name__": "__main__"}


def run_plainly(
    release: Release, question: Question, case: Case, imported: dict[str, Any], link: Link
) -> CaseOutcome:
    def compiled(source: str, mode: Literal["exec", "single"]) -> bytes:
        return marshal.dumps(compile_test(source, case.name, mode))

    def run_example(source: str) -> None:
        own = link.ask("run_example", test, compiled(source, "single"))
        sys.stdout.tests_own = str(own)  # type: ignore[union-attr]

    with _secret_files_lent(release, case, link):
        test = link.ask(
            "begin_plain_test",
            {name: imported[name] for name in names_read_by(case) & imported.keys()} | _OWN_NAMES,
            [*(release.files.keys() - set(release.student_files)), *release.secret_files],
            question.defines if question.by_hand else (),
        )
        if case.kind == "doctest":
            return run_doctest(case, run_example)
        code, function = compiled(case.source, "exec"), function_of(case).name
        try:
            link.ask("run_function", test, code, _OWN_NAMES, function, parameters_of(case))
        except WorkerLost:
            raise
        except BaseException as error:
            raised = link.origin_of(error)
            text = raised.message.strip() if raised else ""
            line = case.source.split("\n")[link.ask("getattr", test, "failed_line") - 1].strip()
            if isinstance(error, AssertionError) and text:
                return CaseOutcome(False, text, hint=text, earned=partial_credit(text, line))
            message = f"{TEST_FAILED_AT}{line}\n{type(error).__name__}: {text}".rstrip(": ")
            in_answer = bool(raised and raised.file)
            lacks = isinstance(error, NameError) and not in_answer
            return CaseOutcome(False, message, raised=in_answer, lacks_a_name=lacks)
    return CaseOutcome(passed=True)


@contextmanager
def _secret_files_lent(release: Release, case: Case, link: Link) -> Iterator[None]:
    """A public case, whose verdict a student sees, only gets them if it names one."""
    stems = {PurePosixPath(PurePosixPath(name).parts[0]).stem for name in release.secret_files}
    named = any(re.search(rf"\b{re.escape(stem)}\b", case.source) for stem in stems)
    files = release.secret_files if case.hidden or named else {}
    link.ask("write_files", {name: content_of(file) for name, file in files.items()})
    try:
        yield
    finally:
        link.ask("remove_files", list(files))
