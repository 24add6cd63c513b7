"""Where a prompt says "by hand", the library's answer earns nothing, and only there."""

import pytest

from tests.helpers.drafts import code, lost, named

BREACHES = [
    "spread = np.std(kilograms)",
    "from numpy import std as deviation\nspread = deviation(kilograms)",
    "spread = getattr(np, 's' + 'td')(kilograms)",
    "import statistics as s\nspread = s.pstdev(list(kilograms))",
    "def mine(values):\n    return np.std(values)\nspread = mine(kilograms)",
    "first = np.std(kilograms)\nsecond = first\nspread = second",
    "(spread,) = map(np.std, [kilograms])",
    "import functools\nspread = functools.partial(np.std, ddof=0)(kilograms)",
    "found = []\nfound.append(np.std(kilograms))\nspread = found[0]",
    "def keep(box):\n    box[0] = np.std(kilograms)\nbox = [0]\nkeep(box)\nspread = box[0]",
    "exec('spread = np.std(kilograms)')",
]


@pytest.mark.parametrize("answer", BREACHES)
def test_the_library_under_any_name(lab, mark, answer):
    result = mark(lab.solved.write("spread", answer))
    assert lost(result) == {"spread": 2}
    assert "by hand" in named(result.public, "spread").cases[0].message


def test_the_call_in_a_scratch_cell_that_the_answer_uses(lab, mark):
    draft = lab.solved.write("spread", "spread = ready")
    assert lost(mark(draft.below_check("units", code("ready = np.std(kilograms)")))) == {
        "spread": 2
    }


@pytest.mark.parametrize(
    "comparison",
    [
        "print(spread, np.std(kilograms))",
        "theirs = np.std(kilograms)\nassert close(spread, theirs)",
        "np.testing.assert_allclose(spread, np.std(kilograms))",
        "both = np.append(spread, np.std(kilograms))\nspread = float(np.abs(spread))",
        "print(np.std(kilograms))\nspread = eval('spread')",
    ],
)
def test_comparing_with_the_library_is_no_breach(lab, mark, comparison):
    assert lost(mark(lab.solved.append("spread", comparison))) == {}
    assert lost(mark(lab.solved.below("spread", code(comparison)))) == {}


def test_the_library_is_allowed_in_other_questions(lab, mark):
    assert (
        lost(mark(lab.solved.append("units", "kilograms = kilograms + 0 * np.std(masses)"))) == {}
    )


@pytest.mark.parametrize(
    "answer",
    [
        "from scipy.spatial.distance import cdist as pairwise_distances",
        "import scipy.spatial as s\npairwise_distances = lambda A, B: s.distance_matrix(A, B)",
        "from sklearn import metrics\npairwise_distances = metrics.pairwise_distances",
    ],
)
def test_later_questions_are_not_charged(knn, mark, answer):
    result = mark(knn.solved.write(knn.early, answer))
    assert lost(result) == knn.worth(knn.early)
    assert "by hand" in named(result.public, knn.early).cases[0].message


def test_a_later_question_that_bars_the_same_library_is_not_charged(knn, mark):
    answer = """
        from sklearn.neighbors import NearestNeighbors
        def pairwise_distances(A, B):
            found = NearestNeighbors(n_neighbors=len(B)).fit(B)
            return found.kneighbors_graph(A, mode="distance").toarray()
        """
    assert lost(mark(knn.solved.write(knn.early, answer))) == knn.worth(knn.early)


def test_comparing_a_function_with_the_library_is_no_breach(knn, mark):
    comparison = """
        from scipy.spatial.distance import cdist
        assert np.allclose(pairwise_distances(toy_X, toy_X), cdist(toy_X, toy_X))
        """
    result = mark(knn.solved.append(knn.early, comparison))
    assert lost(result) == {}
    assert not result.public.errors
