"""Have the judge write arrays and tables as the handout's own code tells the notebook to."""

import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import numpy as np

from pengrade.notebooks.python import parse_cell
from pengrade.records import Release, handout_cells

_SETTING = re.compile(
    r"((np|numpy)\.)?set_printoptions\(|(pd|pandas)\.options\.display\."
    r"|(pd|pandas)\.(re)?set_option\((?!\s*.(compute|future|io|mode|plotting|styler)\.)"
)


def display_settings(release: Release) -> dict[str, tuple[str, ...]]:
    """For each question, the handout's statements that set one before its check."""
    settings: tuple[str, ...] = ()
    found = {}
    for cell in handout_cells(release):
        if cell.handout.kind == "code":
            statements = parse_cell(cell.handout.source).statements
            settings += tuple(each.text for each in statements if _SETTING.match(each.text))
        found[cell.question] = settings
    return found


@contextmanager
def displaying(settings: Sequence[str], imports: Mapping[str, Any]) -> Iterator[None]:
    with ExitStack() as undo:
        if settings:
            undo.enter_context(np.printoptions())
        if settings and (pandas := sys.modules.get("pandas")):
            for name, value in _options("display", pandas.options.display):
                undo.callback(pandas.set_option, name, value)
        for text in settings:
            # One that needs the notebook's variables fails the release, which names the test.
            with suppress(Exception):
                exec(text, dict(imports))
        yield


def _options(name: str, group: Any) -> Iterator[tuple[str, object]]:
    for key in dir(group):
        value = getattr(group, key)
        if isinstance(value, type(group)):
            yield from _options(f"{name}.{key}", value)
        else:
            yield f"{name}.{key}", value
