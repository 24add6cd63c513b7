"""The pictures of Homework 3. Keep this file beside the notebook, unchanged.

Each function draws the numbers that it is given. There are no answers in here, and you need not
read it.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec

import checks
import numpy as np
import pandas as pd
import plotly.graph_objects as go
from IPython.display import SVG
from numpy.typing import ArrayLike
from plotly.subplots import make_subplots

BLUE, ORANGE, RED = checks.PALETTE[0], checks.PALETTE[1], checks.PALETTE[5]
GREY, PALE_GREY, PALE_BLUE = "#8C8C8C", "#DDDDDD", "#BFDCEC"
SHADE = "rgba(140, 140, 140, 0.2)"
FLIPPER, MASS = checks.LABELS["flipper_length_mm"], checks.LABELS["body_mass_g"]
MASS_RANGE = [2500, 6500]

TRAINING = {"color": BLUE, "symbol": "circle"}
VALIDATION = {"color": ORANGE, "symbol": "diamond"}
BYSTANDER = {"color": GREY, "symbol": "circle-open"}
NEW_PENGUIN = {"color": RED, "symbol": "star", "size": 17}

Inputs = ParamSpec("Inputs")


def _shown(build: Callable[Inputs, go.Figure]) -> Callable[Inputs, None]:
    """Show the figure, so that the notebook's cell is a single call."""

    @checks.when_watched
    @wraps(build)
    def show(*args: Inputs.args, **kwargs: Inputs.kwargs) -> None:
        build(*args, **kwargs).show()

    return show


# --- Parts 1 and 2: the toy ---


