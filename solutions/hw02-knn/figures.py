"""The figures of Homework 2. Keep this file beside the notebook, unchanged.

Each function draws what the notebook hands it. You need not read it, and there are no answers here.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import checks
import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import ArrayLike
from plotly.subplots import make_subplots

INK = "#222222"
WIDTH = 760
GRID_STEPS = 160
LARGEST_K_IN_CLOSE_UP = 45
LEGEND_BELOW = {"orientation": "h", "yref": "container", "y": 0.01, "yanchor": "bottom"}


# --- The toy ---


@checks.when_watched
def toy(X: np.ndarray, y: np.ndarray, new: np.ndarray) -> None:
    """The toy's training points, with their row numbers, and its new point."""
    figure = go.Figure(_toy_points(X, y, new, size=15))
    for row, (across, up) in enumerate(X):
        figure.add_annotation(x=across, y=up, text=f"row {row}", yshift=19, showarrow=False)
    figure.update_xaxes(title="First feature", range=[-1, 11], dtick=1, constrain="domain")
    figure.update_yaxes(title="Second feature", range=[0, 9], dtick=1, constrain="domain")
    figure.update_yaxes(scaleanchor="x")
    _show(figure, "Which label should the new point get?", height=500, width=600)


@checks.when_watched
def toy_votes(
    X: np.ndarray, y: np.ndarray, new: np.ndarray, distances: ArrayLike, winners: Mapping[int, str]
) -> None:
    """A panel for each k in `winners`, with a circle around the points that vote."""
    figure = _panels([f"k = {k}: <b>{label}</b>" for k, label in winners.items()])
    across, up = new[0]
    for column, k in enumerate(winners, start=1):
        figure.add_traces(_toy_points(X, y, new, size=11), rows=1, cols=column)
        # A little slack puts the last voter inside the circle, not on it.
        radius = np.sort(np.ravel(distances))[k - 1] + 0.5
        box = {"x0": across - radius, "x1": across + radius, "y0": up - radius, "y1": up + radius}
        disc = {"fillcolor": "#888888", "opacity": 0.2, "line_width": 0, "layer": "below"}
        figure.add_shape(type="circle", **box, **disc, row=1, col=column)
        figure.update_yaxes(scaleanchor="x" if column == 1 else f"x{column}", col=column)
    figure.update_xaxes(title="First feature", range=[-2, 11], dtick=2, constrain="domain")
    figure.update_yaxes(range=[-2, 11], dtick=2, constrain="domain", matches=None)
    figure.update_yaxes(title="Second feature", col=1)
    _show(figure, "The points inside the circle vote", height=400)


def _toy_points(X: np.ndarray, y: np.ndarray, new: np.ndarray, size: int) -> list[go.Scatter]:
    star = {"symbol": "star", "size": size + 2, "color": INK}
    new_point = go.Scatter(x=new[:, 0], y=new[:, 1], mode="markers", marker=star, name="new point")
    return [*_species_points(X, y, size), new_point]


# --- Penguins ---


@checks.when_watched
def measurements() -> None:
    """Where on a penguin each measurement is taken."""
    from IPython.display import SVG, display

    display(SVG(filename=str(Path(__file__).with_name("measurements.svg"))))


@checks.when_watched
def penguins(table: pd.DataFrame, columns: Sequence[str], title: str) -> None:
    """Each penguin as a point, placed by two columns."""
    figure = go.Figure(_species_points(*_arrays(table, columns), size=8))
    figure.update_xaxes(title=checks.LABELS[columns[0]])
    figure.update_yaxes(title=checks.LABELS[columns[1]])
    _show(figure, title, height=460)


@checks.when_watched
def regions(
    models: Mapping[int, Any],
    train: pd.DataFrame,
    validation: pd.DataFrame,
    columns: Sequence[str],
    chosen_k: int,
) -> None:
    """A panel for each fitted model, shaded by its prediction, with the penguins that it misses."""
    (X, y), (X_val, y_val) = _arrays(train, columns), _arrays(validation, columns)
    both = np.vstack([X, X_val])
    margin = 0.05 * np.ptp(both, axis=0)
    across, up = np.linspace(both.min(axis=0) - margin, both.max(axis=0) + margin, GRID_STEPS).T
    grid = np.column_stack([axis.ravel() for axis in np.meshgrid(across, up)])
    names = np.unique(y)
    missed = {k: model.predict(X_val) != y_val for k, model in models.items()}
    heads = {k: f"k = {k} (chosen)" if k == chosen_k else f"k = {k}" for k in models}
    figure = _panels(
        [f"<b>{heads[k]}</b><br>misses {missed[k].sum()} of {len(y_val)}" for k in heads]
    )
    for column, (k, model) in enumerate(models.items(), start=1):
        shading = go.Heatmap(
            x=across,
            y=up,
            z=np.searchsorted(names, model.predict(grid)).reshape(len(up), -1).astype(np.int8),
            zmin=0,
            zmax=len(names) - 1,
            colorscale=[checks.SPECIES_COLORS[name] for name in names],
            opacity=0.35,
            showscale=False,
            hoverinfo="skip",
        )
        misses = _misses(X_val[missed[k]], y_val[missed[k]], "missed validation penguin", size=7)
        figure.add_traces([shading, *_species_points(X, y, size=5), *misses], rows=1, cols=column)
    figure.update_xaxes(title=checks.LABELS[columns[0]], range=across[[0, -1]], showgrid=False)
    figure.update_yaxes(range=up[[0, -1]], showgrid=False)
    figure.update_yaxes(title=checks.LABELS[columns[1]], col=1)
    _show(figure, f"Decision regions for {_in_words(columns)}", height=620)


