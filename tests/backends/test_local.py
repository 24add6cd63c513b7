import os
import tempfile
import time

import psutil
import pytest

from pengrade.backends.local import LocalGrader
from pengrade.errors import PengradeError
from pengrade.records import (
    Case,
    Cell,
    Job,
    Limits,
    MasterCell,
    ProvedRelease,
    Question,
    Submission,
)

COUNTER = b"calls = []"
TEST = """
def test(answer):
    import counter
    counter.calls.append(answer)
    assert counter.calls == [42], "That is not the answer."
"""


def release_of(solution="answer = 42", supplied="pass", **settings):
    case = Case("q - 1", "function", TEST, 1, False)
    return ProvedRelease(
        "tiny",
        (Question("q", 1, (case,), defines=("answer",), stand_in=(solution,)),),
        cells=(
            MasterCell(Cell("code", f"import counter\n{supplied}", "setup"), "supplied"),
            MasterCell(Cell("code", "answer = ...", "answer"), "answer", "q", solution),
        ),
        files={"counter.py": COUNTER},
        **settings,
    )


def job(release, code, key=""):
    return Job(key, Submission((release.cells[0].handout, Cell("code", code, "answer"))))


def scores(grader, jobs):
    return {key: r.cause or r.full.questions[0].score for key, r in grader.grade(jobs)}


def burn(seconds):
    start = "from time import process_time as now\nstart = now()\n"
    return f"{start}while now() < start + {seconds}: pass\n"


@pytest.fixture
def temporary_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path


def own_family(before):
    return [p for p in psutil.Process().children(recursive=True) if p not in before]


def test_the_judge_keeps_nothing_between_submissions():
    release = release_of()
    with LocalGrader(release, workers=2) as grader:
        jobs = [job(release, f"answer = {42 + n % 2}", str(n)) for n in range(8)]
        assert scores(grader, jobs) == {str(n): 1 - n % 2 for n in range(8)}


def test_jobs_are_drawn_only_as_they_are_needed():
    release, drawn = release_of(), []
    jobs = (drawn.append(n) or job(release, "answer = 42") for n in range(1000))
    with LocalGrader(release, workers=2) as grader:
        next(grader.grade(jobs))
    assert len(drawn) <= 4


def test_a_killed_lane_is_replaced_and_nothing_is_left(temporary_folder):
    release, before = release_of(), own_family([])
    with LocalGrader(release) as grader:
        assert scores(grader, [job(release, "answer = 42")]) == {"": 1}
        for process in own_family(before)[1:]:
            process.kill()
        assert scores(grader, [job(release, "answer = 42")]) == {"": 1}
    assert own_family(before) == []
    assert os.listdir(temporary_folder) == []


def test_the_folder_of_a_killed_warm_process_goes_with_the_next_run(temporary_folder):
    release, before = release_of(), own_family([])
    with LocalGrader(release) as grader:
        scores(grader, [job(release, "answer = 42")])
        family = own_family(before)
        family[0].kill()
        while any(p.is_running() and p.status() != psutil.STATUS_ZOMBIE for p in family):
            time.sleep(0.01)
        with pytest.raises(PengradeError, match="warm process has died"):
            scores(grader, [job(release, "answer = 42")])
    assert os.listdir(temporary_folder)
    with LocalGrader(release) as grader:
        scores(grader, [job(release, "answer = 42")])
    assert os.listdir(temporary_folder) == []


def test_a_machine_that_fails_the_solution_gives_no_zeros():
    release = release_of("import a_missing_library\nanswer = a_missing_library.answer")
    with LocalGrader(release) as grader:
        ((_, result),) = grader.grade([job(release, release.cells[1].solution)])
    assert (result.status, result.full.questions) == ("fault", ())
    assert "solution fails q on this machine (ModuleNotFoundError)" in result.cause


def test_the_limit_grows_with_the_solutions_time():
    limits = Limits(step_seconds=0.1, slowdown=8)
    release = release_of(burn(0.1) + "answer = 42", limits=limits)
    jobs = [job(release, burn(seconds) + "answer = 42", str(seconds)) for seconds in (0.4, 9)]
    with LocalGrader(release) as grader:
        assert scores(grader, jobs) == {"0.4": 1, "9": 0}


def test_code_without_a_seed_is_repeatable():
    release = release_of()
    code = (
        "import random, numpy as np\n"
        "fresh = np.random.default_rng()\n"
        "raise Exception(random.random(), np.random.rand(), fresh.random(), hash('a'))"
    )
    messages = set()
    for _ in range(2):
        with LocalGrader(release) as grader:
            ((_, result),) = grader.grade([job(release, code + "\nanswer = 1")])
        messages.add(result.full.errors[0].message)
    assert len(messages) == 1
    assert messages.pop().startswith("Exception: (0.")
