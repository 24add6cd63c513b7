"""Say what a supplied cell is waiting for, and what is left to do before handing in."""

import re
import time

from checking import errors, grader
from checking.report import Report, listed
from checking.saved import Saved, saved_notebook
from checking.source import lines_setting

_RUN_ABOVE = "choose Run > Run All Above Selected Cell, and then run this cell again"


def waiting_for(questions: str, error: Exception) -> Report:
    """`questions` is text such as "Questions 1 to 3 and 6"."""
    spans = re.findall(r"(\d+)(?:\s*(?:to|-|–)\s*(\d+))?", questions)
    numbers = {n for first, last in spans for n in range(int(first), int(last or first) + 1)}
    if failing := [grader.label(name) for name in grader.failing(numbers)]:
        short = [name.removeprefix("Question ") for name in failing]
        names = failing[0] if len(failing) == 1 else f"Questions {listed(short)}"
        checks = "its check passes" if len(failing) == 1 else "their checks pass"
        return Report(f"This cell is waiting for {names}. Run it again once {checks}.", "waiting")
    if isinstance(error, NameError) and (place := _cell_setting(getattr(error, "name", ""))):
        sentence = f"An earlier cell has to be run again first: the one that sets `{error.name}`."
        return Report(sentence, "waiting").add([place], f"Or {_RUN_ABOVE}.")
    return errors.explained(error, "This cell stopped with").add(
        f"The checks of {questions} pass. In case an earlier cell is out of date, {_RUN_ABOVE}. "
        "If the error stays, one of those answers has a fault that its check does not try."
    )


def hand_in() -> Report:
    saved = saved_notebook()
    failing = grader.failing()
    written = [cell for cell in saved.cells if cell.is_written_answer] if saved else []
    unwritten = list(dict.fromkeys(cell.heading for cell in written if cell.is_untouched))
    left = len(failing) + len(unwritten)
    if left:
        report = Report(f"{left} question{' is' if left == 1 else 's are'} unfinished.", "waiting")
    elif saved and grader.questions():
        report = Report("Every check passes, and every written answer has some text.", "passed")
    else:
        report = Report("Some of your work could not be checked.", "waiting")
    report.add(*(f"{grader.label(name)}: {found.sentence}" for name, found in failing.items()))
    report.add(*(f"{heading}: the written answer is empty." for heading in unwritten))
    if not grader.questions():
        report.add("The `tests` folder is missing, so no check was run.")
    if saved is None:
        report.add("Your notebook's file was not found, so look over the written answers yourself.")
    report.add(_what_to_upload(saved))
    if saved and saved.path:
        minutes = int(time.time() - saved.path.stat().st_mtime) // 60
        when = {0: "less than a minute", 1: "a minute"}.get(minutes, f"{minutes} minutes")
        report.footer = (
            f"Written answers are read from that file, which was last saved {when} ago. "
            "If you have typed one since, save and run this cell again."
        )
    return report


def _what_to_upload(saved: Saved | None) -> str:
    if saved and saved.path is None:
        return "To hand in, choose File > Download > Download .ipynb, and upload that file."
    name = f"`{saved.path.name}`" if saved and saved.path else "this notebook's `.ipynb` file"
    return (
        f"To hand in, save now (Ctrl+S, or Cmd+S on a Mac). Then upload {name}, and nothing else."
    )


def _cell_setting(name: str) -> tuple[str, str] | None:
    saved = saved_notebook()
    for cell in saved.cells if saved and name else ():
        if cell.is_code and (lines := lines_setting(name, cell.source)):
            line = cell.source.split("\n")[lines[0] - 1].strip()
            return f'It is below the heading "{cell.heading}", and has this line', line
    return None
