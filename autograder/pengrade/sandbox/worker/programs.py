"""The programs that a worker's shell lines find first: our Python, and idle installers."""

import os
import shlex
import sys
from pathlib import Path

from pengrade.sandbox.worker import inherited
from pengrade.system.files import write_files

# What is installed is the instructor's choice, and nobody collects an exported notebook.
_IDLE = "apt apt-get brew conda jupyter mamba micromamba otter pip pip3 sudo uv"
# It also answers for the real pip's launcher, which imports `main` from deep inside.
_IDLE_PIP = """import sys
def main(*arguments): return 0
sys.modules["pip._internal.cli.main"] = sys.modules[__name__]
"""


def install_programs(folder: Path) -> None:
    """Write them, and have this process's descendants find them."""
    python = f'exec {shlex.quote(sys.executable)} "$@"'
    scripts = dict.fromkeys(_IDLE.split(), "") | {"python": python, "python3": python}
    write_files(folder, {name: f"#!/bin/sh\n{line}\n".encode() for name, line in scripts.items()})
    for name in scripts:
        (folder / name).chmod(0o755)
    customize = Path(inherited.__file__).read_bytes()
    write_files(folder, {"pip.py": _IDLE_PIP.encode(), "sitecustomize.py": customize})
    os.environ["PATH"] = f"{folder}:{Path(sys.executable).parent}:{os.defpath}"
    os.environ["PYTHONPATH"] = str(folder)
    sys.path.insert(0, str(folder))
