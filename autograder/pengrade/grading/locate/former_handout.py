"""Read a notebook that was begun from nbgrader's handout as if it came from the master's.

Its cells get the master's ids and text, and read-only cells are put back. Its test cells do not
run, since nbgrader put those back too, but for any set-up that the student's later code uses.
"""

from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher

from msgspec.structs import replace

from pengrade.grading.homework import Homework, normalised
from pengrade.notebooks.python import Statement, parse_cell
from pengrade.records import Cell, FormerCell

# How much of an edited test cell must be as it was, if nothing else shows that it is one.
_LIKENESS = 0.6
_COMPARED_WORDS = 500


def as_if_from_the_master(homework: Homework, cells: Sequence[Cell]) -> Sequence[Cell]:
    if homework.release.former_handout is None:
        return cells
    origins = _origins(homework, homework.release.former_handout.cells, cells)
    read: list[Cell] = []
    wanted: set[str] = set()
    for cell, former in zip(reversed(cells), reversed(origins), strict=True):
        if former and former.role == "test":
            cell = _only_setup(homework, cell, wanted)
        elif former and former.id in homework.slot_by_id:
            cell = _renewed(homework, cell, former)
        if cell.kind == "code":
            names = parse_cell(cell.source).names
            wanted = (wanted - names.replaces) | names.reads | (names.reads_later - names.binds)
        read.append(cell)
    return read[::-1]


def tasks_in(homework: Homework) -> set[str]:
    """The questions that were tasks, whose work may lie anywhere in a notebook."""
    handout, slots = homework.release.former_handout, homework.slot_by_id
    tasks = (each.id for each in (handout.cells if handout else ()) if each.role == "task")
    return {homework.cells[slots[task]].question for task in tasks if task in slots}


def _origins(
    homework: Homework, handout: Sequence[FormerCell], cells: Sequence[Cell]
) -> list[FormerCell | None]:
    by_grade_id = {each.grade_id: each for each in handout if each.grade_id}
    by_id = {each.id: each for each in handout}
    by_text: dict[str, list[FormerCell]] = {}
    for each in handout:
        by_text.setdefault(normalised(each.source), []).append(each)
    # A copied cell has its original's metadata, and may hold anything.
    copies = Counter(cell.grade_id for cell in cells)

    def origin(cell: Cell) -> FormerCell | None:
        if copies[cell.grade_id] == 1 and cell.grade_id in by_grade_id:
            return by_grade_id[cell.grade_id]
        text = normalised(cell.source)
        alike = by_text.get(text, []) if text else []
        # Some editors number cells anew, so an id alone must not cost a student any code.
        if (found := by_id.get(cell.id)) and (not found.role or found in alike):
            return found
        if text in homework.slots_by_text:
            return None
        if len(alike) == 1 or (alike and alike[0].role == "test"):
            return alike[0]
        return found if found and not _holds_an_answer(homework, cell) else None

    origins = [origin(cell) for cell in cells]
    otters = {
        c.handout.source for c in homework.cells if c.role == "otter" and c.handout.kind == "code"
    }
    if not any(cell.source in otters for cell in cells):
        for test in (each for each in handout if each.role == "test" and each not in origins):
            free = [
                n
                for n, found in enumerate(origins)
                if not found and _is_like(homework, cells[n], test)
            ]
            for index in free[:1]:
                origins[index] = test
    return origins


def _holds_an_answer(homework: Homework, cell: Cell) -> bool:
    return not parse_cell(cell.source).names.binds.isdisjoint(homework.asked_by)


def _is_like(homework: Homework, cell: Cell, test: FormerCell) -> bool:
    if cell.kind != "code" or normalised(cell.source) in homework.slots_by_text:
        return False
    words = (each.source.split()[:_COMPARED_WORDS] for each in (cell, test))
    likeness = SequenceMatcher(None, next(words), next(words))
    is_like = likeness.quick_ratio() >= _LIKENESS and likeness.ratio() >= _LIKENESS
    return is_like and bool(test.source.strip()) and not _holds_an_answer(homework, cell)


def _renewed(homework: Homework, cell: Cell, former: FormerCell) -> Cell:
    given = homework.cells[homework.slot_by_id[former.id]].handout.source
    if former.source and normalised(cell.source) == normalised(former.source):
        return replace(cell, id=former.id, source=given)
    if former.role != "read-only" or cell.kind != "code" or cell.source == given:
        return replace(cell, id=former.id)
    # What the student added beside the supplied code, such as an import, is still theirs.
    supplied = parse_cell(given).names.changes
    added = [
        statement.text
        for statement in parse_cell(cell.source).readable_statements
        if statement.names.binds and statement.names.changes.isdisjoint(supplied)
        if not _imports_nose(statement)
    ]
    return replace(cell, id=former.id, source="\n".join([given, *added]))


def _only_setup(homework: Homework, cell: Cell, wanted: set[str]) -> Cell:
    code, live, kept = parse_cell(cell.source), set(wanted), list[Statement]()
    for statement in reversed(code.readable_statements):
        changes = statement.names.changes
        if (
            changes & live
            and changes.isdisjoint(homework.asked_by)
            and not _imports_nose(statement)
        ):
            kept.insert(0, statement)
            live |= statement.names.uses
    return Cell("code", code.only(kept), ignored=not kept)


def _imports_nose(statement: Statement) -> bool:
    return any(module.partition(".")[0] == "nose" for module in statement.modules)
