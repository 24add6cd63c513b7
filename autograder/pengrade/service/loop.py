"""The grader's loop. It decides what is done next, and hands the slow work to threads."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from pengrade.classroom.gradebook.entries import GradedWith
from pengrade.classroom.site import receipts, tasks
from pengrade.classroom.site.publishing import publication
from pengrade.classroom.site.store import open_store
from pengrade.classroom.standing.course_file import Homework, read_course
from pengrade.errors import PengradeError
from pengrade.service.chores import Chore
from pengrade.service.desk import Desk, release_stamp
from pengrade.service.graders import MOST_WARM, Graders, Opener
from pengrade.service.turns import Turns

_POLL_SECONDS = 0.03
_LOOK_SECONDS = 0.5
_RETRY_SECONDS = 5
_FAULT_RETRY_SECONDS = 60
_MOST_THREADS = 1024
_OUTDATED = "release_digest != (SELECT value FROM facts WHERE name = 'release_digest')"
_FAULTY = "NOT graded AND json_extract(summary, '$.status') = 'fault'"

_log = logging.getLogger(__name__)


@dataclass
class _Post:
    """What the loop remembers of one homework."""

    desk: Desk | None = None
    is_warm: bool = False
    # When it last tried again all that may have another result, and when it may next do anything.
    regraded_at: float = 0
    rests_until: float = 0
    # By the kind of work that met them.
    problems: dict[str, str] = field(default_factory=dict)


class Service:
    def __init__(self, folder: Path, opener: Opener, jobs: int, container: bool = False) -> None:
        self._folder, self._jobs, self._container = folder, jobs, container
        self._store, self._graders, self._turns = open_store(folder), Graders(opener), Turns(jobs)
        self._threads = ThreadPoolExecutor(_MOST_THREADS)
        self._posts: dict[str, _Post] = {}
        # Each with its desk, and what to do when it ends.
        self._running: dict[Future[Any], tuple[Desk, Callable[[Future[Any]], None]]] = {}
        self._replaced: list[Desk] = []
        self._chore: Chore | None = None
        self._quiet = threading.Event()

    def run(self, stop: threading.Event) -> None:
        looked = 0.0
        with closing(self._store), closing(self._graders), self._threads:
            while not stop.is_set():
                if time.monotonic() - looked > _LOOK_SECONDS:
                    self._look_at_course()
                    looked = time.monotonic()
                with suppress(PengradeError):
                    self._begin_turns()
                (self._quiet.clear if self._turns.is_busy else self._quiet.set)()
                if not self._running:
                    stop.wait(_POLL_SECONDS)
                for future in wait(self._running, _POLL_SECONDS, FIRST_COMPLETED).done:
                    self._running.pop(future)[1](future)
        for desk in filter(None, [*self._replaced, *(each.desk for each in self._posts.values())]):
            desk.close()

    def _begin_turns(self) -> None:
        if not self._turns.room(time.time()):
            return
        desks = {name: post.desk for name, post in self._posts.items() if post.desk}
        queued = (each for each in receipts.queued(self._store) if each.homework in desks)
        for receipt in self._turns.begin(queued, time.time()):
            self._begin_turn(desks[receipt.homework], receipt)

    def _begin_turn(self, desk: Desk, receipt: receipts.Receipt) -> None:
        def grade() -> None:
            with closing(open_store(self._folder)) as store:
                attempt = desk.grade(receipt, receipts.content_of(store, receipt.id))
                receipts.note_attempt(store, receipt.id, attempt)

        def end(future: Future[None]) -> None:
            self._turns.end(receipt, time.time(), failed=bool(future.exception()))
            with self._watching(receipt.homework, "turn"):
                future.result()

        self._running[self._threads.submit(grade)] = desk, end

    def _look_at_course(self) -> None:
        try:
            homeworks = list(read_course(self._folder).homeworks.values())
        except (PengradeError, OSError):
            # The pages say what is wrong with it. Meanwhile, the last good one holds.
            homeworks = [post.desk.homework for post in self._posts.values() if post.desk]
        ready = []
        for homework in homeworks:
            post = self._posts.setdefault(homework.name, _Post())
            if time.monotonic() >= post.rests_until:
                with self._watching(homework.name, "desk"):
                    ready += [(post, desk)] if (desk := self._desk(post, homework)) else []
        current = [pair for pair in ready if self._may_get_work(pair[1].homework)][:MOST_WARM]
        for post, desk in [*current, *ready]:
            if self._chore is None:
                with suppress(PengradeError):
                    self._begin_chore(post, desk, warm=(post, desk) in current)
        in_use = {desk for desk, _ in self._running.values()}
        for desk in [each for each in self._replaced if each not in in_use]:
            self._replaced.remove(desk)
            desk.close()

    def _desk(self, post: _Post, homework: Homework) -> Desk | None:
        if post.desk and not post.desk.is_current:
            self._replaced.append(post.desk)
            post.desk = None
        if post.desk:
            post.desk.homework = homework
            post.desk.follow_roster()
        elif self._chore and self._chore.desk.homework.name == homework.name:
            self._chore.called_off.set()
        elif release_stamp(homework) and not any(
            each.homework.name == homework.name for each in self._replaced
        ):
            desk = Desk(homework, self._graders)
            try:
                receipts.queue_again(self._store, homework.name, desk.book)
            except PengradeError:
                desk.close()
                raise
            post.desk, post.is_warm, post.regraded_at = desk, False, 0
        return post.desk

    def _may_get_work(self, homework: Homework) -> bool:
        now = datetime.now(UTC)
        is_open = (homework.opens or now) <= now <= (homework.closes or now)
        return is_open and not publication(self._store, homework.name).level

    def _begin_chore(self, post: _Post, desk: Desk, *, warm: bool) -> None:
        name, since = desk.homework.name, time.time() - post.regraded_at
        graded_with = GradedWith(str(desk.homework.release), self._container)
        chore = Chore(desk, graded_with, self._quiet)
        task = next(iter(tasks.waiting(self._store, name)), None)
        work: Callable[[], tasks.Outcome | None]
        if task or not post.regraded_at or desk.counts(_OUTDATED):
            is_due = True
        else:
            is_due = since > _FAULT_RETRY_SECONDS and desk.counts(_FAULTY)
        if is_due:
            order = task.order if task else tasks.Order()
            kind, work = "class", partial(chore.carry_out, order, self._store.path.parent)
            post.regraded_at = post.regraded_at if order.download else time.time()
        elif warm and not post.is_warm:
            kind, work, post.is_warm = "turn", partial(desk.warm_up, self._jobs), True
        elif desk.has_new_work and not self._turns.is_busy:
            kind, work, desk.has_new_work = "files", chore.tidy, False
        else:
            return

        def end(future: Future[tasks.Outcome | None]) -> None:
            self._chore = None
            if future.exception() and kind == "class":
                post.regraded_at = 0
            if not chore.called_off.is_set():
                with self._watching(name, kind):
                    self._record(name, task, future.result())

        self._chore = chore
        self._running[self._threads.submit(work)] = desk, end

    def _record(self, name: str, task: tasks.Task | None, outcome: tasks.Outcome | None) -> None:
        if outcome:
            with self._store.transaction():
                number = task.id if task else tasks.add(self._store, name, tasks.Order())
                tasks.finish(self._store, number, outcome)

    @contextmanager
    def _watching(self, homework: str, kind: str) -> Iterator[None]:
        """Whatever goes wrong is told to the staff, and tried again. It stops no other work."""
        post, words = self._posts[homework], ""
        try:
            yield
        except Exception as error:
            is_known = isinstance(error, PengradeError | OSError)
            words = str(error) if is_known else f"pengrade failed with {error!r}."
            post.rests_until = time.monotonic() + _RETRY_SECONDS * (kind != "turn")
            if words not in post.problems.values():
                _log.warning("%s: %s", homework, words, exc_info=not is_known)
        post.problems[kind] = words
        with suppress(PengradeError):
            told = "\n".join(dict.fromkeys(filter(None, post.problems.values())))
            tasks.note_problem(self._store, homework, told)
