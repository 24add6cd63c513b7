"""Have the prover run the solution, and tie what it finds to the master's cells."""

from collections.abc import Callable

from msgspec.structs import replace

from pengrade.errors import UnwatchableError
from pengrade.records import DraftRelease, ProvedRelease
from pengrade.release.master.expectations import settle_expectations
from pengrade.release.master.parts import Master, Piece
from pengrade.release.master.problems import Problems
from pengrade.release.master.settings import SETTINGS_FILE
from pengrade.release.prove.prover import Finding, PlainRun, Prover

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
) -> ProvedRelease:
    """`describe` gives the draft again, once its doctests have their expectations."""
    plain = _run_plainly(master, draft, prover, problems)
    places: dict[str, Piece] = {}
    for block, question in zip(master.questions, draft.questions, strict=True):
        places |= {case.name: c.piece for c, case in zip(block.cases, question.cases, strict=True)}
        if master.settings.doctests:
            settle_expectations(block, [plain.output_of(c.name) for c in question.cases], problems)
    proof = prover.prove(plain, describe() if master.settings.doctests else draft)
    reported = {problem.cell for problem in problems.errors}
    for finding in proof.failures:
        if places[finding.case].number not in reported:
            problems.error(places[finding.case], *_cause_and_fix(finding))
    for case in proof.passed_by_blank:
        problems.warn(
            places[case],
            f"`{case}` passes with the question left blank.",
            "Unless its points are a gift, make it check the answer.",
        )
    return proof.release


def _run_plainly(
    master: Master, draft: DraftRelease, prover: Prover, problems: Problems
) -> PlainRun:
    try:
        return prover.run_plainly(draft, master.support.student)
    except UnwatchableError as error:
        fix = (
            "Name an installed function, class or module in full: `numpy.median`, not `np.median`."
        )
        for block in master.questions:
            for entry in error.reasons.keys() & block.by_hand:
                problems.error(block.opening, error.reasons[entry], fix)
        # Going on without them brings the master's other problems into the same report.
        questions = tuple(replace(question, by_hand=()) for question in draft.questions)
        return prover.run_plainly(replace(draft, questions=questions), master.support.student)


def _cause_and_fix(finding: Finding) -> tuple[str, str]:
    case, message = finding.case, finding.message.strip()
    if finding.fails == "plainly":
        return f"The solution fails `{case}`:\n{message}", "Correct the solution or the test."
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
        f"The likely cause is {finding.imitated}."
        if finding.imitated
        else "It depends on something that the two do not share, such as a file, a setting, "
        "or the state of a module."
    )
    return (
        f"`{case}` passes in plain Python, but not where pengrade runs tests, in a process apart "
        f"from the notebook's. {reason} There it gave:\n{message}",
        _IN_PROCESS,
    )
