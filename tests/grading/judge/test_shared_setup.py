"""The set-up runs once for the class, and each worker still starts as if it had run it itself."""

import math
from ast import literal_eval
from contextlib import ExitStack

import psutil
import pytest
from msgspec.structs import replace

from pengrade.backends.local import LocalGrader
from pengrade.grading.processes.client import WarmProcess
from pengrade.records import Job, Limits, Submission
from tests.helpers import toy
from tests.helpers.drafts import Draft, code

TOKEN = "import os\ntoken = os.urandom(8).hex()"
STATE = """import pathlib, random, numpy as np
pathlib.Path("made").mkdir()
pathlib.Path("made/lines").write_text("one\\ntwo\\nthree\\n")
lines = open("made/lines", "rb", buffering=0)
lines.readline()
os.chdir("made")
random.seed(3); random.random(); np.random.seed(4); np.random.default_rng().random()
shared = []"""
LOOK = """shared.append(1)
found = [lines.readline(), open("lines").read(), sorted(os.listdir()), shared]
found += [random.random(), np.random.rand(), np.random.default_rng().random()]
open("lines", "a").write("more"); open("new", "w").close()
raise ValueError(found)"""
UNFORKABLE = {
    "a thread": "import threading\nthreading.Timer(60, print).start()",
    "a child": "import subprocess\nchild = subprocess.Popen(['sleep', '60'])",
    "shared memory": "import mmap\npage = mmap.mmap(-1, 1)",
    "a file open for writing": "log = open('log', 'w')",
    "a pipe": "ends = os.pipe()",
    "an error": "1 / 0",
}


def release_with(*sources):
    setup = (toy.supplied(source, f"setup-{n}") for n, source in enumerate(sources))
    return replace(toy.RELEASE, cells=(*setup, *toy.RELEASE.cells))


def said(grader, draft, source, files=None, **options):
    submission = Submission(draft.at_end(code(source)).cells, files=files or {})
    ((_, result),) = grader.grade([Job("", submission, **options)])
    assert [question.score for question in result.full.questions] == [2, 2, 2]
    return result.full.errors[-1].message


@pytest.fixture(scope="module")
def lane():
    release = release_with(TOKEN, "helper = os.path.exists('helper.txt')", STATE)
    with LocalGrader(release) as grader:
        yield grader, Draft.solved(release)


def test_it_runs_once(lane):
    assert said(*lane, "raise ValueError(token)") == said(*lane, "raise ValueError(token) # 2")


def test_from_the_top_it_runs_each_time(lane):
    tokens = {said(*lane, "raise ValueError(token)", slow_seconds=math.inf) for _ in range(2)}
    assert len(tokens) == 2


def test_each_student_has_their_own_files_and_random_state(lane):
    expected = said(*lane, LOOK, slow_seconds=math.inf)
    assert "[b'two\\n', 'one\\ntwo\\nthree\\n', ['lines'], [1], 0.5442" in expected
    assert [said(*lane, LOOK) for _ in range(2)] == [expected] * 2


def test_an_edited_cell_is_run_as_the_student_has_it(lane):
    grader, solved = lane
    edited = solved.append(0, "token = 'mine'")
    assert said(grader, edited, "raise ValueError(token)") == "ValueError: mine"


def test_a_deleted_cell_is_not_run(lane):
    grader, solved = lane
    assert said(grader, solved.delete(1), "helper").startswith("NameError")


