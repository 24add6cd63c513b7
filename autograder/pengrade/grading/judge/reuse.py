"""Whether a fork of the judge is as it was, so that it can take another submission."""

import gc
import os
import sys
import threading
import time
from contextlib import suppress
from importlib import import_module

import psutil

from pengrade.grading.judge.borrowing import missing_here
from pengrade.grading.judge.classes import forget_namesakes
from pengrade.grading.judge.fingerprints import fingerprint, is_helper_module, is_instructors
from pengrade.grading.judge.folder import Folder
from pengrade.grading.judge.oracles import MAX_WATCHING_SECONDS, Oracles, Results
from pengrade.grading.judge.session import Kit
from pengrade.grading.judge.surroundings import own_names
from pengrade.grading.judge.traces import TRACES
from pengrade.grading.judge.trusted import may_fork_after_use
from pengrade.notebooks.cases import modules_imported_by_case
from pengrade.records import Release
from pengrade.sandbox.worker.cells import chance, set_chance

# About what a fork costs, with the pages that it goes on to copy.
_FORK_SECONDS = 0.01
_GROWTH_BYTES = 32 * 2**20


class Baseline:
    """The judge as every submission must find it. Made once, and consulted in the forks."""

    def __init__(self, kit: Kit, folder: Folder) -> None:
        self._trusted, self._folder = kit.trusted, folder
        may_share = may_fork_after_use() and kit.can_watch
        if may_share:
            _import_helpers(kit.release)
        self._helpers = [*filter(is_helper_module, list(sys.modules.values()))]
        self.oracles = Oracles([*map(vars, self._helpers), *kit.trusted.namespaces])
        folder.settle()
        # The first may fill in what libraries work out on demand.
        may_share = may_share and self._fingerprint() is not None
        started = time.process_time()
        mark = self._fingerprint() if may_share else None
        seconds = time.process_time() - started
        self._mark = mark if seconds < MAX_WATCHING_SECONDS else None
        self._is_cheap = seconds < _FORK_SECONDS
        self._modules, self._chance = set(sys.modules), chance()
        self._inherited: set[str] = set()
        self._memory = psutil.Process().memory_info().rss

    def abandon(self) -> bool:
        """From now on, let nothing outlast a submission. Says whether anything could until now."""
        mark, self._mark = self._mark, None
        return mark is not None

    def begin(self) -> None:
        TRACES.consulted.clear()
        if self._mark:
            self.oracles.begin(self._is_untouched)
        set_chance(self._chance)

    def was_misled(self) -> bool:
        """A class was found in a module that only an earlier submission had caused to load."""
        return not TRACES.consulted.isdisjoint(self._inherited)

    def end(self) -> tuple[Results, bool]:
        """What the oracles have learnt, and whether this fork may go on."""
        learnt = self.oracles.end()
        if not self._mark or TRACES.interrupted:
            return {}, False
        forget_namesakes()
        gc.collect()
        if TRACES.changes_that_last():
            return {}, False
        # What is left is in caches, through which no later collection need look.
        gc.freeze()
        self._inherited = sys.modules.keys() - self._modules
        packages = {name.partition(".")[0] for name in self._inherited} - sys.stdlib_module_names
        return learnt, (
            self._is_cheap
            and packages <= self._modules
            and not any(map(is_instructors, self._inherited))
            and threading.active_count() == 1
            and psutil.Process().memory_info().rss < self._memory + _GROWTH_BYTES
            and self._is_untouched()
        )

    def _is_untouched(self) -> bool:
        return self._fingerprint() == self._mark and not self._folder.has_changed()

    def _fingerprint(self) -> bytes | None:
        state = self._helpers, self._trusted.helpers, sys.path, os.getcwd()
        return fingerprint(state, emptied=self.oracles.caches)


def _import_helpers(release: Release) -> None:
    """Those that tests import, unless the moment at which they are imported could matter."""
    cases = [case for question in release.questions for case in question.cases]
    wanted = (modules_imported_by_case(case) for case in cases if not any(missing_here(case)))
    own = own_names(release)
    for name in sorted(set().union(*wanted)):
        if name.partition(".")[0] in own:
            loaded, before = set(sys.modules), chance()
            with suppress(Exception, SystemExit):
                import_module(name)
            if chance() != before:
                for module in [*filter(is_instructors, sys.modules.keys() - loaded)]:
                    del sys.modules[module]
