"""Hold lost points where the files that were graded may not be the student's real work.

Another copy of knn.py has a different `predict`; knn.py fails a check that the saved notebook
shows passing; knn.py came with no notebook.
"""

from collections.abc import Collection, Iterator

from msgspec.structs import replace

from pengrade.failures import INHERITED, NOT_RUN, PROVES_NOTHING
from pengrade.grading.locate.answer_files import attempted_parts
from pengrade.grading.locate.answers import Layout
from pengrade.notebooks.modules import codes_in, members_of, source_of, words_used
from pengrade.records import AnswerFile, Hold, Report

_ASK = "Ask for it, put it with their other files, and grade again."


def file_holds(layout: Layout, report: Report) -> tuple[Hold, ...]:
    lost = {each.name for each in report.questions if each.score < each.possible}
    holds = []
    for hold in _doubts(layout, report):
        held = (name for name in layout.homework.questions if name in hold.questions)
        if questions := tuple(name for name in held if hold.is_prose or name in lost):
            holds.append(replace(hold, questions=questions))
    return tuple(holds)


def is_untouched(master: AnswerFile, content: bytes) -> bool:
    """It is empty, or as the handout has it."""
    return source_of(content).strip() in ("", source_of(master.handout or b"").strip())


def _doubts(layout: Layout, report: Report) -> Iterator[Hold]:
    """With every question that each could bear on."""
    release, submission = layout.homework.release, layout.submission
    for master in release.answer_files:
        if (content := submission.files.get(master.name)) is None:
            continue
        spares = submission.spare_copies.get(master.name, {})
        at_stake = {label: _differing(master, content, spares[label]) for label in spares}
        if labels := [label for label in spares if at_stake[label]]:
            yield Hold(
                "several answers",
                f"has several different copies of {master.name}",
                "Compare them. If another was meant, keep only that one and grade again.",
                tuple(set[str]().union(*at_stake.values())),
                f"Not graded: {', '.join(labels)}."[:300],
            )
        answered_here = (
            tuple(q for part in master.parts for q in part.questions) or master.needed_by
        )
        sign = _passed_for_them(layout, answered_here, report)
        if sign := sign or _why_blank_is_stale(layout, master, content):
            reason = f"may have the wrong copy of {master.name}"
            detail = f"{sign} Save {master.name}, and hand it in with the notebook."
            yield Hold("environment", reason, _ASK, answered_here, detail)
    if submission.lacks_notebook:
        questions = layout.homework.questions.values()
        detail = f"Hand in the notebook together with {', '.join(release.student_files)}."
        in_cells = tuple(q.name for q in questions if q.has_open_cell)
        yield Hold("environment", "was handed in without the notebook", _ASK, in_cells, detail)
        written = tuple(q.name for q in release.written)
        yield Hold("unclaimed prose", "has no notebook for its written answers", _ASK, written)


def _differing(master: AnswerFile, graded: bytes, spare: bytes) -> set[str]:
    """The questions that may go otherwise with the spare copy."""
    if not master.parts:
        return set(master.needed_by)
    sources = source_of(graded), source_of(spare)
    ours, theirs = map(codes_in, sources)
    attempted, parts = attempted_parts(master, spare), {part.name for part in master.parts}
    # Any answer may lean on a difference in the rest of the file.
    rest = ([m.code for m in members_of(each) if m.name not in parts] for each in sources)
    rest_differs = next(rest) != next(rest)
    return {
        question
        for part in master.parts
        if part.name in attempted and (rest_differs or ours.get(part.name) != theirs.get(part.name))
        for question in part.needed_by
    }


def _unanswered(layout: Layout, master: AnswerFile, content: bytes) -> tuple[str, ...]:
    if not master.parts:
        return master.needed_by if is_untouched(master, content) else ()
    copy = layout.copies[master.name]
    return tuple(
        question
        for part in master.parts
        if not copy.has_attempted(part.name)
        for question in part.questions
        if layout.homework.questions[question].has_open_cell
        or not layout.answers[question].readings
    )


def _passed_for_them(layout: Layout, names: Collection[str], report: Report) -> str:
    """A check that the saved notebook shows passing, and that fails here for no other reason."""
    held = {name for hold in report.holds for name in hold.questions}
    for result in (each for each in report.questions if each.name in {*names} - held):
        index = layout.checked_questions.get(result.name)
        failures = [c.message for c in result.cases if not (c.passed or c.hidden)]
        # The notebook's own check knows none of these rules.
        ours = (INHERITED, NOT_RUN, PROVES_NOTHING, *layout.homework.questions[result.name].by_hand)
        fails = any(not any(rule in message for rule in ours) for message in failures)
        if fails and index is not None and layout.cells[index].cell.passed:
            return f"It fails the check of {result.name}, which passed in cell {index + 1}."
    return ""


def _why_blank_is_stale(layout: Layout, master: AnswerFile, content: bytes) -> str:
    """With no check to go by, what shows that the student had a copy with more in it."""
    names = _unanswered(layout, master, content)
    if not names or not is_untouched(master, content):
        return ""
    if not source_of(content).strip():
        return "It is empty."
    saved = (
        layout.cells[layout.checked_questions[q.name]].cell
        for q in layout.homework.release.questions
        if q.name in names
        and q.name in layout.checked_questions
        and not all(case.hidden or case.passes_blank for case in q.cases)
    )
    if any(cell.ran or cell.raised for cell in saved):
        return ""
    defined = {part.name.rpartition(".")[2] for part in master.parts}
    for each in layout.code:
        is_check = each.index in layout.checked_questions.values()
        if each.cell.ran and not is_check and defined & words_used(each.cell.source):
            return f"It is untouched, though cell {each.index + 1} ran with it."
    return ""
