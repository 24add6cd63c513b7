"""Questions share the work of supplied statements, and still get what each would get alone."""

import numpy as np
import pandas as pd
import pytest

from pengrade.grading.judge.trusted import TrustedNames
from pengrade.records import Cell, MasterCell, ProvedRelease, Question
from pengrade.sandbox.wire.copies import Copies
from pengrade.sandbox.wire.digests import digest


def trusting(statements, *wanted):
    """Each of `wanted` lists a question's statements. It trusts the name that begins each."""
    questions = [
        Question(
            f"q{number}",
            trusted_source=(sources := tuple(statements[place] for place in places)),
            trusted_names=tuple(s.removeprefix("def ").split("(")[0].split()[0] for s in sources),
        )
        for number, places in enumerate(wanted)
    ]
    cell = Cell("code", "\n".join(["import numpy as np", *statements]))
    release = ProvedRelease("hw", tuple(questions), cells=(MasterCell(cell, "supplied"),))
    return TrustedNames(release), *questions


def test_a_statement_that_questions_share_runs_once(capsys):
    statements = ["data = print('loading') or [1, 2]", "low = min(data)", "high = max(data)"]
    trusted, first, second = trusting(statements, [0, 1], [0, 2])
    assert (trusted.supplied(first, "low"), trusted.supplied(second, "high")) == (1, 2)
    assert capsys.readouterr().out == "loading\n"


def test_a_question_does_not_see_what_a_later_one_changes():
    statements = ["data = np.arange(4)", "half = data[:2]", "none = half.__iadd__(5)"]
    trusted, first, second = trusting(statements, [0], [0, 1, 2])
    assert trusted.supplied(first, "data").tolist() == [0, 1, 2, 3]
    assert trusted.supplied(second, "data").tolist() == [5, 6, 2, 3]


def test_the_helpers_of_two_questions_share_no_state():
    statements = ["stack = [1, 2, 3]", "def take(): return stack.pop()", "other = 0"]
    trusted, *questions = trusting(statements, [0, 1], [0, 1, 2])
    assert [trusted.supplied(question, "take")() for question in questions] == [3, 3]
    assert trusted.supplied(questions[0], "stack") == [1, 2]


def test_each_copy_of_a_large_value_is_its_own():
    statements = ["data = {'x': np.arange(300_000.0), 'y': np.ones((3, 5)).T, 'z': np.ones(0)}"]
    trusted, question = trusting(statements, [0])
    changed = trusted.supplied(question, "data")
    changed["x"] += 1
    fresh = trusted.supplied(question, "data")
    assert np.array_equal(fresh["x"], np.arange(300_000)) and changed["x"][0] == 1
    assert fresh["y"].flags.f_contiguous and not fresh["x"].flags.owndata


@pytest.mark.parametrize("kind", [np.array, pd.DataFrame])
def test_a_change_to_a_large_value_shows(kind):
    numbers = np.arange(600_000.0).reshape(-1, 2)
    value, copies = kind(numbers), Copies()
    copies.add(0, value)
    copies.agree()
    assert digest(value) == digest(kind(np.asfortranarray(numbers))) != b""
    assert not copies.changes()
    value *= -1
    assert digest(value) != digest(kind(numbers)) and copies.changes()
