"""The programs that a worker's shell lines find first: our Python, and a few stand-ins."""

import os
import shlex
import sys
from pathlib import Path

from pengrade.system.files import write_files

# What is installed is the instructor's choice, and nobody collects an exported notebook.
_IDLE = "apt apt-get brew conda jupyter mamba micromamba otter pip pip3 sudo uv"
# It also answers for the real pip's launcher, which imports `main` from deep inside.
_IDLE_PIP = """import sys
def main(*arguments): return 0
sys.modules["pip._internal.cli.main"] = sys.modules[__name__]
"""
# No mode can be changed, but a file can be replaced by one that was made executable.
_CHMOD = """case "$1" in *+*x* | 7?? | 07??) shift; for file; do
    if [ -f "$file" ]; then cp "$0" "$file.$$"; cat "$file" >"$file.$$"; mv "$file.$$" "$file"; fi
done; esac"""


def install_programs(folder: Path, handout: Path) -> None:
    """Write them, and have this process's descendants find them."""
    python = shlex.quote(sys.executable)
    download = shlex.join([sys.executable, "-I", "-S", str(folder / "_download.py"), str(handout)])
    scripts = {
        **dict.fromkeys(_IDLE.split(), ""),
        **dict.fromkeys(["python", "python3"], f'exec {python} "$@"'),
        **{name: f'exec {download} {name} "$@"' for name in ("curl", "wget")},
        "chmod": _CHMOD,
    }
    write_files(folder, {name: f"#!/bin/sh\n{line}\n".encode() for name, line in scripts.items()})
    for name in scripts:
        (folder / name).chmod(0o755)
    here = Path(__file__).parent
    modules = {
        "pip.py": _IDLE_PIP.encode(),
        "sitecustomize.py": (here / "inherited.py").read_bytes(),
        "_download.py": (here / "download.py").read_bytes(),
    }
    write_files(folder, modules)
    os.environ["PATH"] = f"{folder}:{Path(sys.executable).parent}:{os.defpath}"
    os.environ["PYTHONPATH"] = str(folder)
    sys.path.insert(0, str(folder))
