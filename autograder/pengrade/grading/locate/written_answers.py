"""Find written answers: everything added or changed between a prompt and the next supplied cell.

Why scale the features?                   the prompt
_Type your answer here._ Mass dominates.  the placeholder, so "Mass dominates." is the answer
It is in grams.                           an added cell, which joins the answer
"""

from pengrade.grading.homework import HandoutQuestion, Homework, normalised
from pengrade.grading.locate.answers import Layout
from pengrade.grading.locate.cells import LocatedCell
from pengrade.records import WrittenAnswer

# How far above a prompt to look for the figure or table that it asks about.
_CONTEXT_CELLS = 8
_CONTEXT_CODE_CELLS = 2


def written_answers(layout: Layout) -> tuple[WrittenAnswer, ...]:
    questions = layout.homework.questions.values()
    return tuple(_find(layout, question) for question in questions if question.manual)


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
    start = anchors[0].index
    above = [
        c.index for c in layout.cells[max(0, start - _CONTEXT_CELLS) : start] if shows_something(c)
    ]
    return tuple(own or above[-_CONTEXT_CODE_CELLS:])
