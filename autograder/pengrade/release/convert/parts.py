"""What a converter is given and what it gives back, with builders for a master's cells."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from pengrade.errors import PengradeError, UngradableError
from pengrade.notebooks.ipynb import read_submission, read_whole
from pengrade.release.master.formats import Format, format_of

# A cell as it is in a notebook's JSON, with its source as one string.
Node = dict[str, Any]
# A key that marks a test with no points, which repeats part of another and can be done without.
REPEAT = "is_repeat"


@dataclass(frozen=True)
class Source:
    path: Path
    format: Format
    # A cell's `id` is empty where the file has none.
    cells: list[Node]
    metadata: dict[str, Any]
    # Its whole folder is being imported, and not this one file.
    has_folder: bool = False


@dataclass(frozen=True)
class Converted:
    # A cell with no `id` is given one when the master is written.
    cells: list[Node]
    metadata: dict[str, Any]
    # What goes beside the master, by relative POSIX path.
    files: dict[str, bytes] = field(default_factory=dict)
    # Whole sentences on what could not be carried over, or now works differently.
    notes: list[str] = field(default_factory=list)


def read_source(path: Path) -> Source:
    data = path.read_bytes()
    try:
        cells = read_submission(data).cells
    except UngradableError as error:
        raise PengradeError(f"{path} cannot be imported. {error.cause}") from error
    saved = read_whole(data)
    nodes = [
        original
        | {"cell_type": cell.kind, "source": cell.source, "id": cell.id}
        | {"metadata": _mapping(original.get("metadata"))}
        for cell, original in zip(cells, saved["cells"], strict=True)
    ]
    return Source(path, format_of(saved), nodes, _mapping(saved.get("metadata")))


def new_cell(kind: str, source: str, cell_id: str = "") -> Node:
    return {"cell_type": kind, "id": cell_id, "metadata": {}, "source": source}


def marker(name: str, config: dict[str, Any] | None = None) -> Node:
    """A raw cell such as `# BEGIN QUESTION`, with its settings below."""
    settings = yaml.safe_dump(config, sort_keys=False, allow_unicode=True) if config else ""
    return new_cell("raw", f"# {name}\n{settings}".rstrip())


def block(name: str, cells: list[Node], config: dict[str, Any] | None = None) -> list[Node]:
    """The cells between `# BEGIN <name>` and `# END <name>`."""
    return [marker(f"BEGIN {name}", config), *cells, marker(f"END {name}")]


def _mapping(metadata: Any) -> dict[str, Any]:
    return metadata if isinstance(metadata, dict) else {}
