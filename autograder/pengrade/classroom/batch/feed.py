"""Feed a grader the attempts that need it, and store each result as it comes back."""

import dataclasses
import hashlib
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import count

from msgspec.structs import replace

from pengrade.classroom.batch.pages import write_page
from pengrade.classroom.batch.resubmissions import Earlier, completed, earlier_attempts, lacking
from pengrade.classroom.copies.master import Master
from pengrade.classroom.gradebook.book import NEW, Gradebook
from pengrade.classroom.gradebook.counting import gap
from pengrade.classroom.gradebook.database import as_json
from pengrade.classroom.gradebook.entries import Entry
from pengrade.classroom.gradebook.packing import Code
from pengrade.classroom.gradebook.runs import Sighting
from pengrade.classroom.intake.copies import LazyHomework
from pengrade.classroom.intake.parcels import Parcel
from pengrade.classroom.standing.lateness import LateClock
from pengrade.classroom.standing.totals import standings
from pengrade.errors import UngradableError
from pengrade.grading.replays.journal import groundwork
from pengrade.grading.replays.reports import recall
from pengrade.records import Handin, Job, Result
from pengrade.release_files import release_digest


@dataclass(frozen=True)
class Work:
    """One attempt on its way to a result."""

    handin: Handin
    digest: str
    # What to grade, or else why there is nothing.
    content: Code | Result
    # None where it comes from the gradebook, which keeps the one that it has.
    notebook: bytes | None
    known: Entry | None = None
    # Its file in this run's source.
    seen_as: tuple[str, Sighting] | None = None


def read_work(parcel: Parcel, homework: LazyHomework) -> tuple[str, Code | Result, bytes]:
    """Its digest, its content and its notebook."""
    try:
        contents = parcel.read(homework)
    except UngradableError as error:
        refusal = Result("ungradable", str(error))
    except Exception as error:
        refusal = Result("fault", f"pengrade failed to read it: {error!r}")
    else:
        return contents.digest(), Code(contents.submission, contents.notes), contents.notebook
    return hashlib.sha256(refusal.cause.encode()).hexdigest(), refusal, b""


