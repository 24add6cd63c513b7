"""Take a person's decision: check it, file it, and bring what follows from it up to date."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Annotated, Literal

import msgspec

from pengrade.classroom.gradebook import decisions
from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.counting import owners_of, recount
from pengrade.classroom.gradebook.decisions import Decision, Kind, file_decision, histories
from pengrade.classroom.gradebook.enrolment import UNLISTED
from pengrade.classroom.gradebook.entries import Entry
from pengrade.classroom.gradebook.listed_times import note_times
from pengrade.classroom.gradebook.marks import ConflictError
from pengrade.classroom.standing.concerns import CONCERNS
from pengrade.classroom.standing.totals import Standing, standing_of, standings, total_possible
from pengrade.errors import PengradeError
from pengrade.points import points_text
from pengrade.records import Record

_Id = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]
_Words = Annotated[str, msgspec.Meta(max_length=10_000)]
MOST_DAYS = 366


class Ruling(Record, frozen=True, forbid_unknown_fields=True):
    """What a person asks for.

    accept    `concern`, and for held work the `hold`'s reason or `subject` if only one is meant
    award     the same, for held work: its questions get their full points
    zero, excuse
    override  `points`, for a `question` or else the total
    extend    `days`, or `until` an ISO date or time
    late      `days`: how late the work was, whatever else says
    pick      `attempt`
    match     `students`: whose the counted work is, or that of `attempt`. None: somebody new
    undo      `subject`
    reword    `subject`: the same decision, for another reason
    """

    kind: Kind | Literal["reword"]
    reason: _Words = ""
    concern: str = ""
    hold: _Words = ""
    question: str = ""
    points: float | None = None
    days: int | None = None
    until: str = ""
    attempt: _Id | None = None
    students: tuple[_Id, ...] = ()
    subject: str = ""
    # A zero or an override for this student, and not for their whole team.
    alone: bool = False


def decide(book: Gradebook, seen: Mapping[int, str | None], ruling: Ruling, who: str) -> None:
    """Decide alike for these students, or for none of them.

    `seen` gives the `version` of each one's standing that the person had before them, if any.
    """
    with book.database.transaction():
        found = standings(book) if len(seen) > 1 else [standing_of(book, each) for each in seen]
        rows = {row.member.id: row for row in found if row}
        for student, version in seen.items():
            if student not in rows:
                raise ConflictError("A student left the class while you were reading.")
            if version not in (None, rows[student].version):
                raise ConflictError(_what_changed(book, rows[student], version or ""))
        clerk = _Clerk(book, ruling, who)
        for student in seen:
            clerk.file(rows[student])


def decide_each(book: Gradebook, rulings: Iterable[tuple[Standing, Ruling]], who: str) -> None:
    """For standings that were read in the caller's transaction, and so cannot have changed."""
    for row, ruling in rulings:
        _Clerk(book, ruling, who).file(row)


def _what_changed(book: Gradebook, row: Standing, version: str) -> str:
    history = histories(book.database, [row.member.id])[row.member.id]
    if history and version.split()[:1] != [str(history[-1].id)]:
        return f"{history[-1].who} decided on {row.member.name} while you were reading."
    return f"The work of {row.member.name} was replaced or graded again while you were reading."


