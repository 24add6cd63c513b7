"""Have the prover run the solution, and tie what it finds to the master's cells."""

import os
import re
from collections.abc import Callable, Mapping
from pathlib import PurePosixPath

from msgspec.structs import replace

from pengrade.errors import UnwatchableError
from pengrade.notebooks.python import parse_cell
from pengrade.records import DraftRelease, ProvedRelease
from pengrade.release.master.expectations import settle_expectations
from pengrade.release.master.parts import Master, Piece
from pengrade.release.master.problems import Problems
from pengrade.release.master.settings import SETTINGS_FILE
from pengrade.release.prove.file_findings import report_answer_files
from pengrade.release.prove.limits import overrun
from pengrade.release.prove.progress import Progress
from pengrade.release.prove.prover import Finding, OverrunError, PlainRun, Prover

_IN_PROCESS = (
    f"Add `in_process: true` to this question, or `in_process = true` to {SETTINGS_FILE} for the "
    "whole master. Those tests then run beside the student's code, as forgeable as under Otter."
)


def prove(
    master: Master,
    draft: DraftRelease,
    describe: Callable[[], DraftRelease],
    prover: Prover,
    problems: Problems,
) -> ProvedRelease | None:
    """`describe` gives the draft again, once its doctests have their expectations."""
    places = {piece.node.id: piece for piece in master.pieces}
    questions = list(zip(master.questions, draft.questions, strict=True))
    for block, question in questions:
        places |= {case.name: c.piece for c, case in zip(block.cases, question.cases, strict=True)}
    try:
        with Progress(master.path.name, {key: p.label for key, p in places.items()}) as progress:
            plain = _run_plainly(master, draft, prover, progress, problems)
            if master.settings.doctests:
                for block, question in questions:
                    outputs = [plain.output_of(case.name) for case in question.cases]
                    settle_expectations(block, outputs, problems)
                draft = describe()
            proof = prover.prove(plain, draft, progress)
    except OverrunError as error:
        what, fix = overrun(error.cause, error.limits)
        problems.error(places.get(error.place), f"With the solution, this cell {what}.", fix)
        return None
    reported = {problem.cell for problem in problems.errors}
    for finding in proof.failures:
        if places[finding.case].number not in reported:
            problems.error(places[finding.case], *_cause_and_fix(finding, master, places))
    for cell, raised in plain.raised.items() if not proof.failures else ():
        if raised.startswith("ModuleNotFoundError"):
            cause = f"This cell raises {raised}. Answers that need it will be held."
            problems.warn(places.get(cell), cause, _remedy(raised, master))
    for case in proof.passed_by_blank:
        problems.warn(
            places[case],
            f"`{case}` passes with the question left blank.",
            "Unless its points are a gift, make it check the answer.",
        )
    report_answer_files(master, proof, problems)
    return proof.release


def _run_plainly(
    master: Master, draft: DraftRelease, prover: Prover, progress: Progress, problems: Problems
) -> PlainRun:
    given = master.support.student, master.settings.chosen_limits, progress
    try:
        return prover.run_plainly(draft, *given)
    except UnwatchableError as error:
        fix = (
            "Name an installed function, class or module in full: `numpy.median`, not `np.median`."
        )
        for block in master.questions:
            for entry in error.reasons.keys() & block.by_hand:
                problems.error(block.opening, error.reasons[entry], fix)
        # Going on without them brings the master's other problems into the same report.
        questions = tuple(replace(question, by_hand=()) for question in draft.questions)
        return prover.run_plainly(replace(draft, questions=questions), *given)


def _remedy(errors: str, master: Master) -> str:
    """A solution that works in Jupyter most often fails here for something that it cannot reach."""
    for path in re.findall(
        r"(?m)No such file or directory: '(.+)'|Error: (\S+) not found\.", errors
    ):
        if fix := _unlisted(PurePosixPath("".join(path)).as_posix(), master):
            return fix
    for module in re.findall(r"No module named '(\w+)", errors):
        own = _unlisted(f"{module}.py", master) or _unlisted(module, master)
        return own or f"Install the library that provides `{module}` where pengrade is installed."
    for name in re.findall(r"NameError: name '(\w+)' is not defined", errors):
        for cell in (case.piece for block in master.questions for case in block.cases):
            if name in parse_cell(cell.source).names.binds:
                return (
                    f"As under Otter, test cells share no variables. Cell {cell.number} sets "
                    f"`{name}`: repeat those lines in this test."
                )
    return "Correct the solution or the test."


def _unlisted(name: str, master: Master) -> str:
    if name in master.support.secret:
        return f"Only tests can read `autograder_files`. Move {name} to `files`, for students too."
    if name not in master.support.handout and os.path.exists(master.path.parent / name):
        return f"Add {name} to `files` in the assignment config."
    return ""


def _cause_and_fix(
    finding: Finding, master: Master, places: Mapping[str, Piece]
) -> tuple[str, str]:
    case, message = finding.case, finding.message.strip()
    if finding.fails == "plainly":
        earlier = sorted((places[cell].number, error) for cell, error in finding.raised.items())
        message += "".join(f"\nCell {number} raised {error}" for number, error in earlier[:3])
        return f"The solution fails `{case}`:\n{message}", _remedy(message, master)
    if finding.fails == "for a name":
        return (
            f"`{case}` uses a name that it does not have:\n{message}",
            "Import the name inside the test function, or make it a parameter. As under Otter, a "
            "test function sees only its parameters and its own imports.",
        )
    if finding.fails == "alone":
        return (
            f"`{case}` passes after the tests above it, but not when run alone:\n{message}",
            "Make the test set up what it needs, without help from an earlier test.",
        )
    reason = (
        "It depends on something that the two do not share, such as a file, a setting, "
        "or the state of a module."
    )
    if "the value is over the limit" in message:
        reason = "It reads a value that is too large to be sent from one to the other."
    elif finding.imitated:
        reason = f"The likely cause is {finding.imitated}."
    return (
        f"`{case}` passes in plain Python, but not where pengrade runs tests, in a process apart "
        f"from the notebook's. {reason} There it gave:\n{message}",
        _IN_PROCESS,
    )
