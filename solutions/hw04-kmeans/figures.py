"""The figures of the k-means homework. Keep this file beside the notebook. You need not read it.

Each function draws what it is given, or the results of the functions that it is given.
There are no answers in here.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from itertools import pairwise
from pathlib import Path
from typing import Any, ParamSpec

import checks
import numpy as np
import pandas as pd
import plotly.graph_objects as go
from IPython.display import SVG
from numpy.typing import ArrayLike
from plotly.subplots import make_subplots

P = ParamSpec("P")
Trace = dict[str, Any]
Clustering = tuple[np.ndarray, np.ndarray]

WIDTH = 760
CROWD = 50  # More points than this are drawn small and pale.
GRAY = "#777777"
HIGHLIGHT = "#D55E00"
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down", "star", "cross", "x")
MM_AXES = (checks.LABELS["bill_length_mm"], checks.LABELS["flipper_length_mm"])
Z_AXES = ("Bill length (z-score)", "Flipper length (z-score)")
K_AXIS = "Number of clusters, K"
INERTIA_AXIS = "Inertia (squared z-scores)"


def _shown(build: Callable[P, go.Figure]) -> Callable[P, None]:
    """Show the figure that `build` returns, unless the notebook is being graded."""

    @wraps(build)
    def show(*args: P.args, **kwargs: P.kwargs) -> None:
        build(*args, **kwargs).update_yaxes(title_standoff=10).show()

    return checks.when_watched(show)


# --- The data ---


def measurements() -> SVG:
    """A diagram of what was measured on each bird."""
    return SVG(filename=str(Path(__file__).with_name("measurements.svg")))


@_shown
def unlabelled(X: np.ndarray) -> go.Figure:
    points = _dots("Penguins", X, color=GRAY, size=7, opacity=0.7)
    return _figure([points], f"{len(X)} penguins, no labels. How many groups do you see?", MM_AXES)


@_shown
def before_and_after_scaling(X: np.ndarray, Z: ArrayLike) -> go.Figure:
    clouds = {"In millimetres, flippers spread farther": X, "In z-scores, both spread alike": Z}
    panels = {
        heading: [_dots("Penguins", rows, color=GRAY, size=5, opacity=0.7)]
        for heading, rows in clouds.items()
    }
    figure = _side_by_side(panels, "What a distance sees, before and after standardising", 460)
    for column, (x_title, y_title) in enumerate([MM_AXES, Z_AXES], start=1):
        figure.update_xaxes(title=x_title, col=column).update_yaxes(title=y_title, col=column)
    return figure.update_layout(showlegend=False)


# --- Points and their centres ---


def plot_clusters(
    X: ArrayLike,
    centers: ArrayLike,
    labels: ArrayLike | None = None,
    title: str = "",
    axes: Sequence[str] = ("x", "y"),
) -> go.Figure:
    """Draw two features on equal scales, so that what looks nearest is nearest."""
    figure = _figure(_cluster_traces(X, centers, labels), title, axes)
    return figure.update_yaxes(scaleanchor="x")


clusters = _shown(plot_clusters)


@_shown
def centers_moving(
    X: np.ndarray, labels: ArrayLike, before: ArrayLike, after: ArrayLike
) -> go.Figure:
    figure = plot_clusters(X, after, labels, "After updating: each centre has followed its arrow")
    return _add_lines(figure, before, after, arrowhead=2)


@_shown
def steps(X: np.ndarray, results: Sequence[Clustering]) -> go.Figure:
    """A panel for the `(centers, labels)` that each step returned."""
    panels = {
        f"After step {number}": _cluster_traces(X, *result)
        for number, result in enumerate(results, start=1)
    }
    figure = _side_by_side(panels, "Lloyd's steps on the toy", 345)
    # The panels are small, and a ring of the usual size would run into the points beside it.
    ring = {"size": 18, "line": {"width": 2}}
    figure.update_traces(marker=ring, textfont_size=12, selector={"name": "Centres"})
    figure.update_traces(marker_size=8, selector=lambda trace: trace.name != "Centres")
    figure.update_xaxes(range=[-1, 9], dtick=1, constrain="domain", tickangle=0)
    return figure.update_yaxes(range=[-1, 7], dtick=1, constrain="domain", constraintoward="top")


@_shown
def distances_to_centers(X: np.ndarray, centers: ArrayLike, labels: ArrayLike) -> go.Figure:
    title = "Square the length of each grey line, and add up: that is the inertia"
    figure = plot_clusters(X, centers, labels, title)
    return _add_lines(figure, X, np.asarray(centers)[np.asarray(labels)], arrowhead=0)


@_shown
def typical_penguins(X: np.ndarray, centers: ArrayLike, labels: ArrayLike) -> go.Figure:
    figure = plot_clusters(X, centers, labels, "Three typical penguins, in millimetres", MM_AXES)
    solid = {"symbol": "circle", "color": "white", "line": {"color": "black"}}
    figure.update_traces(marker=solid, opacity=0.9, selector={"name": "Centres"})
    # The clusters were found on z-scores, so a standard deviation is as long on each axis.
    return figure.update_yaxes(scaleratio=X[:, 0].std() / X[:, 1].std())


# --- Runs of k-means ---


def centers_by_step(
    kmeans: Callable[..., Clustering], X: np.ndarray, start: ArrayLike, most_steps: int = 40
) -> list[np.ndarray]:
    """The start, and then where `kmeans` leaves the centres with `max_iter` = 1, 2, 3 and so on."""
    path = [np.array(start, dtype=float)]
    for limit in range(1, most_steps + 1):
        centers, _ = kmeans(X.copy(), path[0].copy(), max_iter=limit)
        if np.allclose(centers, path[-1]):
            break
        path.append(np.array(centers))
    return path


@_shown
def animation(
    Z: np.ndarray,
    start: ArrayLike,
    kmeans: Callable[..., Clustering],
    assign_clusters: Callable[..., ArrayLike],
) -> go.Figure:
    """Two frames for each step of a run, with Play, Pause and a slider."""
    path = centers_by_step(kmeans, Z, start)
    stills = {"Start": _cluster_traces(Z, path[0], None)}
    # The run ends with one more step, in which nothing moves.
    for number, (before, after) in enumerate(pairwise([*path, path[-1]]), start=1):
        labels = assign_clusters(Z.copy(), before.copy())
        stills[f"Step {number}: assign"] = _cluster_traces(Z, before, labels)
        last = f"Step {number}: update" if number < len(path) else "Converged"
        stills[last] = _cluster_traces(Z, after, labels)

    def button(label: str, frames: list[str | None] | None, milliseconds: int) -> Trace:
        pace = {"mode": "immediate", "fromcurrent": True, "transition": {"duration": 0}}
        pace |= {"frame": {"duration": milliseconds}}
        return {"label": label, "method": "animate", "args": [frames, pace]}

    figure = _figure(stills["Start"], "Your k-means, step by step", Z_AXES, height=620)
    figure.frames = [{"name": name, "data": traces} for name, traces in stills.items()]
    buttons = {"type": "buttons", "direction": "right", "showactive": False, "pad": {"t": 85}}
    buttons |= {"buttons": [button("Play", None, 800), button("Pause", [None], 0)]}
    slider = {"steps": [button(name, [name], 0) for name in stills], "pad": {"t": 55}}
    # Only the current frame is named: a name under each stop would be too crowded to read.
    slider |= {"font": {"color": "rgba(0,0,0,0)"}, "currentvalue": {"font": {"color": "black"}}}
    low, high = Z.min(axis=0) - 0.4, Z.max(axis=0) + 0.4
    return figure.update_layout(
        xaxis={"range": [low[0], high[0]], "constrain": "domain", "title_standoff": 6},
        yaxis={"range": [low[1], high[1]], "constrain": "domain", "scaleanchor": "x"},
        updatemenus=[{**buttons, "x": 0, "y": 0, "xanchor": "left", "yanchor": "top"}],
        sliders=[{**slider, "x": 0.27, "len": 0.73}],
    )


@_shown
def inertia_falling(
    Z: np.ndarray,
    start: ArrayLike,
    kmeans: Callable[..., Clustering],
    inertia: Callable[..., float],
) -> go.Figure:
    path = centers_by_step(kmeans, Z, start)
    inertias = [checks.number(inertia(Z.copy(), centers)) for centers in path]
    curve = _curve(range(len(inertias)), inertias, ".1f")
    title = "The inertia of the animated run, step by step"
    figure = _figure([curve], title, ("Steps taken (0 is the start)", INERTIA_AXIS), height=400)
    return figure.update_xaxes(dtick=1)


@_shown
def two_endings(
    X: np.ndarray,
    starts: Sequence[np.ndarray],
    kmeans: Callable[..., Clustering],
    inertia: Callable[..., float],
) -> go.Figure:
    panels = {}
    for start in starts:
        centers, labels = kmeans(X.copy(), start.copy())
        corners = " and ".join(f"({x:g}, {y:g})" for x, y in start)
        heading = f"From {corners}: inertia {inertia(X.copy(), np.array(centers)):g}"
        panels[heading] = _cluster_traces(X, centers, labels)
    return _side_by_side(panels, "Two runs on the same four points. Both have converged.", 360)


@_shown
def restarts(
    Z: np.ndarray,
    starts: np.ndarray,
    kmeans: Callable[..., Clustering],
    inertia: Callable[..., float],
    best_run: Callable[..., Clustering],
) -> go.Figure:
    def height(run: Clustering) -> float:
        return checks.number(inertia(Z.copy(), np.array(run[0])))

    final_inertias = [height(kmeans(Z.copy(), start.copy())) for start in starts]
    lowest = height(best_run(Z.copy(), starts.copy()))
    runs = _curve(range(len(final_inertias)), final_inertias, ".0f") | {"mode": "markers+text"}
    title = f"{len(final_inertias)} runs of 3-means. The dotted line is your best_run: {lowest:.1f}"
    figure = _figure([runs], title, ("Seed of the start", "Final inertia (squared z-scores)"), 420)
    figure.update_traces(textposition="top center", textfont_size=12)
    figure.update_xaxes(dtick=1, range=[-0.7, len(final_inertias) - 0.3])
    return figure.add_hline(lowest, line={"dash": "dot", "color": GRAY})


# --- Clusters against classes ---


@_shown
def counts(
    labels: ArrayLike,
    classes: ArrayLike,
    purity: Callable[..., float],
    title: str,
    class_name: str = "Species",
) -> go.Figure:
    """A heat map of the rows in each cluster and class. Rows of unknown class are left out."""
    known = pd.notna(np.asarray(classes))
    labels, classes = np.asarray(labels)[known], np.asarray(classes)[known]
    table = pd.crosstab(labels, classes)
    heat_map = {
        "type": "heatmap",
        "z": table.to_numpy(),
        "x": [str(name).replace(" ", "<br>") for name in table.columns],
        "y": [str(label) for label in table.index],
        "texttemplate": "%{z}",
        "textfont": {"size": 15, "color": "black"},
        "colorscale": [[0, "#F7FBFF"], [1, "#3D9BD9"]],
        "colorbar": {"title": "Penguins"},
        "hoverinfo": "skip",
        "xgap": 2,
        "ygap": 2,
    }
    title = f"{title}, against {class_name.lower()}: purity {purity(labels, classes):.2f}"
    if not known.all():
        class_name += f" (unknown for {np.sum(~known)} birds, which are left out)"
    figure = _figure([heat_map], title, (class_name, "Cluster"), height=210 + 45 * len(table))
    figure.update_yaxes(type="category", autorange="reversed", showgrid=False)
    return figure.update_xaxes(showgrid=False, title_standoff=12)


@_shown
def raw_borders(penguins: pd.DataFrame, labels: ArrayLike) -> go.Figure:
    columns = ["body_mass_g", "bill_length_mm"]
    labels = np.asarray(labels)
    traces = _colored_points(penguins[columns].to_numpy(), labels, np.unique(labels).tolist())
    return _figure(
        traces, "Where the raw clusters' borders lie", [checks.LABELS[c] for c in columns]
    )


# --- Choosing K ---


@_shown
def elbow_example() -> go.Figure:
    """The example of Question 17, with its numbers as the question gives them."""
    Ks, inertias = [1, 2, 3, 4, 5], [100, 60, 30, 24, 20]
    figure = _elbow(Ks, inertias, 3, "The example: the elbow has the longest gap", "Inertia")
    for K, bottom, gap in [(2, 60, 20), (3, 30, 30), (4, 24, 16)]:
        line = {"color": HIGHLIGHT, "width": 2}
        figure.add_shape(type="line", x0=K, x1=K, y0=bottom, y1=bottom + gap, line=line)
        label = {"text": f"gap {gap}", "font_color": HIGHLIGHT, "xanchor": "left", "xshift": 3}
        figure.add_annotation(x=K, y=bottom + gap / 3, showarrow=False, **label)
    return figure


@_shown
def elbow(Ks: ArrayLike, inertias: ArrayLike, chosen: float) -> go.Figure:
    return _elbow(Ks, inertias, chosen, "The penguins' elbow, on four measurements", INERTIA_AXIS)


def _elbow(
    Ks: ArrayLike, inertias: ArrayLike, chosen: float, title: str, y_title: str
) -> go.Figure:
    """The curve, its chord, and a ring around the chosen K."""
    points = np.column_stack([Ks, inertias])
    at_elbow = points[points[:, 0] == chosen]
    if len(at_elbow) != 1:
        raise ValueError(f"elbow returned {chosen}, which is not one of the Ks.")
    chord = _dots("Chord", points[[0, -1]])
    chord |= {"mode": "lines", "line": {"dash": "dot", "color": GRAY}}
    ring = _ring("Elbow", at_elbow, HIGHLIGHT) | {"showlegend": False}
    ring |= {"text": [f"<b>Elbow: K = {chosen:g}</b>"], "textposition": "bottom left"}
    curve = _curve(*points.T) | {"name": "Inertia"}
    figure = _figure([curve, chord, ring], title, (K_AXIS, y_title), height=420)
    return figure.update_xaxes(dtick=1).update_yaxes(rangemode="tozero")


@_shown
def score_by_k(score: Callable[[int], float], name: str, better: str) -> go.Figure:
    """The score of each K from 2 to 8. `better` is "lower" or "higher"."""
    Ks = range(2, 9)
    curve = _curve(Ks, [score(K) for K in Ks], ".3~r")
    figure = _figure([curve], f"{name}: {better} is better", (K_AXIS, name), height=380)
    return figure.update_xaxes(dtick=1)


# --- Shared parts ---


def _figure(
    traces: Sequence[Trace], title: str, axes: Sequence[str], height: int = 460
) -> go.Figure:
    layout = {"title": title, "width": WIDTH, "height": height, "margin": {"t": 70, "b": 80}}
    return go.Figure(traces, layout).update_layout(xaxis_title=axes[0], yaxis_title=axes[1])


def _side_by_side(panels: Mapping[str, Sequence[Trace]], title: str, height: int) -> go.Figure:
    figure = make_subplots(cols=len(panels), subplot_titles=list(panels))
    for column, traces in enumerate(panels.values(), start=1):
        for trace in traces:
            figure.add_trace(trace | {"showlegend": column == 1}, row=1, col=column)
        figure.update_yaxes(scaleanchor="x" if column == 1 else f"x{column}", col=column)
    figure.update_xaxes(title="x").update_yaxes(title="y", col=1).update_annotations(font_size=14)
    legend = {"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom"}
    margin = {"t": 90, "b": 75, "r": 30}
    return figure.update_layout(
        title=title, width=WIDTH, height=height, margin=margin, legend=legend
    )


def _add_lines(figure: go.Figure, points: ArrayLike, rings: ArrayLike, arrowhead: int) -> go.Figure:
    """Join each point to a ring, stopping short of both."""
    look = {"arrowhead": arrowhead, "arrowcolor": GRAY, "startstandoff": 8, "standoff": 13}
    for (x_from, y_from), (x, y) in zip(np.asarray(points), np.asarray(rings), strict=True):
        figure.add_annotation(x=x, y=y, ax=x_from, ay=y_from, axref="x", ayref="y", **look)
    return figure


def _cluster_traces(X: ArrayLike, centers: ArrayLike, labels: ArrayLike | None) -> list[Trace]:
    """The points, and a hollow, numbered ring for each centre, so that no point is hidden.

    There are as many traces with labels as without, which an animation's frames need.
    """
    X, numbers = np.asarray(X), range(len(np.asarray(centers)))
    rings = _ring("Centres", centers, "black") | {"text": [f"<b>{k}</b>" for k in numbers]}
    on_a_point = [(center == X).all(axis=1).any() for center in np.asarray(centers)]
    rings["textposition"] = np.where(on_a_point, "top right", "middle center").tolist()
    points = _colored_points(X, np.zeros(len(X)) if labels is None else np.asarray(labels), numbers)
    if labels is None:
        points[0]["name"], points[0]["marker"]["color"] = "No cluster yet", GRAY
    # A crowd would bury the numbers, so there the rings go on top, and are translucent.
    return [*points, rings | {"opacity": 0.8}] if len(X) > CROWD else [rings, *points]


def _colored_points(X: np.ndarray, labels: np.ndarray, names: Sequence[Any]) -> list[Trace]:
    look = {"size": 6, "opacity": 0.55} if len(X) > CROWD else {"size": 11, "opacity": 1}
    return [
        _dots(
            f"Cluster {name}",
            X[labels == name],
            color=checks.PALETTE[position % len(checks.PALETTE)],
            symbol=SYMBOLS[position % len(SYMBOLS)],
            **look,
        )
        for position, name in enumerate(names)
    ]


def _ring(name: str, rows: ArrayLike, color: str) -> Trace:
    ring = _dots(name, rows, symbol="circle-open", size=24, color=color, line={"width": 3})
    font = {"size": 17, "color": color}
    return ring | {"mode": "markers+text", "textfont": font, "cliponaxis": False}


def _curve(x: ArrayLike, y: ArrayLike, number_format: str = "") -> Trace:
    """A line with markers. Given a format, each marker also shows its value."""
    curve = _dots("", np.column_stack([x, y]), color=checks.PALETTE[0], size=9)
    if not number_format:
        return curve | {"mode": "lines+markers"}
    # Where the line goes on upwards, it would strike through a value written above it.
    rises = np.diff(curve["y"], append=-np.inf) > 0
    places = np.where(rises, "bottom right", "top right").tolist()
    text = {"texttemplate": f"%{{y:{number_format}}}", "textposition": places}
    return curve | text | {"mode": "lines+markers+text", "cliponaxis": False}


def _dots(name: str, rows: ArrayLike, **marker: Any) -> Trace:
    x, y = np.asarray(rows, dtype=float).T
    return {"type": "scatter", "mode": "markers", "name": name, "x": x, "y": y, "marker": marker}
