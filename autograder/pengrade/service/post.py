"""What the grader keeps for one homework: its desk, what it has to do next, and what is wrong."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from pengrade.classroom.gradebook.database import FILE_NAME, Database
from pengrade.classroom.site import receipts, tasks
from pengrade.classroom.standing.course_file import Homework
from pengrade.errors import PengradeError
from pengrade.service.chores import Chores
from pengrade.service.desk import Desk
from pengrade.service.graders import Graders

_REST_SECONDS = 5
# It doubles for as long as any fault remains.
_FAULT_RETRY_SECONDS = 15

# Each kind of work has its own problem, which its next success clears.
Kind = Literal["opening", "notebook", "class", "files"]

_log = logging.getLogger(__name__)


class Chore(NamedTuple):
    kind: Kind
    desk: Desk
    work: Callable[[], tasks.Outcome | None]
    task: tasks.Task | None = None


class Post:
    def __init__(self, name: str, store: Database) -> None:
        self.name, self._store = name, store
        self.desk: Desk | None = None
        self._problems: dict[Kind, str] = {}
        self._rests_until = self._retries_faults_at = 0.0
        self._fault_retries = 0
        self._is_warm = self._is_regraded = False

    @property
    def is_resting(self) -> bool:
        return time.monotonic() < self._rests_until

    def follow(self, homework: Homework, graders: Graders) -> None:
        """The old release goes on serving until its successor can be opened."""
        if self.desk and self.desk.has_lost_its_gradebook:
            self._replace_desk(None)
        if self.desk and self.desk.is_current:
            self.desk.follow_course(homework)
            self._retry_faults(self.desk)
        elif self.desk or homework.release_stamp():
            if self.desk:
                self.desk.called_off.set()
            self._refuse_lost_gradebook(homework.grades)
            self._replace_desk(Desk(homework, graders))

    def next_chore(self, chores: Chores, *, keep_warm: bool) -> Chore | None:
        desk, task = self.desk, next(iter(tasks.waiting(self._store, self.name)), None)
        if desk is None or desk.called_off.is_set():
            return None
        if task:
            return Chore("class", desk, partial(chores.carry_out, desk, task.order), task)
        # A TA may have picked an attempt from before the release changed.
        if not self._is_regraded or desk.book.outdated_count:
            return Chore("class", desk, partial(chores.carry_out, desk, tasks.Order()))
        if keep_warm and not self._is_warm:
            self._is_warm = True
            return Chore("notebook", desk, partial(chores.warm_up, desk))
        if desk.has_new_work and chores.quiet.is_set():
            desk.has_new_work = False
            return Chore("files", desk, partial(chores.refresh_files, desk))
        return None

    def finish(self, chore: Chore, outcome: tasks.Outcome | None) -> None:
        self._is_regraded |= chore.kind == "class" and not chore.task
        if outcome:
            with self._store.transaction():
                task_id = chore.task and chore.task.id
                task_id = task_id or tasks.add(self._store, self.name, tasks.Order())
                tasks.finish(self._store, task_id, outcome)
        if chore.kind == "class":
            tasks.clear_uploads(self._store)

    @contextmanager
    def watching(self, kind: Kind) -> Iterator[None]:
        """Whatever goes wrong is told to the staff, and tried again. It stops no other work."""
        words = ""
        try:
            yield
        except Exception as error:
            is_known = isinstance(error, PengradeError | OSError)
            words = str(error) if is_known else f"pengrade failed with {error!r}."
            if kind != "notebook":
                self._rests_until = time.monotonic() + _REST_SECONDS
            if words not in self._problems.values():
                _log.warning("%s: %s", self.name, words, exc_info=not is_known)
        self._problems[kind] = words
        with suppress(PengradeError):
            told = "\n".join(dict.fromkeys(filter(None, self._problems.values())))
            tasks.note_problem(self._store, self.name, told)

    def _refuse_lost_gradebook(self, grades: Path) -> None:
        """Receipts would fill a new one, with none of the marks and extensions of the old."""
        is_emptied = grades.is_dir() and not any(grades.iterdir())
        if self._store.fact_text(f"opened:{self.name}") and not (
            is_emptied or (grades / FILE_NAME).exists()
        ):
            raise PengradeError(
                f"{grades / FILE_NAME} has gone, with its marks and decisions. Put it back from a "
                f"backup. To grade the receipts afresh without them, make {grades} an empty folder."
            )

    def _replace_desk(self, desk: Desk | None) -> None:
        """The old one closes its gradebook when the last turn has let go of it."""
        if self.desk:
            self.desk.called_off.set()
        if desk:
            self._store.set_fact(f"opened:{self.name}", True)
            receipts.queue_again(self._store, self.name, desk.book)
        self.desk, self._is_warm, self._is_regraded = desk, False, False

    def _retry_faults(self, desk: Desk) -> None:
        if time.monotonic() >= self._retries_faults_at:
            if has_faults := desk.holds_faults:
                receipts.queue_again(self._store, self.name, desk.book)
            self._fault_retries = min(self._fault_retries + 1, 8) if has_faults else 0
            wait = _FAULT_RETRY_SECONDS * 2**self._fault_retries
            self._retries_faults_at = time.monotonic() + wait
