"""Open a master without importing Otter, so that the prover can start warming up first."""

import re
from dataclasses import dataclass
from pathlib import Path

from pengrade.errors import PengradeError, UngradableError
from pengrade.notebooks.ipynb import HEAD_BYTES, read_submission
from pengrade.records import Cell
from pengrade.release.master.text_file import TEXT_SUFFIXES, read_text_master


@dataclass(frozen=True)
class MasterFile:
    # As an .ipynb file, whatever it was saved as.
    data: bytes
    cells: tuple[Cell, ...]
    # For a text file, the line on which each cell begins.
    lines: tuple[int, ...] = ()


def master_in(folder: Path) -> Path | None:
    """The master that is named after its folder. A script of that name may be a mere helper."""
    notebook = folder / f"{folder.name}.ipynb"
    if notebook.is_file():
        return notebook
    texts = _text_masters_beside(notebook)
    if len(texts) > 1:
        raise PengradeError(f"{texts[0]} and {texts[1]} are both masters. Name one, or keep one.")
    return texts[0] if texts else None


def notebook_name(master: Path) -> str:
    """What the handout's notebook is called."""
    return f"{master.stem}.ipynb" if master.suffix.lower() in TEXT_SUFFIXES else master.name


def read_master_file(path: Path) -> MasterFile:
    if path.suffix.lower() in (".rmd", ".qmd"):
        raise PengradeError(
            f"{path} is an R Markdown or Quarto master, which is not honoured: pengrade releases "
            "Python masters. Release it with `otter assign`."
        )
    if not path.is_file():
        inside = master_in(path)
        hint = f"Did you mean {inside}?" if inside else "Name the master's .ipynb, .py or .md file."
        raise PengradeError(f"There is no notebook at {path}. {hint}")
    is_text = path.suffix.lower() in TEXT_SUFFIXES
    data, lines = read_text_master(path) if is_text else (path.read_bytes(), ())
    try:
        file = MasterFile(data, read_submission(data).cells, lines)
    except UngradableError as error:
        raise PengradeError(f"{path} cannot be read as a master. {error.cause}") from error
    if not is_text:
        _check_pairs(path, file)
    return file


def _text_masters_beside(notebook: Path) -> list[Path]:
    paths = (notebook.with_suffix(suffix) for suffix in TEXT_SUFFIXES)
    return [path for path in paths if path.is_file() and b"BEGIN QUESTION" in path.read_bytes()]


def _check_pairs(notebook: Path, file: MasterFile) -> None:
    """An edit to the text of a jupytext pair reaches its notebook only when they are synced."""
    for text in _text_masters_beside(notebook):
        is_pair = b"jupytext:" in text.read_bytes()[:HEAD_BYTES]
        if is_pair and _squeezed(read_master_file(text)) != _squeezed(file):
            raise PengradeError(
                f"{notebook} differs from {text.name}, its jupytext copy, so one is out of date. "
                f"Run `jupytext --sync {text}` if they are paired, or else delete the older one."
            )


def _squeezed(file: MasterFile) -> str:
    return re.sub(r"[\s#]", "", "".join(cell.source for cell in file.cells))


def without_markers(solution: str) -> str:
    """A solution's code as a student would have typed it."""
    solution = re.sub(r"(?ms)^[^\n]*# BEGIN PROMPT *$.*?# END PROMPT *$\n?", "", solution)
    return re.sub(r"(?m)^ *# (BEGIN|END) SOLUTION.*\n?| *# ?SOLUTION.*", "", solution)


def code_of(*masters: Path) -> list[str]:
    """The code cells of these masters, for `Prover(preload_from=...)`."""
    code = []
    for master in masters:
        try:
            code += [cell.source for cell in read_master_file(master).cells if cell.kind == "code"]
        except PengradeError:
            # Building that master reports it, and the others still go ahead.
            continue
    return code
