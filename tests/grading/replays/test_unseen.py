"""Clocks and libraries' settings are found under any name, and ordinary code is left in peace."""

import pytest
from msgspec.structs import replace

from pengrade.grading.homework import Homework
from pengrade.grading.replay import Check, Replay, Run
from pengrade.grading.replays.slicing import positions_for
from pengrade.grading.replays.unseen import Unseen, statements_in
from tests.helpers import toy

AID = b"from time import monotonic as _tick\ndef lap(): return _tick()\ndef add(a): return a + 1"


def unseen_after(setup="import numpy as np, aid, time"):
    cells = (toy.supplied(setup, "top"), *toy.RELEASE.cells)
    homework = Homework(replace(toy.RELEASE, cells=cells, files={"aid.py": AID}))
    return Unseen(homework), homework.setup


@pytest.mark.parametrize(
    ("code", "touches"),
    [
        ("from numpy import seterr as strict\nold = strict(all='raise')", True),
        ("f = np.seterr", True),
        ("old = getattr(np, 'seterr')(all='raise')", True),
        ("m = np", True),
        ("old = np.setbufsize(16)", True),
        ("def f():\n    from sklearn import set_config as c\n    return c()", True),
        ("with np.errstate(all='raise'): pass", True),
        ("from warnings import simplefilter as s\nold = s('error')", True),
        ("import never_heard_of", True),
        ("from numpy import mean as average\na = average(np.setdiff1d([1], [2]))", False),
        ("np.ones(3)\naid.add(1)", False),
    ],
)
def test_code_touches_a_library_unless_it_plainly_does_not(code, touches):
    unseen, _ = unseen_after()
    assert bool(unseen.touching_libraries(statements_in([Run(code, "student")]))) == touches


@pytest.mark.parametrize(
    ("code", "timed"),
    [
        ("a = time.time()", True),
        ("from timeit import default_timer as t\na = t()", True),
        ("import time as t\na = getattr(t, name)()", True),
        ("a = datetime.now()", True),
        ("a = np.datetime64('now')", True),
        ("a = os.times()", True),
        ("import tracemalloc as m\nm.start()", True),
        ("a = aid.lap()", True),
        ("from mine import split as s\na = s()", True),
        ("time.sleep(1)\na = aid.add(table['time'])", False),
    ],
)
def test_a_clock_is_found_under_any_name(code, timed):
    files = {"mine.py": b"import aid\ndef split(): return aid.lap()"}
    assert unseen_after()[0].is_timed(Replay((Run(code, "student"),), files)) == timed


@pytest.mark.parametrize(
    ("first", "later", "across"),
    [
        ("start = time.process_time()", "a = time.process_time() - start", True),
        ("def lap(start=time.time()): return time.time() - start", "a = lap()", True),
        ("start = time.process_time()", "a = 1", False),
        ("def lap(): return time.time()", "a = lap() - lap()", False),
    ],
)
def test_the_snapshot_may_not_lie_between_two_readings(first, later, across):
    unseen, setup = unseen_after(f"import time\n{first}")
    replay = Replay((*setup, Run(later, "student")))
    assert unseen.times_across(setup, replay, len(setup)) == across


@pytest.mark.parametrize(
    ("last", "kept"),
    [("total = time.time() - start", [0, 1, 2, 3]), ("total = time.time()", [2, 3])],
)
def test_a_cell_between_two_readings_is_not_left_out(last, kept):
    homework = Homework(toy.RELEASE)
    question = next(iter(homework.questions.values()))
    [name, *_] = question.tested
    sources = ["start = time.time()", "model = train()", last.replace("total", name)]
    steps = [*(Run(each, "student") for each in sources), Check(question.name, ())]
    assert positions_for(homework, steps, [3]) == kept
