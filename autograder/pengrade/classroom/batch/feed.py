"""Feed a grader the submissions that need it, and store each result as it comes back."""

import hashlib
import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from msgspec.structs import replace

from pengrade.classroom.batch.ledger import Ledger
from pengrade.classroom.batch.pages import remove_page, write_page
from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.entries import Entry
from pengrade.classroom.intake.contents import Contents
from pengrade.classroom.intake.copies import LazyHomework
from pengrade.classroom.intake.downloads import Parcel
from pengrade.classroom.standing.totals import standings
from pengrade.errors import UngradableError
from pengrade.grading.replays.journal import groundwork
from pengrade.grading.replays.reports import recall
from pengrade.records import Handin, Job, Result
from pengrade.release_files import release_digest


@dataclass
class Feed:
    book: Gradebook
    ledger: Ledger
    homework: LazyHomework
    stored: int = 0
    unchanged: int = 0
    retried: int = 0
    # Handed to the grader and not yet back, by job key.
    in_flight: dict[str, tuple[Handin, str, Contents]] = field(default_factory=dict)
    # A grader may pull jobs on a thread of its own, and the gradebook takes one at a time.
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def done(self) -> int:
        return self.stored + self.unchanged + self.retried

    def jobs(self, parcels: Iterable[Parcel]) -> Iterator[Job]:
        """Read each parcel when its turn comes. One that needs no grader is settled on the spot."""
        for position, parcel in enumerate(parcels):
            if pending := self._read_if_changed(parcel):
                digest, contents = pending
                job = Job(str(position), contents.submission, journal=self._journal(parcel.handin))
                self.in_flight[job.key] = parcel.handin, digest, contents
                if job.journal and (result := recall(self.homework.indexed, job)):
                    self.finish(job.key, result)
                else:
                    yield job

    def finish(self, key: str, result: Result) -> None:
        handin, digest, contents = self.in_flight.pop(key)
        full, public = (
            replace(report, notes=contents.notes + report.notes)
            for report in (result.full, result.public)
        )
        self._store(handin, digest, replace(result, full=full, public=public), contents.notebook)

    @cached_property
    def _groundwork(self) -> str:
        return release_digest(groundwork(self.homework.release))

    def _journal(self, handin: Handin) -> bytes:
        """Only after a change of release. Work that is tried again must really run again."""
        with self._lock:
            entry = self.book.find(handin)
            if entry is None or not entry.outdated or self._may_be_mended(entry):
                return b""
            return self.book.journal(entry.id, self._groundwork)

    def _read_if_changed(self, parcel: Parcel) -> tuple[str, Contents] | None:
        handin = parcel.handin
        known_stamp, digest = self.ledger.digests.get(handin.identity, ("", ""))
        try:
            stamp = parcel.stamp()
        except UngradableError:
            stamp = ""
        if stamp and stamp == known_stamp and self._keep(handin, digest):
            return None
        try:
            contents = parcel.read(self.homework)
        except UngradableError as error:
            self._refuse(handin, Result("ungradable", str(error)))
            return None
        except Exception as error:
            self._refuse(handin, Result("fault", f"pengrade failed to read it: {error!r}"))
            return None
        digest = contents.digest()
        self.ledger.digests[handin.identity] = stamp, digest
        return None if self._keep(handin, digest) else (digest, contents)

    def _refuse(self, handin: Handin, result: Result) -> None:
        digest = hashlib.sha256(result.cause.encode()).hexdigest()
        if not self._keep(handin, digest):
            self._store(handin, digest, result, b"")

    def _keep(self, handin: Handin, digest: str) -> bool:
        with self._lock:
            entry = self.book.find(handin)
            if entry and entry.handin != handin:
                # The page names the file. A missing one is written again when the run ends.
                remove_page(self.book, entry.handin)
            kept = self.book.keep(handin, digest) and not (entry and self._may_be_mended(entry))
            self.unchanged += kept
        return kept

    def _may_be_mended(self, entry: Entry) -> bool:
        """Whether it is held for something that this machine lacked, and may have by now."""
        rows = standings(self.book, entry.id) if entry.summary.holds else []
        return any(hold.kind == "environment" for row in rows for hold in row.held)

    def _store(self, handin: Handin, digest: str, result: Result, notebook: bytes) -> None:
        with self._lock:
            # The page goes first: after a kill between the two, the next run writes both again.
            write_page(self.book, handin, result)
            before = self.book.find(handin)
            with self.book.database.transaction():
                self.book.store(handin, digest, replace(result, journal=b""), notebook)
                self.book.store_journal(handin, self._groundwork, result.journal)
            if before and before.digest == digest and not before.outdated:
                self.retried += 1
            else:
                self.stored += 1
