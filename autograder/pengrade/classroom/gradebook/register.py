"""Whose each attempt is: as a person decided, or else as the rosters or the hand-in say."""

from collections.abc import Iterable
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from pengrade.classroom.gradebook.counting import decode_handin, owners_of, recount
from pengrade.classroom.gradebook.database import Database, as_json
from pengrade.classroom.gradebook.decisions import OWNER
from pengrade.classroom.gradebook.enrolment import UNLISTED, decode_particulars, enrol
from pengrade.classroom.gradebook.entries import Particulars
from pengrade.classroom.lms.people import Person, Roster
from pengrade.classroom.roster.class_list import parse_roster
from pengrade.classroom.roster.matching import Finder
from pengrade.records import Handin, Student

_decode_lines = msgspec.json.Decoder(dict[int, int]).decode


class Remembered(NamedTuple):
    roster: Roster
    # The student id of each person who is still listed.
    ids: dict[Person, int]
    finder: Finder


class Register:
    def __init__(self, database: Database) -> None:
        self.database = database

    @cached_property
    def rosters(self) -> list[Remembered]:
        """Newest first. The class is everyone on any of them."""
        query = "SELECT path, content, students FROM rosters ORDER BY id DESC"
        return [_remembered(*row) for row in self.database.run(query)]

    def remember(self, roster: Roster, *, only_adds: bool = False) -> None:
        """With `only_adds`, nobody leaves the class: a sheet for an upload may be one section's."""
        database, content = self.database, roster.sheet.path.read_bytes()
        with database.transaction():
            older = database.run("SELECT id, lms, content FROM rosters ORDER BY id DESC")
            alone = only_adds or sum(lms == roster.lms for _, lms, _ in older) == 1
            if older and older[0][2] == content and alone:
                return
            self.__dict__.pop("rosters", None)
            remembered = self.rosters
            by_line = {person.row.line: each for person, each in enrol(database, roster).items()}
            for (number, *_), old in zip(older, remembered, strict=True):
                kept = _still_listed(roster, {*by_line.values()}, old, only_adds)
                database.run("UPDATE rosters SET students = ? WHERE id = ?", as_json(kept), number)
            database.run("DELETE FROM rosters WHERE students = '{}'")
            path = str(roster.sheet.path.resolve())
            database.insert(
                "rosters", lms=roster.lms, path=path, content=content, students=as_json(by_line)
            )
            on_any = "SELECT value FROM rosters, json_each(students)"
            database.run(f"UPDATE students SET listed = id IN ({on_any})")
            everything = database.run("SELECT id FROM submissions")
            self.assign((number for (number,) in everything), new_roster=True)

    def assign(self, entry_ids: Iterable[int], *, new_roster: bool = False) -> None:
        """Work out afresh whose these attempts are, and which attempts count for those students."""
        database, touched = self.database, set()
        # Another connection may have brought a new one.
        self.__dict__.pop("rosters", None)
        for entry_id in list(entry_ids):
            [(text,)] = database.run("SELECT handin FROM submissions WHERE id = ?", entry_id)
            handin = decode_handin(text)
            before = owners_of(database, entry_id)
            owners = dict.fromkeys(self._decided(entry_id, handin), False)
            if not owners:
                former = self._former_team(entry_id, handin, new_roster)
                owners = dict.fromkeys(former, True)
                owners |= dict.fromkeys(self._owners(handin, has_owner=bool(former)), False)
            touched |= {*owners, *before}
            database.run("DELETE FROM owners WHERE submission = ?", entry_id)
            for student, is_former in owners.items():
                database.run("INSERT INTO owners VALUES (?, ?, ?)", entry_id, student, is_former)
            if self.rosters and (name := self._roster_name([*owners])) != handin.roster_name:
                database.run(
                    "UPDATE submissions SET handin = ?, page = '' WHERE id = ?",
                    *(as_json(replace(handin, roster_name=name)), entry_id),
                )
        recount(database, touched)

    def _former_team(self, entry_id: int, handin: Handin, new_roster: bool) -> list[int]:
        """Teams change between homeworks, so no roster takes away the team work that counts."""
        if len(handin.students) > 1:
            return []
        rows = self.database.run(
            "SELECT student, former, counted = submission, key, submission FROM submissions"
            " JOIN owners ON submission = submissions.id JOIN students ON students.id = student"
            " WHERE identity = ? AND submission <= ?",
            *(handin.identity, entry_id),
        )
        is_team = new_roster and sum(row[-1] == entry_id for row in rows) > 1
        return [
            student
            for student, former, counts, key, attempt in rows
            # The team's later attempts are theirs in the same way.
            if former
            or (is_team and counts and attempt == entry_id and not key.startswith(UNLISTED))
        ]

    def _owners(self, handin: Handin, *, has_owner: bool) -> list[int]:
        known = [student for student in handin.students if student.key]
        if len(known) > 1:
            # The roster may have only some of a team.
            return [
                owner
                for student in known
                for owner in self._listed(replace(handin, students=(student,)))
                or [self._unlisted(f"{handin.lms}:{student.key}", student)]
            ]
        if (found := self._listed(handin) or self._dropped(handin)) or has_owner:
            return found
        if known:
            return [self._unlisted(f"{handin.lms}:{known[0].key}", known[0])]
        return [self._unlisted(handin.identity, next(iter(handin.students), Student("")))]

    def _decided(self, entry_id: int, handin: Handin) -> list[int]:
        """A match covers all of an LMS user's attempts, and a plain file's later ones."""
        rows = self.database.run(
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
        """An older roster may know a file, or a team, that the newest does not."""
        found: list[int] = []
        for roster, ids, finder in self.rosters:
            answer = [ids[person] for person in finder.owners(handin) if person in ids]
            found = answer if {*found} < {*answer} else found
            if found and roster.has_groups:
                break
        return found

    def _dropped(self, handin: Handin) -> list[int]:
        """Work stays with a student who has left the roster, and so do the decisions on them."""
        rows = self.database.run(
            "SELECT DISTINCT student FROM submissions JOIN owners ON submission = submissions.id"
            " JOIN students ON students.id = student"
            " WHERE identity = ? AND NOT listed AND key NOT LIKE ? || '%'",
            *(handin.identity, UNLISTED),
        )
        return [student for (student,) in rows]

    def _unlisted(self, key: str, student: Student) -> int:
        if rows := self.database.run("SELECT id FROM students WHERE key = ?", UNLISTED + key):
            return int(rows[0][0])
        # Gradescope's ids are the institution's. Other LMSs' mean nothing on another list.
        aliases = (student.id, student.email) if key.startswith("gradescope:") else ()
        particulars = as_json(Particulars(student, tuple(filter(None, aliases))))
        return self.database.insert("students", key=UNLISTED + key, particulars=particulars)

    def _roster_name(self, owners: list[int]) -> str:
        rows = self.database.run(
            "SELECT particulars, key FROM students WHERE id IN (SELECT value FROM json_each(?))",
            as_json(owners),
        )
        if all(key.startswith(UNLISTED) for _, key in rows):
            return ""
        people = [decode_particulars(text) for text, _ in rows]
        groups = {each.group for each in people}
        team = groups.pop() if len(people) > 1 and len(groups) == 1 else ""
        return team or ", ".join(filter(None, (each.student.name for each in people)))


@lru_cache(maxsize=16)
def _remembered(path: str, content: bytes, students: str) -> Remembered:
    roster, by_line = parse_roster(Path(path), content), _decode_lines(students)
    ids = {each: by_line[each.row.line] for each in roster.people if each.row.line in by_line}
    return Remembered(roster, ids, Finder(roster))


def _still_listed(
    new: Roster, students: set[int], old: Remembered, only_adds: bool
) -> dict[int, int]:
    """Who stays on an older roster, by line, now that one with these students has come."""
    everyone = {person.row.line: each for person, each in old.ids.items()}
    shared = {line: each for line, each in everyone.items() if each in students}
    if old.roster.lms == new.lms:
        if only_adds and len(shared) < len(everyone):
            return everyone
        # A sheet with no column of teams says nothing of them.
        return shared if old.roster.has_groups and not new.has_groups else {}
    # With nobody in common, the two know one class by different ids. Otherwise a class list has
    # the last word on who is in the class, and an LMS's sheet may be a part of it.
    return everyone if shared and (only_adds or new.lms) else shared
