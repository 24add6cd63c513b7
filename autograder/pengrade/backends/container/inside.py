"""A container's first process: it opens one lane, and joins it to its standard streams."""

import os
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection

import msgspec
from msgspec.structs import replace

from pengrade.backends.container import relay
from pengrade.grading.processes.client import WarmProcess
from pengrade.grading.processes.setup import LaneRefusal, LaneSetup
from pengrade.sandbox.confinement.files import has_landlock
from pengrade.sandbox.confinement.second_user import can_change_user, shared_folders_closed

_NO_WAY = (
    "Students' code could not be kept from the tests: this kernel has no Landlock, and the "
    "container has no second user. For rootless Podman, ask the machine's administrator for a "
    "range of ids in /etc/subuid and /etc/subgid, and then run `podman system migrate`."
)


def main() -> None:
    first = Connection(os.dup(sys.stdin.fileno())).recv_bytes()
    setup = msgspec.msgpack.decode(first, type=LaneSetup)
    if not can_change_user() and not has_landlock():
        Connection(sys.stdout.fileno()).send_bytes(msgspec.msgpack.encode(LaneRefusal(_NO_WAY)))
        return
    setup = replace(setup, policy="second user" if can_change_user() else "required")
    with shared_folders_closed(), WarmProcess(setup.preload) as warm:
        with warm.connect() as connection:
            connection.send_bytes(msgspec.msgpack.encode(setup))
            lane = socket.socket(fileno=os.dup(connection.fileno()))
        _until_the_end(lambda: relay.to_socket(sys.stdin.buffer, lane))
        _until_the_end(lambda: relay.from_socket(lane, sys.stdout.buffer))
        # Where the lane cannot adopt orphans, they come to the first process.
        with suppress(ChildProcessError):
            while True:
                os.wait()
        os._exit(1)


def _until_the_end(carry: Callable[[], None]) -> None:
    """However the host or the lane ends, the container goes with this process."""

    def run() -> None:
        carry()
        os._exit(0)

    threading.Thread(target=run, daemon=True).start()


if __name__ == "__main__":
    main()
