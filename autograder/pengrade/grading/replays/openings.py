"""Take a replay for the public report from the opening of one for the full report.

    full      stand-in q1   cell q2   q2's public case   q2's hidden case   cell q3 ...
    public    stand-in q1   cell q2   q2's public case

Until the first hidden case, no worker can tell these two apart. What the first had answered by then
is what the second would answer, and owes nothing to a hidden input.
"""

from collections.abc import Hashable
from itertools import takewhile

from msgspec.structs import replace

from pengrade.grading.homework import Homework
from pengrade.grading.replay import Check, Perform, Replay, ReplayOutcome


class Openings:
    """For one submission."""

    def __init__(self, homework: Homework) -> None:
        self._homework = homework
        self._outcomes: dict[Hashable, ReplayOutcome] = {}

    def perform(self, perform: Perform, replay: Replay) -> ReplayOutcome:
        checks = ((n, step) for n, step in enumerate(replay.steps) if isinstance(step, Check))
        if (first := next(checks, None)) is None:
            return perform(replay)
        position, check = first
        hidden = {c.name for c in self._homework.questions[check.question].cases if c.hidden}
        public = (*takewhile(lambda name: name not in hidden, check.cases),)
        steps = (*replay.steps[:position], replace(check, cases=public))
        key = steps, replay.deleted_setup, replay.own_modules, *replay.files.items()
        if public == check.cases and (known := self._outcomes.get(key)):
            failed = not all(case.passed for case in known.cases[position].values())
            if len(steps) == len(replay.steps) or (failed and replay.stop_after == "failed check"):
                return known
        outcome = perform(replay)
        if public and (opening := _opening(outcome, position, public)):
            self._outcomes[key] = opening
        return outcome


def _opening(
    outcome: ReplayOutcome, position: int, public: tuple[str, ...]
) -> ReplayOutcome | None:
    """None if a second opinion, or an effect saved after a hidden case, may have had a part."""
    if outcome.fatal or outcome.had_hidden_effects or position not in outcome.traceless:
        return None
    cases = {name: case for name, case in outcome.cases[position].items() if name in public}
    if len(cases) < len(public) or any(case.imitated for case in cases.values()):
        return None
    return ReplayOutcome(
        {position: cases},
        [error for error in outcome.errors if error.step < position],
        [call for call in outcome.barred if call.step < position],
        reached=position + 1,
    )
