"""One student's work on one homework, as they may know it.

Their code sees the hidden tests' inputs, and can make a score say what it saw. So until the
results are published, nothing here depends on a score.
"""

from datetime import UTC, datetime, time, timedelta, tzinfo
from functools import cached_property
from typing import NamedTuple

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.decisions import ATTEMPT
from pengrade.classroom.gradebook.entries import Entry, Summary
from pengrade.classroom.lms.times import in_zone
from pengrade.classroom.site import receipts
from pengrade.classroom.site.handouts import files_to_hand_in
from pengrade.classroom.site.receipts import Receipt
from pengrade.classroom.site.window import Window
from pengrade.classroom.standing.lateness import ON_TIME, Lateness
from pengrade.classroom.standing.totals import Standing, standing_of
from pengrade.records import Handin


class Attempt(NamedTuple):
    # Among their attempts at this homework, from 1.
    number: int
    # None for one that the staff took from a download.
    receipt: Receipt | None
    # None while it is queued.
    entry: Entry | None

    @property
    def key(self) -> str:
        """What an address calls it. Its number changes if a download brings an earlier one."""
        return str(self.receipt.id) if self.receipt else f"lms-{self.entry and self.entry.id}"

    @property
    def status(self) -> str:
        return self.entry.summary.status if self.entry else "queued"

    @property
    def handin(self) -> Handin:
        source = self.receipt or self.entry
        assert source
        return source.handin

    @property
    def file(self) -> str:
        return (self.receipt or self.handin).file


class Coursework(Window):
    @property
    def zone(self) -> tzinfo:
        return self.homework.policy.zone or UTC

    @property
    def today(self) -> datetime:
        """When the course's day began."""
        return datetime.combine(self.at.astimezone(self.zone).date(), time(), self.zone)

    @property
    def tomorrow(self) -> datetime:
        return self.today + timedelta(days=1)

    @cached_property
    def attempts(self) -> list[Attempt]:
        """Oldest first: their receipts, and all else that the gradebook holds to be theirs."""
        own = receipts.of_student(self.store, self.homework.name, self.account)
        found = [Attempt(0, each, entry_of(self.book, each)) for each in own]
        if self.book and self.member.id:
            owned = self.book.database.run(
                "SELECT id FROM owners JOIN submissions ON id = submission"
                " WHERE student = ? AND NOT withdrawn ORDER BY id",
                self.member.id,
            )
            # One may be stored a moment before its receipt says so.
            serials, entries = {each.id for each in own}, {a.entry.id for a in found if a.entry}
            more = (self.book.entry(number) for (number,) in owned if number not in entries)
            others = [self._other(each) for each in more if each and _serial(each) not in serials]
            found = sorted(found + others, key=self._came) if others else found
        return [each._replace(number=number) for number, each in enumerate(found, start=1)]

    @property
    def files_to_hand_in(self) -> tuple[str, ...]:
        return files_to_hand_in(self.homework)

    def attempt(self, key: str) -> Attempt | None:
        return next((each for each in self.attempts if each.key == key), None)

    @cached_property
    def counted(self) -> Attempt | None:
        """A file that could not be graded is not said to count."""
        counting = (a for a in self.attempts if a.entry and a.entry.id == self.member.counted)
        return next((each for each in counting if each.status != "ungradable"), None)

    @property
    def is_picked(self) -> bool:
        """The staff chose the attempt that counts, so a newer one does not take its place."""
        pick = self.decided.get(ATTEMPT)
        return bool(pick and pick.attempt == self.member.counted)

    @cached_property
    def standing(self) -> Standing | None:
        """None until it is published for them."""
        if not (self.book and self.published and self.member.id):
            return None
        return standing_of(self.book, self.member.id, self.clock)

    def time_of(self, attempt: Attempt) -> datetime | None:
        written = attempt.handin.submitted_at
        return in_zone(datetime.fromisoformat(written), self.zone) if written else None

    def lateness(self, attempt: Attempt) -> Lateness:
        """Its days, with no penalty."""
        entry = attempt.entry
        if self.book and entry and entry.id == self.member.counted != self.member.timed:
            entry = self.book.entry(self.member.timed or 0)
        return self._days(entry or _unseen(attempt.handin))

    @property
    def lateness_so_far(self) -> Lateness:
        """That of the work which counts, or is about to."""
        return self.lateness(self.in_force) if self.in_force else ON_TIME

    @property
    def lateness_now(self) -> Lateness:
        """That of work which came in at this moment."""
        return self._days(_unseen(Handin("", "site", submitted_at=self.at.isoformat())))

    @property
    def in_force(self) -> Attempt | None:
        """The attempt that a new one would replace."""
        last = self.attempts[-1] if self.attempts else None
        return last if last and last.status == "queued" and not self.is_picked else self.counted

    def _days(self, entry: Entry) -> Lateness:
        return self.clock.days(entry, [(self.member, self.decided)])

    def _other(self, entry: Entry) -> Attempt:
        """From a download, or from the site under an id that has since been corrected."""
        receipt = receipts.find(self.store, _serial(entry))
        return Attempt(0, receipt if receipt and receipt.attempt == entry.id else None, entry)

    def _came(self, attempt: Attempt) -> datetime:
        seen = attempt.entry.first_seen if attempt.entry else ""
        return self.time_of(attempt) or (datetime.fromisoformat(seen) if seen else self.at)


def entry_of(book: Gradebook | None, receipt: Receipt) -> Entry | None:
    """A gradebook that came back from a backup may have given its id to someone else's work."""
    entry = book.entry(receipt.attempt) if book and receipt.attempt else None
    return entry if entry and _serial(entry) == receipt.id else None


def _serial(entry: Entry) -> int:
    """Its receipt's id, or 0."""
    return entry.handin.serial if entry.handin.is_receipt else 0


def _unseen(handin: Handin) -> Entry:
    return Entry(0, handin, "", Summary("graded"), "", outdated=False)