@dataclass
class Feed:
    book: Gradebook
    source: str
    homework: LazyHomework
    # Attempts whose files have left the source.
    leaving: Sequence[Entry] = ()
    stored: int = 0
    unchanged: int = 0
    retried: int = 0
    # Parcels and stored attempts that need nothing more.
    done: int = 0
    # The attempts that this run has dealt with.
    met: set[int] = field(default_factory=set)
    # Those of them that it found in a file that was new to it.
    fresh: set[int] = field(default_factory=set)
    # Handed to the grader and not yet back, by job key.
    _in_flight: dict[str, tuple[Work, Code]] = field(default_factory=dict)
    _keys: Iterator[int] = field(default_factory=count)
    # A grader may pull jobs on a thread of its own, and the gradebook takes one at a time.
    _lock: threading.RLock = field(default_factory=threading.RLock)

    def jobs(self, sources: Iterable[Parcel | Entry]) -> Iterator[Job]:
        """Read each when its turn comes. One that needs no grader is settled on the spot."""
        for each in sources:
            work = self._from_parcel(each) if isinstance(each, Parcel) else self._from_book(each)
            work = work and self._completed(work)
            if work is None:
                with self._lock:
                    self.done += 1
            elif isinstance(work.content, Result):
                self._store(work, work.content)
            else:
                job = Job(
                    str(next(self._keys)),
                    work.content.submission,
                    public_first=work.handin.is_receipt,
                    journal=self._journal(work),
                )
                with self._lock:
                    self._in_flight[job.key] = work, work.content
                if job.journal and (result := recall(self.homework.indexed, job)):
                    self.finish(job.key, result)
                else:
                    yield job

    def finish(self, key: str, result: Result) -> None:
        work, code = self._in_flight[key]
        full, public = (
            replace(report, notes=code.notes + report.notes)
            for report in (result.full, result.public)
        )
        self._store(work, replace(result, full=full, public=public))
        # Only now, so that a later attempt finds this one either here or in the gradebook.
        self.forget(key)

    def forget(self, key: str) -> None:
        """For a job that will get no result."""
        with self._lock:
            self._in_flight.pop(key, None)

    def attempt_in(self, file: str) -> int:
        """The id of the attempt in a parcel that has been dealt with."""
        with self._lock:
            sighting = self.book.runs.sighting(self.source, file)
        assert sighting, "the parcel has no result yet"
        return sighting.entry_id

    def needs_grading(self, entry: Entry) -> bool:
        return entry.outdated or entry.summary.status == "fault" or self._may_be_mended(entry)

    @cached_property
    def _groundwork(self) -> str:
        return release_digest(groundwork(self.homework.release))

    @cached_property
    def _master(self) -> Master:
        return Master(self.homework.indexed)

    def _journal(self, work: Work) -> bytes:
        """Only after a change of release. Work that is tried again must really run again."""
        entry = work.known
        with self._lock:
            if entry is None or not entry.outdated or self._may_be_mended(entry):
                return b""
            return self.book.journal(entry.id, self._groundwork)

    def _completed(self, work: Work) -> Work:
        code, release = work.content, self.homework.release
        if not (isinstance(code, Code) and lacking(code.submission, release)):
            return work
        with self._lock:
            unstored = (
                Earlier(each.handin, its_code, partial(bytes, each.notebook))
                for each, its_code in reversed(self._in_flight.values())
                if each.notebook
            )
            attempts = earlier_attempts(self.book, work.handin, work.known, unstored)
            code, notebook = completed(code, attempts, release)
        return dataclasses.replace(work, content=code, notebook=notebook or work.notebook)

    def _from_book(self, entry: Entry) -> Work | None:
        with self._lock:
            code = None if entry.id in self.met else self.book.code(entry.id)
            self.met.add(entry.id)
        return Work(entry.handin, entry.digest, code, None, entry) if code else None

    def _from_parcel(self, parcel: Parcel) -> Work | None:
        handin = parcel.handin
        try:
            stamp = parcel.stamp()
        except UngradableError:
            stamp = ""
        with self._lock:
            sighting = self.book.runs.sighting(self.source, handin.file)
            last = self.book.entry(sighting.entry_id) if sighting else None
            seen = Sighting(last.id if last else NEW, stamp, as_json(handin))
            untouched = bool(sighting and stamp and sighting.stamp == stamp)
            # An old download must not bring back a partner or a late flag that has since changed.
            is_news = not sighting or sighting.handin != seen.handin
            if last and untouched and not is_news and last.summary.scores and self._stands(last):
                return None
        digest, content, notebook = read_work(parcel, self.homework)
        with self._lock:
            known = last if untouched else self._recognised(handin, digest, last)
            if known:
                self.met.add(known.id)
                self.fresh.update([] if untouched else [known.id])
                named = replace(handin, roster_name=known.handin.roster_name)
                handin = named if is_news else known.handin
                if known.digest == digest and self._stands(known):
                    if handin != known.handin or known.withdrawn:
                        self.book.restate(known.id, handin)
                    self.book.runs.sight(
                        self.source, parcel.handin.file, seen._replace(entry_id=known.id)
                    )
                    return None
        return Work(handin, digest, content, notebook, known, (parcel.handin.file, seen))

    def _recognised(self, handin: Handin, digest: str, last: Entry | None) -> Entry | None:
        """The attempt that this work already is. `last` is what its file held the last time."""
        if last and last.digest == digest and not gap(last.handin, handin):
            return last
        # With no time to go by, work that takes another's place is a new attempt, even if it was
        # here before. From anywhere else, it is only an old download.
        dated = handin.submitted_at or handin.serial
        if last and not dated:
            return None
        return self.book.find(handin, digest) or self._renamed(handin, digest)

    def _renamed(self, handin: Handin, digest: str) -> Entry | None:
        """A file that was given a login for a name keeps what people decided on it."""
        same = [each for each in self.leaving if each.digest == digest and each.id not in self.met]
        if len(same) != 1 or handin.lms or same[0].handin.lms or not same[0].summary.scores:
            return None
        return None if any(each.listed for each in self.book.members(entry=same[0].id)) else same[0]

    def _stands(self, entry: Entry) -> bool:
        if self.needs_grading(entry):
            return False
        self.met.add(entry.id)
        self.unchanged += 1
        return True

    def _may_be_mended(self, entry: Entry) -> bool:
        """Whether it is held for something that this machine lacked, and may have by now."""
        rows = standings(self.book, entry.id, LateClock(None)) if entry.summary.holds else []
        return any(hold.kind == "environment" for row in rows for hold in row.held)

    def _store(self, work: Work, result: Result) -> None:
        book, known = self.book, work.known
        code = work.content if isinstance(work.content, Code) else None
        likeness = None
        # No score depends on it, so it must not stop the batch.
        with suppress(Exception):
            likeness = self._master.likeness(code.submission) if code else None
        with self._lock:
            with book.database.transaction():
                entry_id = book.store(
                    *(work.handin, work.digest, replace(result, journal=b""), work.notebook),
                    code=code,
                    into=known.id if known else NEW,
                    likeness=likeness,
                )
                book.store_journal(entry_id, self._groundwork, result.journal)
                if work.seen_as:
                    file, seen = work.seen_as
                    book.runs.sight(self.source, file, seen._replace(entry_id=entry_id))
            for entry in book.entries(entry_id):
                write_page(book, entry, result)
            self.met.add(entry_id)
            self.done += 1
            if known and known.digest == work.digest and not known.outdated:
                self.retried += 1
            else:
                self.stored += 1
