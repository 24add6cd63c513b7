"""What a test looks for outside the notebook's globals, and can only find in the worker.

That is the student's own modules, the data files that their code wrote, what an answer sets in a
supplied module, and a function's source. Each is in place for one case.
"""

import inspect
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path, PurePath
from types import ModuleType
from typing import Any, NamedTuple

from pengrade.grading.judge.forwarding import forwarded_to, show_tables
from pengrade.grading.judge.handles import referent_of
from pengrade.grading.judge.link import Link
from pengrade.grading.locate.students_modules import with_packages
from pengrade.notebooks.cases import (
    modules_imported_by_case,
    packages_imported_by,
    python_of,
    strings_in,
)
from pengrade.records import Case
from pengrade.sandbox.wire.copies import overwrite
from pengrade.system.files import write_files

_DATABASES = ("db", "duckdb", "sqlite", "sqlite3")
# No modules or pickles: a test that loaded one would run the student's code in the judge.
_SUFFIXES = ("csv", "tsv", "txt", "md", "json", "html", "png", "jpg", "svg", "pdf", "parquet")
_DATA_FILE = re.compile(
    rf"(\./)?(\w[\w -]{{,60}}/)*\w[\w ().-]{{,200}}\.({'|'.join(_SUFFIXES + _DATABASES)})"
)


class Wanted(NamedTuple):
    modules: list[str]
    files: list[str]


@cache
def missing_here(case: Case) -> Wanted:
    """The modules and files that the case names and the judge lacks."""
    sources, packages = python_of(case), packages_imported_by(case)
    return Wanted(
        sorted(name for name in packages if name not in sys.modules and not find_spec(name)),
        sorted(
            s for s in strings_in(*sources) if _DATA_FILE.fullmatch(s) and not os.path.exists(s)
        ),
    )


@contextmanager
def borrowed(
    case: Case,
    link: Link,
    secret_files: Collection[str],
    attributes: Collection[str],
    students_modules: frozenset[str],
    secret_importers: Mapping[str, frozenset[str]],
) -> Iterator[None]:
    wanted = missing_here(case)
    with ExitStack() as undo:
        undo.enter_context(forwarded_to(link, case.name))
        named = with_packages(modules_imported_by_case(case))
        named = named.union(*(secret_importers.get(name, ()) for name in named))
        # These would keep what they took from one worker, for the next student's tests.
        for name in named & secret_importers.keys():
            _forget(name)
            undo.callback(_forget, name)
        theirs = students_modules & named
        for name in sorted({*wanted.modules, *theirs}):
            # The judge may have the same package, for the supplied modules in it.
            if name in sys.modules:
                undo.callback(sys.modules.__setitem__, name, sys.modules[name])
            undo.callback(sys.modules.pop, name, None)
            try:
                sys.modules[name] = link.ask("import_module", name)
            except ModuleNotFoundError:
                # The test may be ready to do without it.
                if not (link.obstacle and link.obstacle.name == name):
                    raise
        replacements: list[tuple[object, str, Callable[..., Any]]] = [
            (inspect, "getsource", partial(_source_of, inspect.getsource))
        ]
        if "subprocess" in case.source or "os.system" in case.source:
            run = partial(_run_program, link)
            replacements += [
                (subprocess, "run", run),
                (subprocess, "call", lambda *given, **named: run(*given, **named).returncode),
                (os, "system", lambda command: run(command, shell=True).returncode << 8),
            ]
        for owner, name, forwarding in replacements:
            undo.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, forwarding)
        files = _Files(link, wanted.files, secret_files)
        undo.callback(files.remove)
        for module in {import_module(dotted.rpartition(".")[0]) for dotted in attributes}:
            undo.callback(overwrite, vars(module), dict(vars(module)))

        def lend(arguments: list[Any]) -> None:
            files.lend(arguments)
            show_tables(link, arguments)

        def fetch() -> None:
            files.fetch()
            for dotted in attributes:
                _fetch_attribute(link, dotted)

        link.before_call, link.after_call = lend, fetch
        fetch()
        yield


def _forget(module: str) -> None:
    sys.modules.pop(module, None)
    package, _, name = module.rpartition(".")
    if type(holder := sys.modules.get(package)) is ModuleType:
        vars(holder).pop(name, None)


def _fetch_attribute(link: Link, dotted: str) -> None:
    module, _, name = dotted.rpartition(".")
    ours = vars(import_module(module))
    try:
        ours[name] = link.ask("module_attribute", module, name)
    except AttributeError:
        ours.pop(name, None)


def _run_program(
    link: Link, args: Any, check: bool = False, **keywords: Any
) -> subprocess.CompletedProcess[Any]:
    """In the worker: that is where the student's files are, and a program may be their code."""
    link.before_call(list(args) if isinstance(args, list | tuple) else str(args).split())
    done = subprocess.CompletedProcess(args, *link.ask("run_program", args, **keywords))
    link.after_call()
    if check:
        done.check_returncode()
    return done


def _source_of(getsource: Callable[[Any], str], value: object) -> Any:
    referent = referent_of(value)
    return referent.ask("getsource") if referent else getsource(value)


class _Files:
    """Carries files across, since the judge and the worker each have a folder of their own."""

    def __init__(self, link: Link, named: list[str], secret: Collection[str]) -> None:
        self._link, self._named, self._secret = link, named, secret
        self._fetched: set[str] = set()
        self._lent_databases: set[str] = set()

    def lend(self, arguments: list[Any]) -> None:
        """A test that passes the name of a file of its own means it to be read."""
        for path in arguments:
            if type(path) is str or issubclass(type(path), PurePath):
                name = PurePath(path).as_posix()
                if name.startswith(f"{tempfile.tempdir}/"):
                    self._link.note_loss(
                        "a path in the test's own folder, out of the answer's reach"
                    )
                if name in self._secret or self._is_the_tests(os.fspath(path)):
                    self._link.ask("write_files", {name: Path(name).read_bytes()})
                    # A database is passed to be written to as well.
                    if name not in self._secret and name.rpartition(".")[2] in _DATABASES:
                        self._lent_databases.add(os.fspath(path))

    def fetch(self) -> None:
        for name in self._named:
            lent = name in self._lent_databases
            if lent or not self._is_the_tests(name):
                obstacle = self._link.obstacle
                with suppress(OSError):
                    write_files(Path(), {name: self._link.ask("read_file", name)})
                    self._fetched |= set() if lent else {name}
                # It may be a hint that ends in a file's name, and so no file that is missing.
                if " " in name:
                    self._link.obstacle = obstacle
        self._lent_databases.clear()

    def remove(self) -> None:
        for name in self._named:
            with suppress(OSError):
                Path(name).unlink()

    def _is_the_tests(self, name: str) -> bool:
        return name in self._named and name not in self._fetched and os.path.exists(name)
