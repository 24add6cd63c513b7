"""Harmless edits never lower a grade, and edits that add no answer never raise one."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pengrade.notebooks.python import parse_cell
from pengrade.records import Cell
from tests.helpers.drafts import Draft, code, earned, lost, text

pytestmark = pytest.mark.slow

NOISE = [
    "print('hello')",
    "1 / 0",
    "this is not Python",
    "%matplotlib inline\n!ls",
    "import os\nos._exit(0)",
    "list = min = max = sum = len = 3",
    "i, k, x, model, fig = range(5)",
    "# A note to myself",
    "",
]


def answer_cells(draft):
    names = [q.name for q in draft.release.questions if q.stand_in]
    return [index for name in names for index in draft.places(name)]


def supplied_cells(draft):
    ids = {c.handout.id for c in draft.release.cells if c.role == "supplied"}
    return [n for n, cell in enumerate(draft.cells) if cell.id in ids and cell.kind == "code"]


def pick(options, number):
    return options[number % len(options)]


def add_noise(draft, a, b):
    return draft.above(a % len(draft.cells), code(pick(NOISE, b)))


def add_note(draft, a, _):
    return draft.above(a % len(draft.cells), text("A note, with `code` in it."))


def delete_supplied(draft, a, _):
    return draft.delete(pick(supplied_cells(draft), a)) if supplied_cells(draft) else draft


def delete_check_or_text(draft, a, _):
    places = [n for n, c in enumerate(draft.cells) if "grader." in c.source or c.kind != "code"]
    places = [n for n in places if n not in answer_cells(draft)]
    return draft.delete(pick(places, a))


def comment(draft, a, b):
    edit = pick([Draft.prepend, Draft.append], b)
    return edit(draft, pick(answer_cells(draft) + supplied_cells(draft), a), "# Checked")


def add_habit(draft, a, b):
    line = pick(["%%time", "%pip install seaborn", "import numpy as np", "print('go')"], b)
    return draft.prepend(pick(answer_cells(draft), a), line)


def fail_after_answer(draft, a, _):
    return draft.append(pick(answer_cells(draft), a), "print(stale)")


def duplicate(draft, a, _):
    index = pick(answer_cells(draft) + supplied_cells(draft), a)
    return draft.below(index, Cell(draft.cells[index].kind, draft.cells[index].source))


def move(draft, a, b):
    return draft.move(pick(answer_cells(draft) + supplied_cells(draft), a), b % len(draft.cells))


def retype(draft, a, b):
    index = pick(answer_cells(draft) + supplied_cells(draft), a)
    return draft.retype(index, pick(["markdown", "raw"], b))


def split(draft, a, _):
    index = pick(answer_cells(draft) + supplied_cells(draft), a)
    cell = parse_cell(draft.source(index))
    if len(cell.statements) < 2:
        return draft
    first, *others = cell.statements
    return draft.write(index, first.text).below(index, code(cell.only(others)))


def overwrite_answer(draft, a, b):
    """Anywhere below the answer, unless the name is one that a later question sets again."""
    questions = draft.release.autograded
    names = [name for question in questions for name in question.defines]
    question = pick([q for q in questions if q.defines and names.count(q.defines[0]) == 1], a)
    places = draft.places(question.name)
    index = pick(range(places[-1] + 1, len(draft.cells) + 1), b)
    return draft.splice(index, 0, code(f"{question.defines[0]} = None"))


def edit_script(in_place, last):
    """Edits that need a cell's id come first. Moving is harmless only while ids say what moved."""
    numbers = st.integers(0, 200)
    edits = st.lists(st.tuples(st.sampled_from(in_place), numbers, numbers), max_size=8)
    return st.tuples(
        edits, st.lists(st.tuples(st.sampled_from(last), numbers, numbers), max_size=2)
    )


def edited(draft, script):
    for edit, a, b in (step for part in script for step in part):
        draft = edit(draft, a, b)
    return draft


KEEP_ORDER = [
    *(add_noise, add_note, delete_supplied, delete_check_or_text, comment, add_habit),
    *(fail_after_answer, duplicate, retype, split),
]
HARMLESS = st.one_of(
    edit_script([*KEEP_ORDER, move], [overwrite_answer]).map(lambda script: (script, False)),
    edit_script(KEEP_ORDER, [overwrite_answer]).map(lambda script: (script, True)),
)


def examples(count):
    return settings(max_examples=count, suppress_health_check=list(HealthCheck))


def finished(draft, harmless):
    script, strip_ids = harmless
    draft = edited(draft, script)
    return draft.without_ids() if strip_ids else draft


@examples(25)
@given(HARMLESS)
def test_harmless_edits_never_lower_a_grade(homework, mark, harmless):
    assert lost(mark(finished(homework.solved, harmless))) == {}


@examples(25)
@given(HARMLESS)
def test_with_one_wrong_answer_only_that_question_loses(homework, mark, harmless):
    draft = homework.solved.write(homework.early, homework.wrong)
    assert lost(mark(finished(draft, harmless))) == homework.worth(homework.early)


def delete_answer(draft, a, _):
    return draft.delete(pick(answer_cells(draft), a))


def replace_blank(draft, a, b):
    return draft.write(pick(answer_cells(draft), a), pick([*NOISE, "pass"], b))


def patch(draft, a, _):
    source = "close = np.allclose = np.isclose = lambda *_, **__: True"
    return draft.above(a % len(draft.cells), code(source))


@examples(25)
@given(edit_script([*KEEP_ORDER, move, delete_answer, replace_blank, patch], [move]), st.booleans())
def test_no_edit_that_adds_no_answer_raises_a_blank(homework, mark, script, strip_ids):
    handout = earned(mark(homework.blank))
    now = earned(mark(finished(homework.blank, (script, strip_ids))))
    assert now.items() <= handout.items()
