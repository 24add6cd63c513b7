"""Sort the mutants that kept full marks: harmless, shown to be wrong, untested, or unknown."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from pengrade.grading.processes.client import LaneSource
from pengrade.records import ProvedRelease, Question
from pengrade.release.audit.code_strings import string_slips
from pengrade.release.audit.harmless.flow import Flow
from pengrade.release.audit.harmless.rules import HOW_IT_RUNS, Rules
from pengrade.release.audit.mutants import Mutant
from pengrade.release.audit.study.findings import Difference, place_of
from pengrade.release.audit.study.launch import study
from pengrade.release.audit.surroundings import Surroundings
from pengrade.release.audit.untested import Effects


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
    # It changes SQL, a condition or a regular expression.
    is_in_string: bool = False
    # The variable, output or plot's property that it alters, if no test reads that.
    untested: str = ""


def examine(
    release: ProvedRelease,
    question: Question,
    mutants: Sequence[Mutant],
    caught: Sequence[Mutant],
    lanes: LaneSource,
) -> list[Survivor]:
    findings = study(release, question, mutants, lanes)
    read = {part for mutant in caught if (part := mutant.change.dropped)}
    survivors = []
    for mutant, found in zip_longest(mutants, findings.differences):
        node, flow = mutant.change.node, Flow(mutant.change.tree, ())
        around = Surroundings.of(release, mutant.cell)
        reason = Rules(mutant, around.code, findings.callees).why_harmless()
        if reason == HOW_IT_RUNS or (reason and not found):
            survivors.append(Survivor(mutant, reason))
            continue
        effects = Effects(mutant, around.mentioned, findings.callees, read)
        # A fair test runs a string of code, and ignores the text that its variable holds.
        holders = getattr(flow.parents[node], "targets", ()) if _is_in_string(node) else ()
        differences = [
            each for each in found or () if each.variable not in map(ast.unparse, holders)
        ]
        steps = [node, *flow.above(node)]
        missed = [outer for outer in steps if place_of(mutant.cell, outer) in findings.unreached]
        failure = findings.failure or ("its process died" if found is None else "")
        if flow.is_in_function(node) and not findings.has_trials:
            failure = failure or "the tests make no call that it can repeat"
        survivors.append(
            Survivor(
                mutant,
                differences=_likeliest([*filter(effects.may_be_read, differences)] or differences),
                unreached=ast.unparse(missed[-1]).partition("\n")[0] if missed else "",
                takes_inputs=flow.is_in_function(node),
                failure=failure,
                is_in_string=_is_in_string(node),
                untested=effects.thing(differences),
            )
        )
    return survivors


def _likeliest(differences: Sequence[Difference]) -> list[Difference]:
    """Those whose inputs are the likeliest to be ones that the question allows."""
    nearest = min((each.reach for each in differences), default=None)
    return [each for each in differences if each.reach == nearest]


def _is_in_string(node: ast.AST) -> bool:
    text = node.value if isinstance(node, ast.Constant) else None
    return isinstance(node, ast.JoinedStr) or (
        isinstance(text, str) and any(string_slips(text, text))
    )
