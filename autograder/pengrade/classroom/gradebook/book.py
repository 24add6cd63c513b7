"""Opening a gradebook, and keeping attempts and their results in it."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

import filelock
import msgspec
import zstandard
from msgspec.structs import replace

from pengrade.classroom.gradebook.answers import store_answers
from pengrade.classroom.gradebook.counting import arrivals, decode_handin, gap
from pengrade.classroom.gradebook.database import FILE_NAME, Database, as_json, now
from pengrade.classroom.gradebook.enrolment import decode_particulars
from pengrade.classroom.gradebook.entries import (
    Entry,
    GradedWith,
    Likeness,
    LmsScale,
    Member,
    Summary,
)
from pengrade.classroom.gradebook.packing import (
    Code,
    pack_code,
    pack_notebook,
    unpack_code,
    unpack_notebook,
)
from pengrade.classroom.gradebook.register import Register
from pengrade.classroom.gradebook.rubric import follow_master
from pengrade.classroom.gradebook.runs import Runs
from pengrade.classroom.gradebook.upgrade import find_students
from pengrade.errors import BusyError, PengradeError
from pengrade.records import Handin, Release, Result, Submission
from pengrade.release_files import decode_release, release_digest

# No attempt has this id.
NEW = 0

_decode_summary = msgspec.json.Decoder(Summary).decode


class Gradebook:
    """Get one from `for_grading` or `open`. Each change is saved whole, at once, or not at all."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self.folder = database.path.parent
        self.register = Register(database)
        self.runs = Runs(database)
        find_students(database)
        with database.transaction(write=False):
            self.release_digest = database.fact_text("release_digest")
            # Without its support files.
            self.release = database.kept(
                "release",
                lambda: decode_release(database.fact_text("release"), msgspec.json.decode),
                basis=self.release_digest,
            )

    @classmethod
    @contextmanager
    def for_grading(cls, folder: Path, release: Release) -> Iterator["Gradebook"]:
        """Create or open GRADES for one `grade` run, and make `release` its release.

        Raises PengradeError if another run has it, or if it holds another homework.
        """
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock = filelock.FileLock(folder / ".grading.lock").acquire(blocking=False)
        except filelock.Timeout as error:
            raise BusyError(
                f"Another `pengrade grade` is already running on {folder}, or the course site is "
                "regrading it. Wait for it to finish, or stop it, then run this one again."
            ) from error
        with lock, closing(Database(folder / FILE_NAME)) as database:
            find_students(database)
            _adopt(database, release)
            # No wait for the disk per result: a power cut then costs the last few a regrade.
            database.run("PRAGMA synchronous = NORMAL")
            yield cls(database)

    @classmethod
    @contextmanager
    def open(cls, folder: Path) -> Iterator["Gradebook"]:
        """Open an existing GRADES to review or export it, even while it is being graded."""
        path = folder if folder.name == FILE_NAME else folder / FILE_NAME
        if path.is_file():
            with closing(Database(path)) as database:
                if database.fact_text("release_digest"):
                    yield cls(database)
                    return
        raise PengradeError(
            f"{folder} holds no gradebook. Name the folder that `pengrade grade` wrote to (its -o)."
        )

    @property
    def graded_with(self) -> GradedWith | None:
        return self.database.fact("graded_with", GradedWith)

    @property
    def lms_scale(self) -> LmsScale | None:
        return self.database.fact("lms_scale", LmsScale)

    @property
    def has_roster(self) -> bool:
        return bool(self.database.run("SELECT 1 FROM students WHERE listed LIMIT 1"))

    @property
    def outdated_count(self) -> int:
        """Of the attempts that count, and that could be graded again with today's release."""
        query = (
            "SELECT count(*) FROM submissions WHERE release_digest != ?"
            " AND id IN (SELECT counted FROM students) AND id IN (SELECT submission FROM code)"
        )
        count = partial(self.database.run, query, self.release_digest)
        return int(self.database.kept("outdated", count, "work", basis=self.release_digest)[0][0])

    def find(self, handin: Handin, digest: str | None = None) -> Entry | None:
        """The attempt that this hand-in is, if it has been here before, withdrawn or not.

        `digest` covers all that was handed in, saved outputs too, as the review page shows those.
        """
        # By name as well, since Gradescope keeps a submission's folder when a partner joins it.
        found = self._entries(
            "(identity = ?1 OR file = ?2) AND (?3 IS NULL OR digest = ?3)",
            *(handin.identity, handin.file, digest),
        )
        same = (entry for entry in found if not gap(entry.handin, handin))
        return max(same, key=lambda entry: entry.id, default=None)

    def store(
        self,
        handin: Handin,
        digest: str,
        result: Result,
        notebook: bytes | None = b"",
        *,
        code: Code | None = None,
        into: int | None = None,
        likeness: Likeness | None = None,
    ) -> int:
        """Save an attempt with its result, or a known attempt's new result. Return its id.

        `notebook` is the .ipynb file's bytes: empty if there is none, and None to keep the stored
        one. `into` is the attempt's id, or NEW, where the caller knows better than `find`.
        """
        run = self.database.run
        packed = None if notebook is None else pack_notebook(notebook)
        with self.database.transaction():
            if into is None:
                into = known.id if (known := self.find(handin, digest)) else NEW
            entry_id = into or self._add_attempt()
            run(
                "UPDATE submissions SET digest = ?, release_digest = ?, summary = ?, graded = ?,"
                " graded_at = ?, page = '' WHERE id = ?",
                *(digest, self.release_digest, as_json(Summary.of(result, likeness))),
                *(result.status == "graded", now(), entry_id),
            )
            run(
                "INSERT INTO work VALUES (?1, ?2, coalesce(?3, '')) ON CONFLICT (submission)"
                " DO UPDATE SET result = ?2, notebook = coalesce(?3, notebook)",
                *(entry_id, as_json(result), packed),
            )
            if code:
                run("REPLACE INTO code VALUES (?, ?)", entry_id, pack_code(code))
            if result.status == "graded":
                store_answers(self.database, entry_id, self.release, result, digest)
            self.restate(entry_id, handin)
        return entry_id

    def restate(self, entry_id: int, handin: Handin) -> None:
        """Bring an attempt's file name, students, time and late flag up to date."""
        with self.database.transaction():
            self.database.run(
                "UPDATE submissions SET identity = ?, file = ?, handin = ?, withdrawn = 0,"
                " page = '' WHERE id = ?",
                *(handin.identity, handin.file, as_json(handin), entry_id),
            )
            self.register.assign([entry_id])

    def withdraw(self, entry_ids: Iterable[int]) -> None:
        """These no longer count. Handed in again, one comes back with its marks."""
        entry_ids = list(entry_ids)
        with self.database.transaction():
            for entry_id in entry_ids:
                self.database.run("UPDATE submissions SET withdrawn = 1 WHERE id = ?", entry_id)
                self.database.run("DELETE FROM sightings WHERE submission = ?", entry_id)
            self.register.assign(entry_ids)

    def journal(self, entry_id: int, groundwork: str) -> bytes:
        """What its replays showed, if they had this groundwork. A journal only saves time."""
        query = "SELECT journal FROM journals WHERE submission = ? AND groundwork = ?"
        rows = self.database.run(query, entry_id, groundwork)
        return zstandard.decompress(rows[0][0]) if rows else b""

    def store_journal(self, entry_id: int, groundwork: str, journal: bytes) -> None:
        packed = zstandard.compress(journal, level=1)
        self.database.run("REPLACE INTO journals VALUES (?, ?, ?)", entry_id, groundwork, packed)

    def members(self, *, student: int | None = None, entry: int | None = None) -> list[Member]:
        """The class in order of file name, or one student, or those for whom one attempt counts.

        Students with no work come last.
        """
        only = "students.id = ?1" if student else "counted = ?1" if entry else "?1 IS NULL"
        rows = self.database.run(
            "SELECT students.id, particulars, listed, counted, timed, attempts, doubt,"
            " doubted_after, file"
            " FROM students LEFT JOIN submissions ON submissions.id = counted"
            " WHERE (listed OR counted OR EXISTS (SELECT max(id), kind FROM decisions"
            "  WHERE student = students.id GROUP BY subject HAVING kind IN"
            "  ('zero', 'excuse', 'override', 'extend')))"
            f" AND {only} ORDER BY counted IS NULL, file, students.id",
            student or entry,
        )
        members = []
        for number, text, listed, *counting, file in rows:
            who = decode_particulars(text)
            name = who.student.display_name or file or next(iter(who.aliases), "")
            members.append(Member(number, who, name, bool(listed), *counting))
        return members

    def entries(self, only: int | None = None) -> list[Entry]:
        """The attempts that count, in order of file name, or just the one with this id."""
        if only is None:
            return self._entries("id IN (SELECT counted FROM students)")
        return self._entries("id = (SELECT counted FROM students WHERE counted = ?)", only)

    def entry(self, entry_id: int) -> Entry | None:
        """Any attempt, whether it counts or not."""
        return next(iter(self._entries("id = ?", entry_id)), None)

    def attempts(self, student: int) -> list[Entry]:
        """All of a student's, oldest first, withdrawn ones too."""
        mine = self._entries("id IN (SELECT submission FROM owners WHERE student = ?)", student)
        by_id = {entry.id: entry for entry in mine}
        return [by_id[each.id] for each in arrivals(self.database, student)]

    def attempts_like(self, handin: Handin) -> list[Entry]:
        """Those of the same students by the same route, the last to be stored first."""
        found = self._entries("identity = ?", handin.identity)
        return sorted(found, key=lambda entry: -entry.id)

    def result(self, entry_id: int) -> Result:
        [(text,)] = self.database.run("SELECT result FROM work WHERE submission = ?", entry_id)
        return msgspec.json.decode(text, type=Result)

    def notebook(self, entry_id: int) -> bytes:
        [(packed,)] = self.database.run("SELECT notebook FROM work WHERE submission = ?", entry_id)
        return unpack_notebook(packed)

    def code(self, entry_id: int) -> Code | None:
        """None if it could not be read, or was last graded before schema 4."""
        rows = self.database.run("SELECT code FROM code WHERE submission = ?", entry_id)
        return unpack_code(rows[0][0]) if rows else None

    def submission(self, entry_id: int) -> Submission | None:
        return code.submission if (code := self.code(entry_id)) else None

    def _add_attempt(self) -> int:
        blank = ("identity", "file", "handin", "digest", "release_digest", "summary", "graded_at")
        run, source = self.runs.current()
        return self.database.insert(
            "submissions",
            **dict.fromkeys(blank, ""),
            graded=0,
            first_seen=now(),
            run=run,
            source=source,
        )

    def _entries(self, condition: str, *values: object) -> list[Entry]:
        rows = self.database.run(
            "SELECT id, handin, digest, summary, graded_at, release_digest, first_seen,"
            f" listed_arrival, withdrawn FROM submissions WHERE {condition} ORDER BY file, id",
            *values,
        )
        current = self.release_digest
        return [
            Entry(key, decode_handin(who), digest, _decode_summary(what), at, by != current, *rest)
            for key, who, digest, what, at, by, *rest in rows
        ]


def refuse_another_release(database: Database, release: Release) -> None:
    if database.run("SELECT 1 FROM submissions LIMIT 1"):
        held = Gradebook(database).release
        if not _same_homework(held, release):
            raise PengradeError(
                f"{database.path.parent} holds the grades of {held.name}, and this release "
                f"({release.name}) is another homework. Give each its own folder with -o."
            )


def _adopt(database: Database, release: Release) -> None:
    digest = release_digest(release)
    with database.transaction():
        if database.fact_text("release_digest") == digest:
            return
        refuse_another_release(database, release)
        database.set_fact("release", replace(release, files={}, secret_files={}))
        database.set_fact_text("release_digest", digest)
        for question in release.written:
            follow_master(database, question)


def _same_homework(old: Release, new: Release) -> bool:
    if not {each.name for each in old.questions} & {each.name for each in new.questions}:
        return False
    if old.assignment_name and new.assignment_name:
        return old.assignment_name == new.assignment_name
    return old.name == new.name
