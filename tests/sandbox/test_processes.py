"""Shell lines and child processes: what works, what they cost, and that they end."""

import threading
from contextlib import suppress

import psutil
import pytest

from pengrade.backends.local import LocalGrader
from pengrade.grading.master_notebooks import solved_submission
from pengrade.records import Case, Cell, Job, Limits, Question, StockRelease, Submission
from tests.helpers.backends import eventually
from tests.helpers.masters import cell, config, question, write_master

RELEASE = StockRelease(
    "dummy",
    (Question("q", 1, (Case("q - 1", "doctest", ">>> answer\n42", 1, False),)),),
    limits=Limits(step_seconds=2, memory_mb=300),
    files={"data/given.txt": b"given\n"},
    preload=("joblib",),
)
IMPORTS = """import multiprocessing, os, subprocess, sys, time
def pid(_=None): return os.getpid()
def burn(seconds):
    while time.process_time() < seconds: pass
"""
GIVEN = "\nassert open({!r}).read() == 'given\\n'".format
URL = "https://example.invalid"

WORKING = {
    "a shell line": "name = 'copy'\n!cp data/given.txt {name}" + GIVEN("copy"),
    "its output": "out = !wc -l data/given.txt\nassert out == ['1 data/given.txt']",
    "printing": "import contextlib, io\nwith contextlib.redirect_stdout(io.StringIO()) as out:\n"
    "    !echo one; echo two >&2\nassert out.getvalue() == 'one\\ntwo\\n'",
    "its failure": "!exit 3\nassert _exit_code == 3",
    "the background": "!sleep 30 &",
    "Python": "!python -m zipfile -c d.zip data; python -m zipfile -e d.zip new"
    + GIVEN("new/data/given.txt"),
    "a cell of bash": "%%bash\nset -e\ntar czf a.tgz data; mkdir a; tar xzf a.tgz -C a\n"
    "cp -a a b; mv b a; touch c c; sed -i s/g/G/ a/b/data/*; grep Given <(sort a/b/data/*)",
    "a script": "!echo 'cp data/given.txt ran' >go; chmod +x go; ./go" + GIVEN("ran"),
    "magics": "%mkdir a\n%cd a\n%cp ../data/given.txt ." + GIVEN("given.txt"),
    "os.system": "assert os.system('exit 1') == 256",
    "a timeout": "try: subprocess.run(['sleep', '30'], timeout=0.01, stdout=sys.stdout)\n"
    "except subprocess.TimeoutExpired: pass",
    "a pool": "with multiprocessing.Pool(2) as pool: assert pid() not in pool.map(pid, range(4))",
    "a spawned pool": "with multiprocessing.get_context('spawn').Pool(1) as pool:\n"
    "    assert pool.apply(os.getpid) != pid()",
    "a pool of readers": "import numpy\n!echo 7 >n\n"
    "with multiprocessing.Pool(1) as pool: assert pool.map(numpy.loadtxt, ['n']) == [7]",
    "a program's pool": "subprocess.check_call(['python', '-c', "
    "'import multiprocessing as m; m.Pool(1).apply(print)'])",
    "an executor": "from concurrent.futures import ProcessPoolExecutor\n"
    "with ProcessPoolExecutor() as pool: assert pool.submit(pid).result() != pid()",
    "joblib": "import joblib, numpy\njobs = [joblib.delayed(pid)(numpy.ones(10**6))] * 4\n"
    "assert pid() not in joblib.Parallel(n_jobs=4)(jobs)",
    "a lock and a value": "total = multiprocessing.Value('i')\ndef add(_):\n"
    "    with total.get_lock(): total.value += 1\n"
    "with multiprocessing.Pool(2) as pool: pool.map(add, range(500))\nassert total.value == 500",
    "a manager": "def note(seen, n): seen[n] = 1\n"
    "with multiprocessing.Manager() as manager, multiprocessing.Pool(2) as pool:\n"
    "    seen = manager.dict()\n    pool.starmap(note, [(seen, 1), (seen, 2)])\n"
    "    assert seen.copy() == {1: 1, 2: 1}",
    "shared memory": "from multiprocessing.shared_memory import SharedMemory\n"
    "ours = SharedMemory('same', create=True, size=1)\n"
    "def mark(): theirs = SharedMemory('same'); theirs.buf[0] = 7\n"
    "child = multiprocessing.Process(target=mark); child.start(); child.join()\n"
    "assert ours.buf[0] == 7",
    "its entry in /proc": "import psutil, threadpoolctl\nassert psutil.Process().memory_info()\n"
    "assert threadpoolctl.threadpool_info() and os.read(os.open('/proc/self/cgroup', 0), 1)",
    "a program's entry in /proc": "subprocess.check_call(['python', '-c', "
    "'import psutil, threadpoolctl as t; psutil.Process().memory_info(); t.threadpool_info()'])",
    "a fork that runs on": "os.fork()",
    "forks that share their memory": "hoard = b'x' * 200 * 2**20\n"
    "with multiprocessing.Pool(8) as pool: pool.map(time.sleep, [0.2] * 8)",
    "a wait that is not sleep": "child = multiprocessing.Process(target=burn, args=[1.2])\n"
    "child.start(); child.join()",
    "installing": "!pip install nothing\nassert _exit_code == 0\n%pip install nothing\n"
    "%conda install nothing\nimport pip; pip.main(['install', 'nothing'])\n"
    "subprocess.check_call('sudo apt-get update && apt-get install nothing', shell=True)\n"
    "subprocess.check_call([sys.executable, '-m', 'pip', 'install', 'nothing'])",
    "a path from another computer": GIVEN("/content/drive/given.txt"),
    "wget": f"!wget -q {URL}/given.txt?raw=1" + GIVEN("given.txt"),
    "wget over a given file": f"!wget -O data/given.txt {URL}/7" + GIVEN("data/given.txt"),
    "curl over a given file": f"!curl -sL {URL}/7 > data/given.txt" + GIVEN("data/given.txt"),
    "curl to a new name": f"!curl -Lo new {URL}/given.txt" + GIVEN("new"),
    "a download that fails": f"!wget {URL}/other\nassert _exit_code and os.listdir() == ['data']",
}
TOO_SLOW = {
    "processes that run together": "with multiprocessing.Pool(4) as pool:\n"
    "    pool.map(burn, [0.9] * 4, chunksize=1)",
    "processes that have ended": "for _ in range(200): os.wait() if os.fork() else "
    "os._exit(burn(0.02) or 0)",
    "unawaited processes": "import signal; signal.signal(signal.SIGCHLD, signal.SIG_IGN)\n"
    "for _ in range(10):\n    reading, writing = os.pipe()\n"
    "    os.fork() or os._exit(burn(0.4) or 0)\n    os.close(writing); os.read(reading, 1)",
    "a child that sleeps": "!sleep 30",
}


