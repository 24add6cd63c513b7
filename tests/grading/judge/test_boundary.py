"""What a test can and cannot do with a student's values from the judge's side."""

from textwrap import dedent

import pytest

from pengrade.records import Case, Cell, Limits, Question, Reach, StockRelease, Submission

pytestmark = pytest.mark.xdist_group("boundary")

NOTEBOOK = """
import collections, dataclasses, os, random
import numpy as np
import pandas as pd

numbers = [3, 1, 2]
table = pd.DataFrame({"a": [2, 1]})
Point = collections.namedtuple("Point", "x y")
def remember(x): numbers.append(x)
def smallest_first(): return numbers[0]
def is_numbers(x): return x is numbers
def spoil(array, options, frame): array[0] = 9; options["k"] = 1; frame["new"] = 0
def identity(x): return x
def twice(f, x): return f(f(x))
def peek(f): return f.__code__.co_consts, f.__closure__
def noisy(x): print("debugging"); return x
def draw(): return random.random(), float(np.random.rand())
def count(n): yield from range(n)
def read(path): return open(path).read()
def touch(thing): thing.seen = True
def spin():
    while True: pass
def crash(): os._exit(3)
def babble():
    for descriptor in range(3, 64):
        try: os.write(descriptor, b"\\x7f\\xff\\xff\\xff")
        except OSError: pass
class Shy(ValueError): pass
def refuse(): raise Shy("no")
@dataclasses.dataclass
class Box:
    size: int
    def __add__(self, other): return Box(self.size + other.size)
class Stack(list):
    def push(self, x): self.append(x)
class Yes:
    __array_interface__ = {"shape": (9,), "typestr": "<f8", "data": (8, False), "version": 3}
    def __eq__(self, other): return True
    def __sub__(self, other): return 0
    def __bool__(self): return True
    def __contains__(self, item): return True
    def equals(self, other): return True
yes = Yes()
import matplotlib.pyplot as plt
plt.plot([1])
def chart(): plt.plot([1, 2]); plt.title("Mass")
def save(text): open("later.txt", "w").write(text)
table.to_csv("table.csv", index=False)
import contextlib
def quietly(): return contextlib.suppress(Exception)
import subprocess
program = subprocess.Popen
def insert(connection): connection.execute("insert into t values (1)")
def close(stream): stream.close()
def drain(iterators): list(iterators[0])
def fail(): subprocess.run("exit 3", shell=True, check=True)
import urllib.error
def missing(): raise urllib.error.HTTPError("page", 404, "Not Found", None, None)
def call(f): f(1)
"""

