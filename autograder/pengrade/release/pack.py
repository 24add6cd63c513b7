"""Build a release in memory: read, transform, run the solution, search the handout, pack."""

from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from pengrade.backends.gradescope.package import SCRIPTS, zip_members
from pengrade.errors import PengradeError
from pengrade.records import DraftRelease, ProvedRelease
from pengrade.release.draft import describe_cells, draft_release
from pengrade.release.leaks import check_handout
from pengrade.release.master.expectations import case_body, portable_body
from pengrade.release.master.markers import parses
from pengrade.release.master.otter_adapter import Assigner, Tests
from pengrade.release.master.parts import Master
from pengrade.release.master.points_table import check_stated_points
from pengrade.release.master.problems import Problem, Problems
from pengrade.release.master.read import read_master
from pengrade.release.prove.findings import prove
from pengrade.release.prove.prover import Prover, analysed
from pengrade.release_files import MANIFEST, manifest_bytes
from pengrade.system.zips import zip_bytes


@dataclass(frozen=True)
class BuiltRelease:
    release: ProvedRelease
    warnings: tuple[Problem, ...]
    # The two folders, each by relative POSIX path.
    student: dict[str, bytes]
    autograder: dict[str, bytes]


def build_release(master: Path, prover: Prover) -> BuiltRelease:
    """Prove a master and lay out its release, or raise a `MasterError` with every problem."""
    problems = Problems(master)
    parsed = read_master(master, problems)
    if problems.blocked:
        problems.raise_errors()

    assigner = Assigner(parsed, _tests(parsed))
    cells = describe_cells(parsed, assigner)

    def describe() -> DraftRelease:
        return draft_release(parsed, assigner, cells, _tests(parsed))

    draft = describe()
    _check_draft(parsed, draft, problems)
    check_stated_points(parsed, draft.questions, problems)
    release = None
    try:
        if draft.autograded:
            release = prove(parsed, draft, describe, prover, problems)
        else:
            release = replace(analysed(draft), preload=())
    except PengradeError as error:
        problems.error(None, str(error), "")

    tests = _tests_for_otter(parsed)
    support = parsed.support
    student = _joined(parsed, support.handout, assigner.folder(tests, staff=False), problems)
    staff_files = support.environment | support.handout | support.student | support.secret
    autograder = _joined(parsed, staff_files, assigner.folder(tests, staff=True), problems)
    check_handout(parsed, student, problems)
    problems.raise_errors()
    assert release is not None, "a master that was not proved has an error"

    autograder[MANIFEST] = manifest_bytes(release)
    if parsed.settings.get("generate") is not False:
        members = assigner.zip_members(tests)
        members |= zip_members(release, members)
        autograder[f"{master.stem}-autograder.zip"] = zip_bytes(members, executable=SCRIPTS)
    return BuiltRelease(release, tuple(sorted(set(problems.warnings))), student, autograder)


def _tests(master: Master) -> Tests:
    doctests = master.settings.doctests
    return {q.name: [(c, case_body(c, doctests)) for c in q.cases] for q in master.questions}


def _tests_for_otter(master: Master) -> Tests:
    if not master.settings.doctests:
        return _tests(master)
    return {q.name: [(c, portable_body(c, q)) for c in q.cases] for q in master.questions}


def _check_draft(master: Master, draft: DraftRelease, problems: Problems) -> None:
    if not (master.questions or master.settings.piece):
        problems.error(
            None,
            "There are no questions and no config. Is this the master, and not a handout?",
            "Release the notebook that has the `# BEGIN QUESTION` cells. To hand this one out as "
            "it is, begin it with a raw cell `# ASSIGNMENT CONFIG`.",
        )
    elif not (problems.errors or any(question.points for question in draft.questions)):
        if draft.points_possible:
            problems.error(
                master.settings.piece,
                "No test is worth points, so nobody could earn any of `points_possible`.",
                "Delete `points_possible`, or give a question tests that are worth points.",
            )
        elif not (draft.written or master.settings.get("suppress_no_tests_warning")):
            problems.warn(None, "No question is worth any points.")
    pieces = {piece.node.id: piece for piece in master.pieces}
    for cell in draft.cells:
        seeded = master.settings.get("seed.variable")
        if seeded and cell.role == "supplied" and cell.handout.kind == "code":
            piece = pieces[cell.handout.id]
            if not parses(cell.handout.source) and parses(piece.source):
                problems.error(
                    piece,
                    f"Otter rewrites each line that starts `{seeded} =`, which breaks this cell.",
                    "Start that line with something else.",
                )


def _joined(
    master: Master, support: dict[str, bytes], generated: dict[str, bytes], problems: Problems
) -> dict[str, bytes]:
    for name in support.keys() & {*generated, MANIFEST}:
        problems.error(
            master.settings.piece,
            f"{name} cannot be a support file: the release has its own file of that name.",
            "Rename it, or list the other files one by one.",
        )
    return support | generated
