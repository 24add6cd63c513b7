"""The times that rosters give, each kept with the attempt that it was for."""

from collections.abc import Collection, Iterator
from contextlib import suppress

from pengrade.classroom.gradebook.counting import Arrival, arrivals, recount
from pengrade.classroom.gradebook.database import Database
from pengrade.classroom.gradebook.register import Register, Remembered
from pengrade.classroom.lms.times import read_time


def note_times(register: Register, *, just_given: bool, met: Collection[int] = ()) -> None:
    """A roster tells of the attempt that was graded with it (`met`), or else of the latest.

    One that was not `just_given` says nothing of a student who has handed in again.
    """
    database = register.database
    noted: dict[int, str] = {}
    with database.transaction():
        for place, given in enumerate(register.rosters):
            is_new = just_given and not place
            for attempts, cell in _listed(database, given):
                meant = next((each for each in attempts[::-1] if each.id in met), attempts[-1])
                if is_new and _takes(meant, attempts, cell, by_lms=bool(given.roster.lms)):
                    noted[meant.id] = noted.get(meant.id) or cell
                elif cell and len(attempts) == 1 and not meant.listed_arrival:
                    noted.setdefault(meant.id, cell)
        for entry_id, cell in noted.items():
            database.run("UPDATE submissions SET listed_arrival = ? WHERE id = ?", cell, entry_id)
            owners = database.run("SELECT student FROM owners WHERE submission = ?", entry_id)
            recount(database, [student for (student,) in owners])


def with_newer_work(register: Register) -> set[int]:
    """The students' latest attempts, where the LMS's newest sheet shows a later hand-in."""
    return {
        attempts[-1].id
        for given in register.rosters[:1]
        for attempts, cell in (_listed(register.database, given) if given.roster.lms else ())
        if _seconds_after(cell, attempts[-1].listed_arrival) > 0
    }


def _listed(database: Database, given: Remembered) -> Iterator[tuple[list[Arrival], str]]:
    # Not "Late days", which is as often an allowance.
    columns = given.roster.sheet.column("dayslate"), given.roster.time_column
    for person, student in given.ids.items() if columns != (None, None) else ():
        if attempts := [each for each in arrivals(database, student) if not each.withdrawn]:
            yield attempts, person.row.first_filled(*columns)


def _takes(meant: Arrival, attempts: list[Arrival], cell: str, *, by_lms: bool) -> bool:
    """A person's own list is taken at its word. An LMS's may be older or newer than the work."""
    if not by_lms or cell == meant.listed_arrival:
        return cell != meant.listed_arrival
    earlier = [each.listed_arrival for each in attempts[: attempts.index(meant)]]
    if not cell or any(each and _seconds_after(cell, each) <= 0 for each in earlier):
        return False
    return not meant.listed_arrival or _seconds_after(cell, meant.listed_arrival) < 0


def _seconds_after(one: str, other: str) -> float:
    """Two texts that differ and cannot be read are taken to be in the order of their coming."""
    if one == other or not (one and other):
        return 0
    with suppress(ValueError, TypeError):
        later, earlier = (read_time(each, None, day_first=None) for each in (one, other))
        return (later - earlier).total_seconds()
    return 1
