"""Over generated answers and tests, the judge says what plain Python says, or marks the case.

For a long run: python -m tests.grading.judge.test_differential FIRST_SEED LAST_SEED
"""

import doctest
import io
import random
import sys
import warnings
from collections import Counter
from contextlib import closing, redirect_stdout

import msgspec
import pytest

from pengrade.grading.processes.client import Lane, WarmProcess
from pengrade.grading.replay import Check, Replay, ReplayOutcome, Run
from pengrade.notebooks.cases import without_numpy_types
from pengrade.records import Case, Cell, MasterCell, ProvedRelease, Question, Reach

SUPPLIED = """
import collections, copy, dataclasses, random
import numpy as np
import pandas as pd
import scipy.sparse as sp
"""
CLASSES = """
Pair = collections.namedtuple("Pair", "first rest")
class Mine(list): pass
class Pile(list):
    def top(self): return self[-1]
@dataclasses.dataclass
class Box:
    items: object
    def __len__(self): return len(self.items)
    def __getitem__(self, index): return self.items[index]
    def __setitem__(self, index, value): self.items[index] = value
class Like(Box):
    def __eq__(self, other): return list(self.items) == list(other)
class Refusal(ValueError): pass
"""
# An answer does something to its argument, works out a value, and wraps that up.
EFFECTS = [
    *["pass"] * 6,
    *("x[0] = x[1]", "x[0][0] = 8", "x.append(x[0])", "x *= 2", "x.sort()", "x['new'] = 1"),
    *("kept.append(x)", "if kept: kept[0][0] = kept[0][1]\n        kept.append(x)"),
    *("np.random.rand()", "np.random.seed(1)", "random.random()", "if rng: rng.random()"),
    *("if each: each(x)", "if each: x = each(x)", "if each: each(x[0]); each(x[0])"),
    *("if len(x) > 2: raise Refusal('long')", "if len(x) > 2: raise KeyError(3)"),
]
VALUES = [
    *("x", "x", "x[:]", "x[::-1]", "x[1:]", "list(x)", "copy.copy(x)", "copy.deepcopy(x)"),
    *("[x[0]] * 2", "[copy.copy(x[0]) for _ in 'ab']", "[x, x]", "x[0]", "len(x)", "sorted(x)"),
    *("(own.append(len(x)), own)[1]", "(own.append(len(x)), list(own))[1]", "kept[0]", "None"),
    *("np.asarray(x)", "np.array(x)", "np.asarray(x).T", "np.ravel(x)", "np.asarray(x) * 1.0"),
]
WRAPPERS = [
    *["{}"] * 10,
    *("tuple({})", "Mine({})", "Pile({})", "Box({})", "Like({})", "Pair(1, {})", "iter({})"),
    *("(item for item in {})", "collections.deque({})", "dict(enumerate({}))", "pd.Series({})"),
    *("pd.DataFrame({})", "sp.csr_matrix({})", "np.float32({})", "lambda: {}", "map(str, {})"),
    *("collections.OrderedDict(enumerate({}))", "np.ma.array({})", "np.matrix({})", "set({})"),
]
ANSWER = """
def make():
    kept, own = [], []
    def f(x, rng=None, each=None):
        {}
        return {}
    return f
"""
# A test makes an input, calls the answer, takes a few steps and looks at one thing.
INPUTS = [
    *("[3, 1, 2]", "[3, 1, 2]", "[[3, 1], [2, 0]]", "[[3, 1], [2, 0]]", "[[3, 1]] * 2", "(3, 1)"),
    *("np.array([3, 1, 2])", "np.array([[3.0, 1], [2, 0]])", "np.array([[3, 1], [2, 0]]).T"),
    *("np.arange(6)[::2]", "{0: [3], 1: [1]}", "([3, 1], [2, 0])", "[np.arange(2), np.ones(2)]"),
    *("pd.Series([3, 1, 2])", "pd.DataFrame({0: [3, 1], 1: [2, 0]})", "collections.deque([3, 1])"),
]
CALLS = [
    *["out = f(x)"] * 3,
    "out = f(x, rng=rng)",
    "out = f(x, each=lambda item: seen.append(item) or item)",
    "out = f(x, each=seen.append)",
    "out = f(x, each=Counting())",
    "try: out = f(x)\nexcept ValueError as error: out = str(error)",
    "np.random.seed(2); random.seed(2); out = f(x)",
]
STEPS = [
    *("again = f(x)", "again = f(copy.deepcopy(x))", "again = f(out)", "again = f([5, 4])"),
    *("out[0] = out[1]", "out[0][0] = 9", "_ = out.append(7)", "x[0] = x[-1]", "x[0][0] = 9"),
    *("again = list(out)", "again = copy.deepcopy(out)", "again = copy.copy(out)", "out *= 2"),
]
LOOKS = [
    *("x", "x", "x", "seen", "len(out)", "list(out)", "out[0]", "again[0]", "list(again)"),
    *(
        "out is x",
        "out is again",
        "out[0] is x[0] and np.ndim(x[0]) > 0",
        "out[0] is out[1] and np.ndim(out[0]) > 0",
        "out is None",
    ),
    "type(x) is type(out) is np.ndarray and np.shares_memory(out, x)",
    *("np.array_equal(out, x)", "np.allclose(out, again)"),
    *("np.shape(out)", "out == x", "out != again", "out == [3, 1, 2]", "bool(out)", "3 in out"),
    *("not out", "out != [3, 1, 2]", "3 not in out", "out in [[3, 1, 2], 3]", "sum(out)"),
    *("type(out).__name__", "type(out) is list", "isinstance(out, (list, tuple))", "callable(out)"),
    *("isinstance(out, np.ndarray)", "isinstance(out, collections.abc.Sized)", "sp.issparse(out)"),
    *("isinstance(out, collections.abc.Hashable)", "isinstance(out, collections.abc.Sequence)"),
    *("hasattr(out, 'items')", "hasattr(out, '__len__')", "hasattr(out, '__add__')", "out.dtype"),
    *("rng.random()", "Counting.calls", "len({out, again})", "out + out"),
]
# A read-only array arrives as a copy that can be written to, which can only help a student.
LENIENT = object()
PREPARATION = [
    "f, rng, seen, again = make(), np.random.default_rng(0), [], None",
    "class Counting:\n    calls = []\n    def __call__(self, x): self.calls.append(1); return x",
]


