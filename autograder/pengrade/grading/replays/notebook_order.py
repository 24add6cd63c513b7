"""The notebook as the student left it, with a check after each answer.

    mean = 3775  ->  check q1  ->  mean = 0  ->  spread = 25  ->  check q2

So the scratch line `mean = 0` cannot undo q1.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping

from msgspec.structs import replace

from pengrade.grading.homework import HandoutQuestion, Homework
from pengrade.grading.locate.answers import Layout
from pengrade.grading.locate.cells import LocatedCell
from pengrade.grading.replay import Check, Run, Step
from pengrade.grading.replays.slicing import runs_in, slice_for
from pengrade.notebooks.python import parse_cell


def as_written(
    layout: Layout, checks: Mapping[str, Check], replaced: Collection[str] = ()
) -> list[Step]:
    """`replaced` names the questions whose answers give way to their stand-ins."""
    homework = layout.homework
    after: dict[int, list[Step]] = defaultdict(list)
    for name, question in homework.questions.items():
        answer = layout.answers[name]
        if name in replaced:
            for slot in question.slots:
                after[_index_before_answer(layout, question, slot)].append(
                    question.stand_in_at(slot)
                )
        if name in checks:
            after[answer.checkpoint].append(checks[name])
    steps: list[Step] = [run for copy in layout.copies.values() for run in copy.as_written()]
    if replaced:
        steps = [*layout.definitions(replaced, [name for name in checks if name not in replaced])]
    steps += after[-1]
    for cell in layout.cells:
        if cell.cell.kind == "code" and not layout.is_otters(cell):
            owner = layout.owners.get(cell.index, "")
            helpers = _helpers_in(cell, homework.questions[owner]) if owner in replaced else None
            steps.append(layout.run_of(cell, helpers))
        steps += after.get(cell.index, [])
    return steps


def past_failures(run: Run) -> Run:
    """The student's cell, so that a statement that fails or cannot be read costs only itself."""
    if run.author != "student":
        return run
    return replace(run, source=parse_cell(run.source).readable_source, keeps_going=True)


def checked_at_end(homework: Homework, written: list[Step], check: Check) -> list[Step] | None:
    """The whole notebook and then the check, if the student's later cells could mend the answer."""
    question, later = homework.questions[check.question], runs_in(written[written.index(check) :])
    names = {run: parse_cell(run.source).names for run in later}
    disputed = _reused_names(homework, question, written) if homework.is_stock else frozenset()
    for run in later:
        is_anothers = run.question != question.name and (run.question or run.author == "handout")
        if names[run].changes & (question.answer_names if is_anothers else disputed):
            # By the end, the name holds something that was never meant for this question.
            return None
    steps: list[Step] = [*runs_in(written), check]
    used = set(slice_for(homework, steps, len(steps) - 1))
    bears = (run for run in later if run in used or names[run].may_mutate & question.tested)
    return steps if any(run.author == "student" for run in bears) else None


def _reused_names(
    homework: Homework, question: HandoutQuestion, written: list[Step]
) -> frozenset[str]:
    """Set twice and tested by another question too: with no master, whose is the last value?"""
    others = (other.tested for other in homework.questions.values() if other is not question)
    cells = [parse_cell(run.source).names for run in runs_in(written)]
    shared = question.tested & frozenset().union(*others)
    return frozenset(name for name in shared if sum(name in cell.changes for cell in cells) > 1)


def _index_before_answer(layout: Layout, question: HandoutQuestion, slot: int) -> int:
    readings = layout.answers[question.name].readings
    starts = [
        cell.index - 1
        for cell in (readings[0] if readings else ())
        if layout.slot_of(question, cell) == slot
        and (cell.slot == slot or cell.code.names.touches & question.shown_names)
    ]
    return min([*starts[:1], layout.index_before(slot)])


def _helpers_in(cell: LocatedCell, question: HandoutQuestion) -> str:
    """What survives of a failed answer's cell: all that it sets up besides the answer."""
    return cell.code.only(
        statement
        for statement in cell.code.readable_statements
        if statement.names.touches and statement.names.touches.isdisjoint(question.shown_names)
    )
