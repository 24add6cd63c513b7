"""The names that a test gets from the judge, so that a notebook cannot redefine them."""

import copy
import sys
from contextlib import suppress
from functools import cache
from types import FunctionType, ModuleType
from typing import Any

from pengrade.grading.homework import BUILTINS
from pengrade.grading.judge.namesakes import builtins_asked_for
from pengrade.notebooks.cases import names_tested_by
from pengrade.notebooks.python import Statement, modules_imported_by, parse_cell
from pengrade.records import Question, Release, StockRelease, handout_cells
from pengrade.sandbox.wire.copies import mutables_in
from pengrade.sandbox.wire.digests import digest
from pengrade.sandbox.wire.generators import random_states

# With no master to read imports from, these spellings are taken to mean what they always do.
_CUSTOMARY_IMPORTS = {
    "np": "import numpy as np",
    "pd": "import pandas as pd",
    "plt": "import matplotlib.pyplot as plt",
    "sns": "import seaborn as sns",
    **{name: f"import {name}" for name in ("numpy", "pandas", "math", "random", "hashlib")},
}


def may_fork_after_use() -> bool:
    """These libraries start threads when first used, and a later fork would wait for them."""
    return sys.modules.keys().isdisjoint(("polars", "duckdb"))


class TrustedNames:
    def __init__(self, release: Release) -> None:
        statements = master_statements(release)
        self._assigned = {
            name
            for statement in statements
            if not statement.is_import
            for name in statement.names.binds
        }
        self.imports: dict[str, Any] = {"__name__": "__main__"}
        tested = {name for question in release.questions for name in names_tested_by(question)}
        self.is_guesswork = isinstance(release, StockRelease)
        self._builtins_asked_for: dict[str, set[str]] = {}
        if self.is_guesswork:
            self._builtins_asked_for = {
                question.name: builtins_asked_for(question, _CUSTOMARY_IMPORTS)
                for question in release.questions
            }
            customary = (_CUSTOMARY_IMPORTS[name] for name in tested & _CUSTOMARY_IMPORTS.keys())
            statements = [parse_cell(source).statements[0] for source in customary]
        for statement in statements:
            if statement.is_import:
                self._import(statement)
        self._trusted = {name for question in release.questions for name in question.trusted_names}
        self._supplied = cache(self._run_supplied)
        self._digests = cache(self._digest_supplied)
        if may_fork_after_use():
            for question in release.questions:
                self._digests(question.trusted_source)

    def is_builtin(self, question: Question, name: str) -> bool:
        asked_for = self._builtins_asked_for.get(question.name, ())
        return name in BUILTINS and not any(
            name in names for names in (self._assigned, self.imports, asked_for)
        )

    def imported(self) -> dict[str, Any]:
        return {name: value for name, value in self.imports.items() if name not in self._assigned}

    def supplied(self, question: Question, name: str) -> Any:
        """A fresh copy each time, since tests and students' functions may change it."""
        value = self._supplied(question.trusted_source)[name]
        return value if isinstance(value, FunctionType | ModuleType) else copy.deepcopy(value)

    def digest(self, question: Question, name: str) -> bytes:
        """Of a supplied value that can be changed in place. Empty for any other."""
        return self._digests(question.trusted_source)[name]

    def supplies(self, question: Question, name: str) -> bool:
        return name in question.trusted_names and name in self._supplied(question.trusted_source)

    def _import(self, statement: Statement) -> None:
        packages = {module.partition(".")[0] for module in modules_imported_by(statement.node)}
        if packages & {"otter", "google"}:
            return
        # A module that the student hands in, or that the notebook writes, is the worker's to find.
        with suppress(Exception):
            exec(statement.text, self.imports)

    def _digest_supplied(self, sources: tuple[str, ...]) -> dict[str, bytes]:
        return {
            name: digest(value) if name in self._trusted and mutables_in([value]) else b""
            for name, value in self._supplied(sources).items()
        }

    def _run_supplied(self, sources: tuple[str, ...]) -> dict[str, Any]:
        namespace = dict(self.imports)
        for source in sources:
            # What fails here, or depends on chance, is left to come from the worker.
            before = random_states()
            with suppress(Exception):
                exec(source, namespace)
            if random_states() != before:
                for name in parse_cell(source).names.changes - self.imports.keys():
                    namespace.pop(name, None)
        return namespace


def master_statements(release: Release) -> list[Statement]:
    return [
        statement
        for cell in handout_cells(release)
        if cell.handout.kind == "code" and cell.role != "otter"
        for statement in parse_cell(cell.solved_source).statements
    ]
