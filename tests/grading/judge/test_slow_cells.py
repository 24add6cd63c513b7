"""A slow statement's saved effect is used only where running it again would do the same."""

import sys

import pytest
from msgspec.structs import replace

from pengrade.grading.homework import Homework
from pengrade.grading.judge.slow_cells import ClassWork
from pengrade.grading.replay import Check, Run
from pengrade.records import Cell, MasterCell
from pengrade.sandbox.worker import inputs, understood
from pengrade.system.forks import computed_in_fork
from tests.helpers import toy
from tests.helpers.reuse import Notebooks, second_run

NP = "import numpy as np\n"
DATA = NP + "X = np.random.default_rng(0).normal(size=(30, 3)); y = X[:, 0] > 0\n"
FOREST = DATA + "from sklearn.ensemble import RandomForestClassifier as Forest\n"

# What runs first, the slow statement, what to look at, and what runs first the second time.
SPARED = {
    "a new model": (FOREST, "m = Forest(2).fit(X, y)", "m.predict_proba(X), np.random.rand()"),
    "a model fitted in place": (FOREST + "m = Forest(2)", "m.fit(X, y)", "m.predict(X), _ is m"),
    "a search": (
        FOREST + "from sklearn.model_selection import GridSearchCV\ngrid = {'max_depth': [1, 2]}",
        "search = GridSearchCV(Forest(2), grid, cv=2).fit(X, y)",
        "search.cv_results_['split0_test_score'], search.param_grid is grid",
    ),
    "a table": (
        DATA + "import pandas as pd\ntable = pd.DataFrame(X)",
        "means = table.groupby(y).mean()",
        "means",
    ),
    "a loop that appends": ("found = []", "for n in range(3): found.append(n)", "found, n"),
    "an attribute of an array": (DATA, "X.shape = (3, 30)", "X.shape"),
    "an unrelated name": ("a = 1; b = 1", "c = a + 1", "c, b", "a = 1; b = 2"),
    "unrelated draws": (
        NP + "a = 1",
        "b = a",
        "b, np.random.rand()",
        NP + "a = 1; np.random.rand()",
    ),
    "an object of the notebook's class": (
        "class Box:\n    def __init__(s, n): s.n = n\n    @property\n    def m(s): return 1",
        "box = Box(2)",
        "box.n, type(box) is Box",
    ),
    "NumPy's NaN": (NP + "box = []", "box.append(np.nan)", "np.nan in box"),
    "a helper module": (
        "open('aid.py', 'w').write('import logging, math\\nf = lambda: math.pi')\nimport aid",
        "a = aid.f()",
        "a",
    ),
    "a view": (DATA, "top = X[:2]", "top.fill(0), X[0]"),
    "a generator's state": (
        NP + "rng = np.random.default_rng(1)",
        "a = rng.random()",
        "rng.random()",
    ),
    "a generator with no seed": (
        NP,
        "a = np.random.default_rng().random()",
        "np.random.default_rng().random()",
    ),
    "a leftover that nothing reads": ("a = 1", "b, f = a, lambda: 1", "b"),
    "a model's own eval": ("class M:\n    def eval(self): return 1", "a = M().eval()", "a"),
}
RUN_AGAIN = {
    "a table that a grouping holds": (
        "import pandas as pd\nt = pd.DataFrame({'a': [1, 2]}); g = t.groupby('a')",
        "t['b'] = 1",
        "g['b'].sum()",
    ),
    "an input whose pickle hides a change": (
        "class C:\n    def __getstate__(self): return {}\nclass D(C): pass\nc = D()",
        "c.n = 1",
        "c.n",
    ),
    "a class's counter, through an object": (
        "class C:\n    n = 0\n    def f(self): type(self).n += 1\nc = C()",
        "c.f()",
        "c.n",
    ),
    "a NaN of its own": ("box = []", "box += [float('nan')] * 2", "box.count(box[0])"),
    "a set with a history": (
        "s = set(range(0, 4000, 8))",
        "for n in range(3960): s.discard(n)",
        "s",
    ),
    "a cache": (
        NP + "import functools\nf = functools.cache(lambda: np.random.rand())",
        "f()",
        "f()",
    ),
    "another library's state": (
        "import logging\ndef f(n): logging.getLogger('own').setLevel(n)\nf(1)",
        "f(2)",
        "logging.getLogger('own').level",
    ),
    "the same, through a module of the student's": (
        "open('log.py', 'w').write('import logging as g\\nf = lambda n: g.disable(n)')\n"
        "import log; log.f(1)",
        "log.f(0)",
        "log.g.root.manager.disable",
    ),
    "an option": (
        NP + "def f(n): np.set_printoptions(precision=n)\nf(2)",
        "f(8)",
        "np.ones(1) / 3",
    ),
    "another value": ("a = 1", "b = a", "b", "a = 2"),
    "another type": ("a = 1", "b = a", "b", "a = 1.0"),
    "another function": ("def f(): return 1", "b = f()", "b", "def f(): return 2"),
    "what a function reads": (
        "a = 1\ndef f(): return a",
        "b = f()",
        "b",
        "a = 1\ndef f(): return a\na = 2",
    ),
    "what a method reads": (
        "a = 1\nclass C:\n    def f(self): return [a for _ in 'x']\nc = C()",
        "b = c.f()",
        "b",
        "a = 2\nclass C:\n    def f(self): return [a for _ in 'x']\nc = C()",
    ),
    "a shadowed builtin": ("a = 1", "b = max(1, 2)", "b", "max = min"),
    "an array changed through an alias": (DATA, "b = X.sum()", "b", DATA + "Z = X; Z[0] = 9"),
    "other draws": (NP, "b = np.random.rand()", "b", NP + "np.random.rand()"),
    "a seed that changes nothing once": (
        NP + "def f(): np.random.seed(1)\nnp.random.seed(1)",
        "f()",
        "np.random.rand()",
        NP + "def f(): np.random.seed(1)",
    ),
    "a name in a string": (
        "import pandas as pd\nt = pd.DataFrame({'x': [1, 2]}); n = 0",
        "b = t.query('x > @n')",
        "b",
        "import pandas as pd\nt = pd.DataFrame({'x': [1, 2]}); n = 1",
    ),
    "eval": ("a1 = 1\ndef f(): return eval('a' + str(1))", "b = f()", "b"),
    "a global statement": ("n = 0\ndef f():\n    global n\n    n += 1", "f()", "n"),
    "an alias of what it changes": ("a = []; b = {'a': a}", "a.append(1)", "b"),
    "an alias that only the second run has": ("a = []; b = []", "a.append(1)", "b", "a = b = []"),
    "inputs that are one object": ("a = []; b = []", "c = a.append(1), len(b)", "c", "a = b = []"),
    "a part of another value": ("a = [[1], [2]]", "b = max(a)", "b.append(3), a"),
    "a default argument": ("def f(seen=[]): seen.append(1); return len(seen)", "f()", "f()"),
    "a class's counter": ("class C: n = 0", "C.n += 1", "C.n"),
    "a closure": ("def make(s): return lambda: s.append(1) or len(s)\nf = make([])", "f()", "f()"),
    "a generator": ("g = (n for n in range(3))", "a = next(g)", "next(g)"),
    "a function that is read": ("a = 1", "f = lambda: a", "f()"),
    "a name that it may not bind": ("a = 1; b = 1", "if not a: b = 0", "b", "a = 1; b = 2"),
    "a lossy pickle": (
        "class C:\n    def __init__(self): self.n = 1\n    def __getstate__(self): return {}",
        "c = C()",
        "c.n",
    ),
    "a file that it reads": (
        "from pathlib import Path\nPath('f').write_text('1')",
        "b = Path('f').read_text()",
        "b",
        "from pathlib import Path\nPath('f').write_text('2')",
    ),
    "a file that it writes": (
        "from pathlib import Path\nPath('f').unlink(True)",
        "Path('f').write_text('1')",
        "Path('f').read_text()",
    ),
    "a library's setting": (
        NP + "np.seterr(over='warn')\ndef f(): np.seterr(over='ignore')",
        "f()",
        "np.geterr(), np.seterr(over='warn')",
    ),
    "a module of the student's": (
        "import sys; open('own.py', 'w').write('seen = []'); sys.modules.pop('own', 0)\nimport own",
        "own.seen.append(1)",
        "own.seen",
    ),
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The judge's folder and the worker's are apart."""
    (tmp_path / "worker").mkdir()
    monkeypatch.setattr("pengrade.grading.judge.slow_cells.SAVED_FOLDER", tmp_path / "saved")
    # A pause to collect garbage must not decide what is saved.
    monkeypatch.setattr("pengrade.grading.judge.slow_cells._ALLOWANCE", 60)
    # Other tests leave threads and children in this process.
    monkeypatch.setattr(inputs, "require_alone", lambda: None)
    monkeypatch.chdir(tmp_path / "worker")
    monkeypatch.syspath_prepend(tmp_path / "worker")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", SPARED | RUN_AGAIN)
def test_the_second_run_is_as_from_the_top(name):
    spared, seen, from_the_top = second_run(*(SPARED | RUN_AGAIN)[name])
    assert seen == from_the_top
    assert spared == (name in SPARED)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("before", "statement", "look", "spared"),
    [
        ("import os", "if not os.fork(): os._exit(3)", "os.wait()[1]", False),
        (
            "import threading, time\ngo = threading.Event()\n"
            "waiter = threading.Thread(target=go.wait); waiter.start()",
            "time.sleep(0.01)",
            "go.set(), waiter.join()",
            False,
        ),
        (
            # Outside a worker, tqdm's own lock may start a process.
            "import threading, tqdm\ntqdm.tqdm.set_lock(threading.RLock())\nlist(tqdm.tqdm([1]))",
            "a = sum(tqdm.tqdm([1, 2]))",
            "a",
            True,
        ),
    ],
    ids=["a child", "a thread", "a progress bar"],
)
def test_a_statement_runs_again_beside_other_work(before, statement, look, spared, monkeypatch):
    monkeypatch.setattr(inputs, "require_alone", understood.require_alone)
    outcome = computed_in_fork(lambda: second_run(before, statement, look))
    assert outcome == (spared, outcome[2], outcome[2])


def test_a_patched_library_is_another_input():
    imports = MasterCell(Cell("code", "import math", "imports"), "supplied")
    notebooks = Notebooks(release=replace(toy.RELEASE, cells=(imports, *toy.RELEASE.cells)))
    assert notebooks.run("import math", "math.own = 1", "a = math.own")["a"] == 1
    assert notebooks.run("import math", "math.own = 2", "a = math.own", "del math.own")["a"] == 2


@pytest.mark.parametrize("patch", ["m = math; m.own = {}", "def f(m): m.own = {}\nf(math)"])
def test_so_is_one_that_is_patched_under_another_name(patch):
    notebooks = Notebooks()
    for value in (1, 2):
        steps = "import math", patch.format(value), "a = math.own", "del math.own"
        assert notebooks.run(*steps)["a"] == value


def test_a_statement_between_two_readings_of_a_clock_is_always_run():
    notebooks, slow = Notebooks(), "total = sum(range(9))"
    for _ in range(2):
        notebooks.run("from time import monotonic as t", "a = t()", slow, "b = t() - a")
    assert slow in notebooks.ran


def test_a_setting_made_under_another_name_is_another_input():
    notebooks, rename = Notebooks(), NP + "from numpy import set_printoptions as fmt"
    for digits, shown in [(1, "[0.3]"), (2, "[0.33]")]:
        steps = rename, f"fmt({digits})", "a = str(np.ones(1) / 3)", "fmt(8)"
        assert notebooks.run(*steps)["a"] == shown


def test_a_pinned_value_is_changed_where_it_is():
    notebooks, pinned = Notebooks(), Run("box.append(1)", "student", pins=(("box", "box"),))
    notebooks.run("box = []", pinned)
    notebooks.run("box = []", pinned)
    assert pinned.source in notebooks.ran


SLOW = "token = 1"
HIDDEN, PUBLIC = Check("a", ("a - 2",)), Check("a", ("a - 1",))
STAND_IN = Run("a = 11", "stand-in", question="a")


@pytest.mark.parametrize(
    ("saving", "using", "spared"),
    [
        ((HIDDEN, SLOW), (SLOW, PUBLIC), False),
        ((HIDDEN, SLOW), (SLOW, HIDDEN), True),
        ((PUBLIC, SLOW, HIDDEN), (SLOW, PUBLIC), True),
        ((STAND_IN, SLOW), (SLOW, HIDDEN), False),
        ((STAND_IN, SLOW), (SLOW, STAND_IN), False),
        ((STAND_IN, SLOW), (STAND_IN, SLOW), True),
    ],
)
def test_an_effect_goes_only_where_its_workers_secrets_may(saving, using, spared):
    notebooks = Notebooks()
    notebooks.run(*saving)
    notebooks.run(*using)
    assert (SLOW not in notebooks.ran) == spared


def test_secrets_are_followed_from_one_effect_to_the_next():
    notebooks = Notebooks()
    notebooks.run(HIDDEN, SLOW)
    notebooks.run(SLOW, "other = 2", HIDDEN)
    notebooks.run("other = 2", PUBLIC)
    assert notebooks.ran == ["other = 2"]


def test_a_worker_that_has_held_tests_saves_nothing():
    notebooks = Notebooks()
    notebooks.run(PUBLIC, SLOW, plain=True)
    notebooks.run(SLOW, HIDDEN)
    assert notebooks.ran == [SLOW]


SUPPLIED = Run(SLOW, "handout")


@pytest.mark.parametrize(
    ("saving", "files", "using", "spared"),
    [
        ((SUPPLIED,), {}, SUPPLIED, True),
        ((STAND_IN,), {}, STAND_IN, True),
        ((SUPPLIED,), {}, Run(SLOW, "student"), False),
        ((SUPPLIED,), {"own.py": b""}, SUPPLIED, False),
        (("mine = 1", SUPPLIED), {}, SUPPLIED, False),
        ((STAND_IN, SUPPLIED), {}, SUPPLIED, False),
    ],
)
def test_classmates_share_only_what_no_student_has_touched(saving, files, using, spared):
    shared = ClassWork(Homework(toy.RELEASE))
    Notebooks(shared).run(*saving, files=files)
    classmate = Notebooks(shared)
    classmate.run(using)
    assert (using.source not in classmate.ran) == spared


@pytest.mark.parametrize("is_first", [True, False])
def test_a_lanes_first_replay_saves_what_turns_out_to_be_slow(is_first):
    notebooks, cell = Notebooks(least_seconds=1e-9), Run(SLOW, "student", slot=2)
    if not is_first:
        notebooks.cells.note(cell, 0)
    notebooks.run(cell)
    notebooks.cells.note(cell, 1)
    notebooks.run(cell)
    assert notebooks.ran == ([] if is_first else [SLOW])


@pytest.mark.parametrize(("saving", "given"), [((HIDDEN, SLOW), True), ((SLOW, HIDDEN), False)])
def test_a_worker_is_known_to_have_had_an_effect_with_secrets(saving, given):
    notebooks = Notebooks()
    notebooks.run(*saving)
    notebooks.run(SLOW, HIDDEN)
    assert (notebooks.ran, notebooks.sparer.was_given_secrets) == ([], given)


@pytest.mark.parametrize(
    ("first", "patch"),
    [
        ("import json", "json.own = 1"),
        ("import json as other", "other.decoder.JSONDecoder.own = 1"),
        ("import json\ndef patch(module): module.own = 1", "patch(json)"),
        ("def patch():\n    import json\n    json.own = 1", "patch()"),
        ("import json", "setattr(json, 'own', 1)"),
    ],
)
def test_a_statement_that_patches_a_library_is_always_run(first, patch):
    notebooks = Notebooks()
    undo = "import json\nassert hasattr(json, 'own') or hasattr(json.JSONDecoder, 'own')\n"
    undo += "delattr(json if hasattr(json, 'own') else json.JSONDecoder, 'own')"
    for _ in range(2):
        notebooks.run(first, patch, undo, quick=[first, undo])
        assert patch in notebooks.ran
