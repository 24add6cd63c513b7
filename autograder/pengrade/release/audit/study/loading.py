"""Run a cell in the notebook's names, or an answer file as the module that the notebook imports."""

import importlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import module_from_spec, spec_from_file_location
from typing import Any

from .findings import Task


@contextmanager
def namespace_for(cell: int, task: Task, names: dict[str, Any]) -> Iterator[dict[str, Any]]:
    if cell not in task.files:
        yield names
        return
    name, file = task.files[cell]
    spec = spec_from_file_location(name, file)
    assert spec is not None
    module = sys.modules[name] = module_from_spec(spec)
    # The copy on disk is the solution, whichever mutant is being tried.
    vars(importlib)["reload"] = lambda loaded: loaded
    yield vars(module)
    package, _, own = name.rpartition(".")
    if package:
        setattr(importlib.import_module(package), own, module)
    # Trials call its functions by their bare names.
    names.update({key: value for key, value in vars(module).items() if key[:2] != "__"})
