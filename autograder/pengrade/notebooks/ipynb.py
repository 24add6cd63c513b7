"""Read a handed-in notebook: its cells alone, skipping outputs without building them."""

import codecs
import json
import re
from contextlib import suppress
from keyword import iskeyword
from typing import Any, TypeAlias

import msgspec

from pengrade.errors import UngradableError
from pengrade.records import Cell, Submission

MAX_NOTEBOOK_BYTES = 100 * 2**20
MAX_CELLS = 5_000
MAX_CODE_CHARACTERS = 5 * 2**20
# Enough of a file to tell its format.
HEAD_BYTES = 4096
UNGRADED_TAG = "otter_ignore"
_OTTERS_PASS = "results: All test cases passed!"

_HAND_IN = "Hand in the .ipynb file."
_SIGNATURES = {
    rb"%PDF": "a PDF",
    rb"(?i)<(!doctype html|html|head|body|meta|div|p)\b": "an HTML page",
    rb"PK\x03\x04": "a zip or an Office document",
    rb"Rar!|7z\xbc\xaf|\x1f\x8b": "a RAR, 7z or gzip archive",
    rb"\x89PNG|\xff\xd8\xff": "a picture",
    rb"\{\\rtf": "rich text",
    rb"\xff\xfe|\xfe\xff": "UTF-16 text",
}
# The start of a word or a number, such as `tru` or `1e`, or a string that is never closed.
_PART_OF_A_VALUE = re.compile(r'(?s)[\w.+\\-]{0,6}|"(?:[^"\\]++|\\.)*+\\?')


class EmptyNotebookError(UngradableError):
    """A well-formed notebook with no cells, so no work can be lost in it."""


# Outputs and metadata of any other shape say nothing, and are no reason to refuse a notebook.
_Odd: TypeAlias = str | float | bool | None


class _Shown(msgspec.Struct):
    text: Any = msgspec.field(default="", name="text/plain")


class _Output(msgspec.Struct):
    ename: Any = None
    data: _Shown | list[Any] | _Odd = None


class _Metadata(msgspec.Struct):
    otter: Any = None
    tags: Any = None
    nbgrader: Any = None


class _Cell(msgspec.Struct):
    cell_type: str = "raw"
    source: str | list[str] | None = None
    id: Any = None
    metadata: _Metadata | list[Any] | _Odd = None
    execution_count: Any = None
    outputs: list[_Output | list[Any] | _Odd] | dict[str, Any] | _Odd = None


class _Notebook(msgspec.Struct):
    cells: list[_Cell] | None = None
    metadata: _Metadata | list[Any] | None = None


_DECODER = msgspec.json.Decoder(_Notebook)
# Jupyter writes and reads more than strict JSON: NaN, control characters, and half of an emoji.
JUPYTER_JSON = json.JSONDecoder(strict=False, parse_constant=lambda _: None)


def read_submission(data: bytes) -> Submission:
    """Parse a notebook file, or raise an `UngradableError` that says what it is instead."""
    notebook = _decode(data)
    saved = notebook.cells
    if saved is None:
        raise UngradableError("The file is JSON, but not a notebook: it has no cells.", _HAND_IN)
    if not saved:
        raise EmptyNotebookError("The notebook is empty: it has no cells.")
    if len(saved) > MAX_CELLS:
        raise UngradableError(f"The notebook has {len(saved):,} cells; the limit is {MAX_CELLS:,}.")
    cells = tuple(map(_cell, saved))
    if sum(len(cell.source) for cell in cells if cell.kind == "code") > MAX_CODE_CHARACTERS:
        raise UngradableError(
            f"The notebook's code is over the limit of {MAX_CODE_CHARACTERS // 2**20} MB."
        )
    return Submission(cells=cells, assignment_name=_assignment_name(notebook))


def read_whole(data: bytes) -> Any:
    """All of a notebook's JSON, outputs too, which takes far longer than its cells alone."""
    notebook = JUPYTER_JSON.decode(data.decode("utf-8-sig", errors="replace"))
    if notebook.get("worksheets") and not notebook.get("cells"):
        notebook["cells"] = _upgraded_cells(notebook)
    return notebook


def refuse_if_too_large(size: int) -> None:
    if size > MAX_NOTEBOOK_BYTES:
        raise UngradableError(
            f"The notebook is over the limit of {MAX_NOTEBOOK_BYTES // 2**20} MB.",
            "Clear its outputs and hand it in again.",
        )


