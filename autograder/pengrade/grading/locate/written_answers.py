"""Find written answers: everything added or changed between a prompt and the next supplied cell.

Why scale the features?                   the prompt
_Type your answer here._ Mass dominates.  the placeholder, so "Mass dominates." is the answer
It is in grams.                           an added cell, which joins the answer
"""

import ast
import re

from msgspec.structs import replace

from pengrade.grading.homework import HandoutQuestion, Homework, normalised
from pengrade.grading.locate.answers import Layout
from pengrade.grading.locate.cells import LocatedCell
from pengrade.grading.locate.former_handout import tasks_in
from pengrade.records import Hold, WrittenAnswer

# How far above a prompt to look for the figure or table that it asks about.
_CONTEXT_CELLS = 8
_CONTEXT_CODE_CELLS = 2
_MAX_UNCLAIMED_CHARACTERS = 20_000
_SENTENCE = re.compile(r"(?:[^\W\d_]{1,30}[,.]? ){5}")
_TITLE = re.compile(r"(?i)#+( \S+){0,5}|\W*(name|student|id|section|date|partner)[\w *]{0,9}:.*")


def written_answers(layout: Layout) -> tuple[tuple[WrittenAnswer, ...], tuple[Hold, ...]]:
    """The answers, and a hold if one looks untouched while prose lies elsewhere unclaimed."""
    answers = [_find(layout, q) for q in layout.homework.questions.values() if q.manual]
    missing = tuple(answer.question for answer in answers if answer.state != "answered")
    if not missing or not (prose := _unclaimed_prose(layout, answers)):
        return tuple(answers), ()
    text, cells = "\n\n".join(prose.values())[:_MAX_UNCLAIMED_CHARACTERS], (*prose,)
    found = tuple(
        replace(each, state="unlocated", text=text, cells=cells)
        if each.question in missing
        else each
        for each in answers
    )
    detail = f"See cell {', '.join(str(index + 1) for index in cells[:10])}."
    remedy = "Mark the written answers. The marking page shows that text."
    return found, (
        Hold("unclaimed prose", "has text that no question claims", remedy, missing, detail),
    )


def _unclaimed_prose(layout: Layout, answers: list[WrittenAnswer]) -> dict[int, str]:
    """By cell, the text that the student added outside every written answer."""
    homework, claimed = layout.homework, {index for answer in answers for index in answer.cells}
    first = next(question for question in homework.questions.values() if question.block)
    prose, code = {}, {cell.index for cell in layout.code}
    for cell in layout.cells:
        # Above the first question are the student's name and the like.
        is_heading = cell.following < first.block[0] + first.manual
        if not (cell.unchanged or is_heading or cell.index in claimed):
            given = "" if cell.slot is None else homework.cells[cell.slot].handout.source
            if text := _prose_in(cell, given, is_code=cell.index in code):
                prose[cell.index] = text
    return prose


def _prose_in(cell: LocatedCell, given: str, is_code: bool) -> str:
    known = set(normalised(given).splitlines())
    lines = [line for line in normalised(cell.cell.source).splitlines() if line not in known]
    if is_code:
        # Only a cell with no code in it: a comment, a bare string, or words that are not Python.
        if any(
            not isinstance(getattr(s.node, "value", 0), ast.Constant) or s.names.binds
            for s in cell.code.readable_statements
        ):
            return ""
        lines = [line.strip("#\"' ") for line in lines]
        lines = [line for line in lines if _SENTENCE.search(line)]
    else:
        lines = [line for line in lines if not _TITLE.fullmatch(line)]
    text = "\n".join(lines).strip()
    return text if re.search(r"[^\W\d_]{2}|attachment:", text) else ""


def _find(layout: Layout, question: HandoutQuestion) -> WrittenAnswer:
    homework = layout.homework
    anchors = [cell for cell in layout.cells if cell.slot in question.block]
    if not anchors:
        return WrittenAnswer(question.name, "unlocated")
    answer_slots = [slot for slot in question.block if homework.cells[slot].role == "answer"]
    first_answer = answer_slots[0] if answer_slots else question.block[-1] + 1
    span: dict[LocatedCell, None] = {}
    for anchor in anchors:
        span[anchor] = None
        # Cells added among the supplied ones that lead up to the prompt are experiments.
        if (
            anchor.cell.kind != "code"
            or anchor.following >= first_answer
            or anchor.previous >= first_answer
        ):
            span |= dict.fromkeys(_cells_below(layout, anchor))
    parts = {cell.index: text for cell in span if (text := _added_text(homework, question, cell))}
    context = _context(layout, anchors, set(parts))
    if parts:
        return WrittenAnswer(
            question.name, "answered", "\n\n".join(parts.values()), (*parts,), context
        )
    prompted = any(cell.slot is not None and cell.slot < first_answer for cell in anchors)
    if question.name in tasks_in(homework):
        prompted &= all(cell.unchanged or not cell.cell.source.strip() for cell in layout.cells)
    return WrittenAnswer(question.name, "untouched" if prompted else "unlocated", context=context)


def _cells_below(layout: Layout, anchor: LocatedCell) -> list[LocatedCell]:
    """The added cells that follow, and the supplied cell that ends them."""
    below = []
    for cell in layout.cells[anchor.index + 1 :]:
        below.append(cell)
        if cell.slot is not None:
            break
    return below


def _added_text(homework: Homework, question: HandoutQuestion, cell: LocatedCell) -> str:
    text = normalised(cell.cell.source)
    if cell.unchanged:
        return ""
    if cell.slot is None:
        placeholders = (
            homework.cells[s] for s in question.block if homework.cells[s].role == "answer"
        )
        for placeholder in placeholders:
            if placeholder.handout.kind == "markdown":
                text = text.replace(normalised(placeholder.handout.source), "")
        return text.strip()
    original = homework.cells[cell.slot]
    given = normalised(original.handout.source)
    if original.role == "answer" and cell.slot in question.block:
        return text if original.handout.kind == "code" else text.replace(given, "").strip()
    if original.handout.kind != "markdown" or original.role == "answer":
        return ""
    if cell.slot in question.block:
        known = set(given.splitlines())
        added = "\n".join(line for line in text.splitlines() if line not in known)
        return (text.replace(given, "") if given in text else added).strip()
    # Typed at the top of the next supplied cell.
    return text.removesuffix(given).strip() if text.endswith(given) else ""


def _context(layout: Layout, anchors: list[LocatedCell], answer: set[int]) -> tuple[int, ...]:
    def shows_something(cell: LocatedCell) -> bool:
        is_otters = cell.slot is not None and layout.homework.cells[cell.slot].role == "otter"
        return cell.cell.kind == "code" and not is_otters and cell.index not in answer

    own = [cell.index for cell in anchors if shows_something(cell)]
    earlier = layout.cells[: anchors[0].index]
    # Counted among the handout's cells alone, so that scratch cells push no figure out.
    near = [cell for cell in earlier if cell.slot is not None][-_CONTEXT_CELLS:]
    supplied = [cell.index for cell in near if shows_something(cell)][-_CONTEXT_CODE_CELLS:]
    since = supplied[0] if supplied else near[0].index if near else 0
    added = [c.index for c in earlier[since:] if c.slot is None and shows_something(c)]
    # The marking page shows the last first.
    return tuple(own or [*added[-_CONTEXT_CELLS:], *supplied])
