"""Import one notebook, or all those in a folder."""

import shlex
import textwrap
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from pengrade.errors import PengradeError
from pengrade.release.convert.nbgrader.course import course_of, sources_in
from pengrade.release.convert.nbgrader.master import convert_nbgrader
from pengrade.release.convert.old_otter.master import convert_old_otter
from pengrade.release.convert.parts import Converted, Source, read_source
from pengrade.release.convert.trial import tried
from pengrade.release.convert.writing import master_bytes, write_new
from pengrade.release.master.formats import Format
from pengrade.release.prove.prover import Prover

# Each raises a PengradeError for a notebook that it cannot convert.
_CONVERTERS: dict[Format, Callable[[Source], Converted]] = {
    "nbgrader": convert_nbgrader,
    "old otter": convert_old_otter,
}


@dataclass(frozen=True)
class Imported:
    source: Path
    master: Path
    converted: Converted


def import_all(
    source: Path, output: Path, prover: Prover | None = None
) -> list[Imported | PengradeError]:
    """`output` mirrors `source`. A notebook that fails does not hold the others back.

    With a prover, each master is tried out before it is written.
    """
    if not source.exists():
        raise PengradeError(f"There is nothing at {source}. Name a notebook, or a folder of them.")
    if source.is_dir():
        outcomes = _convert_folder(sources_in(source), output)
    else:
        outcomes = [_convert(read_source(source), output)]
    if prover:
        outcomes = [
            replace(each, converted=tried(each.master.name, each.converted, prover))
            if isinstance(each, Imported)
            else each
            for each in outcomes
        ]
    files: dict[Path, bytes] = {}
    for outcome in outcomes:
        if isinstance(outcome, Imported):
            folder = outcome.master.parent
            files |= {folder / name: data for name, data in outcome.converted.files.items()}
            files[outcome.master] = master_bytes(outcome.converted)
    write_new(files)
    return outcomes


def summary(imported: Imported, output: Path) -> str:
    lines = [f"Imported {imported.source} as {imported.master}."]
    for note in imported.converted.notes:
        wrapped = [part for line in note.split("\n") for part in textwrap.wrap(line, 92)]
        lines.append("  Note: " + "\n        ".join(wrapped))
    master = imported.master
    # nbgrader's assignments often have notebooks of the same name.
    name = "-".join(master.relative_to(output).with_suffix("").parts)
    command = ["pengrade", "release", str(master)] + ["-o", f"dist/{name}"] * (name != master.stem)
    lines.append(f"  Next: {shlex.join(command)}")
    return "\n".join(lines)


def _convert_folder(folder: Path, output: Path) -> list[Imported | PengradeError]:
    outcomes: list[Imported | PengradeError] = []
    unmarked: list[str] = []
    if output.resolve().is_relative_to(folder.resolve()):
        raise PengradeError(f"{output} is inside {folder}. Import to a folder outside the sources.")
    for path in course_of(folder).files_in(folder):
        if path.suffix == ".ipynb":
            try:
                source = replace(read_source(path), has_folder=True)
                if source.format in _CONVERTERS:
                    outcomes.append(_convert(source, output / path.parent.relative_to(folder)))
                else:
                    unmarked += _lacks_metadata(source)
            except PengradeError as error:
                outcomes.append(error)
    if not outcomes:
        nothing = f"{folder} holds no nbgrader source, and no master in Otter's old format."
        raise PengradeError("\n".join([nothing, *unmarked]))
    return outcomes


def _lacks_metadata(source: Source) -> list[str]:
    if source.format != "plain":
        return []
    opening = course_of(source.path.parent)["begin_solution_delimeter"]
    return [
        f"{source.path} has solution markers, as in cell {number}, but no nbgrader metadata to say "
        "which cells are answers and tests. Mark them with nbgrader's Create Assignment toolbar."
        for number, cell in enumerate(source.cells, start=1)
        if opening in cell["source"]
    ][:1]


def _convert(source: Source, folder: Path) -> Imported:
    if source.format == "otter":
        raise PengradeError(
            f"{source.path} is an Otter master already. Run `pengrade release` on it as it is."
        )
    if unmarked := _lacks_metadata(source):
        raise PengradeError(*unmarked)
    if source.format not in _CONVERTERS:
        raise PengradeError(
            f"{source.path} has no cell that nbgrader grades, and no question in Otter's old "
            "format. Name the instructor's notebook, which holds the solutions and the tests."
        )
    return Imported(source.path, folder / source.path.name, _CONVERTERS[source.format](source))
