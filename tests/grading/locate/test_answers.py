import pytest

from pengrade.grading.homework import Homework
from pengrade.grading.locate.answers import Layout
from pengrade.records import Cell
from tests.helpers.drafts import code
from tests.helpers.toy import BLANK, RELEASE, SOLVED


def readings(draft, name="a"):
    answer = Layout(Homework(RELEASE), draft.submission).answers[name]
    return [[cell.cell.source for cell in reading] for reading in answer.readings]


@pytest.mark.parametrize(
    "draft",
    [
        BLANK,
        BLANK.without_ids(),
        BLANK.delete("a"),
        BLANK.write("a", "a = ...  # to do"),
        BLANK.write("a", "print(base)"),
        BLANK.at_end(code("plot(a)")),
    ],
)
def test_unanswered(draft):
    assert readings(draft) == []


@pytest.mark.parametrize(
    "draft",
    [
        BLANK.write("a", "a = 1"),
        BLANK.write("a", "a = 1").without_ids(),
        BLANK.write("a", "a = 1").below("a", code("print(a)")),
        BLANK.below("a", code("a = 1")),
        BLANK.at_end(code("a = 1")),
        BLANK.write("a", "a = 1").retype("a", "raw"),
    ],
)
def test_an_answer_is_found_by_place_or_by_name(draft):
    assert readings(draft)[0] == ["a = 1"]


def test_the_last_reading_is_the_students_last_word():
    draft = BLANK.write("a", "a = base").at_end(code("a = base + 1"))
    assert readings(draft) == [["a = base"], ["a = base", "a = base + 1"]]


def test_ids_that_an_editor_numbered_anew_do_not_mislead():
    ids = [cell.id for cell in SOLVED.cells]
    shifted = (Cell(c.kind, c.source, i) for c, i in zip(SOLVED.cells, ["x", *ids], strict=False))
    draft = SOLVED.keep(lambda _: False).at_end(*shifted)
    assert readings(draft, "b")[0] == [SOLVED.source("b")]
