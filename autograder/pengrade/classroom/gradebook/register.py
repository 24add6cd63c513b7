"""Whose each attempt is: as a person decided, or else as the rosters or the hand-in say."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from pengrade.classroom.gradebook.counting import arrivals, decode_handin, recount
from pengrade.classroom.gradebook.database import Database, as_json
from pengrade.classroom.gradebook.decisions import OWNER
from pengrade.classroom.gradebook.enrolment import decode_particulars, enrol
from pengrade.classroom.gradebook.entries import Particulars
from pengrade.classroom.lms.people import Person, Roster
from pengrade.classroom.roster.class_list import parse_roster
from pengrade.classroom.roster.matching import Finder
from pengrade.records import Handin, Student

# Begins the key of a student who is known from a hand-in alone.
UNLISTED = "hand-in:"


class Remembered(NamedTuple):
    roster: Roster
    # The student id of each person who is still listed.
    ids: dict[Person, int]
    finder: Finder


class Register:
    def __init__(self, database: Database) -> None:
        self._database = database

    @cached_property
    def rosters(self) -> list[Remembered]:
        """The last class list and each LMS's last sheet, newest first."""
        found: list[Remembered] = []
        query = "SELECT path, content, students FROM rosters ORDER BY id DESC"
        for path, content, students in self._database.run(query):
            roster = parse_roster(Path(path), content)
            by_line = msgspec.json.decode(students, type=dict[int, int])
            ids = {person: by_line[person.row.line] for person in roster.people}
            if found:
                listed = set(found[0].ids.values())
                ids = {person: each for person, each in ids.items() if each in listed}
            found.append(Remembered(roster, ids, Finder(roster)))
        return found

    def remember(self, roster: Roster) -> None:
        database, content = self._database, roster.sheet.path.read_bytes()
        with database.transaction():
            newest = database.run("SELECT content FROM rosters ORDER BY id DESC LIMIT 1")
            if newest == [(content,)]:
                return
            by_line = {person.row.line: each for person, each in enrol(database, roster).items()}
            database.run(
                "REPLACE INTO rosters SELECT coalesce(max(id), 0) + 1, ?, ?, ?, ? FROM rosters",
                *(roster.lms, str(roster.sheet.path.resolve()), content, as_json(by_line)),
            )
            self.__dict__.pop("rosters", None)
            self.assign(number for (number,) in database.run("SELECT id FROM submissions"))

    def assign(self, entry_ids: Iterable[int]) -> None:
        """Work out afresh whose these attempts are, and which attempts count for those students."""
        database, touched = self._database, set()
        for entry_id in list(entry_ids):
            [(text,)] = database.run("SELECT handin FROM submissions WHERE id = ?", entry_id)
            handin = decode_handin(text)
            owners = self._owners(entry_id, handin)
            before = database.run("SELECT student FROM owners WHERE submission = ?", entry_id)
            touched |= {*owners, *(student for (student,) in before)}
            database.run("DELETE FROM owners WHERE submission = ?", entry_id)
            for student in owners:
                database.run("INSERT OR IGNORE INTO owners VALUES (?, ?)", entry_id, student)
            if self.rosters and (name := self._roster_name(owners)) != handin.roster_name:
                database.run(
                    "UPDATE submissions SET handin = ?, page = '' WHERE id = ?",
                    *(as_json(replace(handin, roster_name=name)), entry_id),
                )
        recount(database, touched)

    def note_arrivals(self, *, just_given: bool) -> None:
        """Keep the rosters' times. A roster tells of a student's latest attempt alone.

        So a roster that was not `just_given` says nothing of a student who has handed in again.
        """
        cells: dict[int, str] = {}
        for roster, ids, _ in reversed(self.rosters):
            cells |= {n: cell for person, n in ids.items() if (cell := _arrival(roster, person))}
        if not cells and not just_given:
            return
        given = self.rosters[0]
        fresh = {n for p, n in given.ids.items() if just_given and _arrival(given.roster, p)}
        noted: dict[int, str] = {}
        query = "SELECT id, counted, attempts FROM students WHERE counted ORDER BY id"
        with self._database.transaction():
            for student, counted, attempts in self._database.run(query):
                if attempts == 1:
                    noted[counted] = noted.get(counted) or cells.get(student, "")
                elif student in fresh:
                    latest = [a for a in arrivals(self._database, student) if not a.withdrawn][-1]
                    noted[latest.id] = cells[student]
            changed = [
                student
                for entry_id, cell in noted.items()
                if self._database.run(
                    "SELECT 1 FROM submissions WHERE id = ? AND listed_arrival != ?", entry_id, cell
                )
                for student in self._set_arrival(entry_id, cell)
            ]
            recount(self._database, changed)

    def _set_arrival(self, entry_id: int, cell: str) -> list[int]:
        run = self._database.run
        run("UPDATE submissions SET listed_arrival = ? WHERE id = ?", cell, entry_id)
        return [
            each for (each,) in run("SELECT student FROM owners WHERE submission = ?", entry_id)
        ]

    def _owners(self, entry_id: int, handin: Handin) -> list[int]:
        if decided := self._decided(entry_id, handin):
            return decided
        known = [student for student in handin.students if student.key]
        if len(known) > 1:
            # The roster may have only some of a team.
            return [
                owner
                for student in known
                for owner in self._listed(replace(handin, students=(student,)))
                or [self._unlisted(f"{handin.lms}:{student.key}", student)]
            ]
        if found := self._listed(handin) or self._dropped(handin):
            return found
        if known:
            return [self._unlisted(f"{handin.lms}:{known[0].key}", known[0])]
        return [self._unlisted(handin.identity, next(iter(handin.students), Student("")))]

    def _decided(self, entry_id: int, handin: Handin) -> list[int]:
        """A match covers all of an LMS user's attempts, and a plain file's later ones."""
        rows = self._database.run(
            "SELECT submission, kind, value FROM submissions JOIN decisions"
            " ON submission = submissions.id WHERE identity = ? AND subject = ?"
            " AND (? OR submission <= ?) ORDER BY decisions.id",
            *(handin.identity, OWNER, bool(handin.students), entry_id),
        )
        latest = {attempt: value if kind == "match" else None for attempt, kind, value in rows}
        matched = [attempt for attempt, _, _ in rows if latest[attempt]]
        if not matched:
            return []
        attempt = matched[-1] if handin.students else max(matched)
        students = msgspec.json.decode(latest[attempt] or "", type=list[int])
        return students or [self._unlisted(f"attempt {attempt}", Student(""))]

    def _listed(self, handin: Handin) -> list[int]:
        """An older roster of another kind may know a team, or a file, that the newest does not."""
        answers = (
            [ids[person] for person in finder.owners(handin) if person in ids]
            for _, ids, finder in self.rosters
        )
        return max(answers, key=len, default=[])

    def _dropped(self, handin: Handin) -> list[int]:
        """Work stays with a student who has left the roster, and so do the decisions on them."""
        rows = self._database.run(
            "SELECT DISTINCT student FROM submissions JOIN owners ON submission = submissions.id"
            " JOIN students ON students.id = student"
            " WHERE identity = ? AND NOT listed AND key NOT LIKE ? || '%'",
            *(handin.identity, UNLISTED),
        )
        return [student for (student,) in rows]

    def _unlisted(self, key: str, student: Student) -> int:
        if rows := self._database.run("SELECT id FROM students WHERE key = ?", UNLISTED + key):
            return int(rows[0][0])
        # Gradescope's ids are the institution's. Other LMSs' mean nothing on another list.
        aliases = (student.id, student.email) if key.startswith("gradescope:") else ()
        particulars = as_json(Particulars(student, tuple(filter(None, aliases))))
        return self._database.insert("students", key=UNLISTED + key, particulars=particulars)

    def _roster_name(self, owners: list[int]) -> str:
        rows = self._database.run(
            "SELECT particulars, key FROM students WHERE id IN (SELECT value FROM json_each(?))",
            as_json(owners),
        )
        if all(key.startswith(UNLISTED) for _, key in rows):
            return ""
        people = [decode_particulars(text) for text, _ in rows]
        groups = {each.group for each in people}
        team = groups.pop() if len(people) > 1 and len(groups) == 1 else ""
        return team or ", ".join(filter(None, (each.student.name for each in people)))


def _arrival(roster: Roster, person: Person) -> str:
    # Not "Late days", which is as often an allowance.
    return person.row.first_filled(roster.sheet.column("dayslate"), roster.time_column)