def report_on(grade, code):
    cells = (Cell("code", IMPORTS), Cell("code", code), Cell("code", "answer = 42"))
    result = grade(RELEASE, Submission(cells))
    assert result.full.questions[0].score == 1
    return [error.message for error in result.full.errors]


@pytest.mark.parametrize("name", WORKING)
def test_this_works(grade, name):
    assert report_on(grade, WORKING[name]) == []


def test_shared_memory_does_not_outlive_its_replay(grade):
    code = "from multiprocessing.shared_memory import SharedMemory\nSharedMemory('kept', {}, 1)"
    assert report_on(grade, code.format(True)) == []
    assert report_on(grade, code.format(False))[0].startswith("FileNotFoundError")


@pytest.mark.parametrize("name", TOO_SLOW)
def test_time_is_counted_over_all_processes(grade, name):
    assert "time limit" in report_on(grade, TOO_SLOW[name])[0]


def test_a_crash_is_heard_though_a_child_lives_on(grade):
    (message,) = report_on(grade, "os._exit(1) if os.fork() else time.sleep(30)")
    assert "time limit" not in message


def test_children_end_even_if_every_process_of_the_grader_is_killed():
    before = set(psutil.Process().children(recursive=True))

    def ours():
        return [p for p in psutil.Process().children(recursive=True) if p not in before]

    def is_alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE

    def sleepers():
        with suppress(psutil.NoSuchProcess):
            return [process for process in ours() if process.name() == "sleep"]

    def grade_until_killed():
        with suppress(Exception), LocalGrader(RELEASE) as grader:
            cells = (Cell("code", "!setsid sleep 100 | cat\nanswer = 42"),)
            list(grader.grade([Job("", Submission(cells))]))

    grading = threading.Thread(target=grade_until_killed)
    grading.start()
    (sleeper,) = eventually(sleepers)
    graders = [process for process in sleeper.parents() if process in ours()][-2:]
    # Stopped first, so that neither can clean up after the other.
    for end in (psutil.Process.suspend, psutil.Process.kill):
        for process in graders:
            end(process)
    eventually(lambda: not is_alive(sleeper), seconds=30)
    grading.join()


