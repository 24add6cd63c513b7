"""Sort the mutants that kept full marks: harmless, shown to be wrong, never run, or unknown."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from pengrade.grading.processes.client import LaneSource
from pengrade.records import ProvedRelease, Question
from pengrade.release.audit.harmless.flow import Flow
from pengrade.release.audit.harmless.rules import SUPERFICIAL, Rules
from pengrade.release.audit.mutants import Mutant
from pengrade.release.audit.study.findings import Difference, place_of
from pengrade.release.audit.study.launch import study
from pengrade.release.audit.wording import Wording


@dataclass(frozen=True)
class Survivor:
    mutant: Mutant
    # Why no test could or should catch it, if that is so.
    harmless: str = ""
    differences: Sequence[Difference] = ()
    # The first line of the code around it that never ran.
    unreached: str = ""
    # It lies in a function, so a test can choose what it works on.
    takes_inputs: bool = True
    # Why no inputs could be tried on it, if none were.
    failure: str = ""


def examine(
    release: ProvedRelease,
    question: Question,
    mutants: Sequence[Mutant],
    lanes: LaneSource,
) -> list[Survivor]:
    findings = study(release, question, mutants, lanes)
    survivors = []
    for mutant, differences in zip_longest(mutants, findings.differences):
        wording = Wording.of(release, question.name, mutant.cell)
        reason = Rules(mutant, wording, findings.callees).why_harmless()
        harmless = reason if reason in SUPERFICIAL or not differences else ""
        node = mutant.change.node
        around = [node, *Flow(mutant.change.tree, ()).above(node)]
        missed = [outer for outer in around if place_of(mutant.cell, outer) in findings.unreached]
        survivors.append(
            Survivor(
                mutant,
                harmless,
                differences or (),
                unreached=ast.unparse(missed[-1]).partition("\n")[0] if missed else "",
                takes_inputs=any(isinstance(n, ast.FunctionDef | ast.Lambda) for n in around),
                failure=findings.failure,
            )
        )
    return survivors
