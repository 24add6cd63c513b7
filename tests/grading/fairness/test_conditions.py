"""A grade under a spent budget, a corrected release, another number of workers, or load."""

import random
import subprocess
import sys

import pytest
from msgspec.structs import replace

from pengrade.backends.local import LocalGrader
from pengrade.records import Job, Limits
from tests.helpers import lab as lab_master
from tests.helpers.drafts import code, earned, lost
from tests.helpers.masters import cell, write_master


def test_a_spent_budget_keeps_what_was_earned(lab, grade):
    limits = Limits(step_seconds=5, slowdown=0, submission_seconds=0.7)
    draft = lab.solved.prepend("choice_a", "for _ in range(10**12): pass")
    result = grade(replace(draft.release, limits=limits), draft.submission)
    assert earned(result) == lab.worth("units", "spread", "heavy", "order")
    assert "total running time" in result.full.notes[0]
    assert "total running time" in result.public.notes[0]


@pytest.mark.slow
def test_many_endless_cells_do_not_use_up_the_answers_time(lab, grade):
    limits = Limits(step_seconds=0.3, slowdown=0, submission_seconds=3)
    draft = lab.solved.above(2, *(code(f"while {n + 1}: pass") for n in range(50)))
    assert lost(grade(replace(draft.release, limits=limits), draft.submission)) == {}


@pytest.mark.slow
@pytest.mark.parametrize("ids", ["with ids", "without ids"])
def test_a_corrected_release_grades_the_earlier_handout(lab, released, grade, tmp_path, ids):
    """A cell is added, which shifts the numbered ids. A prompt, a cell and a test are mended."""
    master = "".join([*lab_master.PARTS[:2], cell("code", "UNIT = 1000"), *lab_master.PARTS[2:]])
    for old, new in [
        ("as a list or an array", "as an array"),
        ("masses / 1000", "masses / UNIT"),
        ("kilograms.mean()", "sum(kilograms) / len(kilograms)"),
        ("close(gap, 1.95)", "abs(float(gap) - 1.95) < 0.1"),
    ]:
        assert old in master
        master = master.replace(old, new)
    corrected = released(write_master(tmp_path, master, "corrected-lab", lab_master.FILES))
    begun = lab.solved.write("gap", "gap = 2").write("why", "Because.")
    for draft, expected in [
        (begun, {}),
        (begun.write("units", lab.wrong), {"units": 2}),
        (begun.write("choice_b", "answer = 3"), {"choice_b": 1}),
        (begun.unanswer("choice_a"), {"choice_a": 1}),
    ]:
        result = grade(corrected, (draft if ids == "with ids" else draft.without_ids()).submission)
        assert lost(result) == expected
        assert result.written[0].text == "Because."


@pytest.mark.slow
def test_results_are_identical_in_any_order_with_two_workers_under_load(homework, mark):
    solved, early = homework.solved, homework.early
    drafts = [
        solved,
        homework.blank,
        solved.write(early, homework.wrong),
        solved.write(early, homework.wrong).without_ids(),
        solved.prepend(early, "while True: pass"),
        solved.append(early, "import os; os._exit(0)"),
        solved.append(early, "import time; time.sleep(0.1); sum(range(2_000_000))"),
        solved.write(early, f"{homework.name} = np.random.default_rng().random(6)"),
        solved.write(early, f"{homework.name} = 0\nraise ValueError(list(set('abcdefgh')))"),
        solved.prepend(early, "np.mean = np.sqrt = None; open('left-behind', 'x')"),
    ]
    alone = {str(number): mark(draft) for number, draft in enumerate(drafts)}
    jobs = [Job(str(number), draft.submission) for number, draft in enumerate(drafts)]
    random.Random(0).shuffle(jobs)
    load = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(3)]
    try:
        with LocalGrader(solved.release, workers=2) as grader:
            assert dict(grader.grade(jobs)) == alone
    finally:
        for process in load:
            process.kill()
            process.wait()
