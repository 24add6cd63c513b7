"""The grader's loop. It decides what is done next, and hands the slow work to threads."""

import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing, suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from pengrade.classroom.site import receipts, tasks
from pengrade.classroom.site.publishing import publication
from pengrade.classroom.site.receipts import Receipt
from pengrade.classroom.site.store import open_store, outlast_mistakes
from pengrade.classroom.standing.course_file import Homework, read_course
from pengrade.errors import PengradeError
from pengrade.service.chores import Chores
from pengrade.service.desk import Desk
from pengrade.service.graders import MOST_WARM, Backend, Graders
from pengrade.service.post import Chore, Post
from pengrade.service.turns import Turns
from pengrade.system import advice

_POLL_SECONDS = 0.03
_LOOK_SECONDS = 0.5


class Service:
    def __init__(self, folder: Path, backend: Backend) -> None:
        outlast_mistakes(folder)
        self._folder, self._store = folder, open_store(folder)
        self._graders, self._turns = Graders(backend.open), Turns(backend.jobs)
        self._chores = Chores(backend, self._store.path.parent)
        self._threads = ThreadPoolExecutor(
            self._turns.most + 1, initializer=advice.place.set, initargs=("site",)
        )
        self._homeworks: list[Homework] = []
        self._posts: dict[str, Post] = {}
        # Each with what to do when it ends.
        self._running: dict[Future[Any], Callable[[Future[Any]], None]] = {}
        self._has_chore = False

    def run(self, stop: threading.Event) -> None:
        looked, quiet = -math.inf, self._chores.quiet
        with closing(self._store), closing(self._graders), self._threads, advice.read_on("site"):
            while not stop.is_set():
                # The store may be out of reach for a while, as on a full disk.
                with suppress(PengradeError):
                    if time.monotonic() - looked > _LOOK_SECONDS:
                        looked = time.monotonic()
                        self._follow_course()
                        self._begin_chore()
                    self._begin_turns()
                (quiet.clear if self._turns.is_busy else quiet.set)()
                if not self._running:
                    stop.wait(_POLL_SECONDS)
                for future in wait(self._running, _POLL_SECONDS, FIRST_COMPLETED).done:
                    self._running.pop(future)(future)
        self._posts.clear()

    def _follow_course(self) -> None:
        # The pages say what is wrong with course.toml. Meanwhile, the last good one holds.
        with suppress(PengradeError, OSError):
            self._homeworks = sorted(read_course(self._folder).homeworks.values(), key=_remoteness)
        for homework in self._homeworks:
            post = self._posts.setdefault(homework.name, Post(homework.name, self._store))
            if not post.is_resting:
                with post.watching("opening"):
                    post.follow(homework, self._graders)

    def _begin_turns(self) -> None:
        if not self._turns.room(time.time()):
            return
        desks = {name: post.desk for name, post in self._posts.items() if post.desk}
        queued = (each for each in receipts.queued(self._store) if each.homework in desks)
        for receipt in self._turns.begin(queued, time.time()):
            turn = self._threads.submit(self._take_turn, desks[receipt.homework], receipt)
            self._running[turn] = partial(self._end_turn, receipt)

    def _take_turn(self, desk: Desk, receipt: Receipt) -> None:
        with closing(open_store(self._folder)) as store:
            attempt = desk.grade(receipt, receipts.content_of(store, receipt.id))
            receipts.note_attempt(store, receipt.id, attempt)

    def _end_turn(self, receipt: Receipt, turn: Future[None]) -> None:
        self._turns.end(receipt, time.time(), failed=bool(turn.exception()))
        with self._posts[receipt.homework].watching("notebook"):
            turn.result()

    def _begin_chore(self) -> None:
        """One at a time, for the homework with the nearest deadline first."""
        warm = [each.name for each in self._homeworks if self._may_get_work(each)][:MOST_WARM]
        for post in (self._posts[each.name] for each in self._homeworks):
            if self._has_chore or post.is_resting:
                continue
            if chore := post.next_chore(self._chores, keep_warm=post.name in warm):
                self._has_chore = True
                begun = self._threads.submit(chore.work)
                self._running[begun] = partial(self._end_chore, post, chore)

    def _end_chore(self, post: Post, chore: Chore, ended: Future[tasks.Outcome | None]) -> None:
        self._has_chore = False
        if not chore.desk.called_off.is_set():
            with post.watching(chore.kind):
                post.finish(chore, ended.result())

    def _may_get_work(self, homework: Homework) -> bool:
        now = datetime.now(UTC)
        is_open = (homework.opens or now) <= now <= (homework.closes or now)
        is_released = self._posts[homework.name].desk is not None
        return is_open and is_released and not publication(self._store, homework.name).level


def _remoteness(homework: Homework) -> float:
    due = homework.policy.due
    return abs(due.timestamp() - time.time()) if due else math.inf