def test_a_file_of_the_students_counts_only_where_the_set_up_may_read_it(lane):
    assert said(*lane, "raise ValueError(helper)", {"helper.txt": b""}) == "ValueError: True"
    token = said(*lane, "raise ValueError(token)")
    assert said(*lane, "raise ValueError(token)", {"notes.txt": b""}) == token
    assert (
        said(*lane, "raise ValueError(open('../notes.txt').read())", {"notes.txt": b"x"})[-1] == "x"
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", UNFORKABLE)
def test_only_the_cells_above_what_a_fork_cannot_copy_are_shared(name):
    release = release_with(TOKEN, f"late = os.urandom(8).hex()\n{UNFORKABLE[name]}")
    with LocalGrader(release) as grader:
        source = "raise ValueError(f'{token} {late}')"
        first, second = (said(grader, Draft.solved(release), source).split() for _ in range(2))
    assert first[1] == second[1]
    assert first[2] != second[2]


ARRAYS = """import numpy as np, os
grid = np.arange(2.0**21)
kept = {"parts": (np.arange(2**20)[:5],)}
zeros = np.zeros(2**21)"""
WHERE = """def place(array):
    address = array.ctypes.data + array.nbytes // 2
    for line in open("/proc/self/maps"):
        start, end = (int(bound, 16) for bound in line.split()[0].split("-"))
        if start <= address < end:
            return line.split()[4], int(line.split()[2], 16) + address - start
raise ValueError([place(grid), place(kept["parts"][0].base), os.getppid()])"""
CHANGE = """before = grid.sum(), zeros.sum()
grid += 1; zeros[2**19] = 1; grid.resize(2**23, refcheck=False); grid[-1] = 1
held = [n for n in range(256) if "memfd" in os.path.realpath(f"/proc/self/fd/{n}")]
raise ValueError([*map(int, [*before, grid.sum(), zeros.sum()]), held])"""


def test_lanes_hold_large_arrays_once_and_each_student_changes_only_their_own():
    release = replace(release_with(ARRAYS), limits=Limits(disk_mb=1))
    solved, total = Draft.solved(release), 2**20 * (2**21 - 1)
    with WarmProcess(()) as warm, ExitStack() as stack:
        lanes = [stack.enter_context(LocalGrader(release, warm=warm)) for _ in range(2)]
        first, second = (literal_eval(said(lane, solved, WHERE)[12:]) for lane in lanes)
        assert first[2] != second[2]
        assert first[:2] == second[:2]
        assert "0" not in (first[0][0], first[1][0])
        for lane in (*lanes, lanes[0]):
            found = literal_eval(said(lane, solved, CHANGE)[12:])
            assert found == [total, 0, total + 2**21 + 1, 1, []]
        limit = "import resource\nraise ValueError(resource.getrlimit(resource.RLIMIT_FSIZE))"
        assert said(lanes[0], solved, limit) == f"ValueError: {(2**20, 2**20)}"


def test_a_snapshot_that_has_died_costs_no_grade():
    release = release_with(TOKEN)
    with LocalGrader(release) as grader:
        solved = Draft.solved(release)
        pid = int(said(grader, solved, "raise ValueError(os.getppid())").split()[1])
        (snapshot,) = (each for each in psutil.Process().children(True) if each.pid == pid)
        snapshot.kill()
        while snapshot.status() != psutil.STATUS_ZOMBIE:
            pass
        assert said(grader, solved, "raise ValueError(len(token))") == "ValueError: 16"


def test_a_slow_supplied_cell_is_shared_even_where_the_snapshot_is_no_use():
    release = release_with("import os", "token = os.urandom(8).hex()")
    with LocalGrader(release) as grader:
        solved, source = Draft.solved(release), "raise ValueError(token)"
        drafts = [solved.append(0, f"mine = {number}") for number in range(2)]
        assert len({said(grader, draft, source, slow_seconds=0) for draft in drafts}) == 1


def test_a_students_slow_statement_is_reused_for_their_repairs_alone(lane):
    grader, solved = lane
    draft = solved.write("a", "a = 0").append("b", "mine = os.urandom(8).hex()\nassert 0, mine")

    def errors():
        ((_, result),) = grader.grade([Job("", draft.submission, slow_seconds=0, explain=True)])
        steps = (step for replay in result.explanation.replays for step in replay.steps)
        return [error for step in steps for error in step.errors]

    first, second = errors(), errors()
    assert len(first) > 1
    assert len(set(first)) == 1
    assert set(first) != set(second)