SCRIPT_TEST = """
def test_script():
    import subprocess, sys
    done = subprocess.run([sys.executable, "twice.py"], input="21", text=True, capture_output=True)
    assert done.stdout == "42\\n"
    assert subprocess.check_output("wc -l < twice.py", shell=True) == b"1\\n"
test_script()
"""
MIDDLE_TEST = "def test_middle(middle):\n    assert middle([1, 9, 2]) == 2\ntest_middle(middle)"
WRITE = "open('twice.py', 'w').write('print({})\\n')"
MASTER = (
    config("files: [row.txt]\nautograder_files: [key.txt]\ntests: {ok_format: false}")
    + cell("code", "!python -m zipfile -c d.zip row.txt\n!python -m zipfile -e d.zip unpacked")
    + cell("code", "import numpy as np\nrow = open('unpacked/row.txt').read()")
    + question("script", WRITE.format("2 * int(input())") + " # SOLUTION", [SCRIPT_TEST])
    + question(
        "middle",
        "def middle(values):\n    return sorted(values)[len(row)] # SOLUTION",
        [MIDDLE_TEST],
        "by_hand: [numpy.median]",
    )
)
IN_A_POOL = """import multiprocessing
def one(values): return {}
def middle(values):
    with multiprocessing.Pool(2) as pool:
        return pool.map(one, [values])[0]"""


@pytest.mark.parametrize(
    ("answers", "scores"),
    [
        ({}, [1, 1]),
        ({"script": WRITE.format(41)}, [0, 1]),
        ({"script": WRITE.format('open("key.txt").read()')}, [0, 1]),
        ({"middle": IN_A_POOL.format("sorted(values)[1]")}, [1, 1]),
        ({"middle": IN_A_POOL.format("np.median(values)")}, [1, 0]),
        ({"script": f"import pickle; pickle.dumps(np.median); {WRITE.format(42)}"}, [1, 1]),
    ],
)
def test_a_masters_cells_and_tests_start_processes(grade, release, answers, scores):
    result = grade(release, solved_submission(release, answers))
    assert [question.score for question in result.full.questions] == scores


def test_a_pool_that_an_earlier_test_started_is_still_watched(grade, released, tmp_path):
    start = "def start():\n    return 1 # SOLUTION"
    middle = "def middle(values):\n    return sorted(values)[1] # SOLUTION"
    master = (
        config("tests: {ok_format: false}")
        + question("start", start, ["def test_it(start):\n    assert start()\ntest_it(start)"])
        + question("middle", middle, [MIDDLE_TEST], "by_hand: [numpy.median]")
    )
    release = released(write_master(tmp_path, master, "pools"))
    answers = {
        "start": "import multiprocessing, numpy\npools = []\ndef one(v): return numpy.median(v)\n"
        "def start():\n    pools.append(multiprocessing.Pool(1))\n    return 1",
        "middle": "def middle(values):\n    return pools[0].apply(one, [values])",
    }
    result = grade(release, solved_submission(release, answers))
    assert [question.score for question in result.full.questions] == [1, 0]


@pytest.fixture(scope="module")
def release(released, tmp_path_factory):
    files = {"row.txt": "x", "key.txt": "42"}
    return released(write_master(tmp_path_factory.mktemp("shell"), MASTER, "shell", files))
