"""Open a master without importing Otter, so that the prover can start warming up first."""

import re
from pathlib import Path

from pengrade.errors import PengradeError, UngradableError
from pengrade.notebooks.ipynb import read_submission
from pengrade.records import Cell


def read_master_file(path: Path) -> tuple[bytes, tuple[Cell, ...]]:
    if path.suffix.lower() in (".rmd", ".qmd"):
        raise PengradeError(
            f"{path} is an R Markdown or Quarto master, which is not honoured: pengrade releases "
            "Python .ipynb masters. Release it with `otter assign`."
        )
    if not path.is_file():
        inside = path / f"{path.name}.ipynb"
        hint = f"Did you mean {inside}?" if inside.is_file() else "Name the master's .ipynb file."
        raise PengradeError(f"There is no notebook at {path}. {hint}")
    data = path.read_bytes()
    try:
        return data, read_submission(data).cells
    except UngradableError as error:
        raise PengradeError(f"{path} cannot be read as a master. {error.cause}") from error


def without_markers(solution: str) -> str:
    """A solution's code as a student would have typed it."""
    return re.sub(r"(?m)^ *# (BEGIN|END) SOLUTION.*\n?| *# ?SOLUTION.*", "", solution)


def code_of(*masters: Path) -> list[str]:
    """The code cells of these masters, for `Prover(preload_from=...)`."""
    code = []
    for master in masters:
        try:
            code += [cell.source for cell in read_master_file(master)[1] if cell.kind == "code"]
        except PengradeError:
            # Building that master reports it, and the others still go ahead.
            continue
    return code
