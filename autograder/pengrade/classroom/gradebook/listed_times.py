"""The times that rosters give, each kept with the attempt that it was for."""

import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from datetime import datetime

from pengrade.classroom.gradebook.counting import Arrival, arrivals, owners_of, recount
from pengrade.classroom.gradebook.database import Database
from pengrade.classroom.gradebook.register import Register, Remembered
from pengrade.classroom.lms.times import read_time

# By attempt: when the latest download that held it was made, in seconds since 1970.
_DOWNLOADED = "downloaded"
# A zip that has no dates says 1980.
_EARLIEST_DATE = datetime(1981, 1, 1).timestamp()


def note_download(
    database: Database, attempts: Mapping[int, float], fresh: Collection[int]
) -> None:
    """From the dates of a download's files, by attempt. None of its work came after the newest."""
    if (made := max(attempts.values(), default=0)) > _EARLIEST_DATE:
        with database.transaction():
            known = _downloaded(database)
            news = (each for each in attempts if each in fresh or each not in known)
            database.set_fact(_DOWNLOADED, known | {n: max(made, known.get(n, 0)) for n in news})


def note_times(
    register: Register, *, just_given: bool, met: Collection[int] = (), fresh: Collection[int] = ()
) -> None:
    """A roster tells of the attempt that was graded with it (`met`), or else of the latest.

    One that was not `just_given` says nothing of a student who has handed in again. `fresh` are the
    attempts that a new download holds, which the LMS therefore still has.
    """
    database = register.database
    noted: dict[int, str] = {}
    with database.transaction():
        downloaded = _downloaded(database)
        for place, given in enumerate(register.rosters):
            is_new = just_given and not place
            for _, attempts, cell in _listed(database, given):
                if not attempts:
                    continue
                meant = next((each for each in attempts[::-1] if each.id in met), attempts[-1])
                if given.roster.lms and _came_after(cell, downloaded.get(meant.id)):
                    continue
                if is_new and _takes(
                    meant, attempts, cell, bool(given.roster.lms), meant.id in fresh
                ):
                    noted[meant.id] = noted.get(meant.id) or cell
                elif cell and len(attempts) == 1 and not meant.listed_arrival:
                    noted.setdefault(meant.id, cell)
        for entry_id, cell in noted.items():
            database.run("UPDATE submissions SET listed_arrival = ? WHERE id = ?", cell, entry_id)
            recount(database, owners_of(database, entry_id))


def with_newer_work(register: Register) -> set[int]:
    """The students for whom the LMS's newest sheet shows a hand-in that has not been graded."""
    downloaded = _downloaded(register.database)

    def is_newer(cell: str, last: Arrival) -> bool:
        if last.listed_arrival:
            return _seconds_after(cell, last.listed_arrival) > 0
        return _came_after(cell, downloaded.get(last.id))

    return {
        student
        for given in register.rosters[:1]
        if given.roster.lms
        for student, attempts, cell in _listed(register.database, given)
        if (is_newer(cell, attempts[-1]) if attempts else cell)
    }


def _downloaded(database: Database) -> dict[int, float]:
    return database.fact(_DOWNLOADED, dict[int, float]) or {}


def _came_after(cell: str, downloaded: float | None) -> bool:
    """Neither names its zone, so both are read in this machine's.

    A time that has yet to come shows that the two clocks cannot be compared.
    """
    if downloaded:
        with suppress(ValueError, OverflowError, OSError):
            return downloaded < read_time(cell, None, day_first=None).timestamp() <= time.time()
    return False


def _listed(database: Database, given: Remembered) -> Iterator[tuple[int, list[Arrival], str]]:
    """Each student, the attempts that this roster may know of, and its word on their lateness."""
    # Not "Late days", which is as often an allowance.
    columns = given.roster.sheet.column("dayslate"), given.roster.time_column
    for person, student in given.ids.items() if columns != (None, None) else ():
        present = [each for each in arrivals(database, student) if not each.withdrawn]
        present = [each for each in present if not each.handin.is_receipt]
        own = [each for each in present if given.roster.lms and each.handin.lms == given.roster.lms]
        if not any(each.former for each in present):
            yield student, own or present, person.row.first_filled(*columns)


def _takes(
    meant: Arrival, attempts: list[Arrival], cell: str, by_lms: bool, is_fresh: bool
) -> bool:
    """A person's own list is taken at its word. An LMS's may be older or newer than the work."""
    if not by_lms or cell == meant.listed_arrival:
        return cell != meant.listed_arrival
    place = attempts.index(meant)
    for at, other in enumerate(attempts):
        order = _seconds_after(cell, other.listed_arrival)
        if at != place and other.listed_arrival and (order <= 0 if at < place else order >= 0):
            return False
    is_earlier = _seconds_after(cell, meant.listed_arrival) < 0
    return bool(cell) and (is_fresh or is_earlier or not meant.listed_arrival)


def _seconds_after(one: str, other: str) -> float:
    """Two texts that differ and cannot be read are taken to be in the order of their coming."""
    if one == other or not (one and other):
        return 0
    with suppress(ValueError, TypeError):
        later, earlier = (read_time(each, None, day_first=None) for each in (one, other))
        return (later - earlier).total_seconds()
    return 1
