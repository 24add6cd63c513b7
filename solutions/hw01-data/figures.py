"""The pictures of Homework 1. Keep this file beside the notebook; you need not read it.

Each function draws one picture under the cell that calls it. There are no answers in here.
"""

from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from checks import LABELS, PALETTE, SPECIES_COLORS, SPECIES_SYMBOLS, when_watched
from IPython.display import HTML, SVG, display
from plotly.subplots import make_subplots

# Translucent, so that the theme's own text reads on them whether it is light or dark.
GROUP_TINTS = ["#0072B255", "#E69F0055", "#CC79A755"]
GAP_TINT = "#E69F0055"
INK = "#333333"


def measurements() -> None:
    """Where on a penguin each measurement is taken."""
    display(SVG(filename=str(Path(__file__).with_name("measurements.svg"))))


# --- Small tables, side by side ---


def tables(captioned: Mapping[str, pd.DataFrame]) -> None:
    """Each table under its caption, with its missing values shaded."""
    _in_a_row([_table(caption, table) for caption, table in captioned.items()], "flex-start")


def split_and_combine(table: pd.DataFrame, by: str, summary: pd.DataFrame) -> None:
    """A table, its groups and their summary, with a colour for each group."""
    tints = dict(zip(summary.index, GROUP_TINTS, strict=False))
    parts = [
        _table("" if number else "Split", table[table[by] == group], [tints[group]] * len(table))
        for number, group in enumerate(tints)
    ]
    whole = _table("The table", table, [tints[group] for group in table[by]])
    combined = _table("Summarise and combine", summary, [*tints.values()])
    _in_a_row([whole, _sign("→"), f"<div>{''.join(parts)}</div>", _sign("→"), combined])


def sums(grid: np.ndarray) -> None:
    """An array's sums along each axis, with a colour for the numbers that are added together."""
    rows, columns = np.mgrid[: grid.shape[0], : grid.shape[1]]
    down, across = grid.sum(axis=0), grid.sum(axis=1)
    _in_a_row([_array("Down the columns", grid, columns), _sign("→"), _sum("axis=0", down)])
    _in_a_row([_array("Along the rows", grid, rows), _sign("→"), _sum("axis=1", across)])


def broadcast(grid: np.ndarray, row: np.ndarray) -> None:
    """Subtracting one row from an array, with the copies that NumPy imagines drawn faintly."""
    left = _array(f"Shape {grid.shape}", grid)
    right = _array(f"Shape {row.shape}, repeated", np.broadcast_to(row, grid.shape), faint_from=1)
    _in_a_row([left, _sign("−"), right, _sign("="), _array(f"Shape {grid.shape}", grid - row)])


def _sum(axis: str, totals: np.ndarray) -> str:
    return _array(f"sum({axis}), shape {totals.shape}", totals[None], np.arange(len(totals))[None])


def _array(
    caption: str, grid: np.ndarray, groups: np.ndarray | None = None, faint_from: int | None = None
) -> str:
    def cell(i: int, j: int) -> str:
        tint = "#88888822" if groups is None else GROUP_TINTS[groups[i, j]]
        opacity = 0.45 if faint_from is not None and i >= faint_from else 1
        style = f"background:{tint};opacity:{opacity};padding:6px 0;text-align:center"
        return f'<div style="{style}">{grid[i, j]}</div>'

    cells = "".join(cell(i, j) for i, j in np.ndindex(grid.shape))
    layout = f"display:grid;grid-template-columns:repeat({grid.shape[1]},48px);gap:2px"
    return _captioned(caption, f'<div style="{layout}">{cells}</div>')


def _table(caption: str, table: pd.DataFrame, tints: Sequence[str] = ()) -> str:
    def cell(value: Any, tint: str) -> str:
        if pd.isna(value):
            return f'<td style="background:{tint or GAP_TINT}">NaN</td>'
        text = f"{value:g}" if isinstance(value, float) else escape(str(value))
        return f'<td style="background:{tint or "none"}">{text}</td>'

    head = "".join(f"<th>{escape(str(name))}</th>" for name in ["", *table.columns])
    body = ""
    for position, (label, *values) in enumerate(table.itertuples()):
        cells = "".join(cell(value, tints[position] if tints else "") for value in values)
        body += f"<tr><th>{escape(str(label))}</th>{cells}</tr>"
    content = f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody>"
    return _captioned(caption, f'<table class="dataframe" style="margin:0">{content}</table>')


def _captioned(caption: str, content: str) -> str:
    return f'<div><div style="font-weight:bold;margin:6px 0">{escape(caption)}</div>{content}</div>'


def _sign(sign: str) -> str:
    return f'<div style="font-size:22px;padding-top:28px">{sign}</div>'


def _in_a_row(pieces: Sequence[str], align: str = "center") -> None:
    style = f"display:flex;flex-wrap:wrap;gap:8px 24px;align-items:{align};margin-bottom:8px"
    display(HTML(f'<div style="{style}">{"".join(pieces)}</div>'))


# --- Charts ---


@when_watched
def flock(table: pd.DataFrame) -> None:
    """Every bird's flipper length and body mass."""
    figure = go.Figure(_species_dots(table, "flipper_length_mm", "body_mass_g"))
    _name_axes(figure, "flipper_length_mm", "body_mass_g")
    _show(figure, "Three species, and a dot for each penguin")


