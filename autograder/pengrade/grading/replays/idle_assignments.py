"""Find out by running whether an answer's assignment ever took place.

answer = "b"                    q1's answer
if never: answer = "c"          q2's, after which `answer` is unbound if it was unbound before
"""

import ast
from collections.abc import Collection, Sequence

from msgspec.structs import replace

from pengrade.grading.replay import Run, Step
from pengrade.grading.replays.trials import TrialRunner
from pengrade.notebooks.names import names_in


def always_binds(name: str, body: Sequence[ast.stmt]) -> bool:
    """Whichever branch is taken."""
    for node in body:
        if isinstance(node, ast.If):
            branches = [node.body, node.orelse]
        elif isinstance(node, ast.Try):
            branches = [node.body + node.orelse, *(handler.body for handler in node.handlers)]
        elif name in names_in(node).replaces:
            return True
        else:
            continue
        if all(always_binds(name, branch) for branch in branches):
            return True
    return False


def stay_unbound(
    runner: TrialRunner, steps: Sequence[Step], start: int, names: Collection[str]
) -> bool:
    """None of the names has a value after the steps, if they are deleted before step `start`."""
    # The grader's cells are always run, where a slow cell of the student's may be spared.
    rest = (
        step if step.definition else replace(step, author="grader")
        for step in steps[start:]
        if isinstance(step, Run)
    )
    tried = [*steps[:start], *(Run(f"del {name}", "grader") for name in sorted(names)), *rest]
    trial = runner.run([*tried, *(Run(name, "student") for name in sorted(names))], to_end=True)
    unbound = [
        e for e in trial.errors if e.step >= len(tried) and e.message.startswith("NameError")
    ]
    return trial.finished and not trial.cut and len(unbound) == len(names)
