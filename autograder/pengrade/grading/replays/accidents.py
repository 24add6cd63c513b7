"""Remember the cells and cases that cost a worker, so that each is waited for only once.

Once `a = 1; hang()` has run out of time, every later replay runs `a = 1` in its place.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from pengrade.grading.homework import Homework
from pengrade.grading.replay import Cause, Check, Fatal, Run, RunError, Step
from pengrade.grading.replays.slicing import runs_in, slice_for, sources_of
from pengrade.notebooks.python import parse_cell

EXPLANATIONS: dict[Cause, str] = {
    "time": "ran past its time limit",
    "memory": "ran out of memory",
    "crash": "ended the Python process",
    "disk": "wrote more to disk than the limit",
    "threads": "started more threads or processes than the limit",
    "budget": "was not reached within the submission's total time",
}


@dataclass
class Accidents:
    homework: Homework
    # By a cell's source or a case's name, then by the code that led up to it: a cell that hung on
    # an earlier wrong answer deserves another try once that answer is replaced.
    known: dict[str, dict[tuple[str, ...], Fatal]] = field(default_factory=dict)

    def remember(self, steps: Sequence[Step], fatal: Fatal) -> None:
        step = steps[fatal.step]
        key = step.source.strip() if isinstance(step, Run) else fatal.case
        self.known.setdefault(key, {})[self._context(steps, fatal.step, fatal.cause)] = fatal

    def only_timeouts(self) -> "Accidents":
        known = {
            key: {context: fatal for context, fatal in fatals.items() if fatal.cause == "time"}
            for key, fatals in self.known.items()
        }
        return Accidents(self.homework, known)

    def avoid(self, steps: Sequence[Step]) -> tuple[list[Step], list[Fatal], list[RunError]]:
        """The steps without the statements at fault, the cases to skip, and what was left out."""
        safe, avoided, cut = list(steps), [], []
        for position, step in enumerate(steps):
            if isinstance(step, Check):
                fatals = [self._recall(case, safe, position) for case in step.cases]
                avoided += [replace(fatal, step=position) for fatal in fatals if fatal]
                continue
            while fatal := self._recall(step.source.strip(), safe, position):
                code = parse_cell(step.source)
                at = min(fatal.progress, len(code.statements) - 1)
                line = code.statements[at].node.lineno if code.statements else 0
                message = f"This code {EXPLANATIONS[fatal.cause]}, so it was stopped."
                cut.append(RunError(position, position, line, message))
                rest = code.statements[at + 1 :] if step.keeps_going else ()
                safe[position] = step = replace(step, source=code.only(code.statements[:at] + rest))
                if not step.source:
                    break
        return safe, avoided, cut

    def _recall(self, key: str, steps: Sequence[Step], position: int) -> Fatal | None:
        for context, fatal in self.known.get(key, {}).items():
            if context == self._context(steps, position, fatal.cause):
                return fatal
        return None

    def _context(self, steps: Sequence[Step], position: int, cause: Cause) -> tuple[str, ...]:
        context = sources_of(slice_for(self.homework, steps, position))
        if cause == "time":
            return context
        # Memory that a scratch cell still holds can bring down a later, blameless one.
        scratch = (run for run in runs_in(steps[:position]) if not run.question)
        return context + sources_of(run for run in scratch if run.author == "student")
