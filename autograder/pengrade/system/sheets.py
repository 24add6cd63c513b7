"""Read a table however a spreadsheet saved it, and write one in which it finds no formula."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from pengrade.errors import PengradeError

MAX_SHEET_BYTES = 50 * 2**20

# Tried in this order, unless a byte-order mark names the encoding.
_ENCODINGS = ["utf-8", "cp1252"]
_SEPARATORS = ",;\t|"
_MOST_TITLE_ROWS = 30
# Moodle's "never" and Otter's "no status", which must stay as they are.
_DASHES = ("-", "--")

Cells = Iterable[str | float | None]


class Verbatim(str):
    """A cell that an LMS wrote and will read back, so that it must not gain an apostrophe."""


@dataclass(frozen=True)
class Row:
    line: int
    # As long as the header, and otherwise as saved.
    cells: tuple[str, ...]

    def text(self, column: int | None) -> str:
        return "" if column is None else self.cells[column].replace("\xa0", " ").strip()

    def first_filled(self, *columns: int | None) -> str:
        """A dash is an LMS's word for nothing."""
        cells = (self.text(column).strip("'").removesuffix("-") for column in columns)
        return next(filter(None, cells), "")


@dataclass(frozen=True)
class Sheet:
    path: Path
    header: tuple[str, ...]
    rows: tuple[Row, ...]

    def column(self, *names: str) -> int | None:
        """The place of the first of these headings that is there, each given as `folded`."""
        return next((self._places[name] for name in names if name in self._places), None)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {folded(text): place for place, text in reversed(list(enumerate(self.header)))}


def folded(text: str) -> str:
    """Letters and digits alone, in lower case."""
    return re.sub(r"[\W_]", "", text).casefold()


def number(text: str) -> float | None:
    """A cell's value, with a decimal point or comma, or None if it is no plain number."""
    text = text.strip()
    return float(text.replace(",", ".")) if re.fullmatch(r"\d+([.,]\d+)?", text) else None


def sheet_bytes(path: Path) -> bytes:
    if not path.is_file():
        raise PengradeError(f"{path} is not a file.")
    if path.stat().st_size > MAX_SHEET_BYTES:
        raise PengradeError(f"{path} is over the limit of {MAX_SHEET_BYTES >> 20} MB.")
    return path.read_bytes()


def parse_sheet(
    path: Path, data: bytes, header_score: Callable[[Sequence[str]], int]
) -> Sheet | None:
    """The table under the early row that scores best as a header, or None if all score 0."""
    text = decoded(path, data)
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
    lines = list(io.StringIO(text, newline=""))
    rows = []
    for row in below:
        if not _quotes_close(row, lines, separator):
            raise PengradeError(f"{path}, line {row.line} has a quote that is never closed.")
        if "".join(row.cells[width:]).strip():
            raise PengradeError(
                f"{path}, line {row.line} has more cells than the header. "
                f"Put quotes around any cell that holds {separator!r}."
            )
        if row.cells != header.cells:
            rows.append(Row(row.line, (row.cells + ("",) * width)[:width]))
    return Sheet(path, tuple(heading.strip() for heading in header.cells), tuple(rows))


def write_csv(path: Path, rows: Iterable[Cells]) -> None:
    _write(path, rows, "utf-8", ",")


def write_tabbed(path: Path, rows: Iterable[Cells]) -> None:
    """What Excel calls Unicode Text, and Blackboard names .xls."""
    _write(path, rows, "utf-16", "\t")


def text_cell(text: str) -> str:
    """Users' text, with an apostrophe in front if a spreadsheet would take it for a formula."""
    if isinstance(text, Verbatim) or text in _DASHES:
        return text
    risky = text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r"))
    return f"'{text}" if risky else text


def _write(path: Path, rows: Iterable[Cells], encoding: str, separator: str) -> None:
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator).writerows(
            [text_cell(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
        )


def decoded(path: Path, data: bytes) -> str:
    # Slow to import, and most runs have no roster.
    from bs4 import UnicodeDammit

    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise PengradeError(f"{path} is a workbook. In your spreadsheet, save it as CSV.")
    # It logs a warning about an empty file.
    return (data and UnicodeDammit(data, user_encodings=_ENCODINGS).unicode_markup) or ""


def _rows(text: str, separator: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    line = 1
    for cells in reader:
        if "".join(cells).strip():
            yield Row(line, tuple(cells))
        line = reader.line_num + 1


def _quotes_close(row: Row, lines: list[str], separator: str) -> bool:
    """A cell may hold line breaks, but a stray quote would swallow the rows below it."""
    breaks = len(re.findall(r"\r\n?|\n", separator.join(row.cells)))
    if breaks:
        own = lines[row.line - 1 : row.line + breaks]
        try:
            next(csv.reader(own, delimiter=separator, skipinitialspace=True, strict=True))
        except csv.Error:
            return False
    return True
