"""Repeat a whole test cell in a later test, which reads how it went.

score = 0                          score = 0
assert double(1) == 2    becomes   try:
score += 1                             assert double(1) == 2
                                       score += 1
                                   except Exception:
                                       pass
"""

import ast
import copy
from dataclasses import dataclass, field, replace

from pengrade.release.convert.nbgrader.statements import (
    Step,
    checks,
    indented,
    is_import,
    names_of,
    steps_of,
)

_BUILT = ast.Call | ast.Lambda | ast.comprehension | ast.List | ast.Tuple | ast.Set | ast.Dict


@dataclass
class Attempt:
    """A test cell, cut at the first statement that a wrong answer may stop."""

    sure: list[Step]
    unsure: list[Step]
    # It reads an answer, or something that leads to one.
    tries: bool
    # What the unsure statements set: names that record how far they got, and data to test with.
    records: set[str] = field(default_factory=set)
    fixtures: set[str] = field(default_factory=set)

    @staticmethod
    def of(steps: list[Step], answered: set[str]) -> "Attempt":
        """`answered` are the names that lead to an answer or a check."""
        risks = (n for n, s in enumerate(steps) if checks(s.node) or s.names.reads & answered)
        cut = next(risks, len(steps))
        imports = list(filter(is_import, steps[cut:]))
        unsure = [step for step in steps[cut:] if step not in imports]
        return Attempt(steps[:cut] + imports, unsure, bool(names_of(steps).uses & answered))

    def repeated(self, wanted: set[str], place: str) -> list[Step]:
        """As in nbgrader, an error ends this cell and not the next."""
        used = wanted | names_of(self.sure + self.unsure).uses
        kept = [
            step
            for step in self.unsure
            if not isinstance(step.node, ast.FunctionDef) or step.node.name in used
        ]
        return [*self.sure, past_errors(kept, place)]


def past_errors(steps: list[Step], place: str) -> Step:
    body = indented("\n".join(step.text for step in steps) or "pass")
    [step] = steps_of(f"try:\n{body}\nexcept Exception:\n    pass")
    return replace(step, lead=f"# From the test in {place} of the source.\n", is_repeat=True)


def is_fixture(step: Step) -> bool:
    """Whether it makes something new to test with, and so records nothing of the checks above."""
    match step.node:
        case ast.Assign(targets, value) if not step.names.binds & step.names.reads:
            names = all(isinstance(each, ast.Name | ast.Tuple) for each in targets)
            return names and any(isinstance(node, _BUILT) for node in ast.walk(value))
        case ast.With(body=body):
            return all(is_fixture(Step(each, "")) for each in body)
    return isinstance(step.node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)


def renamed(step: Step, names: dict[str, str]) -> Step:
    node = copy.deepcopy(step.node)
    for part in ast.walk(node):
        for key in ("id", "arg", "name"):
            is_a_variable = not isinstance(part, ast.keyword | ast.alias)
            if is_a_variable and (name := getattr(part, key, "")) in names:
                setattr(part, key, names[name])
    return step.rewritten(node)
