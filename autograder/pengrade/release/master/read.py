"""Read a master notebook, and report every slip that shows without running it."""

from pathlib import Path
from typing import Any
from urllib.parse import quote

import nbformat

from pengrade.notebooks.ipynb import read_whole
from pengrade.records import Cell
from pengrade.release.master import otter_adapter
from pengrade.release.master.answer_files import with_answer_files
from pengrade.release.master.blocks import check_order, ensure_a_cell, read_blocks
from pengrade.release.master.case_cells import read_cases
from pengrade.release.master.cell_ids import name_pieces
from pengrade.release.master.file import read_master_file
from pengrade.release.master.formats import refuse_if_convertible
from pengrade.release.master.markers import check_markers
from pengrade.release.master.parts import Master, Piece
from pengrade.release.master.problems import Problems
from pengrade.release.master.question_config import check_points, read_question_configs
from pengrade.release.master.settings import read_settings
from pengrade.release.master.support_files import read_support_files

# Left by running the master: widget state holds outputs, and the rest changes with every run.
_NOTEBOOK_TRACES = {"widgets", "otter", "jupytext", "papermill", "signature", "orig_nbformat"}
_CELL_TRACES = {
    "ExecuteTime",
    "colab",
    "execution",
    "executionInfo",
    "outputId",
    "papermill",
    "trusted",
}
_PYTHON_KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


def read_master(path: Path, problems: Problems) -> Master:
    file = read_master_file(path)
    saved, problems.lines = read_whole(file.data), file.lines
    refuse_if_convertible(path, saved)
    metadata = _notebook_metadata(saved, problems)
    pieces, questions = read_blocks(_nodes(saved, file.cells, problems), problems)
    settings = read_settings(path.parent, pieces, problems)
    support = read_support_files(path.parent, settings, pieces, problems)
    support = with_answer_files(support, pieces, problems)
    read_question_configs(questions, problems)
    for question in questions:
        read_cases(question, settings.doctests, problems)
        check_points(question, any(question.name in q.also_tests for q in questions), problems)
        check_order(question, problems)
        ensure_a_cell(question, pieces)
    check_markers(pieces, questions, settings, problems)
    if not problems.blocked:
        name_pieces(pieces)
        for piece in pieces:
            _drop_unused_attachments(piece)
    return Master(path, metadata, pieces, questions, settings, support)


def _notebook_metadata(saved: dict[str, Any], problems: Problems) -> dict[str, Any]:
    metadata = _without(saved.get("metadata"), _NOTEBOOK_TRACES)
    kernel = metadata["kernelspec"] = _PYTHON_KERNEL | _without(metadata.get("kernelspec"), set())
    language = "R" if kernel["name"] == "ir" else str(kernel["language"] or "python")
    if not language.lower().startswith("python"):
        problems.error(
            None,
            f"The master's kernel is {language}, which is not honoured: pengrade grades Python.",
            "Release it with `otter assign`.",
        )
        problems.raise_errors()
    return metadata


def _nodes(saved: dict[str, Any], cells: tuple[Cell, ...], problems: Problems) -> list[Any]:
    """The cells in nbformat 4.5. Its own reader would make up random ids for those with none."""
    nodes = []
    for number, (cell, original) in enumerate(zip(cells, saved["cells"], strict=True), start=1):
        node: dict[str, Any] = {"cell_type": cell.kind, "id": "unnamed", "source": cell.source}
        node |= {"metadata": {}}
        if cell.kind == "code":
            node |= {"execution_count": None, "outputs": []}
        if dropped := _add_sound_parts(node, original):
            problems.warn(
                Piece(number, nbformat.from_dict(node)),
                f"This cell is damaged, and is released without its {' and '.join(dropped)}.",
            )
        nodes.append(node | {"id": cell.id})
    return list(nbformat.v4.to_notebook_json({"cells": nodes, "metadata": {}}).cells)


def _add_sound_parts(node: dict[str, Any], original: dict[str, Any]) -> list[str]:
    """Give the node all of the cell that nbformat allows, and name the rest."""
    metadata = _without(original.get("metadata"), _CELL_TRACES)
    if isinstance(tags := metadata.get("tags"), list):
        metadata["tags"] = list(dict.fromkeys(str(tag).replace(",", " ") for tag in tags))
    parts: dict[str, Any] = {"metadata": metadata}
    if node["cell_type"] == "code":
        outputs = original.get("outputs") or []
        parts["outputs"] = list(map(_completed, outputs)) if isinstance(outputs, list) else outputs
    elif original.get("attachments"):
        parts["attachments"] = original["attachments"]
    dropped = []
    if not _is_valid(node | parts):
        dropped = [
            key for key in metadata if not _is_valid(node | {"metadata": {key: metadata[key]}})
        ]
        parts["metadata"] = _without(metadata, set(dropped))
        dropped += [name for name, part in parts.items() if not _is_valid(node | {name: part})]
    node |= {name: part for name, part in parts.items() if name not in dropped}
    return dropped


def _completed(output: Any) -> Any:
    """Editors differ in the fields that they save, and a test's expectation must survive that."""
    match output:
        case {"output_type": "execute_result", "data": data}:
            return {
                "output_type": "execute_result",
                "data": data,
                "metadata": output.get("metadata") or {},
                "execution_count": output.get("execution_count"),
            }
        case {"output_type": "stream", "text": text}:
            return {"output_type": "stream", "name": output.get("name", "stdout"), "text": text}
    return output


def _is_valid(node: dict[str, Any]) -> bool:
    try:
        nbformat.validate(node, ref=f"{node['cell_type']}_cell", version=4, version_minor=5)
    except nbformat.ValidationError:
        return False
    return True


def _drop_unused_attachments(piece: Piece) -> None:
    """An image that only an ignored line shows may well be an answer."""
    if "attachments" in piece.node:
        shown = otter_adapter.without_ignored_lines(piece.source)
        piece.node.attachments = {
            name: content
            for name, content in piece.node.attachments.items()
            if f"attachment:{name}" in shown or f"attachment:{quote(name)}" in shown
        }


def _without(metadata: Any, keys: set[str]) -> dict[str, Any]:
    if not isinstance(metadata, dict):
        return {}
    return {key: value for key, value in metadata.items() if key not in keys}
