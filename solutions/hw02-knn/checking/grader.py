"""Run Otter's test files on the notebook, and draw what they find."""

import re
import sys
import traceback
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from typing import Any

from IPython import get_ipython
from otter.test_files import ExceptionTestFile

from checking import errors, failures, patience
from checking.report import CheckError, Report
from checking.source import lines_setting

# Found from here, so that a change of folder in the notebook does not lose the tests.
HOMEWORK = Path(__file__).resolve().parents[1]
# The cells that have been run, oldest first, each with the error that stopped it.
history: list[tuple[str, BaseException | None]] = []


class Grader:
    """Stands in for `otter.Notebook`, whose results quote the test and not the answer."""

    def __init__(self) -> None:
        if shell := get_ipython():
            shell.events.register("post_run_cell", _remember)

    def check(self, question: str) -> Report:
        return check(question)

    def check_all(self) -> Report:
        rows = [f"{label(name)}: {report.sentence}" for name, report in failing().items()]
        if not rows:
            return Report("Every check passes.", "passed")
        return Report("These checks do not pass yet.").add(*rows)


def questions() -> dict[str, int]:
    """The names of those that have checks, in order, with their numbers."""
    names = [path.stem for path in (HOMEWORK / "tests").glob("[!._]*.py")]
    return {name: _number(name) for name in sorted(names, key=lambda name: (_number(name), name))}


def label(question: str) -> str:
    return f"Question {number}" if (number := _number(question)) else question


def failing(numbers: set[int] | None = None) -> dict[str, Report]:
    """The checks that fail, among these questions or all. What the answers print is not shown."""
    with redirect_stdout(StringIO()):
        reports = {q: check(q) for q, n in questions().items() if numbers is None or n in numbers}
    return {name: report for name, report in reports.items() if report.mood != "passed"}


def check(question: str) -> Report:
    path = HOMEWORK / "tests" / f"{question}.py"
    if not path.is_file():
        return Report(f"`tests/{question}.py` is missing. Keep the homework's folder together.")
    # Otter would read the file in the locale's encoding.
    cases = ExceptionTestFile.from_string(path.read_text("utf-8"), str(path)).test_cases
    notebook = vars(sys.modules["__main__"])
    for number, case in enumerate(cases, 1):
        code = case.body.test_func.__code__
        report = _stopped_cell(code.co_varnames[: code.co_argcount]) or _run(case.body, notebook)
        if report:
            place = f", at step {number} of {len(cases)}" if number > 1 else ""
            report.footer = f"{label(question)} does not pass its check yet{place}."
            return report
    praise = [case.success_message for case in cases if case.success_message]
    return Report(f"{label(question)} passed.", "passed").add(*praise[-1:])


def _run(case: Any, notebook: dict[str, Any]) -> Report | None:
    try:
        with patience.limited():
            case.call_func(notebook)
    except CheckError as error:
        return error.report
    except Exception as error:
        if isinstance(error, AssertionError) and not errors.students_frames(error):
            return Report(str(error) or "Your answer does not pass this check.")
        frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
        test = next((frame for frame in frames if frame.f_code is case.test_func.__code__), None)
        return failures.unforeseen(error, test)
    return None


def _stopped_cell(names: tuple[str, ...]) -> Report | None:
    """A cell that stops before it sets a name leaves an old value, which it is no use to check."""
    for name in names:
        setters = ((error, lines_setting(name, cell)) for cell, error in reversed(history))
        error, lines = next((setter for setter in setters if setter[1]), (None, []))
        if error is None:
            continue
        frames = errors.students_frames(error)
        if not frames or errors.first_line(*frames[0]) <= max(lines):
            report = errors.explained(error, f"The cell that sets `{name}` stopped with")
            return report.add(
                "Mend that cell and run it, or else run the one that set the name before it. "
                "Then run this one again."
            )
    return None


def _remember(result: Any) -> None:
    error = result.error_before_exec or result.error_in_exec
    history.append((result.info.raw_cell.lstrip("\n"), error))


def _number(question: str) -> int:
    digits = re.match(r"q(\d+)", question)
    return int(digits[1]) if digits else 0
