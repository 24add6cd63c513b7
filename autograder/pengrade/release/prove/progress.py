"""Say what a slow release is doing, in lines that suit a terminal and a log alike."""

import sys
import threading
import time
from collections.abc import Mapping
from typing import Self

# A release that is over sooner says nothing.
EVERY_SECONDS: float = 10


class Progress:
    def __init__(self, master: str, places: Mapping[str, str]) -> None:
        """`places` has the words for where each cell is, by its id, and each case, by its name."""
        self._master, self._places = master, places
        self._started = self._since = time.monotonic()
        self._stage = self._place = ""
        self._over = threading.Event()
        self._speaker = threading.Thread(target=self._speak, daemon=True)

    def __enter__(self) -> Self:
        self._speaker.start()
        return self

    def __exit__(self, *_exception: object) -> None:
        self._over.set()
        self._speaker.join()

    def begin(self, stage: str) -> None:
        self._stage, self._place = stage, ""

    def reach(self, key: str) -> None:
        self._place, self._since = self._places.get(key, ""), time.monotonic()

    def _speak(self) -> None:
        while not self._over.wait(EVERY_SECONDS):
            now = time.monotonic()
            where = self._place and f", {self._place} for {now - self._since:.0f} s"
            line = f"{self._master}: {self._stage}{where} ({now - self._started:.0f} s in all)\n"
            print(line, end="", file=sys.stderr, flush=True)
