"""Limits scale from the solution, and a solution that passes its own is told where and which."""

import re

import pytest

from pengrade.grading.master_notebooks import solved_submission
from pengrade.records import Limits
from pengrade.release.prove import progress
from tests.helpers.masters import cell, question

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("warm_prover")]

# Neither touches what it asks for, so both are quick.
MAPS = "total = len(__import__('mmap').mmap(-1, {} * 2**20)) and 42"
WRITES = "total = open('big', 'wb').truncate({} * 2**20) and 42"
SLEEPS = "total = __import__('time').sleep({}) or 42"


def limits(text):
    return {"pengrade.toml": f"[limits]\n{text}"}


def score(grade, release, answer):
    (scored,) = grade(release, solved_submission(release, {"q1": answer})).full.questions
    return scored.score


def test_a_light_solution_keeps_the_default_limits(build):
    assert build(question()).release.limits == Limits()


@pytest.mark.parametrize(
    ("answer", "megabytes", "grown"),
    [(MAPS, 2500, Limits(memory_mb=8192)), (WRITES, 400, Limits(disk_mb=1024))],
)
def test_memory_and_disk_grow_to_fit_the_solution(build, grade, answer, megabytes, grown):
    release = build(question(solution=f"{answer.format(megabytes)} # SOLUTION")).release
    assert release.limits == grown
    assert score(grade, release, answer.format(2 * megabytes)) == 1
    assert score(grade, release, answer.format(6 * megabytes)) == 0


def test_a_slow_solution_is_released_with_progress_and_its_time_is_allowed(
    build, grade, monkeypatch, capsys
):
    monkeypatch.setattr(progress, "EVERY_SECONDS", 0.05)
    master = question(solution=f"{SLEEPS.format(0.5)} # SOLUTION")
    release = build(master, limits("step_seconds = 0.01")).release
    shown = r"hw\.ipynb: step 1 of 3, running the solution, cell 4 \(q1\) for \d+ s \(\d+ s in all"
    assert re.search(shown, capsys.readouterr().err)
    assert score(grade, release, SLEEPS.format(0.7)) == 1


@pytest.mark.parametrize(
    ("master", "number"),
    [
        (question(solution="while True: total = 42 # SOLUTION\ntotal = 42 # SOLUTION"), 4),
        (question(tests=["total", "while total: pass"]), 8),
        (cell("code", "n = 1\nwhile n: n = 2") + question(tests=["total + n"]), 1),
    ],
    ids=["an answer", "a test", "supplied code that a test reads"],
)
def test_an_endless_cell_is_named_with_the_limit(problems, master, number):
    found = problems(master, limits("step_seconds = 0.02\nsolution_seconds = 0.5"))
    assert list(found) == [number]
    assert "does not end within the limit of 0.5 s" in found[number]


@pytest.mark.parametrize(
    ("answer", "setting", "said"),
    [
        (f"{SLEEPS.format(0.7)}", "step_seconds = 0.01\nsolution_seconds = 0.3", "limit of 0.3 s"),
        (
            "total = len(bytes(300 * 2**20)) and 42",
            "memory_mb = 200",
            "memory than the limit of 200 MB",
        ),
        (WRITES.format(3), "disk_mb = 2", "more disk than the limit of 2 MB"),
    ],
    ids=["time", "memory", "disk"],
)
def test_a_chosen_limit_holds_and_the_fix_that_is_named_works(
    build, problems, answer, setting, said
):
    master = question(solution=f"{answer} # SOLUTION")
    text = problems(master, limits(setting))[4]
    assert said in text
    named = re.search(r"set `(.+?)` under", text)[1]
    assert build(master, limits("\n".join([*setting.split("\n")[:-1], named]))).release.autograded