def generated_answer(chance):
    value = chance.choice(WRAPPERS).format(chance.choice(VALUES))
    return CLASSES + ANSWER.format(chance.choice(EFFECTS), value)


def generated_test(chance):
    call = chance.choice(CALLS)
    looks = ["np.random.rand(), random.random()"] * 30 if "seed" in call else []
    steps = chance.choices(STEPS, k=chance.choice([0, 1, 1, 2]))
    start = PREPARATION if "Counting" in call else PREPARATION[:1]
    return [*start, f"x = {chance.choice(INPUTS)}", call, *steps, chance.choice(LOOKS + looks)]


def plainly(answer):
    """What a test prints in this very process, or None if it raises."""
    notebook = {"__name__": "__main__"}
    exec(SUPPLIED + answer, notebook)

    def output_of(test):
        names = dict(notebook)
        with redirect_stdout(io.StringIO()) as printed, warnings.catch_warnings(action="ignore"):
            try:
                for statement in test[:-1]:
                    exec(statement, names)
                exec(compile(test[-1], "test", "single"), names)
            except Exception as error:
                return LENIENT if "read-only" in str(error) else None
        return without_numpy_types(printed.getvalue())

    return output_of


def as_doctest(test, expected):
    statements = (statement.replace("\n", "\n... ") for statement in test)
    shown = [line or doctest.BLANKLINE_MARKER for line in expected.splitlines()]
    return "\n".join([*(f">>> {statement}" for statement in statements), *shown, ""])


def compare(warm, seed, answers=30, tests=120):
    """How often each thing happened, and an example of each disagreement."""
    chance = random.Random(seed)
    sources = [generated_answer(chance) for _ in range(answers)]
    oracles = [plainly(source) for source in sources]
    # Each test expects what one of the answers, its solution, gives.
    cases, programs, solutions = [], {}, {}
    while len(cases) < tests:
        test, solution = generated_test(chance), chance.randrange(answers)
        expected = oracles[solution](test)
        if isinstance(expected, str) and " at 0x" not in expected:
            name, reach = f"q - {len(cases)}", chance.choice(list(Reach)[:3])
            cases.append(Case(name, "doctest", as_doctest(test, expected), 1, True, reach=reach))
            programs[name], solutions[name] = (test, expected), solution
    release = ProvedRelease(
        "differential",
        (Question("q", len(cases), tuple(cases)),),
        cells=(MasterCell(Cell("code", SUPPLIED), "supplied"),),
    )
    outcomes = []
    with closing(Lane(warm, release, "required")) as lane:
        for source in sources:
            lane.send(Replay((Run(SUPPLIED + source, "student"), Check("q", tuple(programs)))))
            outcome = msgspec.msgpack.decode(lane.connection.recv_bytes(), type=ReplayOutcome)
            outcomes.append(outcome.cases[1])
    counts, faults = Counter(), []
    for name, (test, expected) in programs.items():
        # A release would have stopped at this test.
        if not outcomes[solutions[name]][name].passed:
            counts["not released"] += 1
            continue
        for source, oracle, found in zip(sources, oracles, outcomes, strict=True):
            output, case = oracle(test), found[name]
            truth = output == expected
            if output is LENIENT:
                counts["read-only"] += 1
            elif truth == case.passed and not case.passes_in_process:
                counts["passed" if truth else "failed"] += 1
            elif truth and case.passes_in_process:
                counts["marked"] += 1
            else:
                answer = source.partition("each=None):\n")[2].split("\n    return f")[0]
                faults.append(f"plainly {truth}: {answer.split()} {test[1:]} -> {expected!r}")
    return counts, faults


def warm_process():
    return WarmProcess(["pandas", "scipy.sparse"])


@pytest.mark.filterwarnings("ignore")
def test_the_verdict_is_plain_pythons_or_the_case_is_marked():
    with warm_process() as warm:
        counts, faults = compare(warm, seed=0, answers=16, tests=60)
    assert faults == []
    assert min(counts["passed"], counts["failed"]) > 20 * counts["marked"] > 0


if __name__ == "__main__":
    total = Counter()
    with warm_process() as warm:
        for seed in range(int(sys.argv[1]), int(sys.argv[2]) + 1):
            counts, faults = compare(warm, seed)
            total += counts + Counter(faults=len(faults))
            print(*(f"seed {seed}: {fault}\n" for fault in faults), sep="", end="", flush=True)
    print(dict(total))
