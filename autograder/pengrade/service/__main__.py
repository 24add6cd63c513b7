"""The grader's process. It ends with its standard input, and so with the server."""

import logging
import os
import sys
import threading
from pathlib import Path

import filelock
import msgspec

from pengrade.classroom.site.store import store_path
from pengrade.service.graders import Backend
from pengrade.service.loop import Service

# Pages and receipts come before grading.
_NICENESS = 5


def main() -> None:
    folder, backend = Path(sys.argv[1]), msgspec.json.decode(sys.argv[2], type=Backend)
    logging.basicConfig(format="%(asctime)s %(message)s", level=logging.WARNING)
    threading.Thread(target=_end_with_input, daemon=True).start()
    if sys.platform != "win32":
        os.nice(_NICENESS)
    # The last server's grader may still be ending.
    with filelock.FileLock(store_path(folder).with_name(".grader.lock")):
        Service(folder, backend).run(threading.Event())


def _end_with_input() -> None:
    """Every change is a transaction, and lanes clear up after themselves."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


if __name__ == "__main__":
    main()
