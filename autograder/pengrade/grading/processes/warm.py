"""The warm process: it imports the libraries once, and forks a lane whenever the client asks.

It is started clean, and outlives the client just long enough to remove every process and folder.
"""

import gc
import os
import signal
import socket
import tempfile
import traceback
import warnings
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle
from pathlib import Path
from typing import Any

import msgspec

from pengrade.errors import PengradeError, UnwatchableError
from pengrade.grading.judge.transfer import receive_files
from pengrade.grading.processes.setup import LaneRefusal, LaneSetup
from pengrade.sandbox.confinement.process import adopt_orphans, die_with_parent
from pengrade.sandbox.worker.large_arrays import ArrayStore
from pengrade.system.forks import fork
from pengrade.system.huge_pages import gather_pages
from pengrade.system.scratch import (
    claim_folder,
    remove,
    remove_abandoned_folders,
    use_temporary_folder,
)


def main(descriptor: int, modules: list[str]) -> None:
    gc.disable()
    warnings.simplefilter("ignore")
    adopt_orphans()
    client, root = Connection(descriptor), claim_folder()
    lanes: set[int] = set()
    try:
        use_temporary_folder(Path(tempfile.mkdtemp(dir=root)))
        os.chdir(tempfile.gettempdir())
        namespace = _warm_up(modules)
        store = ArrayStore()
        while True:
            lane = Connection(recv_handle(client))
            lanes.add(fork(lambda: _run_lane(client, lane, root, namespace, store)))  # noqa: B023
            lane.close()
            with suppress(ChildProcessError):
                while ended := os.waitpid(-1, os.WNOHANG)[0]:
                    lanes.discard(ended)
    except (EOFError, ConnectionError):
        pass
    finally:
        for pid in lanes:
            for kill in (os.kill, os.killpg):
                with suppress(OSError):
                    kill(pid, signal.SIGKILL)
        with suppress(ChildProcessError):
            while True:
                os.wait()
        remove(root)
        # One that was killed just before this one began may have held its folder until later.
        remove_abandoned_folders(root.parent)
    os._exit(0)


def _warm_up(modules: list[str]) -> dict[str, Any]:
    from pengrade.sandbox.worker.shell import quieten_libraries, start_shell
    from pengrade.sandbox.worker.warmup import exercise, preload

    preload(
        [
            "numpy.random",
            *modules,
            "pengrade.grading.processes.spawner",
            "pengrade.grading.judge.serve",
        ]
    )
    exercise()
    namespace = start_shell()
    quieten_libraries()
    # A fork that collected garbage would touch, and so copy, every page of the libraries.
    gc.freeze()
    gc.enable()
    gather_pages()
    return namespace


def _run_lane(
    warm: Connection, client: Connection, root: Path, namespace: dict[str, Any], store: ArrayStore
) -> None:
    from pengrade.grading.judge.serve import serve_judge
    from pengrade.grading.processes.spawner import Spawner
    from pengrade.sandbox.worker.shell import quieten_libraries
    from pengrade.sandbox.worker.warmup import preload

    warm.close()
    os.setpgid(0, 0)
    die_with_parent()
    adopt_orphans()
    folder = Path(tempfile.mkdtemp(dir=root))
    folder.chmod(0o711)
    os.umask(0o022)
    setup = msgspec.msgpack.decode(client.recv_bytes(), type=LaneSetup)
    preload(setup.preload)
    quieten_libraries()
    ours, theirs = (Connection(end.detach()) for end in socket.socketpair())

    def become_judge() -> None:
        ours.close()
        store.close()
        die_with_parent()
        # Silence until the spawner has proved its confinement.
        theirs.recv_bytes()
        serve_judge(client, theirs, folder, setup.wall_seconds)

    fork(become_judge)
    theirs.close()
    try:
        try:
            (folder / "handout").mkdir()
            receive_files(client, folder / "handout", setup.files)
            spawner = Spawner(setup, folder, namespace, store)
        except (PengradeError, OSError) as error:
            advice = f"The grader cannot work in {root.parent} ({error}). Make room, or set TMPDIR."
            reason = advice if isinstance(error, OSError) else str(error)
            entries = error.reasons if isinstance(error, UnwatchableError) else {}
            client.send_bytes(msgspec.msgpack.encode(LaneRefusal(reason, entries)))
            return
        client.send_bytes(msgspec.msgpack.encode(None))
        client.close()
        ours.send_bytes(b"")
        gc.freeze()
        spawner.serve(ours)
    except (EOFError, ConnectionError):
        pass
    except Exception:
        traceback.print_exc()
    finally:
        remove(folder)
        os.killpg(0, signal.SIGKILL)
