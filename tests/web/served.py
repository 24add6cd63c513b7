"""The real `pengrade review`, in a process of its own."""

import subprocess
import sys
from contextlib import contextmanager

PENGRADE = [sys.executable, "-m", "pengrade"]


@contextmanager
def served(grades):
    """Give the address that the command prints."""
    command = [*PENGRADE, "review", grades, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield next(line.strip() for line in server.stdout if "http://" in line)
        finally:
            server.terminate()
