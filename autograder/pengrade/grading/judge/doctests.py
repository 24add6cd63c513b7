"""Run a doctest case as Otter does, but for ignoring the student's own printing."""

import doctest
import io
import re
import traceback
from collections.abc import Callable
from contextlib import redirect_stdout
from textwrap import indent

from pengrade.grading.judge.workers import WorkerLost
from pengrade.grading.replay import CaseOutcome
from pengrade.notebooks.cases import examples_of, without_numpy_types
from pengrade.records import Case

_MAX_KEPT = 4 * 2**20
_MAX_SHOWN = 1500
_CHECKER = doctest.OutputChecker()


class _Capture(io.StringIO):
    def __init__(self) -> None:
        super().__init__()
        self.tests_own = ""

    def write(self, text: str) -> int:
        self.tests_own += text[: _MAX_KEPT - len(self.tests_own)]
        return self.write_students(text)

    def write_students(self, text: str) -> int:
        return super().write(text[: _MAX_KEPT - self.tell()])


def run_doctest(
    case: Case,
    execute: Callable[[str], object],
    blame: Callable[[BaseException], str] = lambda _error: "",
) -> CaseOutcome:
    """`blame` gives a sentence on an error that the notebook's own line raised."""
    failure = output = ""
    for example in examples_of(case):
        flags = sum(flag for flag, enabled in example.options.items() if enabled)
        if flags & doctest.SKIP:
            continue
        capture, wanted, own = _Capture(), example.want, ""
        try:
            with redirect_stdout(capture):
                execute(example.source)
            seen = [capture.getvalue(), capture.tests_own]
            output += seen[0]
        except WorkerLost:
            raise
        except BaseException as error:
            seen, wanted = [traceback.format_exception_only(error)[-1]], example.exc_msg or ""
            own = blame(error)
            output = f"Traceback (most recent call last):\n{seen[0]}"
            if wanted and flags & doctest.IGNORE_EXCEPTION_DETAIL:
                seen, wanted = [type(error).__name__], wanted.split(":")[0].split(".")[-1].strip()
        if not failure and not any(_matches(wanted, text, flags) for text in seen):
            failure = f"{own}\n{_describe(example, seen[0])}".lstrip()
    raised = bool(failure) and output.startswith("Traceback")
    return CaseOutcome(not failure, failure, output=output, raised=raised)


def _matches(wanted: str, seen: str, flags: int) -> bool:
    wanted, seen = (
        without_numpy_types(text if text.endswith("\n") or not text else text + "\n")
        for text in (wanted, seen)
    )
    return _CHECKER.check_output(wanted, seen, flags)


def _describe(example: doctest.Example, seen: str) -> str:
    parts = {"Test": example.source, "Expected": example.want, "Got": seen[:_MAX_SHOWN]}
    # Written as doctest does, so that an empty line too many or too few can be seen.
    parts["Got"] = re.sub(r"(?m)^[ ]*(?=\n)", doctest.BLANKLINE_MARKER, parts["Got"])
    return "\n".join(
        f"{label}:\n{indent(text.rstrip() or '(nothing)', '    ')}" for label, text in parts.items()
    )
