"""Write masters and their files, and never over anything that differs from them."""

import json
import re
from pathlib import Path

from pengrade.errors import PengradeError
from pengrade.release.convert.parts import Converted, Node
from pengrade.release.master.cell_ids import CellIds
from pengrade.system.files import replacing


def master_bytes(converted: Converted) -> bytes:
    """The notebook in nbformat 4.5, laid out as Jupyter saves it."""
    notebook = {
        "cells": [_saved(cell) for cell in _with_ids(converted.cells)],
        "metadata": converted.metadata,
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    text = json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False)
    return f"{text}\n".encode(errors="replace")


def write_new(files: dict[Path, bytes]) -> None:
    """Write all of these, or none if one would replace something else."""
    in_the_way = {
        parent
        for path in files
        for parent in path.parents
        if parent.exists() and not parent.is_dir()
    }
    in_the_way |= {
        path
        for path, content in files.items()
        if path.exists() and (path.is_dir() or path.read_bytes() != content)
    }
    if in_the_way:
        listed = "".join(f"\n  {path}" for path in sorted(in_the_way))
        raise PengradeError(
            "Nothing was written, since the import would replace these with something else. "
            f"Move them away, or import to another folder.{listed}"
        )
    for path, content in files.items():
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as partial:
                partial.write_bytes(content)


def _with_ids(cells: list[Node]) -> list[Node]:
    """Keep the source's ids, by which students' cells are known, and name the other cells."""
    owners: dict[str, Node] = {}
    for cell in cells:
        if re.fullmatch(r"[A-Za-z0-9_-]{1,64}", cell.get("id", "")):
            owners.setdefault(cell["id"], cell)
    ids = CellIds(owners)
    return [
        cell
        if owners.get(cell.get("id", "")) is cell
        else cell | {"id": ids.new(cell["cell_type"])}
        for cell in cells
    ]


def _saved(cell: Node) -> Node:
    saved = {key: cell[key] for key in ("cell_type", "id", "metadata")}
    saved["source"] = cell["source"].splitlines(keepends=True)
    if cell["cell_type"] == "code":
        saved |= {"execution_count": None, "outputs": cell.get("outputs") or []}
    elif cell.get("attachments"):
        saved["attachments"] = cell["attachments"]
    return saved
