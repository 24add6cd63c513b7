import pytest

from pengrade.notebooks.python import parse_cell


@pytest.mark.parametrize(
    ("source", "readable", "unreadable_lines"),
    [
        ("a = 1\nb = (2\nc = 3", ["a = 1", "c = 3"], [2]),
        ("oops(\n@wrap\ndef f():\n    pass", ["@wrap\ndef f():\n    pass"], [1]),
        ("a = '''\nb = 2\n'''\nc = = 3", ["a = '''\nb = 2\n'''"], [4]),
        ("a = [\n1,\n]\nb = = 2", ["a = [\n1,\n]"], [4]),
        ("a = 1\n  b = 2\nc = 3", ["a = 1", "c = 3"], [2]),
        ("def f():\n    return 1\n  pasted output", ["def f():\n    return 1"], [3]),
        ("def f():\n    a = 1\n    return a +", [], [1]),
        ("class A:\n  def f(s)\n    pass\n  b = 1", ["class A:\n\n\n  b = 1"], [2]),
        ("for a in b:\n    c += a\n    d = = 1", [], [1]),
    ],
)
def test_what_can_be_read_of_a_cell(source, readable, unreadable_lines):
    cell = parse_cell(source)
    assert [statement.text for statement in cell.readable_statements] == readable
    assert list(cell.unreadable) == unreadable_lines
