"""An IPython shell that runs a cell's Python and shell lines, and lets other habits pass."""

import builtins
import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from types import ModuleType
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

# These change what later cells compute. The rest install, time or display.
_WORKING_MAGICS = {
    *("run", "env", "set_env", "writefile", "file", "cd", "pwd"),
    *("bash", "sh", "script", "python", "python3", "sx", "system", "!"),
    *("cat", "cp", "ls", "mkdir", "mv", "rm", "rmdir"),
}
# A grade must not depend on the machine, and a pool of one process a core could pass the limit.
_CORES = 2


def _nothing(*_arguments: object, **_keywords: object) -> None:
    return None


class _NoInput(str):
    """What `input` returns: an empty line, which can still be taken as a number."""

    def __int__(self) -> int:
        return 1

    def __float__(self) -> float:
        return 1.0


class _QuietShell(InteractiveShell):
    def run_line_magic(self, magic_name: str, line: str, _stack_depth: int = 1) -> Any:
        if magic_name == "run" and ".ipynb" in line and not os.path.exists(line.strip(" '\"")):
            # A student's other notebook arrives as a .py file, and shares this one's variables.
            line = f"-i {line.replace('.ipynb', '.py')}"
        if magic_name in _WORKING_MAGICS:
            with suppress(Exception):
                return super().run_line_magic(magic_name, line, _stack_depth + 1)
        return None

    def run_cell_magic(self, magic_name: str, line: str, cell: str) -> Any:
        if magic_name in _WORKING_MAGICS:
            return super().run_cell_magic(magic_name, line, cell)
        return None

    def system(self, cmd: str) -> None:
        """IPython's own needs a terminal."""
        command = self.var_expand(cmd, depth=1)
        output = subprocess.DEVNULL if command.rstrip().endswith("&") else subprocess.PIPE
        with subprocess.Popen(
            ["bash", "-c", command], stdout=output, stderr=subprocess.STDOUT, errors="replace"
        ) as shell:
            while shell.stdout and (text := shell.stdout.read(2**16)):
                sys.stdout.write(text)
        self.user_ns["_exit_code"] = shell.returncode

    def init_virtualenv(self) -> None:
        pass

    enable_gui = _nothing


class _Idle:
    """Stands in for Otter's `grader` and Colab's helpers: any use of it does nothing."""

    def __call__(self, *_arguments: object, **_keywords: object) -> "_Idle":
        return self

    def __getattr__(self, name: str) -> "_Idle":
        if name.startswith("_"):
            raise AttributeError(name)
        return self


def start_shell() -> dict[str, Any]:
    """Make this process a notebook kernel, and return the notebook's globals."""
    config = Config()
    config.HistoryManager.enabled = False
    shell = _QuietShell.instance(config=config)
    # Nobody looks at rich output here, and formatting it can cost more than the cell.
    vars(shell.display_formatter)["format"] = lambda *_arguments, **_keywords: ({}, {})
    vars(builtins).update(get_ipython=shell.get_ipython, input=lambda prompt="": _NoInput())
    sys.breakpointhook = _nothing
    shell.user_ns.update(exit=sys.exit, quit=sys.exit, grader=_Idle())
    # IPython's own would go around ours, which finds the handout's files.
    shell.user_ns.pop("open", None)
    namespace: dict[str, Any] = shell.user_ns
    return namespace


def quieten_libraries() -> None:
    """Replace what needs a screen or a service, and have joblib start its processes by forking."""
    import getpass

    for name in ("otter", "google.colab"):
        _install_idle_module(name)
    replacements: list[tuple[object, str, Callable[..., object]]] = [
        (getpass, "getpass", lambda *_arguments, **_keywords: ""),
        (os, "cpu_count", lambda: _CORES),
        (os, "process_cpu_count", lambda: _CORES),
    ]
    # A fork need not import the libraries again.
    if loky := sys.modules.get("joblib.externals.loky.backend.context"):
        loky.set_start_method("fork", force=True)
    if loaders := sys.modules.get("torch.utils.data.dataloader"):
        # PyTorch's loading processes return their batches through sockets and /dev/shm.
        replacements.append(
            (loaders.DataLoader, "_get_iterator", lambda self: _in_one_process(loaders, self))
        )
    if plotly := sys.modules.get("plotly.basedatatypes"):
        # Writing an image starts a browser.
        replacements += [(plotly.BaseFigure, name, _nothing) for name in ("show", "write_image")]
    for owner, name, replacement in replacements:
        setattr(owner, name, replacement)


def _in_one_process(loaders: ModuleType, loader: Any) -> object:
    loader.num_workers = loader.timeout = 0
    return loaders._SingleProcessDataLoaderIter(loader)


def _install_idle_module(name: str) -> None:
    module = sys.modules[name] = ModuleType(name)
    vars(module)["__getattr__"] = _Idle().__getattr__
    parent, _, child = name.rpartition(".")
    if parent:
        try:
            package = __import__(parent)
        except ImportError:
            package = sys.modules[parent] = ModuleType(parent)
        setattr(package, child, module)
