"""Tell a search's replays step by step, for `pengrade explain`."""

from collections.abc import Iterator

from pengrade.grading.locate.answers import Layout
from pengrade.grading.replay import Run
from pengrade.grading.replays.search import Search
from pengrade.grading.replays.slicing import runs_in, slice_for
from pengrade.grading.replays.trials import Trial
from pengrade.records import CaseResult, Explanation, ToldReplay, ToldStep


def explain(layout: Layout, search: Search) -> Explanation:
    readings = {
        name: [[cell.index + 1 for cell in reading] for reading in answer.readings]
        for name, answer in layout.answers.items()
    }
    replays = []
    for title, trial in search.trials:
        if steps := tuple(_steps(layout, search, trial)):
            ran = {r.cell for r in runs_in(trial.steps[: trial.reached]) if r.cell is not None}
            skipped = (c for c in layout.code if c.index < max(ran, default=0))
            numbers = (
                c.index + 1 for c in skipped if c.index not in ran and not layout.is_otters(c)
            )
            replays.append(ToldReplay(title, steps, tuple(numbers)))
    return Explanation(readings, tuple(replays))


def _steps(layout: Layout, search: Search, trial: Trial) -> Iterator[ToldStep]:
    used = {
        trial.check_at(position).question: set(slice_for(layout.homework, trial.steps, position))
        for position in trial.checks
    }
    for position, step in enumerate(trial.steps[: trial.reached]):
        if isinstance(step, Run):
            if step.author != "grader":
                errors = (
                    f"{'line' if e.origin == position else 'in an earlier cell, line'} {e.line}: "
                    f"{e.message}"
                    for e in (*trial.errors, *trial.cut)
                    if e.step == position
                )
                bears_on = tuple(name for name in used if step in used[name])
                yield ToldStep(_label(step), step.question, bears_on, step.source, tuple(errors))
        elif found := trial.checks.get(position):
            name = step.question
            cases = tuple(
                CaseResult(
                    case.name, case.hidden, found[case.name].passed, found[case.name].message
                )
                for case in layout.homework.questions[name].cases
                if case.name in found
            )
            yield ToldStep("check", name, (name,), cases=cases, counted=search.best[name] is trial)


def _label(run: Run) -> str:
    if run.author == "stand-in":
        return "stand-in"
    if run.cell is None:
        return "from handout"
    return f"{'cell' if run.author == 'student' else 'supplied'} {run.cell + 1}"
