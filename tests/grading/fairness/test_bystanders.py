"""What a scratch cell leaves running can bring down a test of a blameless answer."""

import pytest
from msgspec.structs import replace

from pengrade.backends.local import LocalGrader
from pengrade.records import Case, Cell, Job, Question, Submission
from tests.helpers.attempts import RELEASE

pytestmark = pytest.mark.slow

# The forks take their memory while the test waits for the answer.
HOGS = """import os, time
for _ in range(4):
    if not os.fork():
        time.sleep(0.3)
        hoard = b"x" * 100 * 2**20
        time.sleep(30)
"""
ANSWER = """def answer():
    import time
    time.sleep(1.5)
    return {}
"""


@pytest.mark.parametrize(("value", "score"), [(42, 1), (41, 0)])
def test_a_scratch_cells_processes_cost_no_answer_its_points(value, score):
    case = Case("q - 1", "doctest", ">>> answer()\n42", 1, False)
    cells = (Cell("code", HOGS), Cell("code", ANSWER.format(value)))
    with LocalGrader(replace(RELEASE, questions=(Question("q", 1, (case,)),))) as grader:
        ((_, result),) = grader.grade([Job("student", Submission(cells))])
    assert result.full.questions[0].score == score
