"""Release a new master in a scratch folder, to learn what only running it can show."""

import re
import tempfile
from dataclasses import replace
from pathlib import Path

from pengrade.errors import PengradeError
from pengrade.release.commands import build_master
from pengrade.release.convert.parts import Converted, Node
from pengrade.release.convert.writing import master_bytes
from pengrade.release.master.problems import MasterError, Problem
from pengrade.release.prove.prover import Prover
from pengrade.system.files import write_files

_IN_PROCESS = "in_process: true"


def tried(name: str, converted: Converted, prover: Prover) -> Converted:
    """With `in_process` on the questions that need it, and a note on all that stops its release."""
    problems = _problems(name, converted, prover)
    if questions := {problem.question for problem in problems if _IN_PROCESS in problem.fix}:
        cells = [
            _in_process(cell) if _name_in(cell) in questions else cell for cell in converted.cells
        ]
        converted = replace(converted, cells=cells)
        problems = _problems(name, converted, prover)
    notes = list(converted.notes)
    if beside := [_name_in(cell) for cell in converted.cells if _IN_PROCESS in _settings(cell)]:
        notes.append(
            f"The tests of {', '.join(beside)} have to run beside the student's code, so a "
            "notebook can forge their results, as it could before."
        )
    notes += [f"This stops the master's release. In the master, {problem}" for problem in problems]
    return replace(converted, notes=notes)


def _problems(name: str, converted: Converted, prover: Prover) -> list[Problem]:
    with tempfile.TemporaryDirectory() as folder:
        write_files(Path(folder), converted.files | {name: master_bytes(converted)})
        try:
            build_master(Path(folder, name), prover)
        except MasterError as error:
            return error.problems
        except PengradeError as error:
            return [Problem(0, "", str(error), "")]
    return []


def _settings(cell: Node) -> list[str]:
    is_opening = cell["cell_type"] == "raw" and cell["source"].startswith("# BEGIN QUESTION")
    return cell["source"].split("\n") if is_opening else []


def _name_in(cell: Node) -> str:
    names = (re.fullmatch(r"""name: *["']?(.*?)["']?""", line) for line in _settings(cell))
    return next((found[1] for found in names if found), "")


def _in_process(cell: Node) -> Node:
    return cell | {"source": f"{cell['source']}\n{_IN_PROCESS}"}