@checks.when_watched
def missed(pipeline: Any, known: pd.DataFrame, wrong: pd.DataFrame, columns: Sequence[str]) -> None:
    """The penguins in `wrong`, each joined to its voters among those that the pipeline knows."""
    if wrong.empty:
        print("This model missed no penguins.")
        return
    (X, y), (X_wrong, y_wrong) = _arrays(known, columns), _arrays(wrong, columns)
    voters = pipeline[-1].kneighbors(pipeline[:-1].transform(X_wrong), return_distance=False)
    involved = np.isin(y, [*y_wrong, *y[voters.ravel()]])
    # A row of NaN lifts the pen between one line and the next.
    gap = np.full(len(columns), np.nan)
    ends = [[bird, X[row], gap] for bird, rows in zip(X_wrong, voters, strict=True) for row in rows]
    path = np.reshape(ends, (-1, len(columns)))
    figure = make_subplots(cols=2, horizontal_spacing=0.14)
    for column, pair in enumerate([[0, 1], [2, 3]], start=1):
        across, up = path[:, pair].T
        lines = go.Scatter(x=across, y=up, mode="lines", line={"color": INK, "width": 1})
        lines.update(name="to its voters", hoverinfo="skip")
        others = _species_points(X[involved][:, pair], y[involved], size=6)
        traces = [
            *(trace.update(opacity=0.35, showlegend=False) for trace in others),
            lines,
            *_species_points(X[voters.ravel()][:, pair], y[voters.ravel()], size=10),
            *_misses(X_wrong[:, pair], y_wrong, "missed test penguin", size=11),
        ]
        figure.add_traces(traces, rows=1, cols=column)
        figure.update_xaxes(title=checks.LABELS[columns[pair[0]]], col=column)
        figure.update_yaxes(title=checks.LABELS[columns[pair[1]]], col=column)
    _show(figure, "The test penguins that the final model missed, and their voters", height=500)


