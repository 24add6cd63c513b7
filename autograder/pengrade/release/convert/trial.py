"""Release a new master in a scratch folder, to learn what only running it can show."""

import re
import tempfile
from dataclasses import replace
from pathlib import Path

from pengrade.errors import PengradeError
from pengrade.release.commands import build_master
from pengrade.release.convert.parts import REPEAT, Converted, Node
from pengrade.release.convert.writing import master_bytes
from pengrade.release.master.problems import MasterError, Problem
from pengrade.release.prove.prover import Prover
from pengrade.system.files import write_files

_IN_PROCESS = "in_process: true"


def tried(name: str, converted: Converted, prover: Prover) -> Converted:
    """With `in_process` on the questions that need it, and a note on all that stops its release."""
    problems = _problems(name, converted, prover)
    notes = list(converted.notes)
    if crossing := {problem.question for problem in problems if _IN_PROCESS in problem.fix}:
        converted = _with_in_process(converted, crossing)
        problems = _problems(name, converted, prover)
    failing = {problem.question for problem in problems}
    if (fewer := _without_repeats(converted, failing)) != converted:
        left = _problems(name, fewer, prover)
        helped = failing - {problem.question for problem in left}
        converted = _without_repeats(converted, helped)
        problems = left if converted == fewer else _problems(name, converted, prover)
        notes += [
            f"The tests of {each} cannot run twice, so no hidden one has a public part."
            for each in sorted(helped - {""})
        ]
    if beside := [_name_in(cell) for cell in converted.cells if _IN_PROCESS in _settings(cell)]:
        notes.append(
            f"The tests of {', '.join(beside)} have to run beside the student's code, so a "
            "notebook can forge their results, as it could before."
        )
    notes += [f"`release` will stop at this, in the master:\n{problem}" for problem in problems]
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


def _without_repeats(converted: Converted, questions: set[str]) -> Converted:
    cells, question = [], ""
    for cell in converted.cells:
        question = _name_in(cell) or question
        if not (cell.get(REPEAT) and question in questions):
            cells.append(cell)
    return replace(converted, cells=cells)


def _with_in_process(converted: Converted, questions: set[str]) -> Converted:
    cells = [
        cell | {"source": f"{cell['source']}\n{_IN_PROCESS}"}
        if _name_in(cell) in questions - {""}
        else cell
        for cell in converted.cells
    ]
    return replace(converted, cells=cells)
