"""A worker's life, from the moment that it is confined."""

import os
import sys
from collections.abc import Collection
from mmap import mmap
from pathlib import Path
from typing import Any

from pengrade.sandbox.worker import barred, inherited
from pengrade.sandbox.worker.cells import make_repeatable
from pengrade.sandbox.worker.paths import HandoutPaths
from pengrade.sandbox.worker.server import Server
from pengrade.system.scratch import use_temporary_folder


class WorkerMain:
    """Made once in the spawner, so that each fork starts with this much already done."""

    def __init__(
        self, namespace: dict[str, Any], files: Collection[str], by_hand: list[str], disk_bytes: int
    ) -> None:
        self._namespace, self._disk_bytes = namespace, disk_bytes
        self._paths = HandoutPaths(files)
        self._by_hand = by_hand
        barred.watch(by_hand)
        inherited.install()
        self._paths.install()

    def begin(self, folder: Path, signals: Path, progress: mmap) -> Server:
        os.chdir(folder)
        sys.path.insert(0, str(folder))
        sys.dont_write_bytecode = True
        use_temporary_folder(folder)
        inherited.serve_worker(folder.parent, signals)
        self._paths.folder = folder
        make_repeatable()
        barred.called.clear()
        barred.follow_forks(self._by_hand)
        return Server(self._namespace, progress, self._disk_bytes)
