"""Read a notebook that was begun from nbgrader's handout as if it came from the master's.

Its cells get the master's ids and text. Its test cells do not run, since nbgrader put those back
too, but for the set-up in them that the student's later code uses.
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
_COMPARED_CHARACTERS = 3000


def as_if_from_the_master(homework: Homework, cells: Sequence[Cell]) -> Sequence[Cell]:
    if (handout := homework.release.former_handout) is None:
        return cells
    by_grade_id = {each.grade_id: each for each in handout.cells if each.grade_id}
    by_id = {each.id: each for each in handout.cells}
    by_text = {normalised(each.source): each for each in handout.cells if each.source.strip()}
    texts = Counter(normalised(each.source) for each in handout.cells)
    tests = [normalised(each.source) for each in handout.cells if each.is_test]
    # A copied cell has its original's metadata, and may hold anything.
    copies = Counter(cell.grade_id for cell in cells)
    read, are_tests = [], set()
    for index, cell in enumerate(cells):
        text = normalised(cell.source)
        former = by_grade_id.get(cell.grade_id) if copies[cell.grade_id] == 1 else None
        former = former or by_id.get(cell.id)
        if former is None and texts[text] == 1:
            former = by_text.get(text)
        if former.is_test if former else _is_a_test(homework, cell, text, tests):
            are_tests.add(index)
        read.append(cell if former is None or former.is_test else _renewed(homework, cell, former))
    wanted: set[str] = set()
    for index in reversed(range(len(read))):
        if index in are_tests:
            read[index] = _only_setup(homework, read[index], wanted)
        if read[index].kind == "code":
            names = parse_cell(read[index].source).names
            wanted = (wanted - names.replaces) | names.reads | (names.reads_later - names.binds)
    return read


def _renewed(homework: Homework, cell: Cell, former: FormerCell) -> Cell:
    if (slot := homework.slot_by_id.get(former.id)) is None:
        return cell
    is_untouched = former.source and normalised(cell.source) == normalised(former.source)
    source = homework.cells[slot].handout.source if is_untouched else cell.source
    return replace(cell, id=former.id, source=source)


def _is_a_test(homework: Homework, cell: Cell, text: str, tests: list[str]) -> bool:
    if cell.kind != "code" or cell.id in homework.slot_by_id or text in homework.slots_by_text:
        return False
    if text in tests:
        return True
    # Work on an answer may begin with a copy of its test.
    if not parse_cell(cell.source).names.binds.isdisjoint(homework.asked_by):
        return False
    mine = text[:_COMPARED_CHARACTERS].split()
    likeness = (SequenceMatcher(None, mine, t[:_COMPARED_CHARACTERS].split()) for t in tests)
    return any(each.quick_ratio() >= _LIKENESS <= each.ratio() for each in likeness)


def _only_setup(homework: Homework, cell: Cell, wanted: set[str]) -> Cell:
    code, live, kept = parse_cell(cell.source), set(wanted), list[Statement]()
    for statement in reversed(code.readable_statements):
        names = statement.names
        is_nose = any(module.partition(".")[0] == "nose" for module in statement.modules)
        if names.changes & live and not is_nose and names.changes.isdisjoint(homework.asked_by):
            kept.insert(0, statement)
            live |= names.uses
    return Cell("code", code.only(kept))
