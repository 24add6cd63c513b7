"""The KNN homeworks' solutions give the figures that students have seen in lectures."""

import sys
from pathlib import Path
from types import SimpleNamespace

import nbformat
import numpy as np
import pandas as pd
import pytest

ROOT = Path(__file__).parents[2]
KS = np.arange(1, 101)


def solution_of(homework):
    """What the master's imports and answer cells define."""
    names = {}
    master = nbformat.read(ROOT / "solutions" / homework / f"{homework}.ipynb", as_version=4)
    with pytest.MonkeyPatch.context() as patch:
        # The notebook imports its helper modules, which no answer uses.
        for module in ("checks", "figures"):
            patch.setitem(sys.modules, module, SimpleNamespace())
        for cell in master.cells:
            if cell.cell_type == "code" and (cell.id == "imports" or cell.id.endswith("-answer")):
                exec(cell.source, names)
    return SimpleNamespace(**names)


@pytest.fixture(scope="module")
def knn():
    return solution_of("hw02-knn")


@pytest.fixture(scope="module")
def penguins():
    return pd.read_csv(ROOT / "data" / "penguins.csv").dropna()


@pytest.fixture(scope="module")
def sets(knn, penguins):
    """The lecture's split of bill length and flipper length, each set as (X, y)."""
    X = penguins[["bill_length_mm", "flipper_length_mm"]].to_numpy()
    y = penguins["species"].to_numpy(dtype=str)
    train, val, test = knn.split_rows(y, 42)
    rows = {"train": train, "val": val, "test": test, "both": np.concatenate([train, val])}
    return SimpleNamespace(**{name: (X[part], y[part]) for name, part in rows.items()})


def number_right(knn, fitted, scored, k):
    X, y = scored
    return round(knn.accuracy(y, knn.knn_predict(*fitted, X, k)) * len(y))


def test_split_sizes(sets):
    assert [len(y) for _, y in (sets.train, sets.val, sets.test)] == [199, 67, 67]


def test_one_neighbour_is_perfect_on_its_own_rows_only(knn, sets):
    assert number_right(knn, sets.both, sets.both, 1) == 266
    assert number_right(knn, sets.both, sets.test, 1) == 64


def test_best_k_is_three_and_ties_with_nine(knn, sets):
    on_train, on_val = map(np.array, knn.accuracy_curves(*sets.train, *sets.val, KS))
    assert knn.choose_k(KS, on_val) == 3
    assert on_val.max() == pytest.approx(64 / 67)
    assert KS[on_val == on_val.max()].tolist() == [3, 9]
    assert on_train[2] == pytest.approx(192 / 199)


def test_knn_by_hand_has_the_same_best_values_of_k(knn, sets):
    right = np.array([number_right(knn, sets.train, sets.val, k) for k in KS])
    assert right.max() == 64
    assert KS[right == 64].tolist() == [3, 9]


def test_refitted_test_accuracy_scaled_or_not(knn, sets):
    (X_both, y_both), (X_test, y_test) = sets.both, sets.test
    assert number_right(knn, sets.both, sets.test, 3) == 65
    assert knn.compare_scaling(*sets.both, *sets.test, 3) == pytest.approx((65 / 67, 65 / 67))
    assert knn.fit_scaled_knn(X_both, y_both, 3).score(X_test, y_test) == pytest.approx(65 / 67)


def test_whole_procedure(knn, sets):
    found = knn.tune_and_test(*sets.train, *sets.val, *sets.test, KS[:25])
    assert found == pytest.approx((3, 65 / 67))


def test_a_hundred_neighbours_still_beat_guessing(knn, sets):
    assert number_right(knn, sets.both, sets.test, 100) == 55


def test_ties_keep_one_neighbour_regression_from_memorising(penguins):
    regression = solution_of("hw03-regression")
    y = penguins["body_mass_g"].to_numpy()

    def training_score(columns):
        X = penguins[columns].to_numpy()
        return regression.r_squared(y, regression.knn_regress(X, y, X, 1))

    best_possible = penguins.groupby("flipper_length_mm")["body_mass_g"].transform("mean")
    ceiling = regression.r_squared(y, best_possible.to_numpy())
    assert training_score(["flipper_length_mm"]) <= ceiling < 1
    assert training_score(["flipper_length_mm", "bill_length_mm", "bill_depth_mm"]) == 1
