"""Find the cases that pass without an answer, and so prove nothing in a repaired replay."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from pengrade.grading.homework import Homework
from pengrade.grading.master_notebooks import (
    blank_submission,
    files_unanswered,
    solved_submission,
    steps_of,
)
from pengrade.grading.replay import CaseOutcome, Check, Run, Step
from pengrade.grading.replays.accidents import Accidents
from pengrade.grading.replays.slicing import prune
from pengrade.grading.replays.trials import TrialRunner
from pengrade.records import MasterRelease


def cases_a_blank_passes(homework: Homework, runner: TrialRunner) -> set[str]:
    return {
        name
        for steps, files in _unanswered_notebooks(homework)
        for cases in _checks(homework, runner, steps, files)
        for name, outcome in cases.items()
        if outcome.passed
    }


def _checks(
    homework: Homework, runner: TrialRunner, steps: list[Step], files: dict[str, bytes]
) -> Iterable[dict[str, CaseOutcome]]:
    # What hangs beside one blank file may not beside another.
    accidents = Accidents(homework) if files else runner.accidents
    runner = replace(runner, files=files, accidents=accidents)
    return runner.run(prune(homework, steps), patient=True).checks.values()


def _unanswered_notebooks(homework: Homework) -> Iterator[tuple[list[Step], dict[str, bytes]]]:
    release = homework.release
    assert isinstance(release, MasterRelease)
    solved = steps_of(release, solved_submission(release))
    blank = steps_of(release, blank_submission(release))
    checks = [step for step in blank if isinstance(step, Check)]
    files = blank_submission(release).files
    yield [*blank, *checks], files
    yield [*(step for step in blank if not _is_answer(step)), *checks], files
    for check in checks:
        question = homework.questions[check.question]
        position = solved.index(check)
        files = files_unanswered(release, question.name, *question.hosts)
        pairs = [
            (
                step,
                in_handout,
                _is_answer(step) and step.question in (question.name, *question.hosts),
            )
            for step, in_handout in zip(solved[:position], blank, strict=False)
            if isinstance(step, Run)
        ]
        yield (
            [*(in_handout if is_own else step for step, in_handout, is_own in pairs), check],
            files,
        )
        if any(homework.questions[name].overwrites for name in (question.name, *question.hosts)):
            yield [*(step for step, _, is_own in pairs if not is_own), check], files


def _is_answer(step: Step) -> bool:
    return isinstance(step, Run) and step.author == "student"