@when_watched
def kept(table: pd.DataFrame, rows: pd.DataFrame, limit: float) -> None:
    """The chosen rows in colour, over the whole table in grey."""
    x, y = "flipper_length_mm", "body_mass_g"
    rest = go.Scatter(x=table[x], y=table[y], mode="markers", marker_color="#CCC", name="Not kept")
    figure = go.Figure([rest, *_species_dots(rows, x, y)])
    figure.add_hline(limit, line={"dash": "dash", "color": INK, "width": 1})
    _name_axes(figure, x, y)
    _show(figure, f"Your mask kept {len(rows)} birds. The dashed line is at {limit:,} g.")


def gaps(table: pd.DataFrame) -> None:
    """The rows that have a missing value, and no others."""
    rows = table.loc[table.count(axis="columns") < table.shape[1]]
    tables({f"{len(rows)} of the {len(table)} rows have a gap": rows})


@when_watched
def scales(before: np.ndarray, after: np.ndarray, columns: Sequence[str]) -> None:
    """Each column's values on one shared axis, before rescaling and after."""
    figure = make_subplots(1, 2, shared_yaxes=True, subplot_titles=["As measured", "Rescaled"])
    offsets = np.random.default_rng(0).uniform(-0.25, 0.25, len(before))
    for panel, values in enumerate([before, after], start=1):
        for j in range(len(columns)):
            marker = {"size": 4, "opacity": 0.5, "color": PALETTE[0]}
            dots = go.Scatter(x=values[:, j], y=j + offsets, mode="markers", marker=marker)
            figure.add_trace(dots.update(hoverinfo="x"), row=1, col=panel)
    names = [LABELS[name] for name in columns]
    figure.update_yaxes(tickvals=[*range(len(names))], ticktext=names, autorange="reversed")
    figure.update_xaxes(title="Millimetres or grams", col=1)
    figure.update_xaxes(title="Share of the column's range", col=2)
    _show(figure.update_layout(showlegend=False), "The four measurements on one axis", 360)


@when_watched
def trends(table: pd.DataFrame, x: str, y: str) -> None:
    """The straight line that fits all the birds, and the one that fits each species."""
    table = table[table[x].notna() & table[y].notna()]
    figure = go.Figure(_species_dots(table, x, y)).update_traces(opacity=0.35, showlegend=False)
    lines = [("All together", table, {"color": INK, "dash": "dash"})]
    lines += [(name, birds, {"color": SPECIES_COLORS[name]}) for name, birds in _species(table)]
    for name, birds, line in lines:
        ends = np.array([birds[x].min(), birds[x].max()])
        heights = np.polyval(np.polyfit(birds[x], birds[y], 1), ends)
        label = f"{name}: r = {birds[x].corr(birds[y]):+.2f}".replace("-", "−")
        figure.add_scatter(x=ends, y=heights, mode="lines", line=line | {"width": 3}, name=label)
    _name_axes(figure, x, y)
    _show(figure, "The straight lines that fit best")


@when_watched
def box_and_histogram(values: pd.Series, title: str) -> None:
    """One column drawn both ways, with the parts of the box named."""
    figure = make_subplots(2, 1, shared_xaxes=True, row_heights=[0.45, 0.55], vertical_spacing=0.03)
    colour = {"color": PALETTE[0]}
    figure.add_box(x=values, y0=0, marker=colour, width=0.8, hoverinfo="x", row=1, col=1)
    bars = colour | {"line": {"color": "white", "width": 1}}
    figure.add_histogram(x=values, marker=bars, name="", row=2, col=1)
    low, median, high = values.quantile([0.25, 0.5, 0.75])
    notes = [
        ("Median", median, 0.4, -24),
        ("The box holds the middle half", (median + high) / 2, -0.4, 24),
        ("Whisker", low - (high - low) / 2, 0, -30),
        ("A stray value", values.min(), 0, -30),
    ]
    for text, x, y, rise in notes:
        figure.add_annotation(text=text, x=x, y=y, ax=0, ay=rise, standoff=3, arrowcolor=INK)
    figure.update_yaxes(visible=False, range=[-1.1, 1.1], row=1)
    figure.update_yaxes(title="Number of birds", row=2)
    figure.update_xaxes(title=LABELS[str(values.name)], row=2)
    figure.update_xaxes(showline=False, ticks="", row=1)
    _show(figure.update_layout(showlegend=False), title)


@when_watched
def by_species(table: pd.DataFrame, columns: Sequence[str]) -> None:
    """A panel of box plots for each column, each on its own scale."""
    figure = make_subplots(1, len(columns), horizontal_spacing=0.1)
    for panel, column in enumerate(columns, start=1):
        for name, birds in _species(table):
            box = go.Box(y=birds[column], name=name, marker_color=SPECIES_COLORS[name])
            figure.add_trace(box, row=1, col=panel)
        figure.update_yaxes(title=LABELS[column], col=panel)
    _show(figure.update_layout(showlegend=False), "The other three measurements", 380)


def _species(table: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
    return [(str(name), birds) for name, birds in table.groupby("species")]


def _species_dots(table: pd.DataFrame, x: str, y: str) -> list[go.Scatter]:
    return [
        go.Scatter(
            x=birds[x],
            y=birds[y],
            name=name,
            mode="markers",
            marker={"color": SPECIES_COLORS[name], "symbol": SPECIES_SYMBOLS[name], "size": 7},
        )
        for name, birds in _species(table)
    ]


def _name_axes(figure: go.Figure, x: str, y: str) -> None:
    figure.update_layout(xaxis_title=LABELS[x], yaxis_title=LABELS[y])


def _show(figure: go.Figure, title: str, height: int = 440) -> None:
    margin = {"t": 70, "r": 30, "b": 80, "l": 80}
    figure.update_yaxes(title_standoff=10)
    figure.update_layout(title=title, height=height, margin=margin).show()