class _Clerk:
    def __init__(self, book: Gradebook, ruling: Ruling, who: str) -> None:
        self._book, self._ruling, self._who = book, ruling, who
        # So that a team's decision is filed once.
        self._filed: set[tuple[str, int | None, int | None]] = set()

    def file(self, row: Standing) -> None:
        ruling = self._ruling
        match ruling.kind:
            case "accept" | "award":
                self._accept(row, ruling.kind)
            case "zero" | "excuse" | "override":
                self._set_score(row, ruling.kind)
            case "extend":
                self._file(row, decisions.EXTENSION, "extend", self._extension(), personal=True)
            case "late":
                self._file(row, decisions.DAYS_LATE, "late", _days(ruling.days))
            case "pick":
                self._pick(row, self._attempt(row))
            case "match":
                self._match(row, self._attempt(row))
            case "undo":
                self._undo(row, ruling.subject)
            case "reword":
                self._reword(row, _in_force(row, ruling.subject))

    def _accept(self, row: Standing, kind: Kind) -> None:
        key = self._ruling.concern
        if key not in CONCERNS or (kind == "award" and key != "held"):
            raise PengradeError(f"There is nothing called {key!r} to {kind}.")
        if key == "held":
            meant = [each for each in row.holds if self._ruling.hold in ("", each.hold.reason)]
            meant = [each for each in meant if self._ruling.subject in ("", each.subject)]
            if not meant:
                raise ConflictError(f"The work of {row.member.name} is no longer held.")
            for each in meant:
                self._file(row, each.subject, kind, each.hold.reason)
        elif key == "attempts":
            self._pick(row, self._attempt(row))
        elif key == "late":
            self._file(row, decisions.DAYS_LATE, "late", 0)
        elif reason := CONCERNS[key].reason(row):
            self._file(row, decisions.CONCERN + key, "accept", reason)

    def _set_score(self, row: Standing, kind: Kind) -> None:
        ruling = self._ruling
        question = ruling.question if ruling.kind == "override" else ""
        subject = decisions.SCORE + question if question else decisions.TOTAL
        points = self._points(row) if ruling.kind == "override" else None
        personal = ruling.alone or ruling.kind == "excuse"
        earlier = row.decisions.get(subject)
        if earlier and earlier.personal and row.entry and not personal:
            # A student's own decision would hide this one.
            self._file(row, subject, "undo", personal=True)
        self._file(row, subject, kind, points, personal=personal)

    def _points(self, row: Standing) -> float:
        ruling, release = self._ruling, self._book.release
        limits = {each.name: each.points for each in release.autograded if each.name in row.scores}
        most = limits.get(ruling.question) if ruling.question else total_possible(release)
        if most is None:
            raise PengradeError(
                f"{row.member.name} has no score for {ruling.question} to override."
            )
        if not ruling.reason.strip():
            raise PengradeError("An override needs a reason.")
        if ruling.points is None or not 0 <= ruling.points <= most:
            raise PengradeError(f"An override needs a score from 0 to {points_text(most)}.")
        return float(ruling.points)

    def _extension(self) -> int | str:
        until = self._ruling.until.strip()
        if not until:
            return _days(self._ruling.days)
        try:
            moment = datetime.fromisoformat(until)
        except ValueError:
            raise PengradeError(
                f"{until!r} is not a date. Write it as 2027-01-20, or as 2027-01-20 17:00."
            ) from None
        return moment.isoformat(" ", "minutes") if ":" in until else moment.date().isoformat()

    def _attempt(self, row: Standing) -> Entry:
        wanted = self._ruling.attempt or row.member.counted
        for entry in self._book.attempts(row.member.id):
            if entry.id == wanted:
                return entry
        raise PengradeError(f"{row.member.name} has no such attempt.")

    def _pick(self, row: Standing, entry: Entry) -> None:
        newest = max(each.id for each in self._book.attempts(row.member.id))
        if entry.withdrawn:
            self._book.restate(entry.id, entry.handin)
        earlier = row.decisions.get(decisions.ATTEMPT)
        personal = row.member.doubt == "team" or bool(earlier and earlier.personal)
        self._file(row, decisions.ATTEMPT, "pick", newest, personal=personal, entry=entry)
        self._recount(entry.id)

    def _match(self, row: Standing, entry: Entry) -> None:
        students = list(dict.fromkeys(self._ruling.students))
        if not all(self._book.members(student=each) for each in students):
            raise PengradeError("There is no such student.")
        self._file(row, decisions.OWNER, "match", students, entry=entry)
        self._reassign(entry)

    def _undo(self, row: Standing, subject: str) -> None:
        earlier = _in_force(row, subject)
        entry = self._book.entry(earlier.attempt or 0)
        self._file(row, subject, "undo", personal=earlier.personal, entry=entry)
        if entry and subject == decisions.OWNER:
            self._reassign(entry)
        elif entry and subject == decisions.ATTEMPT:
            self._recount(entry.id)

    def _reword(self, row: Standing, earlier: Decision) -> None:
        if earlier.kind == "override" and not self._ruling.reason.strip():
            raise PengradeError("An override needs a reason.")
        student = row.member.id if earlier.personal else None
        # On the attempt that it was made on, so that a stale one stays stale.
        entry = self._book.entry(earlier.attempt or 0)
        self._file_once(earlier.subject, earlier.kind, earlier.value, entry, student)

    def _file(
        self,
        row: Standing,
        subject: str,
        kind: Kind,
        value: object = None,
        *,
        personal: bool = False,
        entry: Entry | None = None,
    ) -> None:
        entry = entry or row.entry
        own = entry is None or (personal and (kind == "undo" or self._is_known(row)))
        self._file_once(subject, kind, value, entry, row.member.id if own else None)

    def _file_once(
        self, subject: str, kind: Kind, value: object, entry: Entry | None, student: int | None
    ) -> None:
        if (key := (subject, student, entry.id if entry else None)) not in self._filed:
            self._filed.add(key)
            file_decision(
                self._book.database,
                *(subject, kind),
                entry=entry,
                student=student,
                value=value,
                reason=self._ruling.reason,
                who=self._who,
            )

    def _is_known(self, row: Standing) -> bool:
        """Apart from the work. If not, a decision follows the work to its true owner."""
        database = self._book.database
        [(key,)] = database.run("SELECT key FROM students WHERE id = ?", row.member.id)
        return not key.startswith(UNLISTED) or len(owners_of(database, row.member.counted or 0)) > 1

    def _recount(self, entry_id: int) -> None:
        recount(self._book.database, owners_of(self._book.database, entry_id))

    def _reassign(self, entry: Entry) -> None:
        query = "SELECT id FROM submissions WHERE identity = ?"
        same = self._book.database.run(query, entry.handin.identity)
        self._book.register.assign(entry_id for (entry_id,) in same)
        note_times(self._book.register, just_given=False)


def _in_force(row: Standing, subject: str) -> Decision:
    if subject not in row.decisions:
        raise ConflictError(f"That decision on {row.member.name} is no longer in force.")
    return row.decisions[subject]


def _days(days: int | None) -> int:
    if days is None or not 0 <= days <= MOST_DAYS:
        raise PengradeError(f"Give a whole number of days, from 0 to {MOST_DAYS}.")
    return days
