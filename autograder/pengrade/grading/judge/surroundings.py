"""Spot a test that changes its own process to catch an answer out, which the worker never feels.

Under `np.errstate(all="raise")`, an overflow fails plain Python's test and would pass the judge's.
"""

import ast
import sys
from collections.abc import Collection
from functools import cache

from pengrade.grading.judge.trusted import CUSTOMARY_IMPORTS, master_statements
from pengrade.notebooks.cases import examples_of, names_tested_by, python_of
from pengrade.notebooks.library_changes import (
    SETTINGS,
    imports_in,
    may_set_in_a_library,
    modules_reached,
    name_acted_on,
    words_in,
)
from pengrade.notebooks.python import Statement, parse_cell
from pengrade.records import Case, Release, StockRelease
from pengrade.release_files import module_sources

_PLAIN_DECORATORS = {"cache", "contextmanager", "dataclass"}


def setting_changed_by(case: Case, modules: Collection[str]) -> str:
    """`modules` are the names that the master imports."""
    settings, assigned, imported = _changes(case)
    patched = (f"{owner}.{name}" for owner, name in assigned if owner in (*modules, *imported))
    return min((*settings, *patched), default="")


def may_change_a_library(release: Release) -> bool:
    """Whether a test, or a helper that it names, may leave a library other than it found it."""
    cases = [case for question in release.questions for case in question.cases]
    trees: list[list[ast.AST]] = []
    for case in cases:
        wants = [e.want for e in examples_of(case)] if case.kind == "doctest" else [""]
        for source, want in zip(python_of(case), wants, strict=True):
            # An example that shows a value is not there for its effect.
            trees += [
                each.nodes[1:] if want and isinstance(each.node, ast.Expr) else each.nodes
                for each in parse_cell(source).statements
            ]
    helpers = _helper_statements(release)
    own = own_names(release)
    imports = [s.nodes for s in master_statements(release) if s.is_import]
    libraries = {
        alias.asname or alias.name.partition(".")[0]
        for nodes in [*trees, *imports, *(statement.nodes for statement, _ in helpers)]
        for node in nodes
        if isinstance(node, ast.Import | ast.ImportFrom) and not getattr(node, "level", 0)
        for alias in node.names
        if (getattr(node, "module", "") or alias.name).partition(".")[0] not in own
    } | (CUSTOMARY_IMPORTS.keys() if isinstance(release, StockRelease) else set())
    every = (s for case in cases for text in python_of(case) for s in parse_cell(text).statements)
    paths = imports_in([*every, *master_statements(release), *(each for each, _ in helpers)])
    settings = {name for name, each in paths.items() if any(map(_is_a_setting, each))}
    for nodes in trees:
        if any(may_set_in_a_library(node) or name_acted_on(node) in libraries for node in nodes):
            return True
        words = words_in(nodes)
        if words & settings:
            return True
        trees += [statement.nodes for statement, names in helpers if names & words]
        helpers = [(statement, names) for statement, names in helpers if not names & words]
    return any(setting_changed_by(case, libraries) for case in cases)


def _is_a_setting(path: str) -> bool:
    """Whatever name it is imported under."""
    name = path.rpartition(".")[2]
    return "." in path and (name in SETTINGS or name.startswith("set") or "option" in name)


def own_names(release: Release) -> set[str]:
    """The names by which support files can be imported."""
    return {
        name.partition("/")[0].removesuffix(".py")
        for name in [*release.support_files, *release.student_files]
    }


def _helper_statements(release: Release) -> list[tuple[Statement, set[str]]]:
    """Each with the words by which a test may cause it, or what it defines, to run."""
    supplied = {source for question in release.questions for source in question.trusted_source}
    found = [(s, s.names.changes) for source in supplied for s in parse_cell(source).statements]
    for module, source in _modules_within_reach(release, supplied).items():
        for statement in parse_cell(source).statements:
            is_to_run = not statement.is_definition and module not in sys.modules
            is_named = is_to_run or _has_unknown_decorator(statement)
            words = statement.names.changes | set(module.split(".") if is_named else ())
            found.append((statement, words))
    return found


def _modules_within_reach(release: Release, supplied: Collection[str]) -> dict[str, str]:
    """Those that tests use, and what they import at once. Later imports are watched for."""
    used = set[str]().union(
        *map(names_tested_by, release.questions), *(parse_cell(s).names.uses for s in supplied)
    )
    cases = (case for question in release.questions for case in question.cases)
    waiting = [s for case in cases for text in python_of(case) for s in parse_cell(text).statements]
    waiting += [
        s for s in master_statements(release) if s.is_import and s.names.binds & {*used, "*"}
    ]
    return modules_reached(module_sources(release), waiting)


def _has_unknown_decorator(statement: Statement) -> bool:
    """It may register the function, to be called under another name."""
    decorators = getattr(statement.node, "decorator_list", [])
    return any(ast.unparse(each).rpartition(".")[2] not in _PLAIN_DECORATORS for each in decorators)


@cache
def _changes(case: Case) -> tuple[set[str], set[tuple[str, str]], set[str]]:
    used, assigned, imported = set(), set(), set()
    for statement in (s for source in python_of(case) for s in parse_cell(source).statements):
        for node in statement.nodes:
            match node:
                case ast.Attribute(ctx=ast.Store()):
                    owner, _, name = ast.unparse(node).partition(".")
                    assigned.add((owner, name))
                case ast.Call(func=ast.Attribute(value=called, attr="object" | "dict" | "start")):
                    used.add(ast.unparse(called).rpartition(".")[2])
                case (
                    ast.Attribute(value=ast.Name(id="mp" | "multiprocessing"))
                    | ast.ImportFrom(module="multiprocessing")
                ):
                    used.add("multiprocessing")
                case ast.Call(func=ast.Attribute(attr=name) | ast.Name(id=name)):
                    used.add(name)
                case ast.alias():
                    imported.add(node.asname or node.name.partition(".")[0])
    return used & SETTINGS, assigned, imported
