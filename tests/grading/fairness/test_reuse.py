"""A result is the same whether every statement is reused or each replay runs from the top."""

import math
import random

import pytest

from tests.helpers.classes import HOMEWORKS, master_of, mistakes_of
from tests.helpers.drafts import Draft, code

pytestmark = pytest.mark.slow

SCRATCH = [
    "import numpy as np\nnp.random.seed(5); np.random.rand(3)",
    "table = penguins; table.drop(index=table.index[:9], inplace=True)",
    "penguins.head().to_csv('few.csv')",
    "np.mean = np.median",
    "max = 3",
    "print(not_defined)",
]


@pytest.mark.parametrize("number", range(4))
@pytest.mark.parametrize("homework", HOMEWORKS)
def test_with_three_mistakes_and_a_scratch_cell(homework, number, released, grade, tmp_path):
    chance, release = random.Random(f"{homework} {number}"), released(homework)
    mistakes = chance.sample(mistakes_of(master_of(homework, tmp_path)), 3)
    draft = Draft.solved(release, {mistake["question"]: mistake["code"] for mistake in mistakes})
    draft = draft.above(chance.choice(release.autograded).name, code(chance.choice(SCRATCH)))
    from_the_top = grade(release, draft.submission, slow_seconds=math.inf)
    assert any(question.score < question.possible for question in from_the_top.full.questions)
    assert grade(release, draft.submission, slow_seconds=0) == from_the_top