def refuse_other_formats(head: bytes) -> None:
    """Raise unless these first bytes of a file could begin a notebook."""
    head = head.removeprefix(codecs.BOM_UTF8).lstrip()
    if not head.strip(b"\0"):
        raise UngradableError("The file is empty.")
    for signature, kind in _SIGNATURES.items():
        if re.match(signature, head):
            raise UngradableError(f"The file is {kind}, not a notebook.", _HAND_IN)
    if not head.startswith(b"{"):
        raise UngradableError("The file is not a notebook.", _HAND_IN)


def _decode(data: bytes) -> _Notebook:
    refuse_if_too_large(len(data))
    refuse_other_formats(data[:HEAD_BYTES])
    try:
        with suppress(msgspec.DecodeError, UnicodeDecodeError):
            if (notebook := _DECODER.decode(data)).cells:
                return notebook
        return msgspec.convert(read_whole(data), _Notebook)
    except RecursionError:
        raise UngradableError("The notebook's JSON is nested too deeply to read.") from None
    except json.JSONDecodeError as error:
        raise _damage(error) from None
    except (msgspec.ValidationError, ValueError) as error:
        raise UngradableError(f"The file is not a valid notebook: {error}.") from None


def _upgraded_cells(notebook: dict[str, Any]) -> list[Any]:
    """The cells of nbformat 3, without outputs, and without the random ids of an upgrade."""
    try:
        from nbformat import from_dict, v3, v4

        old = from_dict(notebook)
        cells = [cell for sheet in old.worksheets for cell in sheet.cells]
        for cell in cells:
            cell.outputs = []
        v3.rwbase.rejoin_lines(old)
        return [v4.convert.upgrade_cell(cell) | {"id": ""} for cell in cells]
    except ImportError:
        raise UngradableError(
            "The notebook is in the old format 3, and this grader lacks nbformat to read it.",
            "Open it in Jupyter, save it and hand it in again.",
        ) from None
    except (AttributeError, TypeError) as error:
        raise ValueError("its worksheets are damaged") from error


def _damage(error: json.JSONDecodeError) -> UngradableError:
    if _PART_OF_A_VALUE.fullmatch(error.doc[error.pos :].rstrip("\x00 \r\n")):
        return UngradableError(
            "The notebook is cut off: the file ends part-way through.", "Hand it in again."
        )
    conflict = "\n<<<<<<< " in error.doc
    what = "has an unresolved git merge conflict" if conflict else "is damaged: its JSON is invalid"
    return UngradableError(f"The notebook {what} at line {error.lineno}.")


def _cell(saved: _Cell) -> Cell:
    text = saved.source or ""
    source = _encodable("".join(text) if isinstance(text, list) else text).replace("\r\n", "\n")
    cell_id = _encodable(saved.id) if isinstance(saved.id, str) else ""
    if saved.cell_type == "code":
        history = _history(saved, source)
        return Cell("code", source, cell_id, _is_ignored(saved), *history, _grade_id(saved))
    if saved.cell_type == "markdown":
        return Cell("markdown", source, cell_id, grade_id=_grade_id(saved))
    return Cell("raw", source, cell_id, grade_id=_grade_id(saved))


def _grade_id(saved: _Cell) -> str:
    match saved.metadata:
        case _Metadata(nbgrader={"grade_id": str(name)}):
            return _encodable(name)
    return ""


def _is_ignored(saved: _Cell) -> bool:
    match saved.metadata:
        case _Metadata(otter={"ignore": True}):
            return True
        case _Metadata(tags=list(tags)):
            return UNGRADED_TAG in tags
    return False


def _history(saved: _Cell, source: str) -> tuple[bool, bool, str]:
    """Whether it ran for the student, whether it is a check that passed, and what it raised."""
    listed = saved.outputs if isinstance(saved.outputs, list) else []
    outputs = [output for output in listed if isinstance(output, _Output)]
    raised = next((_encodable(str(each.ename))[:100] for each in outputs if each.ename), "")
    shown = (str(each.data.text) for each in outputs if isinstance(each.data, _Shown))
    # Colab saves outputs without their counts.
    ran = bool(outputs or (saved.execution_count and not _shows_a_value(source))) and not raised
    return ran, any(_OTTERS_PASS in text for text in shown), raised


def _shows_a_value(source: str) -> bool:
    """Then a count with no output is a leftover, as in Otter 3's handouts, and no sign of a run."""
    last = source.rstrip().rpartition("\n")[2].partition("#")[0].rstrip()
    return last.isidentifier() and not iskeyword(last) and "%%" not in source


def _assignment_name(notebook: _Notebook) -> str:
    match notebook.metadata:
        case _Metadata(otter={"assignment_name": str(name)}):
            return _encodable(name)
    return ""


def _encodable(text: str) -> str:
    """Replace lone surrogates, which no later stage could store or send."""
    return text.encode(errors="replace").decode()
