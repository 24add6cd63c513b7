"""Plotly figures, as the properties that make up their JSON."""

from collections.abc import Callable
from typing import Any

from plotly._subplots import SubplotRef
from plotly.graph_objects import Figure

from pengrade.sandbox.wire.kinds import Kind, State, summary


def _figure_parts(figure: Any) -> list[Any]:
    # Not `to_dict`, which turns arrays into base64 that a figure never turns back.
    return [
        [trace.to_plotly_json() for trace in figure.data],
        figure.layout.to_plotly_json(),
        [frame.to_plotly_json() for frame in figure.frames],
        # Not in the JSON: where each subplot is, for `select_traces(row=...)` and `get_subplot`.
        _map_grid(tuple, figure._grid_ref),
        figure._grid_str,
    ]


def _map_grid(convert: Callable[[Any], Any], grid: Any) -> Any:
    return grid and [[cell and tuple(map(convert, cell)) for cell in row] for row in grid]


def _figure(
    data: list[Any], layout: dict[str, Any], frames: list[Any], grid: Any, grid_text: str | None
) -> Any:
    # The worker validated these as it set them, and doing so again costs more than the figure did.
    figure = Figure(list(data), dict(layout), list(frames), _validate=False)
    figure._grid_ref, figure._grid_str = _map_grid(SubplotRef._make, grid), grid_text
    return figure


def _overwrite(figure: Any, parts: list[Any]) -> None:
    source = _figure(*parts)
    figure.data = ()
    figure.add_traces(source.data)
    figure.layout, figure.frames = source.layout, source.frames
    figure._grid_ref, figure._grid_str = source._grid_ref, source._grid_str


def _digest(figure: Any) -> bytes:
    return summary((figure._data, figure._layout, [frame._props for frame in figure.frames]))


def _reduce(figure: Any) -> tuple[Any, ...]:
    """Its own pickle goes through `to_dict`."""
    return _figure, tuple(_figure_parts(figure))


KINDS = {"figure": Kind(Figure, _figure_parts, _figure, family=True)}
STATES = {Figure: State(_figure_parts, _overwrite, _digest, _reduce)}
