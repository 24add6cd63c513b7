"""What a test looks for outside the notebook's globals, and can only find in the worker.

That is the student's own modules, the data files that their code wrote, pyplot's open figures and
a function's source. Each is in place for one case.
"""

import inspect
import os
import re
import subprocess
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from pengrade.grading.judge.handles import referent_of
from pengrade.grading.judge.link import Link
from pengrade.notebooks.cases import packages_imported_by, python_of, strings_in
from pengrade.records import Case
from pengrade.sandbox.wire.changes import overwrite
from pengrade.system.files import write_files

_PYPLOT = "matplotlib.pyplot"
_OPEN_FIGURES = ("gca", "gcf", "get_fignums")
# No modules or pickles: a test that loaded one would run the student's code in the judge.
_DATA_FILE = re.compile(r"(\./)?(\w[\w-]*/)*\w[\w.-]*\.(csv|tsv|txt|md|json|html|png|jpg|svg|pdf)")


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
    case: Case, link: Link, secret_files: Collection[str], attributes: Collection[str]
) -> Iterator[None]:
    wanted = missing_here(case)
    with ExitStack() as undo:

        def replace(owner: object, name: str, forwarding: Callable[..., Any]) -> None:
            if name in case.source:
                undo.callback(setattr, owner, name, getattr(owner, name))
                setattr(owner, name, forwarding)

        for name in wanted.modules:
            undo.callback(sys.modules.pop, name, None)
            try:
                sys.modules[name] = link.ask("import_module", name)
            except ModuleNotFoundError as error:
                # The test may be ready to do without it.
                if repr(name) not in str(error):
                    raise
        if pyplot := sys.modules.get(_PYPLOT):
            for name in _OPEN_FIGURES:
                replace(pyplot, name, partial(_call_pyplot, link, name))
        replace(inspect, "getsource", partial(_source_of, inspect.getsource))
        if "subprocess" in case.source or "os.system" in case.source:
            run = partial(_run_program, link)
            for owner, name, forwarding in (
                (subprocess, "run", run),
                (subprocess, "call", lambda *given, **named: run(*given, **named).returncode),
                (os, "system", lambda command: run(command, shell=True).returncode << 8),
            ):
                undo.callback(setattr, owner, name, getattr(owner, name))
                setattr(owner, name, forwarding)
        files = _Files(link, wanted.files, secret_files)
        undo.callback(files.remove)
        for module in {import_module(dotted.rpartition(".")[0]) for dotted in attributes}:
            undo.callback(overwrite, vars(module), dict(vars(module)))

        def fetch() -> None:
            files.fetch()
            for dotted in attributes:
                _fetch_attribute(link, dotted)

        link.before_call, link.after_call = files.lend, fetch
        fetch()
        yield


def _fetch_attribute(link: Link, dotted: str) -> None:
    module, _, name = dotted.rpartition(".")
    ours = vars(import_module(module))
    try:
        ours[name] = link.ask("module_attribute", module, name)
    except AttributeError:
        ours.pop(name, None)


def _call_pyplot(link: Link, name: str) -> Any:
    return link.ask("call", link.ask("getattr", link.ask("import_module", _PYPLOT), name))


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

    def lend(self, arguments: list[Any]) -> None:
        """A test that passes the name of a file of its own means it to be read."""
        for path in arguments:
            if type(path) is str or issubclass(type(path), PurePath):
                name = PurePath(path).as_posix()
                if name in self._secret or self._is_the_tests(os.fspath(path)):
                    self._link.ask("write_files", {name: Path(name).read_bytes()})

    def fetch(self) -> None:
        for name in self._named:
            if not self._is_the_tests(name):
                with suppress(OSError):
                    write_files(Path(), {name: self._link.ask("read_file", name)})
                    self._fetched.add(name)

    def remove(self) -> None:
        for name in self._named:
            Path(name).unlink(missing_ok=True)

    def _is_the_tests(self, name: str) -> bool:
        return name in self._named and name not in self._fetched and os.path.exists(name)
