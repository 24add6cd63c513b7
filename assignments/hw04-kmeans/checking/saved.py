"""Find the running notebook's file, as it was last saved. A kernel is not told which it is."""

import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from IPython import get_ipython

from checking.grader import HOMEWORK

_PLACEHOLDER = "type your answer here, replacing this text"


@dataclass(frozen=True)
class Cell:
    is_code: bool
    source: str
    # The latest heading, up to its colon, in this cell or above it.
    heading: str
    is_written_answer: bool

    @property
    def is_untouched(self) -> bool:
        return not re.search(r"\w", self.source.lower().replace(_PLACEHOLDER, "").replace("_", ""))


@dataclass(frozen=True)
class Saved:
    # None on Colab, which keeps notebooks elsewhere.
    path: Path | None
    cells: list[Cell]


def saved_notebook() -> Saved | None:
    if "google.colab" in sys.modules:
        with suppress(Exception):
            from google.colab import _message

            return Saved(None, list(_cells(_message.blocking_request("get_ipynb")["ipynb"])))
    notebook = vars(sys.modules["__main__"])
    told = notebook.get("__vsc_ipynb_file__") or os.environ.get("JPY_SESSION_NAME", "")
    found = []
    for path in HOMEWORK.glob("*.ipynb"):
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            cells = list(_cells(json.loads(path.read_text("utf-8-sig"))))
            if any("grader.check(" in cell.source for cell in cells):
                found.append(Saved(path, cells))
    ran = {text.strip() for text in get_ipython().user_ns.get("In", ())} if get_ipython() else set()

    def likelihood(saved: Saved) -> tuple[int, bool, float]:
        # The name that the kernel was told goes stale when a notebook is renamed or copied.
        shared = len(ran & {cell.source.strip() for cell in saved.cells if cell.is_code})
        return shared, saved.path.name == Path(told).name, saved.path.stat().st_mtime

    return max(found, key=likelihood, default=None)


def _cells(notebook: dict[str, Any]) -> Iterator[Cell]:
    heading = ""
    for cell in notebook["cells"]:
        source, is_code = "".join(cell["source"]), cell["cell_type"] == "code"
        tagged = "otter_answer_cell" in cell.get("metadata", {}).get("tags", ())
        is_written = not is_code and (tagged or _PLACEHOLDER in source.lower()[:60])
        if not is_code and not is_written:
            heading = [heading, *re.findall(r"(?m)^#+ +([^:\n]+)", source)][-1].strip()
        yield Cell(is_code, source, heading, is_written)
