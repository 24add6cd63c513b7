import random
from itertools import pairwise

import pytest

from pengrade.web.similarity import similar_together

THEMES = [
    "body mass is in grams so its spread drowns every other feature",
    "scaling makes the model train faster and converge sooner",
    "outliers are removed which stops overfitting on noisy penguins",
]


@pytest.mark.parametrize(("count", "most_changes"), [(60, 2), (900, 6)])
def test_answers_on_one_theme_come_together(count, most_changes):
    chance = random.Random(0)
    themes = [chance.choice(THEMES) for _ in range(count)]
    order = similar_together([" ".join(chance.sample(each.split(), 7)) for each in themes])
    assert sorted(order) == list(range(count))
    assert sum(themes[a] != themes[b] for a, b in pairwise(order)) <= most_changes


@pytest.mark.parametrize("texts", [[], [""], ["?", "!"], ["same"] * 600])
def test_texts_with_nothing_to_compare_all_get_a_place(texts):
    assert sorted(similar_together(texts)) == list(range(len(texts)))
