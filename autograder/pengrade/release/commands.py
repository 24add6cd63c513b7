"""Release one master, or a whole course, to disk."""

import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from pengrade.errors import PengradeError
from pengrade.points import autograded_possible
from pengrade.records import Release
from pengrade.release.folders import check_replaceable, replace_folders
from pengrade.release.master.file import code_of, master_in, read_master_file
from pengrade.release.prove.prover import Prover

if TYPE_CHECKING:
    from pengrade.release.pack import BuiltRelease

# jsonschema would spend over a second on this optional URL grammar, which no notebook uses.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]


@dataclass(frozen=True)
class Destination:
    master: Path
    output: Path
    # A second, publishable copy of the student folder.
    handout: Path | None = None


def course_masters(course: Path) -> list[Path]:
    folders = sorted((course / "solutions").glob("*"))
    masters = [path for folder in folders if (path := master_in(folder))]
    if not masters:
        raise PengradeError(
            "There is no solutions/<hw>/<hw>.ipynb, .py or .md here. Run this in a course folder "
            "(`pengrade init DIR` makes one), or name a master."
        )
    return masters


def course_destination(course: Path, master: Path, dist: Path | None = None) -> Destination:
    output = (dist or course / "dist") / master.stem
    in_course = master.resolve().parent == (course / "solutions" / master.stem).resolve()
    return Destination(master, output, course / "assignments" / master.stem if in_course else None)


def release_all(destinations: Sequence[Destination]) -> Iterator["BuiltRelease | PengradeError"]:
    """Each target's release or error, in order. One that fails does not hold the others back."""

    def attempt(destination: Destination) -> "BuiltRelease | PengradeError":
        try:
            return release_to(destination, prover)
        except PengradeError as error:
            return error

    code = code_of(*(destination.master for destination in destinations))
    # The prover is closed first, so that Ctrl-C ends a slow cell and does not wait for it.
    with ThreadPoolExecutor(max_workers=4) as pool, Prover(preload_from=code) as prover:
        yield from pool.map(attempt, destinations)


def release_to(destination: Destination, prover: Prover) -> "BuiltRelease":
    read_master_file(destination.master)
    check_replaceable(destination.master, destination.output, destination.handout)
    built = build_master(destination.master, prover)
    folders = {
        destination.output / "autograder": built.autograder,
        destination.output / "student": built.student,
    }
    replace_folders(folders | ({destination.handout: built.student} if destination.handout else {}))
    return built


def build_master(master: Path, prover: Prover) -> "BuiltRelease":
    """Import Otter only now: it takes a second, which the prover spends warming up."""
    from pengrade.release.pack import build_release

    return build_release(master, prover)


def summary(destination: Destination, release: Release) -> str:
    cases = [case for question in release.autograded for case in question.cases]
    lines = [f"Released {release.name}: it has no autograded questions."]
    if cases:
        lines = [
            f"Released {release.name}: the solution earns all "
            f"{autograded_possible(release):g} autograded points.",
            f"  Autograded questions: {len(release.autograded)}. "
            f"Tests: {len(cases)}, {sum(case.hidden for case in cases)} of them hidden.",
        ]
    if release.written:
        points = sum(question.manual_points for question in release.written)
        lines.append(f"  Written questions: {len(release.written)}. Their points: {points:g}.")
    lines.append(f"  Hand out:  {destination.handout or destination.output / 'student'}")
    if release.student_files:
        lines.append(f"  Students hand in the notebook with {', '.join(release.student_files)}.")
    for file in release.answer_files:
        if file.parts and file.handout is not None:
            lines.append(f"  Blank in {file.name}: {', '.join(p.name for p in file.parts)}.")
    lines.append(f"  Grade with: pengrade grade {destination.output} SUBMISSIONS -o GRADES")
    return "\n".join(lines)
