"""Find Podman or Docker. Only commands and flags that both document are used with it."""

import os
import shutil
import subprocess

from pengrade.errors import PengradeError

_ENGINES = ("podman", "docker")
# Podman answers nothing while another command is storing an image.
_PATIENCE_SECONDS = 180
_LINES_QUOTED = 15


def find_engine() -> str:
    """The path of the first engine that is installed and running."""
    chosen = os.environ.get("PENGRADE_ENGINE")
    installed = list(filter(None, map(shutil.which, [chosen] if chosen else _ENGINES)))
    if chosen and not installed:
        raise PengradeError(f"PENGRADE_ENGINE names {chosen}, which is not installed.")
    if not installed:
        raise PengradeError(
            "--container needs Docker or Podman, and neither is installed. Install Docker Desktop "
            "or Podman Desktop (on Linux, the podman package), start it, and run this again."
        )
    complaints = []
    for engine in installed:
        answer = ask(engine, "version")
        if answer.returncode == 0:
            return engine
        complaints.append(f"{engine} says: {last_lines(answer.stderr)}")
    raise PengradeError(
        "No container engine is running. Start Docker Desktop, or run `podman machine start`, "
        "and run this again.\n" + "\n".join(complaints)
    )


def ask(engine: str, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    """Run a command that should be quick. One that hangs has failed."""
    command = [engine, *arguments]
    try:
        return subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_PATIENCE_SECONDS
        )
    except subprocess.TimeoutExpired:
        return subprocess.CompletedProcess(command, 1, b"", b"(no answer)")


def last_lines(output: bytes) -> str:
    return "\n".join(output.decode(errors="replace").strip().splitlines()[-_LINES_QUOTED:])
