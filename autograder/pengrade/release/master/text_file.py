"""Read a master that is a jupytext file: a Python script, or a Markdown or MyST page."""

import json
import re
import warnings
from pathlib import Path
from typing import Any

from pengrade.errors import PengradeError

TEXT_SUFFIXES = (".py", ".md")
MAX_TEXT_BYTES = 10 * 2**20

# How the text was laid out, which means nothing in a handout.
_LAYOUT = {"cell_marker", "endofcell", "lines_to_end_of_cell_marker", "lines_to_next_cell"}
_BARE_MARKER = re.compile(r"(ASSIGNMENT CONFIG|(BEGIN|END) (QUESTION|PROMPT|SOLUTION|TESTS))\b")
_PLAIN_MAGIC_OR_COMMENT = re.compile(r"\s*(#|([\w, ]+=\s*)?[%!])")


def read_text_master(path: Path) -> tuple[bytes, tuple[int, ...]]:
    """The master as an .ipynb file, and the line on which each of its cells begins."""
    if path.stat().st_size > MAX_TEXT_BYTES:
        raise PengradeError(f"{path} is over the limit of {MAX_TEXT_BYTES >> 20} MB.")
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise PengradeError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    notebook = _parsed(path, text)
    lines = text.split("\n")
    starts = _first_lines(notebook.cells, lines)
    typed = set(lines)
    for cell in notebook.cells:
        # jupytext's own ids are random. With none, a cell is named for its question and its text.
        cell["id"] = str(cell.metadata.pop("id", ""))
        cell.metadata = {key: value for key, value in cell.metadata.items() if key not in _LAYOUT}
        if cell.cell_type == "raw":
            # In a script, the marker's own # is easily taken for the one that starts each line.
            cell.source = cell.source.lstrip("\n")
            if _BARE_MARKER.match(cell.source):
                cell.source = f"# {cell.source}"
        elif cell.cell_type == "code" and not cell.source.startswith("%%"):
            cell.source = _with_comments_kept(cell.source, typed)
    return json.dumps(notebook, default=str).encode(), starts


def _parsed(path: Path, text: str) -> Any:
    import jupytext

    kind = path.suffix.lower()[1:]
    if kind == "md" and re.search(r"(?m)^`{3,}\{code-cell\}", text):
        kind = "md:myst"
    try:
        with warnings.catch_warnings(action="ignore"):
            return jupytext.reads(text, kind)
    except Exception as error:
        # Its readers raise YAML's, nbformat's and Python's own errors, with no common base.
        raise PengradeError(f"jupytext cannot read {path}: {str(error)[:400]}") from error


def _first_lines(cells: list[Any], lines: list[str]) -> tuple[int, ...]:
    """jupytext does not say, so find each cell's lines in turn, with or without a # in front."""
    bare = [line.strip("# \t") for line in lines]
    starts, position = [], 0
    for cell in cells:
        found = []
        for line in filter(None, (line.strip("# \t") for line in cell.source.split("\n"))):
            try:
                position = bare.index(line, position) + 1
            except ValueError:
                continue
            found.append(position)
        starts.append(found[0] if found else position + 1)
    return tuple(starts)


def _with_comments_kept(source: str, typed: set[str]) -> str:
    """jupytext takes `# copy the rows` and `# why?` for IPython commands, and drops their #."""
    from jupytext.magics import is_magic

    def as_typed(line: str) -> str:
        if line in typed or _PLAIN_MAGIC_OR_COMMENT.match(line) or not is_magic(line, "python"):
            return line
        return re.sub(r"^\s*", r"\g<0># ", line)

    return "\n".join(map(as_typed, source.split("\n")))
