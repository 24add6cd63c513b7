"""Read a table as spreadsheets save one: any usual encoding and separator, under a title."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from pengrade.errors import PengradeError

MAX_SHEET_BYTES = 50 * 2**20

# Tried in this order, unless a byte-order mark names the encoding.
_ENCODINGS = ["utf-8", "cp1252"]
_SEPARATORS = ",;\t|"
_MOST_TITLE_ROWS = 30


@dataclass(frozen=True)
class Row:
    line: int
    # As long as the header, and otherwise as saved.
    cells: tuple[str, ...]

    def text(self, column: int | None) -> str:
        return "" if column is None else self.cells[column].replace("\xa0", " ").strip()


@dataclass(frozen=True)
class Sheet:
    path: Path
    header: tuple[str, ...]
    rows: tuple[Row, ...]

    def column(self, *names: str) -> int | None:
        """The place of the first of these headings that is there, each given as `folded`."""
        headings = [folded(heading) for heading in self.header]
        return next((headings.index(name) for name in names if name in headings), None)


def folded(text: str) -> str:
    """Letters and digits alone, in lower case."""
    return re.sub(r"[\W_]", "", text).casefold()


def number(text: str) -> float | None:
    """A cell's value, with a decimal point or comma, or None if it is no plain number."""
    text = text.strip()
    return float(text.replace(",", ".")) if re.fullmatch(r"\d+([.,]\d+)?", text) else None


def read_sheet(path: Path, header_score: Callable[[Sequence[str]], int]) -> Sheet | None:
    """The table under the early row that scores best as a header, or None if all score 0."""
    text = _text(path)
    csv.field_size_limit(MAX_SHEET_BYTES)
    score, _, position, separator = max(
        (
            (header_score(row.cells), len(row.cells), -position, separator)
            for separator in _SEPARATORS
            for position, row in enumerate(islice(_rows(text, separator), _MOST_TITLE_ROWS))
        ),
        default=(0, 0, 0, ""),
    )
    if not score:
        return None
    header, *below = islice(_rows(text, separator), -position, None)
    width = len(header.cells)
    rows = []
    for row in below:
        if "".join(row.cells[width:]).strip():
            raise PengradeError(
                f"{path}, line {row.line} has more cells than the header. "
                f"Put quotes around any cell that holds {separator!r}."
            )
        if row.cells != header.cells:
            rows.append(Row(row.line, (row.cells + ("",) * width)[:width]))
    return Sheet(path, tuple(heading.strip() for heading in header.cells), tuple(rows))


def _text(path: Path) -> str:
    # Slow to import, and most runs have no roster.
    from bs4 import UnicodeDammit

    if not path.is_file():
        raise PengradeError(f"{path} is not a file.")
    if path.stat().st_size > MAX_SHEET_BYTES:
        raise PengradeError(f"{path} is over the limit of {MAX_SHEET_BYTES >> 20} MB.")
    data = path.read_bytes()
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise PengradeError(f"{path} is a workbook. In your spreadsheet, save it as CSV.")
    return UnicodeDammit(data, user_encodings=_ENCODINGS).unicode_markup or ""


def _rows(text: str, separator: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    line = 1
    for cells in reader:
        if "".join(cells).strip():
            yield Row(line, tuple(cells))
        line = reader.line_num + 1
