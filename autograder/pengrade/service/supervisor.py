"""Keep the grader's process running for as long as the server does."""

import logging
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pengrade.classroom.gradebook.database import as_json
from pengrade.service.graders import Backend

_RESTART_SECONDS = 2
_LOOK_SECONDS = 0.2

_log = logging.getLogger(__name__)


@contextmanager
def grading_beside(course: Path, backend: Backend) -> Iterator[None]:
    command = [sys.executable, "-P", "-m", "pengrade.service", str(course), as_json(backend)]
    stop = threading.Event()
    keeper = threading.Thread(target=_keep_running, args=(command, stop), daemon=True)
    keeper.start()
    try:
        yield
    finally:
        stop.set()
        keeper.join()


def _keep_running(command: list[str], stop: threading.Event) -> None:
    while not stop.is_set():
        try:
            # In a session of its own, so that Ctrl-C reaches the server alone.
            with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as grader:
                while grader.poll() is None and not stop.wait(_LOOK_SECONDS):
                    pass
            cause = f"exit status {grader.returncode}"
        except OSError as error:
            cause = str(error)
        if not stop.wait(_RESTART_SECONDS):
            _log.warning("The grader is not running (%s). It is being started again.", cause)
