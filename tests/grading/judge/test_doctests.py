from pengrade.grading.judge.doctests import run_doctest
from pengrade.records import Case


def test_an_empty_line_too_many_can_be_seen():
    case = Case(name="q1 - 1", kind="doctest", source=">>> show()\nhello", points=1, hidden=False)
    outcome = run_doctest(case, lambda _source: print("hello\n"))
    assert outcome.message.endswith("Expected:\n    hello\nGot:\n    hello\n    <BLANKLINE>")
