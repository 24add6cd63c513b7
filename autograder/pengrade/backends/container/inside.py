"""The container's first process: `python -m ...inside WORKERS`."""

import os
import sys
import threading
from queue import SimpleQueue

import msgspec

from pengrade.backends.container.frames import read_frames, write_frame
from pengrade.backends.local import LocalGrader
from pengrade.errors import PengradeError
from pengrade.records import Job
from pengrade.release_files import decode_release
from pengrade.sandbox.confinement.files import has_landlock

_NO_LANDLOCK = (
    "The container has no Landlock, so students' code could not be kept from the tests. Update "
    "Docker or Podman and its virtual machine (on Windows, `wsl --update`), or grade on Linux "
    "5.13 or later. gVisor and Apple's `container` have no Landlock."
)


def main(workers: int) -> None:
    inbox: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(inbox,)).start()
    jobs = msgspec.msgpack.Decoder(Job | None)
    try:
        if not has_landlock():
            raise PengradeError(_NO_LANDLOCK)
        with LocalGrader(decode_release(inbox.get()), workers) as grader:
            while True:
                for answer in grader.grade(iter(lambda: jobs.decode(inbox.get()), None)):
                    write_frame(sys.stdout.buffer, answer)
    except PengradeError as error:
        write_frame(sys.stdout.buffer, str(error))
    except Exception as error:
        write_frame(sys.stdout.buffer, f"The grader failed inside the container: {error!r}")


def _listen(inbox: SimpleQueue[bytes]) -> None:
    """However the host ends, its pipe closes, and the container goes with this process."""
    try:
        for frame in read_frames(sys.stdin.buffer):
            inbox.put(frame)
    finally:
        os._exit(0)


if __name__ == "__main__":
    main(int(sys.argv[1]))
