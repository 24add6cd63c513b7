"""The names that a test gets from the judge, so that a notebook cannot redefine them."""

import inspect
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from pengrade.grading.homework import BUILTINS
from pengrade.grading.judge.display import display_settings
from pengrade.grading.judge.namesakes import builtins_asked_for
from pengrade.grading.judge.supplied import (
    Sources,
    copier,
    fresh_copy,
    make_private,
    names_of,
    run_alone,
    run_together,
)
from pengrade.grading.locate.students_modules import secret_importers, students_modules, takes_from
from pengrade.notebooks.cases import names_tested_by
from pengrade.notebooks.python import Statement, parse_cell
from pengrade.records import Question, Release, StockRelease, handout_cells
from pengrade.sandbox.wire.copies import mutables_in, objects_in
from pengrade.sandbox.wire.digests import digest

# With no master to read imports from, these spellings are taken to mean what they always do.
CUSTOMARY_IMPORTS = {
    "np": "import numpy as np",
    "pd": "import pandas as pd",
    "plt": "import matplotlib.pyplot as plt",
    "sns": "import seaborn as sns",
    **{name: f"import {name}" for name in ("numpy", "pandas", "math", "random", "hashlib")},
}


def may_fork_after_use() -> bool:
    """These libraries start threads when first used, and a later fork would wait for them."""
    return sys.modules.keys().isdisjoint(("polars", "duckdb"))


class _Value(NamedTuple):
    copy: Callable[[], Any]
    digest: bytes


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
                question.name: builtins_asked_for(question, CUSTOMARY_IMPORTS)
                for question in release.questions
            }
            customary = (CUSTOMARY_IMPORTS[name] for name in tested & CUSTOMARY_IMPORTS.keys())
            statements = [parse_cell(source).statements[0] for source in customary]
        self.display_settings = display_settings(release)
        self.students_modules = students_modules(release)
        self.secret_importers = secret_importers(release)
        for statement in statements:
            if statement.is_import and not takes_from(statement, self.students_modules):
                self._import(statement)
        self._trusted = {name for question in release.questions for name in question.trusted_names}
        self._values: dict[Sources, dict[str, _Value]] = {}
        # What tests get without a copy, and the globals that it has.
        self.helpers: list[Any] = []
        self.namespaces = [self.imports]
        if may_fork_after_use():
            self._prepare(
                [q.trusted_source for q in release.questions], [s.text for s in statements]
            )

    def is_builtin(self, question: Question, name: str) -> bool:
        asked_for = self._builtins_asked_for.get(question.name, ())
        return name in BUILTINS and not any(
            name in names for names in (self._assigned, self.imports, asked_for)
        )

    def imported(self) -> dict[str, Any]:
        return {name: value for name, value in self.imports.items() if name not in self._assigned}

    def supplied(self, question: Question, name: str) -> Any:
        """A fresh copy each time, since tests and students' functions may change it."""
        return self._values_of(question)[name].copy()

    def digest(self, question: Question, name: str) -> bytes:
        """Of a supplied value that can be changed in place. Empty for any other."""
        return self._values_of(question)[name].digest

    def supplies(self, question: Question, name: str) -> bool:
        return name in question.trusted_names and name in self._values_of(question)

    def _import(self, statement: Statement) -> None:
        packages = {module.partition(".")[0] for module in statement.modules}
        if packages & {"otter", "google"}:
            return
        # A module that the student hands in, or that the notebook writes, is the worker's to find.
        with suppress(Exception):
            exec(statement.text, self.imports)

    def _values_of(self, question: Question) -> dict[str, _Value]:
        if question.trusted_source not in self._values:
            self._prepare([question.trusted_source], [])
        return self._values[question.trusted_source]

    def _prepare(self, wanted: list[Sources], master: list[str]) -> None:
        # By address. Each keeps its object alive, so that no other can take that address.
        known: dict[int, tuple[object, _Value]] = {}

        def described(value: object) -> _Value:
            if id(value) not in known:
                known[id(value)] = value, _Value(copier(value), _digest_if_mutable(value))
            return known[id(value)][1]

        shared = dict(run_together(wanted, master, self.imports))
        for sources in dict.fromkeys(wanted):
            names, namespace = names_of(sources), shared.get(sources, {})
            read = names.reads_later & names.binds
            try:
                make_private(namespace, read, lambda value: described(value).copy())
            except Exception:
                namespace = {}
            namespace = namespace or run_alone(sources, self.imports)
            # What a helper reads, it may change before a test asks for it.
            self._values[sources] = {
                name: _Value(partial(fresh_copy, value), _digest_if_mutable(value))
                if name in read
                else described(value)
                for name, value in namespace.items()
                if name in self._trusted
            }
            self.helpers += filter(inspect.isroutine, objects_in(map(namespace.get, names.binds)))
            self.namespaces += [namespace] if names.reads_later else []


def _digest_if_mutable(value: object) -> bytes:
    return digest(value) if mutables_in([value]) else b""


def master_statements(release: Release) -> list[Statement]:
    return [
        statement
        for cell in handout_cells(release)
        if cell.handout.kind == "code" and cell.role != "otter"
        for statement in parse_cell(cell.solved_source).statements
    ]
