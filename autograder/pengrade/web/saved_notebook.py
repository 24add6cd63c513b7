"""A handed-in notebook with its saved outputs, none of which can be trusted to be well formed."""

import base64
import re
from contextlib import suppress
from typing import Any, Literal, NamedTuple

from pengrade.errors import UngradableError
from pengrade.notebooks.ipynb import JUPYTER_JSON, read_submission, read_whole
from pengrade.records import Cell, Release, handout_cells

MAX_OUTPUTS = 50
MAX_TEXT = 10_000
MAX_HTML = 200_000

_IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml")
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
# How plotly saves a figure on Colab and in the classic notebook.
_NEW_PLOT = re.compile(r'Plotly\.newPlot\(\s*"[\w-]+",\s*(?=\[)')


class Output(NamedTuple):
    kind: Literal["text", "error", "html", "markdown", "image", "figure"]
    # Text, an image's data URL, or a figure's JSON.
    content: Any


class SavedNotebook:
    def __init__(self, data: bytes) -> None:
        self.cells: tuple[Cell, ...] = ()
        self._saved: list[dict[str, Any]] = []
        with suppress(UngradableError, ValueError, RecursionError):
            self.cells = read_submission(data).cells
            self._saved = read_whole(data)["cells"]

    def labels(self, release: Release) -> dict[str, str]:
        """The question that each of its answer cells belongs to, by the cell's id."""
        ids = {cell.id for cell in self.cells if cell.id}
        answers = (cell for cell in handout_cells(release) if cell.role == "answer")
        return {cell.handout.id: cell.question for cell in answers if cell.handout.id in ids}

    def outputs(self, cell: int) -> list[Output]:
        match self._saved[cell : cell + 1]:
            case [{"outputs": list(saved)}]:
                shown = [output for output in map(_output, saved[:MAX_OUTPUTS]) if output]
                if len(saved) > MAX_OUTPUTS:
                    shown.append(Output("text", f"[{len(saved) - MAX_OUTPUTS:,} more outputs]"))
                return shown
        return []

    def attachments(self, *cells: int) -> tuple[tuple[str, str], ...]:
        """The pictures pasted into these cells, as (name, data URL)."""
        found = []
        for cell in cells:
            match self._saved[cell : cell + 1]:
                case [{"attachments": dict(bundles)}]:
                    found += [(name, url) for name, each in bundles.items() if (url := _url(each))]
        return tuple(found)


def _output(saved: object) -> Output | None:
    match saved:
        case {"output_type": "stream", "text": text}:
            return Output("text", _clipped(text))
        case {"output_type": "error", "ename": str(name), "evalue": str(value)}:
            return Output("error", _clipped(f"{name}: {value}"))
        case {"data": {"application/vnd.plotly.v1+json": dict(figure)}}:
            return Output("figure", figure)
        case {"data": dict(bundle)}:
            return _richest(bundle)
    return None


def _richest(bundle: dict[str, object]) -> Output | None:
    html = _joined(bundle.get("text/html"))
    if figure := _embedded_figure(html):
        return Output("figure", figure)
    if url := _url(bundle):
        return Output("image", url)
    plain = _clipped(bundle.get("text/plain"))
    # Without their styles and scripts, widgets and estimator diagrams read worse than their text.
    if html and len(html) <= MAX_HTML and ("<table" in html or "<style" not in html or not plain):
        return Output("html", html)
    if markdown := _clipped(bundle.get("text/markdown") or bundle.get("text/latex")):
        return Output("markdown", markdown)
    return Output("text", plain) if plain else None


def _embedded_figure(html: str) -> dict[str, object] | None:
    if not (call := _NEW_PLOT.search(html)):
        return None
    try:
        data, end = JUPYTER_JSON.raw_decode(html, call.end())
        layout, _ = JUPYTER_JSON.raw_decode(html[end:].lstrip(", \n"))
    except (ValueError, RecursionError):
        return None
    return {"data": data, "layout": layout}


def _url(bundle: object) -> str:
    for kind in _IMAGE_TYPES:
        if isinstance(bundle, dict) and (content := _joined(bundle.get(kind))):
            if "<svg" in content:
                content = base64.b64encode(content.encode(errors="replace")).decode()
            return f"data:{kind};base64,{''.join(content.split())}"
    return ""


def _joined(text: object) -> str:
    lines = text if isinstance(text, list) else [text]
    return "".join(line for line in lines if isinstance(line, str))


def _clipped(saved: object) -> str:
    text = _joined(saved)
    rest = f"\n[{len(text) - MAX_TEXT:,} more characters]" if len(text) > MAX_TEXT else ""
    return _COLOUR_CODE.sub("", text[:MAX_TEXT]) + rest
