"""Reduce a value to plain parts, and find a part in which two values differ."""

import inspect
import math
import numbers
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

# By path, such as `[0].shape`.
Parts = dict[str, Any]

_MOST_PARTS = 5000
_DEEPEST = 6
# Rounding error is no difference.
_TOLERANCE = 1e-7
# A search or a cross-validation times itself, so it would never give the same result twice.
_STOPWATCH = re.compile(r"\.refit_time_|\['(mean_|std_)?(fit|score)_time'\]")


def parts_of(value: Any, path: str = "") -> Parts:
    return dict(islice(_parts(value, path, 0), _MOST_PARTS))


def figure_parts() -> Parts:
    """What the open Matplotlib figures show. They are closed, so that the next call starts anew."""
    if not (pyplot := sys.modules.get("matplotlib.pyplot")):
        return {}
    figures = map(pyplot.figure, pyplot.get_fignums())
    shown = [_shown(axes) for figure in figures for axes in figure.axes]
    pyplot.close("all")
    return parts_of(shown, "the figure's axes") if shown else {}


def first_difference(ours: Parts, theirs: Parts) -> tuple[str, str, str] | None:
    for path in ours | theirs:
        if path not in ours or path not in theirs or not _agree(ours[path], theirs[path]):
            one, other = (repr(side[path]) if path in side else "absent" for side in (ours, theirs))
            return path, one, other
    return None


def is_own(kind: type) -> bool:
    """A class of the notebook's, or of a file beside it."""
    file = getattr(sys.modules.get(kind.__module__), "__file__", None)
    return kind.__module__ == "__main__" or bool(file and Path(file).is_relative_to(Path.cwd()))


def _agree(one: Any, other: Any) -> bool:
    if isinstance(one, float | int) and isinstance(other, float | int) and one != other:
        if isinstance(one, int) and isinstance(other, int):
            return False
        both_missing = one != one and other != other
        return both_missing or math.isclose(one, other, rel_tol=_TOLERANCE, abs_tol=1e-12)
    return bool(one == other)


def _parts(value: Any, path: str, depth: int) -> Iterator[tuple[str, Any]]:
    if isinstance(value, np.generic | np.ndarray) and not value.ndim:
        value = value.item()
    if value is None or isinstance(value, str | bytes | bool | int):
        yield path, value
    elif isinstance(value, numbers.Real):
        yield path, float(value)
    elif depth < _DEEPEST:
        for step, inner in _members(value):
            if not _STOPWATCH.fullmatch(step):
                yield from _parts(inner, path + step, depth + 1)


def _members(value: Any) -> Iterator[tuple[str, Any]]:
    library = type(value).__module__.partition(".")[0]
    if hasattr(value, "shape") and not isinstance(value, type):
        yield ".shape", str(value.shape)
    if isinstance(value, pd.DataFrame):
        yield ".columns", value.columns.tolist()
        yield from ((f"[{name!r}]", column) for name, column in value.items())
    elif isinstance(value, pd.Series):
        yield from ((f".iloc[{at}]", cell) for at, cell in enumerate(value))
        yield ".index", value.index.tolist()
    elif isinstance(value, Mapping):
        yield ".keys()", str(sorted(map(repr, value))).replace('"', "")
        yield from ((f"[{key!r}]", item) for key, item in value.items())
    elif isinstance(value, set | frozenset):
        yield "", str(sorted(map(repr, value)))
    elif isinstance(value, list | tuple | range | Iterator | np.ndarray | pd.Index):
        items = list(islice(value, _MOST_PARTS))
        yield ".__len__()", len(items)
        yield from ((f"[{at}]", item) for at, item in enumerate(items))
    elif hasattr(value, "tolist") and not isinstance(value, type):
        yield "", value.tolist()
    elif library == "plotly" and hasattr(value, "to_dict"):
        yield "", {"data": value.to_dict()["data"], "layout": value.layout.to_plotly_json()}
    elif library == "sklearn":
        # What it has learned comes before its settings.
        names = sorted(getattr(value, "__dict__", ()), key=lambda name: name[-1] != "_")
        yield from ((f".{name}", vars(value)[name]) for name in names if name[0] != "_")
    elif library == "matplotlib" and hasattr(value, "get_xlabel"):
        yield from ((f".{name}", item) for name, item in _shown(value).items())
    elif library == "matplotlib" and hasattr(value, "get_axes"):
        yield ".axes", value.get_axes()
    elif library in ("datetime", "decimal", "collections") or isinstance(value, pd.Timestamp):
        yield "", repr(value)
    elif is_own(type(value)):
        attributes = dict(getattr(value, "__dict__", {}))
        for name, _ in inspect.getmembers(type(value), lambda each: isinstance(each, property)):
            with suppress(Exception):
                attributes[name] = getattr(value, name)
        yield from ((f".{name}", item) for name, item in attributes.items() if name[0] != "_")


def _shown(axes: Any) -> dict[str, Any]:
    return {
        "title": axes.get_title(),
        "xlabel": axes.get_xlabel(),
        "ylabel": axes.get_ylabel(),
        "scales": [axes.get_xscale(), axes.get_yscale()],
        "legend": [text.get_text() for text in getattr(axes.get_legend(), "texts", ())],
        "lines": [line.get_xydata() for line in axes.lines],
        "points": [np.asarray(points.get_offsets()) for points in axes.collections],
        "bars": [bar.get_bbox().bounds for bar in axes.patches if hasattr(bar, "get_bbox")],
        "images": [np.asarray(image.get_array()) for image in axes.images],
        "texts": [text.get_text() for text in axes.texts],
        "limits": [axes.get_xlim(), axes.get_ylim()],
        "labels": [artist.get_label() for artist in (*axes.lines, *axes.collections)],
        "colours": [
            *(str(line.get_color()) for line in axes.lines),
            *(shape.get_facecolor() for shape in (*axes.collections, *axes.patches)),
        ],
        "shades": [points.get_array() for points in axes.collections],
        "sizes": [
            points.get_sizes() for points in axes.collections if hasattr(points, "get_sizes")
        ],
    }
