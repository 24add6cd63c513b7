from msgspec.structs import replace

from pengrade.grading.homework import Homework
from pengrade.release.prove.stand_ins import public_names, stand_ins
from tests.helpers.toy import RELEASE


def prepared(**solutions):
    cells = tuple(
        replace(cell, solution=solutions.get(cell.handout.id, cell.solution))
        for cell in RELEASE.cells
    )
    homework = Homework(replace(RELEASE, cells=cells))
    return stand_ins(homework, public_names(homework))


def test_a_solutions_helpers_leave_the_students_names_alone():
    (source,) = prepared(a="n = 1\ndef add(n, m=n):\n    return n + m\na = add(n=base)")["a"]
    names = {"base": 10, "n": "mine", "add": "mine"}
    exec(source, names)
    assert (names["a"], names["n"], names["add"]) == (11, "mine", "mine")


def test_a_helper_from_an_earlier_solution_is_brought_along_without_its_answer():
    (source,) = prepared(a="import math\nstep = 3\na = 11", c="c = math.floor(base + step)")["c"]
    names = {"base": 10}
    exec(source, names)
    assert names["c"] == 13
    assert "a" not in names
