"""Tell a search's replays step by step, for `pengrade explain`."""

from collections.abc import Iterator
from textwrap import dedent

from pengrade.grading.locate.answers import Layout
from pengrade.grading.replay import Run, RunError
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
            title = ". ".join([title, *trial.discounted])
            replays.append(ToldReplay(title, steps, tuple(numbers)))
    in_files = {
        name: [f"{file}, lines {first} to {last}" for file, first, last in spans]
        for name, question in layout.homework.questions.items()
        if (spans := layout.lines_in_files(question))
    }
    return Explanation(readings, tuple(replays), in_files)


def _steps(layout: Layout, search: Search, trial: Trial) -> Iterator[ToldStep]:
    used = {
        trial.check_at(position).question: set(slice_for(layout.homework, trial.steps, position))
        for position in trial.checks
    }
    for position, step in enumerate(trial.steps[: trial.reached]):
        if isinstance(step, Run):
            # Of an answer file, the supplied code that is as it was says nothing.
            is_plain = step.definition and step.author == "handout" and not step.is_exchanged
            if step.author != "grader" and not is_plain:
                errors = (
                    f"{_place(e, position)}: {e.message}"
                    for e in (*trial.errors, *trial.cut)
                    if e.step == position
                )
                bears_on = tuple(name for name in used if step in used[name])
                yield ToldStep(_label(step), step.question, bears_on, _source(step), tuple(errors))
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


def _place(error: RunError, position: int) -> str:
    if error.file:
        return f"in {error.file}, line {error.file_line}"
    return f"{'line' if error.origin == position else 'in an earlier cell, line'} {error.line}"


def _source(run: Run) -> str:
    if (each := run.definition) is None:
        return run.source
    place = f"{each.file}, line {each.line}" if each.line else f"{each.file}, {each.name}"
    return f"# {place}\n{dedent(each.text) or '# left out'}"


def _label(run: Run) -> str:
    if run.author == "stand-in":
        return "stand-in"
    if run.definition and run.author == "student":
        return "file"
    if run.cell is None:
        return "from handout"
    return f"{'cell' if run.author == 'student' else 'supplied'} {run.cell + 1}"
