"""One homework under one release: its gradebook, and the grading of a receipt into it."""

import io
import threading
import weakref
from contextlib import AbstractContextManager, ExitStack, suppress
from pathlib import Path

from pengrade.classroom.batch.feed import Feed
from pengrade.classroom.batch.run import take_course_roster
from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.database import FILE_NAME
from pengrade.classroom.intake.copies import LazyHomework
from pengrade.classroom.intake.parcels import Parcel
from pengrade.classroom.intake.tree import File
from pengrade.classroom.site.receipts import Receipt
from pengrade.classroom.standing.course_file import Homework
from pengrade.classroom.standing.course_place import roster_for
from pengrade.errors import PengradeError
from pengrade.grading.grader import Grader
from pengrade.release_files import load_release, release_digest
from pengrade.service.graders import Graders

_SOURCE = "site:receipts"


class Desk:
    def __init__(self, homework: Homework, graders: Graders) -> None:
        """Raises PengradeError if the release or the gradebook cannot be used."""
        self.homework, self._graders = homework, graders
        self._release_stamp = homework.release_stamp()
        self.release = load_release(homework.release)
        self._digest = release_digest(self.release)
        self._roster = roster_for(homework.grades, self.release)
        self._adopt_release()
        opened = ExitStack()
        weakref.finalize(self, opened.close)
        # One for the loop's own thread, and one that the feed shares out between the turns.
        self.book = opened.enter_context(Gradebook.open(homework.grades))
        fed = opened.enter_context(Gradebook.open(homework.grades))
        take_course_roster(self.book, self._roster)
        self._feed = Feed(fed, _SOURCE, LazyHomework(self.release))
        self._book_file = _file_number(self.book.database.path)
        self.has_new_work = False
        # Set once another is to take its place, so that its chore gives up the gradebook's lock.
        self.called_off = threading.Event()

    @property
    def has_lost_its_gradebook(self) -> bool:
        return _file_number(self.homework.grades / FILE_NAME) != self._book_file

    @property
    def is_current(self) -> bool:
        return (
            not self.called_off.is_set()
            and self.homework.release_stamp() == self._release_stamp
            and self.book.database.fact_text("release_digest") == self._digest
        )

    @property
    def holds_faults(self) -> bool:
        query = (
            "SELECT 1 FROM submissions WHERE NOT graded AND json_extract(summary, '$.status') = ?"
        )
        return bool(self.book.database.run(f"{query} LIMIT 1", "fault"))

    def follow_course(self, homework: Homework) -> None:
        self.homework = homework
        if (roster := roster_for(homework.grades, self.release)) is not self._roster:
            take_course_roster(self.book, roster)
            self._roster, self.has_new_work = roster, True

    def grader(self) -> AbstractContextManager[Grader]:
        return self._graders.using(self.homework.name, self.release)

    def grade(self, receipt: Receipt, content: bytes) -> int:
        """Its attempt's id. A receipt that is graded twice is still one attempt."""
        file = File(receipt.file, len(content), receipt.sha256, lambda: io.BytesIO(content))
        for job in self._feed.jobs([Parcel(receipt.handin, (file,))]):
            try:
                with self.grader() as grader:
                    [(key, result)] = grader.grade([job])
                self._feed.finish(key, result)
            finally:
                self._feed.forget(job.key)
        self.has_new_work = True
        return self._feed.attempt_in(receipt.handin.file)

    def _adopt_release(self) -> None:
        """Without the lock if it can be, so that receipts do not wait for a `pengrade grade`."""
        with suppress(PengradeError), Gradebook.open(self.homework.grades) as book:
            if book.release_digest == self._digest:
                return
        with Gradebook.for_grading(self.homework.grades, self.release):
            pass


def _file_number(path: Path) -> int | None:
    with suppress(OSError):
        return path.stat().st_ino
    return None
