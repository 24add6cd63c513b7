"""An answer calls a function of the student's, which sets or changes a global name."""

import pytest

from tests.helpers.drafts import Draft, code, lost
from tests.helpers.masters import cell, config, question, write_master


def hidden(source):
    return f"# BEGIN SOLUTION\n{source}\n# END SOLUTION"


MASTER = (
    config()
    + cell("code", "sizes = [3, 1, 2]")
    + question("rows", hidden("rows = sorted(sizes)"), ["rows == [1, 2, 3]"])
    + question("grown", hidden("rows.append(4)"), ["rows == [1, 2, 3, 4]"])
    + question("total", hidden("total = sum(rows)"), ["total == 10"])
    + question("choice", hidden("choice = 'b'"), ["choice == 'b'"])
)
GROW = "def grow():\n    rows.append(4)\n"
ADD = "def add(values):\n    global total\n    total = sum(values)\n"
CHOOSE = "def choose(letter):\n    global choice\n    choice = letter\n"


@pytest.fixture(scope="module")
def mistaken(released, tmp_path_factory):
    master = write_master(tmp_path_factory.mktemp("called"), MASTER)
    return Draft.solved(released(master)).write("rows", "rows = sizes[:2]")


EDITS = {
    "changes": (lambda d: d.write("grown", GROW + "grow()"), {}),
    "changes, defined above": (lambda d: d.above("rows", code(GROW)).write("grown", "grow()"), {}),
    "sets": (lambda d: d.write("total", ADD + "add(rows)"), {}),
    "sets, defined above": (lambda d: d.above("rows", code(ADD)).write("total", "add(rows)"), {}),
    "through another function": (
        lambda d: d.above("rows", code(ADD + "def go():\n    add(rows)")).write("total", "go()"),
        {},
    ),
    "passed on": (
        lambda d: d.above("rows", code(ADD)).write("total", "list(map(add, [rows]))"),
        {},
    ),
    "a method": (
        lambda d: d.write("grown", "class A:\n    def go(self):\n        rows.append(4)\nA().go()"),
        {},
    ),
    "beside a syntax error": (lambda d: d.write("grown", GROW + "grow()\nprint(rows"), {}),
    "never called": (lambda d: d.write("grown", GROW), {"grown": 1}),
    "a local name": (
        lambda d: d.write("total", "def add():\n    total = sum(rows)\nadd()"),
        {"total": 1},
    ),
}


@pytest.mark.parametrize("edit", EDITS)
def test_an_earlier_mistake_costs_only_itself(mistaken, mark, edit):
    change, expected = EDITS[edit]
    result = mark(change(mistaken))
    assert (lost(result), result.full.holds) == ({"rows": 1} | expected, ())


def test_a_second_guess_through_a_call_is_a_rival(mistaken, mark):
    draft = mistaken.above("rows", code(CHOOSE)).write("choice", "choose('a')")
    result = mark(draft.below_check("choice", code("choose('b')")))
    assert lost(result) == {"rows": 1, "choice": 1}
    assert [hold.questions for hold in result.full.holds] == [("choice",)]
