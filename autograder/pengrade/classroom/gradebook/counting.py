"""Which of a student's attempts counts: the latest, unless a person picked another."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

import msgspec

from pengrade.classroom.gradebook.answers import carry_marks
from pengrade.classroom.gradebook.database import Database
from pengrade.classroom.gradebook.decisions import ATTEMPT, Decision, histories, in_force
from pengrade.classroom.gradebook.entries import Doubt, Summary
from pengrade.failures import ANOTHER_HOMEWORK
from pengrade.records import Handin

decode_handin = msgspec.json.Decoder(Handin).decode


class Arrival(NamedTuple):
    id: int
    handin: Handin
    digest: str
    graded: bool
    # The `grade` run that first saw it, and the path that this run was given.
    run: int
    source: str
    listed_arrival: str
    withdrawn: bool
    # A newer roster has the student in another team.
    former: bool


def arrivals(database: Database, student: int) -> list[Arrival]:
    """Oldest first: as the LMS tells it, and otherwise as `grade` met them."""
    rows = database.run(
        "SELECT id, handin, digest, graded, run, source, listed_arrival, withdrawn, former"
        " FROM owners JOIN submissions ON id = submission WHERE student = ?"
        " ORDER BY run, graded, file, id",
        student,
    )
    ordered: list[Arrival] = []
    for number, handin, *rest in rows:
        new = Arrival(number, decode_handin(handin), *rest)
        later = (place for place, each in enumerate(ordered) if gap(new.handin, each.handin) > 0)
        ordered.insert(next(later, len(ordered)), new)
    return ordered


def owners_of(database: Database, entry_id: int) -> list[int]:
    """The ids of the students whose attempt this is, in order."""
    query = "SELECT student FROM owners WHERE submission = ? ORDER BY student"
    return [student for (student,) in database.run(query, entry_id)]


def gap(one: Handin, other: Handin) -> float:
    """Above 0 if `other` is known to be the later, below 0 if the earlier, and otherwise 0."""
    if one.submitted_at and other.submitted_at:
        start, end = (datetime.fromisoformat(each.submitted_at) for each in (one, other))
        if (start.tzinfo is None) == (end.tzinfo is None):
            return (end - start).total_seconds()
        # A receipt is in the course's zone, and so is a time that names none.
        if one.is_receipt or other.is_receipt:
            return (end.replace(tzinfo=None) - start.replace(tzinfo=None)).total_seconds()
    return other.serial - one.serial if one.lms == other.lms and one.serial and other.serial else 0


def recount(database: Database, students: Collection[int]) -> None:
    """Call this when their attempts, or the picks among them, have changed."""
    decided = histories(database, students)
    for student in students:
        every = arrivals(database, student)
        present = [each for each in every if not each.withdrawn]
        counted, doubt = _choose(database, present, in_force(decided[student]).get(ATTEMPT))
        timed = counted and _timed(every, counted, decided[student])
        database.run(
            "UPDATE students SET counted = ?1, timed = ?2, attempts = ?3,"
            " doubt = CASE WHEN ?4 = 'team' AND NOT listed THEN '' ELSE ?4 END,"
            " doubted_after = CASE WHEN (attempts, doubt) = (?3, ?4) THEN doubted_after"
            "  ELSE (SELECT coalesce(max(id), 0) FROM decisions) END WHERE id = ?5",
            *(counted, timed, len(present), doubt, student),
        )
        if counted:
            carry_marks(database, counted)


def _choose(
    database: Database, present: list[Arrival], pick: Decision | None
) -> tuple[int | None, Doubt]:
    if not present:
        return None, ""
    ids = [each.id for each in present]
    if pick and pick.attempt in ids:
        # A pick records the newest id that the person could see.
        return pick.attempt, "newer" if max(ids[ids.index(pick.attempt) :]) > pick.value else ""
    if former := [each.id for each in present if each.former]:
        return former[-1], "team"
    # The site tells a student at once that a file which it cannot grade does not count.
    present = [each for each in present if not _was_turned_down(database, each)] or present
    ours = [each for each in present if each.graded or not _is_astray(database, each)] or present
    return ours[-1].id, "astray" if ours[-1] != present[-1] else _doubt(database, ours)


def _timed(every: list[Arrival], counted: int, history: list[Decision]) -> int:
    """A replacement that came by hand has no time of its own, so it has that of what counted."""
    backwards = every[[each.id for each in every].index(counted) :: -1]
    dated = next((each.id for each in backwards if each.handin.lms or each.listed_arrival), counted)
    before = (each for each in history if each.kind != "pick" or each.value < counted)
    pick = in_force(each for each in before if each.subject == ATTEMPT).get(ATTEMPT)
    if dated != counted and pick and pick.value >= dated and pick.attempt in {e.id for e in every}:
        return _timed(every, pick.attempt or dated, [])
    return dated


def _doubt(database: Database, present: list[Arrival]) -> Doubt:
    last = present[-1]
    by_hand = present[1:] and not last.handin.lms and present[-2].run != last.run
    if by_hand and {*owners_of(database, last.id)} < {*owners_of(database, present[-2].id)}:
        return "alone"
    # A download may be any age, so it does not take a receipt's place unasked.
    receipt = next((each for each in reversed(present) if each.handin.is_receipt), last)
    if last.handin.lms and receipt.digest != last.digest and not gap(receipt.handin, last.handin):
        return "tie"
    for other in reversed(present[:-1]):
        if not other.graded or other.digest == last.digest or gap(other.handin, last.handin):
            continue
        if other.run == last.run:
            return "tie"
        nameless = not last.handin.students and last.handin.file == other.handin.file
        if other.source != last.source and (
            nameless or _points(database, other) > _points(database, last)
        ):
            return "order"
        break
    return ""


def _points(database: Database, attempt: Arrival) -> float:
    return sum(_summary(database, attempt).scores.values())


def _was_turned_down(database: Database, attempt: Arrival) -> bool:
    is_doubtful = attempt.handin.is_receipt and not attempt.graded
    return is_doubtful and _summary(database, attempt).status == "ungradable"


def _is_astray(database: Database, attempt: Arrival) -> bool:
    return ANOTHER_HOMEWORK in _summary(database, attempt).cause


def _summary(database: Database, attempt: Arrival) -> Summary:
    [(summary,)] = database.run("SELECT summary FROM submissions WHERE id = ?", attempt.id)
    return msgspec.json.decode(summary, type=Summary)