@_shown
def toy(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> go.Figure:
    """The weighed penguins, and where the new one's flipper falls among theirs."""
    figure = _panels("How heavy is the new penguin?", FLIPPER, MASS, height=380)
    labels = [f"row {row}<br>{mass} g" for row, mass in enumerate(y)]
    _dots(figure, 1, X[:, 0], y, "weighed", TRAINING | {"size": 12})
    figure.update_traces(mode="markers+text", text=labels, textposition="top center")
    figure.add_vline(
        X_new[0, 0],
        line={"dash": "dot", "color": RED},
        annotation={"text": f"new penguin, {X_new[0, 0]:.0f} mm"},
        annotation_position="bottom right",
    )
    return figure.update_layout(showlegend=False, yaxis_range=[3000, 6300])


@_shown
def toy_predictions(
    X: np.ndarray,
    y: np.ndarray,
    X_new: np.ndarray,
    neighbours: Mapping[int, ArrayLike],
    predictions: Mapping[int, ArrayLike],
) -> go.Figure:
    """A panel for each k, which joins the new penguin's prediction to the rows behind it."""
    masses = {k: _numbers(found).item() for k, found in predictions.items()}
    titles = [f"k = {k}: {mass:.0f} g" for k, mass in masses.items()]
    figure = _panels("Your predictions for the new penguin", FLIPPER, MASS, titles, height=400)
    for panel, (k, mass) in enumerate(masses.items(), start=1):
        near = np.isin(range(len(y)), _numbers(neighbours[k]))
        spokes = [((X_new[0, 0], mass), end) for end in zip(X[near, 0], y[near], strict=True)]
        _segments(figure, panel, spokes, GREY)
        _dots(figure, panel, X[near, 0], y[near], "neighbour", TRAINING | {"size": 11})
        _dots(figure, panel, X[~near, 0], y[~near], "other row", BYSTANDER | {"size": 11})
        _dots(figure, panel, X_new[:, 0], [mass], "prediction", NEW_PENGUIN)
    return figure


@_shown
def errors(y: np.ndarray, predictions: Mapping[str, np.ndarray]) -> go.Figure:
    """A panel for each set of predictions, with each penguin's error as a labelled line."""
    title = "An error is the true value minus the prediction"
    figure = _panels(title, "Row of the toy", MASS, list(predictions), height=420)
    rows = range(len(y))
    dash = {"symbol": "line-ew", "size": 20, "line": {"color": GREY, "width": 3}}
    for panel, predicted in enumerate(predictions.values(), start=1):
        _segments(figure, panel, [((i, y[i]), (i, predicted[i])) for i in rows], RED)
        _dots(figure, panel, rows, y, "true mass", TRAINING | {"size": 10})
        _dots(figure, panel, rows, predicted, "prediction", dash)
        for row, error in enumerate(y - predicted):
            label = {"text": f"{error:+.0f}", "font_color": RED, "showarrow": False}
            beyond = 16 * np.sign(error)
            figure.add_annotation(x=row, y=y[row], yshift=beyond, row=1, col=panel, **label)
    return figure.update_xaxes(dtick=1).update_yaxes(range=[2900, 6000])


# --- Parts 3 and 4: overfitting and underfitting ---


def measurements() -> SVG:
    """Where on a penguin each measurement is taken."""
    return SVG(filename=str(Path(__file__).with_name("measurements.svg")))


@_shown
def fitted_curves(
    x: np.ndarray, y: np.ndarray, curves: Mapping[int, Sequence[ArrayLike]]
) -> go.Figure:
    """A panel for each k, with its `(grid, predictions)` over the training penguins."""
    titles = [f"k = {k}" for k in curves]
    figure = _panels("Body mass from flipper length alone", FLIPPER, MASS, titles, height=460)
    for panel, (grid, predictions) in enumerate(curves.values(), start=1):
        _dots(figure, panel, x, y, "training penguin", BYSTANDER | {"size": 5})
        _line(figure, panel, grid, predictions, "prediction", {"color": BLUE, "width": 2.5})
    return figure


@_shown
def neighbours_by_scale(
    X: np.ndarray, X_new: np.ndarray, neighbours: Mapping[str, ArrayLike]
) -> go.Figure:
    """Flipper length against bill depth, with a panel for each way of finding the neighbours."""
    depth = checks.LABELS["bill_depth_mm"]
    figure = _panels("Who counts as near?", FLIPPER, depth, list(neighbours), height=440)
    for panel, rows in enumerate(neighbours.values(), start=1):
        near = np.isin(range(len(X)), _numbers(rows))
        _dots(figure, panel, X[~near, 0], X[~near, 1], "other row", BYSTANDER | {"size": 5})
        _dots(figure, panel, X[near, 0], X[near, 1], "neighbour", TRAINING | {"size": 9})
        _dots(figure, panel, X_new[:, 0], X_new[:, 1], "new penguin", NEW_PENGUIN)
    return figure


@_shown
def seen_and_unseen(
    y_train: np.ndarray,
    y_val: np.ndarray,
    predictions: Mapping[int, Sequence[ArrayLike]],
    rmse: Callable[[np.ndarray, np.ndarray], float],
) -> go.Figure:
    """A column for each k, with its predictions for the training and the validation penguins."""
    sets = [("training", y_train, TRAINING), ("validation", y_val, VALIDATION)]
    titles = [
        f"k = {k}, {name}<br><b>RMSE {rmse(measured, _numbers(pair[row])):.0f} g</b>"
        for row, (name, measured, _) in enumerate(sets)
        for k, pair in predictions.items()
    ]
    title = "The nearer to the dotted line, the better the prediction"
    figure = _panels(title, "Measured mass (g)", "Predicted mass (g)", titles, rows=2, height=660)
    for column, pair in enumerate(predictions.values(), start=1):
        for row, ((name, measured, look), predicted) in enumerate(zip(sets, pair, strict=True)):
            panel = column + row * len(predictions)
            _diagonal(figure, panel)
            _dots(figure, panel, measured, predicted, name, look | {"size": 6, "opacity": 0.8})
    figure.update_xaxes(range=MASS_RANGE).update_yaxes(range=MASS_RANGE)
    return figure.update_layout(showlegend=False, margin_t=105)


@_shown
def scores_by_k(ks: np.ndarray, on_train: ArrayLike, on_val: ArrayLike) -> go.Figure:
    """Both scores for every k, and again without the largest two, which squash the rest."""
    titles = ["Every k", f"A closer look, up to k = {ks[-3]}"]
    figure = _panels("Body mass from three standardised lengths", "", "R²", titles, height=450)
    figure.update_yaxes(matches=None, showticklabels=True)
    figure.update_layout(xaxis_domain=[0, 0.46], xaxis2_domain=[0.54, 1])
    for panel, shown in enumerate([slice(None), slice(-2)], start=1):
        for name, scores, look in [
            ("training", on_train, TRAINING),
            ("validation", on_val, VALIDATION),
        ]:
            _joined_dots(figure, panel, ks[shown], _numbers(scores)[shown], name, look)
    figure.update_traces(fill="tonexty", fillcolor=SHADE, selector={"name": "validation"})
    return _k_axis(figure, ks)


# --- Part 5: cross-validation ---


@_shown
def rounds(n_folds: int) -> go.Figure:
    """Which fold each round of cross-validation scores, and which it fits to."""
    numbers = range(1, n_folds + 1)
    jobs = np.column_stack([np.eye(n_folds, dtype=int) + 1, np.zeros(n_folds, dtype=int)])
    table = go.Heatmap(
        x=[*(f"Fold {number}" for number in numbers), "Test set"],
        y=[f"Round {number}" for number in numbers],
        z=jobs,
        text=np.array(["not used", "fit", "<b>score</b>"])[jobs],
        texttemplate="%{text}",
        textfont={"color": "black"},
        colorscale=[PALE_GREY, PALE_BLUE, ORANGE],
        showscale=False,
        hoverinfo="skip",
        xgap=4,
        ygap=4,
    )
    bare = {"showline": False, "showgrid": False, "ticks": ""}
    figure = _panels("Each fold has one turn at being held out", "", "", height=310)
    return figure.add_trace(table).update_xaxes(bare).update_yaxes(bare, autorange="reversed")


@_shown
def folds(row_numbers: Sequence[ArrayLike]) -> go.Figure:
    """A line of squares for each fold, at the numbers of its rows."""
    figure = _panels("Your folds: each column should have one square", "Row number", "", height=300)
    square = {"color": ORANGE, "symbol": "square", "size": 14}
    for number, rows in enumerate(map(_numbers, row_numbers), start=1):
        name = f"Fold {number} ({len(rows)} rows)"
        figure.add_scatter(x=rows, y=[name] * len(rows), mode="markers", marker=square, name="")
    figure.update_xaxes(tickvals=np.concatenate(row_numbers)).update_yaxes(autorange="reversed")
    return figure.update_layout(showlegend=False)


@_shown
def fold_scores(scores: Mapping[int, ArrayLike]) -> go.Figure:
    """Each fold's score for each k, and their mean."""
    ks, table = np.array(list(scores)), np.array([_numbers(row) for row in scores.values()])
    figure = _panels("One model, scored on five folds", "", "Held-out R²", height=440)
    for fold in table.T:
        _line(figure, 1, ks, fold, "one fold", {"color": GREY, "width": 1})
    _joined_dots(figure, 1, ks, table.mean(axis=1), "mean of the folds", TRAINING)
    best_ks, best_scores = ks[table.argmax(axis=0)], table.max(axis=0)
    _dots(figure, 1, best_ks, best_scores, "a fold's best k", VALIDATION | {"size": 10})
    return _k_axis(figure, ks)


# --- Part 6: choosing a model ---


@_shown
def comparison(results: pd.DataFrame) -> go.Figure:
    """Question 13's table, as a line for each set of features, unscaled and standardised."""
    title, titles = f"{len(results)} models, cross-validated", ["Unscaled", "Standardised"]
    figure = _panels(title, "", "Mean held-out R²", titles, height=480)
    looks = zip(checks.PALETTE, ["circle", "square", "diamond", "x"], strict=False)
    by_features = results.sort_values("k").groupby("features", observed=True)
    for (name, table), (color, symbol) in zip(by_features, looks, strict=True):
        for panel, scale in enumerate([False, True], start=1):
            rows, look = table[table["scale"] == scale], {"color": color, "symbol": symbol}
            _joined_dots(figure, panel, rows["k"], rows["mean_r2"], str(name), look)
    return _k_axis(figure, np.unique(results["k"]))


@_shown
def final_predictions(penguins: pd.DataFrame, predictions: ArrayLike, error: float) -> go.Figure:
    """Predicted against measured mass, with a band that reaches `error` to each side of perfect."""
    title = "The test penguins"
    figure = _panels(title, "Measured mass (g)", "Predicted mass (g)", height=540)
    ends = np.array(MASS_RANGE)
    figure.add_scatter(
        x=[*ends, *ends[::-1]],
        y=[*(ends - error), *(ends[::-1] + error)],
        name="within one RMSE",
        mode="none",
        fill="toself",
        fillcolor=SHADE,
    )
    _diagonal(figure, 1)
    for species, color in checks.SPECIES_COLORS.items():
        rows = (penguins["species"] == species).to_numpy()
        look = {"color": color, "symbol": checks.SPECIES_SYMBOLS[species], "size": 8}
        _dots(figure, 1, penguins["body_mass_g"][rows], _numbers(predictions)[rows], species, look)
    return figure.update_layout(xaxis_range=MASS_RANGE, yaxis_range=MASS_RANGE, width=640)


# --- Building blocks ---


def _numbers(values: ArrayLike) -> np.ndarray:
    # An unanswered question gives None, which NumPy would quietly turn into NaN.
    checks.answered(values)
    return np.asarray(values, dtype=float)


def _panels(
    title: str,
    x_title: str,
    y_title: str,
    titles: Sequence[str] = (),
    *,
    height: int,
    rows: int = 1,
) -> go.Figure:
    """Empty panels that share a y axis, numbered from 1 in reading order."""
    figure = make_subplots(
        rows=rows,
        cols=max(len(titles) // rows, 1),
        subplot_titles=titles,
        shared_yaxes=True,
        horizontal_spacing=0.03,
        vertical_spacing=0.18,
    )
    figure.update_xaxes(title=x_title, row=rows).update_yaxes(title=y_title, col=1)
    figure.update_xaxes(title_standoff=8).update_yaxes(title_standoff=10)
    return figure.update_annotations(font_size=14).update_layout(
        title=title,
        height=height,
        margin={"t": 85 if titles else 55, "r": 20, "b": 20},
        legend={"orientation": "h", "yref": "container", "y": 0.01, "traceorder": "normal"},
    )


def _add(figure: go.Figure, panel: int, x: ArrayLike, y: ArrayLike, name: str, **look: Any) -> None:
    """Add a trace to a panel. Traces of one name share one entry in the legend."""
    is_new = bool(name) and all(trace.name != name for trace in figure.data)
    figure.add_scatter(
        x=_numbers(x),
        y=_numbers(y),
        xaxis=f"x{panel}",
        yaxis=f"y{panel}",
        name=name,
        legendgroup=name,
        showlegend=is_new,
        **look,
    )


def _dots(
    figure: go.Figure, panel: int, x: ArrayLike, y: ArrayLike, name: str, look: Mapping[str, Any]
) -> None:
    _add(figure, panel, x, y, name, mode="markers", marker=look)


def _line(
    figure: go.Figure, panel: int, x: ArrayLike, y: ArrayLike, name: str, look: Mapping[str, Any]
) -> None:
    _add(figure, panel, x, y, name, mode="lines", line=look)


def _joined_dots(
    figure: go.Figure, panel: int, x: ArrayLike, y: ArrayLike, name: str, look: Mapping[str, Any]
) -> None:
    line = {"color": look["color"], "width": 2.5}
    _add(figure, panel, x, y, name, mode="lines+markers", marker={**look, "size": 8}, line=line)


def _segments(
    figure: go.Figure, panel: int, ends: Sequence[Sequence[tuple[float, float]]], color: str
) -> None:
    for (x0, y0), (x1, y1) in ends:
        _line(figure, panel, [x0, x1], [y0, y1], "", {"color": color, "width": 2})


def _diagonal(figure: go.Figure, panel: int) -> None:
    _line(figure, panel, MASS_RANGE, MASS_RANGE, "perfect", {"color": GREY, "dash": "dot"})


def _k_axis(figure: go.Figure, ks: np.ndarray) -> go.Figure:
    return figure.update_xaxes(title_text="k (number of neighbours)", type="log", tickvals=ks)
