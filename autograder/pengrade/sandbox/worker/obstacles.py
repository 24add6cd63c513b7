"""Tell from an exception whether this machine, and not the student's code, may be its cause."""

import os
import re
import sys
import traceback
from importlib.util import find_spec
from types import ModuleType

from pengrade.sandbox.wire.messages import CELL_FILE_PREFIX, Obstacle

_NETWORK_MODULES = {"socket", "ssl", "http", "urllib3"}
_MAX_CAUSES = 10
# What a blank, or a function with no `return`, leaves behind.
_UNFILLED = re.compile(r"'(NoneType|ellipsis)'")
# The worker's own code, which fetches names and makes calls for a test.
_OURS = (os.path.dirname(__file__) + os.sep, "<test>")


def obstacle_behind(error: BaseException) -> Obstacle | None:
    """Libraries wrap one exception in another, so its causes count too."""
    chain = [error]
    while len(chain) < _MAX_CAUSES and (cause := chain[-1].__cause__ or chain[-1].__context__):
        chain.append(cause)
    for each in reversed(chain):
        if obstacle := _lacking(each, type(error).__name__):
            return obstacle
    files = [frame.f_code.co_filename for frame, _ in traceback.walk_tb(error.__traceback__)]
    if not (files := [file for file in files if not file.startswith(_OURS)]):
        return None
    if not is_students(files[-1]) or _may_concern_a_library(error):
        return Obstacle("library", type(error).__name__)
    return None


def is_students(file: str) -> bool:
    return file.startswith((CELL_FILE_PREFIX, "<string>", sys.path[0]))


def _may_concern_a_library(error: BaseException) -> bool:
    """Compiled code leaves no frame, and a wrong keyword is refused before a library is entered."""
    if isinstance(error, ImportError):
        return not is_students(error.path or "")
    if any(_UNFILLED.search(each) for each in error.args if isinstance(each, str)):
        return False
    if isinstance(error, AttributeError) and error.name:
        owner = error.obj
        if isinstance(owner, ModuleType):
            return not _is_own_module(owner.__name__)
        classes = (owner if isinstance(owner, type) else type(owner)).__mro__[:-1]
        return not all(_is_own_module(each.__module__) for each in classes)
    return isinstance(error, AttributeError | TypeError)


def _is_own_module(name: str) -> bool:
    return name == "__main__" or is_students(getattr(sys.modules.get(name), "__file__", "") or "")


def _absent_own_module(error: ImportError) -> str:
    """`myutil`, where a package in the student's folder is asked for a myutil.py that it lacks."""
    package, _, module = (error.name or "").rpartition(".")
    if not isinstance(error, ModuleNotFoundError):
        named = re.match(r"cannot import name '(\w+)'", str(error))
        files = [frame.f_code.co_filename for frame, _ in traceback.walk_tb(error.__traceback__)]
        # What a cell or a test asks of a package is far more often an answer than a module.
        if not (named and files and files[-1].startswith(sys.path[0])):
            return ""
        package, module = error.name or "", named[1]
    return (
        module if package and os.path.isdir(os.path.join(sys.path[0], *package.split("."))) else ""
    )


def _lacking(error: BaseException, seen_as: str) -> Obstacle | None:
    if isinstance(error, ModuleNotFoundError):
        package = (error.name or "").partition(".")[0]
        if package and package not in sys.modules and find_spec(package) is None:
            return Obstacle("module", seen_as, package)
    if isinstance(error, ImportError) and (module := _absent_own_module(error)):
        return Obstacle("module", seen_as, module)
    if not isinstance(error, OSError):
        return None
    frames = traceback.walk_tb(error.__traceback__)
    packages = {str(frame.f_globals.get("__name__")).partition(".")[0] for frame, _ in frames}
    if packages & _NETWORK_MODULES:
        return Obstacle("network", seen_as)
    if isinstance(error, FileNotFoundError):
        return Obstacle("file", seen_as, re.split(r"[/\\]", str(error.filename or ""))[-1])
    return Obstacle("refusal", seen_as) if isinstance(error, PermissionError) else None
