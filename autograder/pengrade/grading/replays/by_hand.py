"""Decide whether a call to a barred function was part of an answer.

With `numpy.std` barred, `spread = np.std(x)` is a breach. `print(spread, np.std(x))` is not.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from pengrade.grading.homework import HandoutQuestion, Homework
from pengrade.grading.replay import BarredCall, CaseOutcome, Check, Run, Step
from pengrade.grading.replays.slicing import definitions_for, feeding, runs_in
from pengrade.notebooks.modules import words_used
from pengrade.notebooks.names import Names
from pengrade.notebooks.python import parse_cell


def breach(
    homework: Homework,
    steps: Sequence[Step],
    position: int,
    cases: Mapping[str, CaseOutcome],
    calls: Sequence[BarredCall],
) -> CaseOutcome | None:
    """The outcome that every case of the check at `position` gets instead, if there was one."""
    check = steps[position]
    assert isinstance(check, Check)
    question = homework.questions[check.question]
    barred = question.by_hand
    entries = {entry for outcome in cases.values() for entry in outcome.barred}
    if calls := [call for call in calls if call.entry in barred and call.step < position]:
        own = _statements_feeding(homework, question, steps[:position])
        entries |= {call.entry for call in calls if (call.step, call.statement) in own}
        entries |= {
            call.entry
            for call in calls
            if _is_in_its_file(homework, question, steps[:position], call)
        }
    for entry in sorted(barred, key=len, reverse=True):
        if entry in entries:
            message = (
                f"This question asks you to do the work by hand, but your answer calls {entry}, "
                "which does it for you. It earns no points."
            )
            return CaseOutcome(passed=False, message=message, hint=message, barred=(entry,))
    return None


def _is_in_its_file(
    homework: Homework, question: HandoutQuestion, steps: Sequence[Step], call: BarredCall
) -> bool:
    """A supplied cell ran this question's part of a file, and the tests read what came of it."""
    run = steps[call.step]
    if not (question.parts and isinstance(run, Run) and run.question in ("", question.name)):
        return False
    for statement in parse_cell(run.source).statements[call.statement :][:1]:
        # A comparison with the library's result is no breach, here or as the file loads.
        if statement.is_import or call.entry.rpartition(".")[2] in words_used(statement.text):
            return False
        alone = [*steps, Run(statement.text, "handout")]
        reached = runs_in(alone[n] for n in definitions_for(homework, alone, [len(steps)]))
        if any(each.question == question.name for each in reached):
            return (call.step, call.statement) in feeding(steps, question.tested)
    return False


def _statements_feeding(
    homework: Homework, question: HandoutQuestion, steps: Sequence[Step]
) -> set[tuple[int, int]]:
    """The student's statements that the tested names come from.

    Comparing one's own result with the library's is good practice, and is not among them.
    """
    others = homework.asked_by.keys() - question.answer_names

    def names_of(run: Run, names: Names) -> Names:
        if run.author != "student" or (run.question != question.name and names.binds & others):
            return Names()
        # Guesses that are safe when choosing cells to run would accuse a student here.
        return replace(names, opaque=False, draws=False, mutates=names.mutates - homework.imported)

    opaque = {
        (position, number)
        for position, run in enumerate(steps)
        if isinstance(run, Run) and (run.author, run.question) == ("student", question.name)
        for number, statement in enumerate(parse_cell(run.source).statements)
        if statement.names.opaque
    }
    return opaque | feeding(steps, question.answer_names or question.tested, names_of)
