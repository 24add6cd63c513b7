"""Which answer each marker has open, so that two are not sent to the same one."""

import threading
import time
from typing import NamedTuple

# For how long an answer on one marker's screen is passed over for the others.
READING_SECONDS = 180


class _Reading(NamedTuple):
    name: str
    question: str
    digest: str
    since: float


class Readers:
    def __init__(self) -> None:
        # Held from choosing an answer until it is noted.
        self.choosing = threading.Lock()
        self._by_browser: dict[str, _Reading] = {}

    def note(self, browser: str, name: str, question: str, digest: str) -> None:
        self._by_browser[browser] = _Reading(name, question, digest, time.monotonic())

    def forget(self, browser: str) -> None:
        self._by_browser.pop(browser, None)

    def others(self, browser: str, question: str) -> dict[str, str]:
        """The other markers' names, by the digest of the answer that each has open."""
        oldest = time.monotonic() - READING_SECONDS
        return {
            each.digest: each.name
            for key, each in self._by_browser.items()
            if key != browser and each.question == question and each.since > oldest
        }