def _arrays(table: pd.DataFrame, columns: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    return table[list(columns)].to_numpy(), table["species"].to_numpy(dtype=str)


def _species_points(X: np.ndarray, y: np.ndarray, size: int) -> list[go.Scatter]:
    return [
        go.Scatter(
            x=X[y == name, 0],
            y=X[y == name, 1],
            mode="markers",
            name=name,
            marker={
                "color": checks.SPECIES_COLORS[name],
                "symbol": checks.SPECIES_SYMBOLS[name],
                "size": size,
                "line": {"color": "white", "width": 0.5},
            },
        )
        for name in np.unique(y).tolist()
    ]


def _misses(X: np.ndarray, y: np.ndarray, name: str, size: int) -> list[go.Scatter]:
    """Points in their true species' colours, outlined in black, and a key to that outline."""
    outline = {"color": INK, "width": 1.5}
    points = [
        trace.update(marker_line=outline, showlegend=False) for trace in _species_points(X, y, size)
    ]
    marker = {"color": "white", "size": size, "line": outline}
    return [*points, go.Scatter(x=[None], y=[None], mode="markers", marker=marker, name=name)]


# --- Scores ---


@checks.when_watched
def whole_curves(figure: go.Figure, ks: np.ndarray, baseline: float) -> None:
    """Your own figure, with k on a log scale and a line for always guessing one species."""
    note = {"annotation_text": "always guessing Adelie", "annotation_position": "top left"}
    figure.add_hline(baseline, line={"dash": "dot", "color": INK, "width": 1}, **note)
    figure.update_xaxes(type="log", tickvals=ks)
    _show(figure, "Accuracy on bill length and flipper length", height=460)


@checks.when_watched
def close_up(
    ks: np.ndarray,
    train_scores: np.ndarray,
    val_scores: np.ndarray,
    chosen_k: int,
    columns: Sequence[str],
    val_rows: int,
) -> None:
    """Both curves for the smaller values of k, with the gap between them at the smallest."""
    shown = ks <= max(LARGEST_K_IN_CLOSE_UP, chosen_k)
    ks, on_train, on_val = ks[shown], 100 * train_scores[shown], 100 * val_scores[shown]
    figure = go.Figure()
    figure.add_scatter(x=ks, y=on_train, name="training", mode="lines+markers")
    figure.add_scatter(
        x=ks,
        y=on_val,
        name=f"validation, with the number right out of {val_rows}",
        mode="lines+markers+text",
        marker={"symbol": "diamond", "size": 8},
        text=[f"{score * val_rows:.0f}" for score in val_scores[shown]],
        textposition=np.where(on_val > on_train, "top center", "bottom center"),
    )
    figure.add_scatter(
        x=[ks[0]] * 3,
        y=[on_train[0], (on_train[0] + on_val[0]) / 2, on_val[0]],
        text=["", f"a gap of <br><b>{on_train[0] - on_val[0]:.1f}</b> points ", ""],
        textposition="middle left",
        mode="lines+text",
        line={"color": INK, "dash": "dot", "width": 1.5},
        showlegend=False,
        hoverinfo="skip",
    )
    figure.add_vline(
        chosen_k, line={"color": checks.PALETTE[2], "width": 24}, opacity=0.15, layer="below"
    )
    above = {"y": 1, "yref": "paper", "yanchor": "bottom", "showarrow": False}
    figure.add_annotation(x=np.log10(chosen_k), text=f"chosen: k = {chosen_k}", **above)
    span = np.log10([0.55 * ks[0], 1.2 * ks[-1]])
    figure.update_xaxes(title="k (number of neighbours)", type="log", tickvals=ks, range=span)
    low, high = np.min([on_train, on_val]), np.max([on_train, on_val])
    room = 0.1 * (high - low) + 0.1
    figure.update_yaxes(title="Accuracy (%)", hoverformat=".1f", range=[low - room, high + room])
    figure.update_layout(margin_t=75)
    _show(figure, f"A close-up of the curves for {_in_words(columns)}", height=460)


@checks.when_watched
def shares(X: np.ndarray, Z: ArrayLike, columns: Sequence[str]) -> None:
    """Each column's share of the total variance, in the raw rows X and the standardised rows Z."""
    figure = go.Figure()
    for name, rows in [("unscaled", X), ("standardised", Z)]:
        variances = np.var(np.asarray(rows), axis=0)
        figure.add_bar(
            x=[checks.LABELS[column] for column in columns],
            y=100 * variances / variances.sum(),
            name=name,
            texttemplate="%{y:.3f}%" if name == "unscaled" else "%{y:.0f}%",
            textposition="outside",
        )
    figure.update_yaxes(title="Share of the squared distance (%)", range=[0, 110])
    _show(figure, "What the distance listens to", height=420)


@checks.when_watched
def splits(trials: ArrayLike, title: str) -> None:
    """A pair of accuracies, (unscaled, scaled), for each seed."""
    scores = 100 * np.asarray(trials, dtype=float)
    figure = go.Figure()
    for seed, (unscaled, scaled) in enumerate(scores):
        stalk = {"x0": seed, "x1": seed, "y0": unscaled, "y1": scaled}
        figure.add_shape(type="line", **stalk, line={"color": "#AAAAAA"}, layer="below")
    for column, (name, symbol) in enumerate([("unscaled", "circle"), ("standardised", "diamond")]):
        marker = {"size": 12, "symbol": symbol}
        figure.add_scatter(y=scores[:, column], name=name, mode="markers", marker=marker)
    figure.update_xaxes(title="Seed of the split", dtick=1)
    figure.update_yaxes(title="Validation accuracy (%)", hoverformat=".1f")
    _show(figure, title, height=440)


# --- Layout ---


def _panels(titles: Sequence[str]) -> go.Figure:
    figure = make_subplots(
        cols=len(titles), shared_yaxes=True, horizontal_spacing=0.02, subplot_titles=titles
    )
    return figure.update_annotations(font_size=14).update_layout(margin_t=100)


def _in_words(columns: Sequence[str]) -> str:
    return " and ".join(checks.LABELS[column].partition(" (")[0].lower() for column in columns)


def _show(figure: go.Figure, title: str, height: int, width: int = WIDTH) -> None:
    # Panels repeat their traces, and one entry in the legend serves them all.
    listed = set()
    for trace in figure.data:
        trace.legendgroup = trace.name
        if trace.showlegend is not False:
            trace.showlegend = trace.name not in listed and trace.type != "heatmap"
            listed.add(trace.name)
    figure.update_layout(
        title={"text": title, "x": 0.02, "y": 1, "yanchor": "top", "pad": {"t": 16}},
        legend=LEGEND_BELOW,
        margin={"t": figure.layout.margin.t or 55, "r": 20, "b": 100},
        width=width,
        height=height,
    )
    figure.update_yaxes(title_standoff=10).show()
