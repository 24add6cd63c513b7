"""Have a confined worker study one question's survivors."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from pengrade.errors import PengradeError
from pengrade.grading.homework import Homework
from pengrade.grading.master_notebooks import (
    files_unanswered,
    solved_files,
    solved_submission,
    steps_of,
)
from pengrade.grading.processes.client import LaneSource
from pengrade.grading.replay import Check, Replay, Run, Step
from pengrade.grading.replays.accidents import EXPLANATIONS
from pengrade.notebooks.cases import python_of
from pengrade.notebooks.modules import module_name, source_of
from pengrade.notebooks.python import parse_cell
from pengrade.records import Case, ProvedRelease, Question
from pengrade.release.audit.mutants import Mutant
from pengrade.release.audit.study.findings import Findings, Task
from pengrade.release.prove.prover import Prover

_PACKAGE = "pengrade_study"
# The findings leave the worker as the output of this case.
_PRINT = Case("findings", "doctest", ">>> print(audit_findings)\n", 0, hidden=True)


def study(
    release: ProvedRelease,
    question: Question,
    mutants: Sequence[Mutant],
    lanes: LaneSource,
) -> Findings:
    runs = [step for step in steps_of(release, solved_submission(release)) if isinstance(step, Run)]
    slots = [at for at, cell in enumerate(release.cells) if cell.question == question.name]
    first = min((at for at in slots if release.cells[at].role == "answer"), default=slots[0])
    files = {m.cell: m.file for m in mutants if m.file}
    if files:
        # The notebook has to import each mutant afresh, and only the set-up is sure not to.
        first = min(
            slots[0], max((run.slot or 0 for run in Homework(release).setup), default=-1) + 1
        )
    cells = {m.cell: m.original for m in mutants if m.file}
    for run in (run for run in runs if first <= (run.cell or 0) <= slots[-1]):
        cells[run.cell or 0] = _with_imports_of(files.values(), run.source)
    unanswered = files_unanswered(release, question.name)
    blank = {at: parse_cell(release.cells[at].handout.source).source for at in slots if at in cells}
    blank |= {cell: source_of(unanswered.get(file, b"")) for cell, file in files.items()}
    task = Task(
        cells,
        [(mutant.cell, mutant.source) for mutant in mutants],
        [python_of(case) for case in question.cases if case.kind == "doctest"],
        [case.source for case in question.cases if case.kind == "function"],
        {cell: (module_name(file), file) for cell, file in files.items()},
        {cell: _with_imports_of(files.values(), source) for cell, source in blank.items()},
    )
    start = (
        f"from {_PACKAGE}.trials import study as audit_study\n"
        f"audit_findings = audit_study(globals(), {msgspec.json.encode(task)!r})"
    )
    steps: tuple[Step, ...] = (
        *(run for run in runs if (run.cell or 0) < first),
        Run(start, "student", first, question.name, first),
        Check(question.name, (_PRINT.name,)),
    )
    package = {f"{_PACKAGE}/{p.name}": p.read_bytes() for p in Path(__file__).parent.glob("*.py")}
    printer = replace(question, cases=(_PRINT,), by_hand=())
    studied = replace(
        release,
        questions=tuple(printer if q is question else q for q in release.questions),
        files=release.support_files,
        secret_files={},
    )
    try:
        with Prover(lanes=lanes).performer(studied) as perform:
            outcome = perform(
                Replay(steps, solved_files(release) | package, survey=True, plain=True)
            )
    except PengradeError:
        return Findings(failure="its process died")
    if outcome.fatal:
        return Findings(failure=f"it {EXPLANATIONS[outcome.fatal.cause]}")
    try:
        return msgspec.json.decode(outcome.cases[len(steps) - 1][_PRINT.name].output, type=Findings)
    except msgspec.DecodeError:
        return Findings(failure=outcome.errors[0].message if outcome.errors else "it was too long")


def _with_imports_of(files: Iterable[str], source: str) -> str:
    """`%run` would load the solution from disk, over the mutant."""
    for file in files:
        magic = rf"get_ipython\(\)\.run_line_magic\('run', '[^']*{re.escape(file)}'\)"
        module = f"__import__('importlib').import_module({module_name(file)!r})"
        load = f"globals().update({{k: v for k, v in vars({module}).items() if k[:2] != '__'}})"
        source = re.sub(magic, load, source)
    return source
