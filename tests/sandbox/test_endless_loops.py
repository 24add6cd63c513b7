"""With so long a limit, a loop can only be stopped by being seen to repeat itself."""

import pytest
from msgspec.structs import replace

from pengrade.records import Limits
from tests.helpers.changes import RELEASE, SOLVED
from tests.helpers.drafts import code, lost, named

PATIENT = replace(RELEASE, limits=Limits(step_seconds=3600, slowdown=1, submission_seconds=20))
ENDLESS = {
    "no way out": "while True: pass",
    "a forgotten increment": """
        i = subtotal = 0
        found = []
        while i < len(sizes):
            subtotal += sizes[i]
            found.append(subtotal / 2)
            print(f"{subtotal} so far")
        """,
    "a k-means that compares with its start": """
        X = np.arange(20.0).reshape(10, 2)
        old, centers, steps = X[:2] + 0.1, X[:2], 0
        while not np.allclose(old, centers):
            labels = np.linalg.norm(X[:, None] - centers, axis=2).argmin(axis=1)
            centers = np.array([X[labels == j].mean(axis=0) for j in range(2)])
            steps += 1
        """,
    "a search that goes to and fro": """
        def other(side):
            while side > 1:
                side -= 2
            return 3 - side
        side = 0
        while side != 5:
            side = other(side)
        """,
    "a counter past its bound": "n = 0\nwhile n != len(sizes) - 0.5:\n    n = n + 2",
    "a list that outruns its counter": """
        n, found = 0, [1]
        while n < len(found):
            found.append(found[-1] + n**2)
            n += 1
            if n % 100 == 0:
                print(n, len(found))
            print("%d, " % n, "{}".format(n))
        """,
    "a list that is lengthened as it is read": "xs = [1]\nfor x in xs:\n    xs.append(x + 1)",
    "a count of rounds that is returned": """
        def settle(x):
            rounds = 0
            while True:
                moved = np.array([part / 2 for part in x]).round()
                rounds += 1
                if rounds > 2 and abs(moved - x).max() < 0:
                    return x, rounds
                x = moved
        settle(np.arange(9.0))
        """,
    "a history that is looked back on": """
        import itertools
        losses, x = [], 64
        for step in itertools.count():
            x //= 2
            losses.append(x)
            if step > 1 and len(losses) > 1 and abs(losses[-1] - losses[-2]) < 0:
                break
        """,
    "counts and sums that are kept in tables": """
        i, counts, again, sums = 0, {}, {}, np.zeros((3, 2))
        while i < len(sizes):
            if sizes[i] in counts:
                counts[sizes[i]] += 1
            else:
                counts[sizes[i]] = 1
            again[i] = again.get(i, 0) + 1
            sums[i, 0] += counts[sizes[i]] ** 2
        """,
    "a list that is extended": "xs = [0]\nwhile len(xs) > 0:\n    xs.extend(sizes)",
    "draws that decide nothing": """
        import random
        left, drawn, rng = 5, [], np.random.default_rng()
        while left > 0:
            drawn.append(np.random.randint(9) + random.random() + rng.normal())
        """,
}
# Each takes long enough to be looked at, and keeps its progress somewhere else.
_MANY = "MANY = 1_500_000\n"
SLOW = {
    "a counter": "n = 0\nwhile n < MANY:\n    n += 1",
    "a counter that turns back": "x, v = 1, MANY\nwhile x > 0:\n    x += v\n    v -= 1",
    "a counter that is set back": """
n = laps = 0
while laps < 2:
    n += 1
    if n == MANY:
        laps, n = laps + 1, 0""",
    "a remainder": "n = 1\nwhile n % MANY != 0:\n    n += 1",
    "a square": "n = 1\nwhile (n - MANY) * n < 0:\n    n += 1",
    "a chase": "a, b = 0, MANY\nwhile a < b:\n    a += 2\n    b += 1",
    "a list that fills": "xs = []\nwhile len(xs) < MANY:\n    xs.append(0)",
    "a list that stops growing": """
xs = [0]
for x in xs:
    if x < MANY:
        xs.append(x + 1)""",
    "a list that is left": """
xs = [0]
for x in xs:
    xs.append(x + 1)
    if x > MANY:
        break""",
    "a history": "xs = [0]\nwhile xs[-1] < MANY:\n    xs.append(xs[-1] + 1)",
    "a history of draws": """
import random
xs = [0]
while not xs[-1]:
    xs.append(random.random() < 1e-6)""",
    "a count": "import itertools\nfor n in itertools.count():\n    if n > MANY:\n        break",
    "a count in a table": "t = {0: 0}\nwhile t[0] < MANY:\n    t[0] += 1",
    "a list that is searched": "t = [0]\nwhile MANY not in t:\n    t[0] += 1",
    "a row of a table": "t = np.zeros((1, 1))\nrow = t[0]\nwhile row[0] < MANY:\n    t[0, 0] += 1",
    "a rare step": """
import random
n = 0
while n < 2:
    step = random.random() < 1e-6
    n += step""",
    "a global counter": "n = 0\ndone = lambda: n > MANY\nwhile not done():\n    n += 1",
    "a list through an alias": "a = b = []\nwhile len(b) < MANY:\n    a.append(0)",
    "an iterator": "it = iter([1] * 3 * MANY)\nwhile next(it, 0):\n    pass",
    "a generator": "it = (1 for _ in range(MANY))\nwhile next(it, 0):\n    pass",
    "an outer loop": "for _ in [0] * MANY:\n    n = 0\n    while n < 1:\n        n += 1",
    "a caller": "def f():\n    while True:\n        return\nfor _ in [0] * MANY:\n    f()",
    "an object": """
class Count:
    n = 0
    def more(self):
        self.n += 1
        return self.n < MANY
count = Count()
while count.more():
    pass""",
    "a kind of number": "class N(int): pass\nn = N(0)\nwhile n < MANY:\n    n = N(n + 1)",
    "the global generator": "np.random.seed(1)\nwhile np.random.rand() > 1e-6:\n    pass",
    "the clock": "from time import process_time as t\nend = t() + 0.3\nwhile t() < end:\n    pass",
    "an error": """
n, ones = 0, [1] * MANY
try:
    while True:
        n += ones[n]
except IndexError:
    pass""",
}


def test_a_loop_that_repeats_itself_in_a_test_is_stopped(grade):
    draft = SOLVED.write("half", "def half(n):\n    while n > 9:\n        n / 2\n    return n / 2")
    result = grade(PATIENT, draft.submission)
    assert lost(result) == {"half": 1}
    assert "time limit" in named(result.full, "half").cases[1].message


@pytest.mark.slow
@pytest.mark.parametrize("kind", ENDLESS)
def test_a_loop_that_repeats_itself_in_a_cell_costs_only_itself(grade, kind):
    result = grade(PATIENT, SOLVED.above("total", code(ENDLESS[kind])).submission)
    [error] = result.full.errors
    assert lost(result) == {} and "time limit" in error.message


@pytest.mark.slow
@pytest.mark.parametrize("kind", SLOW)
def test_a_loop_that_will_end_is_left_to_run(grade, kind):
    result = grade(PATIENT, SOLVED.above("total", code(_MANY + SLOW[kind])).submission)
    assert lost(result) == {} and result.full.errors == ()
