"""Have the prover run the solution, and tie what it finds to the master's cells."""

from msgspec.structs import replace

from pengrade.errors import UnwatchableError
from pengrade.records import DraftRelease, ProvedRelease
from pengrade.release.master.expectations import settle_expectations
from pengrade.release.master.parts import Master, Piece
from pengrade.release.master.problems import Problems
from pengrade.release.prove.prover import Prover


def run_doctests(master: Master, draft: DraftRelease, prover: Prover, problems: Problems) -> None:
    """Give each of the master's doctests its expectation."""
    outputs = prover.doctest_outputs(draft, student_files=master.support.student)
    for block, question in zip(master.questions, draft.questions, strict=True):
        settle_expectations(block, [outputs.get(case.name) for case in question.cases], problems)


def prove(master: Master, draft: DraftRelease, prover: Prover, problems: Problems) -> ProvedRelease:
    places: dict[tuple[str, str], Piece] = {}
    for block, question in zip(master.questions, draft.questions, strict=True):
        for cell, case in zip(block.cases, question.cases, strict=True):
            places[block.name, case.name] = cell.piece
    try:
        proof = prover.prove(draft, student_files=master.support.student)
    except UnwatchableError as error:
        fix = (
            "Name an installed function, class or module in full: `numpy.median`, not `np.median`."
        )
        for block in master.questions:
            for entry in error.reasons.keys() & block.by_hand:
                problems.error(block.opening, error.reasons[entry], fix)
        # Going on without them brings the master's other problems into the same report.
        questions = tuple(replace(question, by_hand=()) for question in draft.questions)
        return prove(master, replace(draft, questions=questions), prover, problems)
    reported = {problem.cell for problem in problems.errors}
    for finding in proof.failures:
        place = places[finding.question, finding.case]
        if place.number not in reported:
            problems.error(
                place,
                f"The solution fails `{finding.case}`:\n{finding.message.strip()}",
                "Correct the solution or the test.",
            )
    for finding in proof.passed_by_blank:
        problems.warn(
            places[finding.question, finding.case],
            f"`{finding.case}` passes with the question left blank.",
            "Unless its points are a gift, make it check the answer.",
        )
    return proof.release
