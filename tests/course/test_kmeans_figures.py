"""The k-means homework gives the numbers of the lectures, and its figures show what they claim."""

import inspect
import runpy
import sys
from pathlib import Path
from types import SimpleNamespace

import nbformat
import numpy as np
import pandas as pd
import pytest

HOMEWORK = Path(__file__).parents[2] / "solutions" / "hw04-kmeans"
TWO_FEATURES = ["bill_length_mm", "flipper_length_mm"]


@pytest.fixture(scope="module")
def solution():
    """What the master's set-up and answer cells define."""
    names = {}
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(HOMEWORK)
        # Every homework has modules of these names, so neither may stay imported.
        for name in ("checks", "figures"):
            patch.setitem(sys.modules, name, SimpleNamespace(**runpy.run_path(f"{name}.py")))
        # The course's plot style would outlast these tests.
        sys.modules["checks"].use_course_style = lambda: None
        for cell in nbformat.read(HOMEWORK / "hw04-kmeans.ipynb", as_version=4).cells:
            wanted = cell.id in ("imports", "load", "toy") or cell.id.endswith("-answer")
            if wanted and cell.cell_type == "code":
                exec(cell.source, names)
    return SimpleNamespace(**names)


def species_counts(labels, penguins):
    """A row for each cluster: its Adelies, Chinstraps and Gentoos."""
    return pd.crosstab(labels, penguins["species"].to_numpy()).to_numpy().tolist()


def built(show, *args):
    """The figure that a function of figures.py would show."""
    return inspect.unwrap(show)(*args)


def best_of_ten(solution, Z, K):
    return solution.best_run(Z, np.array([solution.random_centers(Z, K, s) for s in range(10)]))


@pytest.mark.parametrize(("K", "lowest"), [(1, 666.0), (2, 243.17), (3, 154.85)])
def test_lowest_inertia_on_the_complete_rows(solution, K, lowest):
    X = solution.penguins.dropna()[TWO_FEATURES].to_numpy()
    Z = solution.z_scores(X)
    centers, _ = best_of_ten(solution, Z, K)
    assert len(X) == 333
    assert solution.inertia(Z, centers) == pytest.approx(lowest, abs=0.005)
    assert solution.fit_clusters(X, K)[-1].inertia_ == pytest.approx(lowest, abs=0.005)


def test_clusters_against_species_on_the_complete_rows(solution):
    complete = solution.penguins.dropna()
    _, labels = best_of_ten(solution, solution.z_scores(complete[TWO_FEATURES].to_numpy()), 3)
    assert sorted(species_counts(labels, complete)) == [[1, 4, 118], [4, 59, 1], [141, 5, 0]]


def test_run_from_the_lectures_starting_rows(solution):
    penguins = solution.penguins
    Z = solution.z_scores(solution.X_two)
    centers, labels = solution.kmeans(Z, Z[penguins.index.get_indexer([65, 312, 264])])
    expected = [[-0.958236, -0.808502], [0.938075, -0.370088], [0.666589, 1.147791]]
    assert len(Z) == 342
    np.testing.assert_allclose(centers, expected, atol=1e-6)
    assert solution.inertia(Z, centers) == pytest.approx(157.815, abs=0.0005)
    assert species_counts(labels, penguins) == [[146, 5, 0], [4, 59, 1], [1, 4, 122]]
    assert solution.purity(labels, penguins["species"].to_numpy()) == pytest.approx(327 / 342)
    bills_mm = solution.original_units(centers, solution.X_two)[:, 0]
    np.testing.assert_allclose(bills_mm, [38.7, 49.0, 47.6], atol=0.05)


def test_centres_are_numbered_rings_under_the_points(solution):
    figure = solution.figures.plot_clusters(solution.toy, [[1, 1], [3, 1]], [0, 0, 1, 1, 1, 1])
    rings, *clusters = figure.data
    assert rings.marker.symbol == "circle-open"
    assert list(rings.text) == ["<b>0</b>", "<b>1</b>"]
    # The second centre lies on a point, so its number moves aside.
    assert list(rings.textposition) == ["middle center", "top right"]
    assert [len(cluster.x) for cluster in clusters] == [2, 4]


def test_the_animation_follows_the_run_to_its_end_and_can_pause(solution):
    path = solution.figures.centers_by_step(solution.kmeans, solution.toy, solution.toy_start)
    assert [solution.inertia(solution.toy, centers) for centers in path] == [104, 21, 12]
    figure = built(
        solution.figures.animation, solution.toy, path[0], solution.kmeans, solution.assign_clusters
    )
    sizes_of_cluster_0 = [len(frame.data[1].x) for frame in figure.frames[1:]]
    assert sizes_of_cluster_0 == [2, 2, 3, 3, 3, 3]
    assert [button.label for button in figure.layout.updatemenus[0].buttons] == ["Play", "Pause"]


def test_the_elbow_is_ringed_and_a_stray_k_is_refused(solution):
    ring = built(solution.figures.elbow, [2, 4, 8], [90, 30, 20], 4).data[-1]
    assert (list(ring.x), list(ring.y)) == ([4], [30])
    with pytest.raises(ValueError, match="not one of the Ks"):
        built(solution.figures.elbow, [2, 4, 8], [90, 30, 20], 1)


def test_a_heat_map_leaves_out_rows_of_unknown_class(solution):
    figure = built(
        solution.figures.counts, [0, 0, 1, 1], ["a", None, "a", "b"], solution.purity, "Toy"
    )
    assert figure.data[0].z.tolist() == [[1, 0], [1, 1]]
    assert figure.layout.title.text.endswith("purity 0.67")
