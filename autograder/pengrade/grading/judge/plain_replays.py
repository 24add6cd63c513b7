"""The two uses that grading has for a throw-away worker that runs tests itself."""

from collections.abc import Collection, Hashable, Mapping

from msgspec.structs import replace

from pengrade.grading.homework import Homework
from pengrade.grading.judge.cases import Secrets, verdict_alone
from pengrade.grading.replay import Check, Perform, Replay, ReplayOutcome, Run
from pengrade.grading.replays.slicing import slice_for
from pengrade.records import Question


def add_in_process_cases(
    questions: Mapping[str, Question],
    secrets: Secrets,
    replay: Replay,
    outcome: ReplayOutcome,
    perform: Perform,
) -> None:
    """Each gets a worker that runs the cells again, once the replay's own worker is gone."""
    end = outcome.fatal.step if outcome.fatal else outcome.reached
    for position, step in enumerate(replay.steps[:end]):
        if not (isinstance(step, Check) and questions[step.question].in_process):
            continue
        for name in step.cases:
            alone = perform(_plain(replay, {(position, name)}))
            if alone.fatal:
                # The runner performs the rest again, and so meets any later accident again.
                outcome.fatal = alone.fatal
                return
            found = alone.cases[position][name]
            cases = outcome.cases.setdefault(position, {})
            cases[name] = found if replay.survey else verdict_alone(found, secrets)
            if replay.survey:
                outcome.seconds[f"case {name}"] = sum(alone.seconds.values())
            if not found.passed and replay.stop_after == "failed case":
                break
        if _stopped_at(position, replay, outcome):
            return


class SecondOpinion:
    """Asks plain Python about each verdict of one submission that may hang on an imitation.

    Its word can be forged, so it may take a pass away, but only marks a failure.
    """

    def __init__(self, homework: Homework, secrets: Secrets) -> None:
        self._homework, self._secrets = homework, secrets
        # The failures already asked about, and whether they passed.
        self._asked: dict[Hashable, bool] = {}

    def settle(self, replay: Replay, outcome: ReplayOutcome, perform: Perform) -> None:
        ran = {
            (at, name): case for at, cases in outcome.cases.items() for name, case in cases.items()
        }
        # Whoever stops at the first failed case has no use for a mark on it.
        marks = replay.stop_after != "failed case"
        # It makes no difference whether a cell with no error would have gone on after one.
        failed = {error.step for error in outcome.errors}
        steps = [
            replace(step, keeps_going=False) if isinstance(step, Run) and at not in failed else step
            for at, step in enumerate(replay.steps)
        ]
        doubtful = {
            (position, name): (name, case, *slice_for(self._homework, steps, position))
            for (position, name), case in ran.items()
            if case.imitated and (case.passed or marks)
        }
        new = [position for (position, _), key in doubtful.items() if key not in self._asked]
        plainly = perform(_plain(replay, [p for p in ran if p[0] <= max(new)])).cases if new else {}
        for (position, name), key in doubtful.items():
            case, truth = ran[position, name], plainly.get(position, {}).get(name)
            if truth and not case.passed:
                self._asked[key] = truth.passed
            if self._asked.get(key):
                outcome.cases[position][name] = replace(case, passes_in_process=True)
            elif truth and case.passed and not truth.passed:
                verdict = verdict_alone(truth, self._secrets)
                # The worker chose these words, so nothing may take them for the test's own hint.
                outcome.cases[position][name] = replace(verdict, hint="", barred=case.barred)
                # It hung on more than the values that the check found.
                outcome.traceless.pop(position, None)
        for position in sorted({position for position, _ in doubtful}):
            if _stopped_at(position, replay, outcome):
                return


def _stopped_at(position: int, replay: Replay, outcome: ReplayOutcome) -> bool:
    """Forget all that followed a failed check, if the replay should have ended there."""
    if not replay.stop_after or all(c.passed for c in outcome.cases.get(position, {}).values()):
        return False
    outcome.cases = {at: cases for at, cases in outcome.cases.items() if at <= position}
    outcome.reached = position + 1
    if outcome.fatal and outcome.fatal.step > position:
        outcome.fatal = None
    return True


def _plain(replay: Replay, cases: Collection[tuple[int, str]]) -> Replay:
    """The same steps as far as the last of these cases, with no others."""
    last = max(position for position, _ in cases)
    steps = tuple(
        replace(step, cases=tuple(name for name in step.cases if (position, name) in cases))
        if isinstance(step, Check)
        else step
        for position, step in enumerate(replay.steps[: last + 1])
    )
    return replace(replay, steps=steps, plain=True, stop_after="", watched=False)
