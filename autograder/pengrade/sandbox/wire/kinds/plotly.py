"""Plotly figures, as the properties that make up their JSON."""

from typing import Any

from plotly.graph_objects import Figure

from pengrade.sandbox.wire.kinds import Kind, State


def _figure_parts(figure: Any) -> list[Any]:
    # Not `to_dict`, which turns arrays into base64 that a figure never turns back.
    return [
        [trace.to_plotly_json() for trace in figure.data],
        figure.layout.to_plotly_json(),
        [frame.to_plotly_json() for frame in figure.frames],
    ]


def _figure(data: list[Any], layout: dict[str, Any], frames: list[Any]) -> Any:
    # The worker validated these as it set them, and doing so again costs more than the figure did.
    return Figure(list(data), dict(layout), list(frames), _validate=False)


KINDS = {"figure": Kind(Figure, _figure_parts, _figure, family=True)}
STATES: dict[type, State] = {}
