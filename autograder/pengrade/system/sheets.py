"""Write CSV files in which a spreadsheet will find no formula."""

import csv
from collections.abc import Iterable
from pathlib import Path

Cells = Iterable[str | float | None]

# Moodle's "never" and Otter's "no status", which must stay as they are.
_DASHES = ("-", "--")


def write_csv(path: Path, rows: Iterable[Cells]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(
            [text_cell(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
        )


def text_cell(text: str) -> str:
    """Users' text, with an apostrophe in front if a spreadsheet would take it for a formula."""
    risky = text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r"))
    return f"'{text}" if risky and text not in _DASHES else text
