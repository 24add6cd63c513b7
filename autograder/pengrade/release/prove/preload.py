"""Choose the modules that the warm process imports, so that no fork has to."""

import sys
from collections.abc import Iterable
from importlib.util import find_spec

from pengrade.notebooks.cases import python_of
from pengrade.notebooks.modules import source_of
from pengrade.notebooks.python import parse_cell
from pengrade.records import MasterRelease
from pengrade.release_files import module_sources

# Stood in for by the worker, or unsafe to import before a fork.
_NEVER = {"otter", "google", "pengrade", "tkinter", "turtle", "antigravity", "this", "__future__"}


def imported_modules(sources: Iterable[str]) -> list[str]:
    """Every module that these sources might import. Some are really functions or classes."""
    return sorted(
        {
            module
            for source in sources
            for statement in parse_cell(source).readable_statements
            for module in statement.modules
            if _is_installed(module.partition(".")[0])
        }
    )


def modules_of(release: MasterRelease) -> list[str]:
    files = release.support_files
    local = {
        name.partition("/")[0].removesuffix(".py") for name in [*files, *release.student_files]
    }
    sources = [
        *(c.solved_source for c in release.cells if c.handout.kind == "code"),
        *(source for q in release.questions for case in q.cases for source in python_of(case)),
        *module_sources(release).values(),
        *(source_of(file.solution) for file in release.answer_files if file.name.endswith(".py")),
    ]
    return [name for name in imported_modules(sources) if name.partition(".")[0] not in local]


def _is_installed(package: str) -> bool:
    return package not in _NEVER and (package in sys.modules or find_spec(package) is not None)
