"""Run a question's code: its cells in the notebook's names, and its files as they are imported."""

import ast
import importlib
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

from .findings import Task

_Names = dict[str, Any]


def run_code(task: Task, names: _Names, run: Callable[[int, _Names], None]) -> _Names:
    """Call `run` with each cell and its namespace, and return the names that the tests see.

    It changes how files are imported, so it is for a fork.
    """
    cells = {Path(file).resolve(): cell for cell, (_, file) in task.files.items()}
    from_disk, loaded = SourceFileLoader.exec_module, set()

    # The copy on disk is the solution, whichever mutant is being tried.
    def exec_module(loader: SourceFileLoader, module: ModuleType) -> None:
        if (cell := cells.get(Path(loader.path).resolve())) is None:
            from_disk(loader, module)
        elif module not in loaded:
            loaded.add(module)
            run(cell, vars(module))

    SourceFileLoader.exec_module = exec_module  # type: ignore[method-assign,assignment]
    for cell in task.cells:
        if cell not in task.files:
            run(cell, names)
    scope = dict(names)
    for node in _nodes_of_tests(task) if task.files else ():
        if isinstance(node, ast.Import | ast.ImportFrom):
            with suppress(Exception):
                exec(ast.unparse(node), scope)
    for name, _ in task.files.values():
        with suppress(ImportError):
            scope.setdefault(name.partition(".")[0], importlib.__import__(name))
    return scope


def spelled(module: str, name: str, task: Task, scope: _Names) -> str:
    """How the tests write this name of a module, or else how they could."""
    if module == scope.get("__name__") or not hasattr(sys.modules.get(module), name):
        return name
    value, nodes = getattr(sys.modules[module], name), _nodes_of_tests(task)
    dotted = (ast.unparse(n) for n in nodes if isinstance(n, ast.Attribute) and n.attr == name)
    aliases = (alias for alias, other in scope.items() if other is value and callable(value))
    owners = (owner for owner, other in scope.items() if isinstance(other, ModuleType))
    for code in (*dotted, name, *aliases, *(f"{owner}.{name}" for owner in owners)):
        with suppress(Exception):
            if code.replace(".", "").isidentifier() and eval(code, scope) is value:
                return code
    return f"{module}.{name}"


def _nodes_of_tests(task: Task) -> Iterator[ast.AST]:
    for source in (*task.functions, *(each for examples in task.doctests for each in examples)):
        with suppress(SyntaxError):
            yield from ast.walk(ast.parse(source))