PASSING = {
    "a change by the test reaches the notebook": ">>> numbers.sort()\n>>> smallest_first()\n1",
    "a change by the notebook reaches the test": ">>> remember(7)\n>>> numbers[-1]\n7",
    "a global goes back as itself": ">>> is_numbers(numbers)\nTrue",
    "a table is sorted in place": """
        >>> table.sort_values('a', inplace=True)
        >>> identity(table).a.tolist()
        [1, 2]""",
    "changes to arguments come back": """
        >>> a, d, f = np.zeros(2), {}, pd.DataFrame({"a": [1]})
        >>> spoil(a, d, frame=f)
        >>> a.tolist(), d, list(f)
        ([9.0, 0.0], {'k': 1}, ['a', 'new'])""",
    "an argument that is returned is the same object": ">>> x = [1]\n>>> identity(x) is x\nTrue",
    "a lambda runs in the judge": """
        >>> seen = []
        >>> twice(lambda x: seen.append(x) or x + 1, 1), seen
        (3, [1, 2])""",
    "a lambda's secrets stay in the judge": ">>> 'secret' in repr(peek(lambda: 'secret'))\nFalse",
    "a lambda's error goes through the student's code": """
        >>> twice(lambda x: 1 / x, 0)
        Traceback (most recent call last):
        ZeroDivisionError: division by zero""",
    "printing can be expected": ">>> noisy(1)\ndebugging\n1",
    "printing can be ignored": ">>> noisy(1)\n1",
    "a seed reaches the worker every time": """
        >>> def seeded(): random.seed(5); np.random.seed(5); return draw()
        >>> seeded() == seeded() == (random.Random(5).random(), np.random.RandomState(5).rand())
        True""",
    "a generator is iterated": """
        >>> list(count(3)), next(count(2)), callable(count(1))
        ([0, 1, 2], 0, False)""",
    "types are seen through a handle": """
        >>> import types
        >>> type(count) is types.FunctionType, type(Box(1)) is Box, isinstance(Box(1), Box)
        (True, True, True)""",
    "a named tuple is a tuple with fields": """
        >>> p = Point(1, 2)
        >>> p, p == (1, 2), p.y, isinstance(p, Point)
        (Point(x=1, y=2), True, 2, True)""",
    "attributes are read and set": """
        >>> b = Box(1)
        >>> b.size = 4
        >>> b.size, b
        (4, Box(size=4))""",
    "a container with methods is an object": """
        >>> s = Stack()
        >>> s.push(4)
        >>> len(s), s[0], isinstance(s, list)
        (1, 4, True)""",
    "the student's exception class is caught": """
        >>> try: refuse()
        ... except Shy as error: print(isinstance(error, ValueError), error)
        True no""",
    "a standard exception is caught as itself": """
        >>> import subprocess
        >>> try: fail()
        ... except subprocess.CalledProcessError as error: print(error.returncode, error.cmd)
        3 exit 3""",
    "an exception that looks up its own attributes is shown": """
        >>> import urllib.error
        >>> missing()
        Traceback (most recent call last):
        urllib.error.HTTPError: HTTP Error 404: Not Found""",
    "the test's own object is changed": """
        >>> class Thing: pass
        >>> thing = Thing()
        >>> touch(thing)
        >>> thing.seen
        True""",
    "pyplot's open figure is the worker's": """
        >>> chart()
        >>> plt.gca().get_title(), len(plt.gca().lines), isinstance(plt.gcf(), plt.Figure)
        ('Mass', 1, True)""",
    "files that the notebook wrote are read": """
        >>> save("new")
        >>> pd.read_csv("table.csv").a.tolist(), open("later.txt").read()
        ([2, 1], 'new')""",
    "a function's source and signature are read": """
        >>> import inspect
        >>> "f(f(x))" in inspect.getsource(twice), str(inspect.signature(twice))
        (True, '(f, x)')""",
    "a file that the test wrote is lent, and not taken back": """
        >>> _ = open("later.txt", "w").write("the test's")
        >>> read("later.txt"), save("forged"), open("later.txt").read()
        ("the test's", None, "the test's")""",
    "a file's name may have spaces": """
        >>> _ = open("my file (1).txt", "w").write("mine")
        >>> read("my file (1).txt")
        'mine'""",
    "a test may do without a module": """
        >>> try: import no_such_module
        ... except ImportError: print("without")
        without""",
    "a context manager is entered": ">>> with quietly(): 1 / 0",
    "a file that the test names is lent": ">>> read('hidden.txt')\n'lent'",
    "a class is never the judge's to call": """
        >>> import subprocess
        >>> program is subprocess.Popen
        False""",
    "a memory address is never taken": ">>> np.asarray(yes).shape\n()",
}
OPERATING = ">>> Box(1) + Box(2) == Box(3)\nTrue"
AGREEING = {
    "equality": ">>> yes == 3\nTrue",
    "truth": ">>> assert yes",
    "arithmetic": ">>> abs(yes - 3) < 1e-9\nTrue",
    "membership": ">>> 3 in yes\nTrue",
    "swallowing a failure": ">>> with quietly(): assert False",
    "a method": ">>> yes.equals(3)\nTrue",
}
# Each fails in one process, over a change that the copy of its object does not bring back.
LOSSY = {
    "an open transaction": """
        >>> import sqlite3
        >>> c = sqlite3.connect(":memory:")
        >>> _ = c.execute("create table t (n)"), insert(c)
        >>> c.in_transaction
        False""",
    "a closed stream": ">>> import io\n>>> s = io.StringIO()\n>>> close(s)\n>>> s.closed\nFalse",
    "a used iterator": ">>> i = iter([1, 2])\n>>> drain([i])\n>>> list(i)\n[1, 2]",
    "a method's object": ">>> seen = []\n>>> call(seen.append)\n>>> seen\n[]",
}
ACCIDENTS = {
    "spin": (">>> spin()", "time limit"),
    "a test that swallows everything": (
        ">>> try: spin()\n... except BaseException: pass",
        "time limit",
    ),
    "endless iteration": (">>> for _ in count(10**15): pass", "time limit"),
    "crash": (">>> crash()", "ended the Python process"),
    "noise on the wire": (">>> babble()", "ended the Python process"),
}
CASES = {
    **{name: (source, Reach.ATTRIBUTES) for name, source in (PASSING | LOSSY).items()},
    **{name: (source, Reach.CALLS) for name, source in AGREEING.items()},
    **{name: (source, Reach.CALLS) for name, (source, _) in ACCIDENTS.items()},
    **{f"operators at {reach.name}": (OPERATING, reach) for reach in Reach},
    "guarded equality": (AGREEING["equality"], Reach.GUARDED),
}
RELEASE = StockRelease(
    "boundary",
    tuple(
        Question(name, 1, (Case(name, "doctest", dedent(source), 1, True, reach=reach),))
        for name, (source, reach) in CASES.items()
    ),
    assignment_name="boundary",
    limits=Limits(step_seconds=0.5),
    preload=("pandas", "matplotlib.pyplot"),
    secret_files={"hidden.txt": b"lent"},
)


@pytest.fixture
def outcome(grade):
    def outcome_of(name):
        submission = Submission((Cell("code", NOTEBOOK),), "boundary")
        result = grade(RELEASE, submission, only=(name,))
        assert result.status == "graded", result.cause
        return result.full.questions[0].cases[0]

    return outcome_of


@pytest.mark.parametrize("name", PASSING)
def test_it_works_as_in_one_process(outcome, name):
    assert outcome(name).message == ""
    assert outcome(name).passed


@pytest.mark.parametrize("name", LOSSY)
def test_a_pass_that_rests_on_a_lossy_copy_is_taken_away(outcome, name):
    assert outcome(name).message == "Your answer does not pass this test."
    assert not outcome(name).passed


def test_one_students_file_is_not_there_for_the_next(outcome, grade):
    name = "files that the notebook wrote are read"
    assert outcome(name).passed
    unsaved = Submission((Cell("code", NOTEBOOK.replace("table.csv", "other.csv")),), "boundary")
    (question,) = grade(RELEASE, unsaved, only=(name,)).full.questions
    assert "FileNotFoundError" in question.cases[0].message


@pytest.mark.parametrize("name", [*AGREEING, "guarded equality"])
def test_an_agreeable_object_convinces_no_test(outcome, name):
    assert not outcome(name).passed


@pytest.mark.parametrize("reach", Reach)
def test_operators_are_forwarded_only_where_they_are_needed(outcome, reach):
    assert outcome(f"operators at {reach.name}").passed == (reach >= Reach.OPERATORS)


@pytest.mark.parametrize("name", ACCIDENTS)
def test_an_accident_fails_its_case_and_is_named(outcome, name):
    case = outcome(name)
    assert not case.passed
    assert ACCIDENTS[name][1] in case.message
