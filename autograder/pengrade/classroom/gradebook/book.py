"""Opening a gradebook, and keeping submissions and their results in it."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import filelock
import msgspec
import zstandard
from msgspec.structs import replace

from pengrade.classroom.gradebook.answers import store_answers
from pengrade.classroom.gradebook.database import FILE_NAME, Database, now
from pengrade.classroom.gradebook.entries import Entry, RosterGaps, Summary
from pengrade.classroom.gradebook.packing import pack_notebook, unpack_notebook
from pengrade.classroom.gradebook.rubric import follow_master
from pengrade.errors import PengradeError
from pengrade.records import Handin, Release, Result, Student
from pengrade.release_files import decode_release, release_digest

_decode_handin = msgspec.json.Decoder(Handin).decode
_decode_summary = msgspec.json.Decoder(Summary).decode


class Gradebook:
    """Get one from `for_grading` or `open`. Each change is saved whole, at once, or not at all."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self.folder = database.path.parent
        with database.transaction(write=False):
            # Without its support files.
            self.release = decode_release(_fact(database, "release"), msgspec.json.decode)
            self.release_digest = _fact(database, "release_digest")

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
            raise PengradeError(
                f"Another `pengrade grade` is already running on {folder}. "
                "Wait for it to finish, or stop it, then run this one again."
            ) from error
        with lock, closing(Database(folder / FILE_NAME)) as database:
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
                if _fact(database, "release"):
                    yield cls(database)
                    return
        raise PengradeError(
            f"{folder} holds no gradebook. Name the folder that `pengrade grade` wrote to (its -o)."
        )

    def keep(self, handin: Handin, digest: str) -> bool:
        """Whether the stored result still stands, so that this hand-in needs no grading.

        It stands if the content and the release are the same, and it was no fault of ours. Its
        hand-in (file name, time, late flag) is then brought up to date. `digest` should cover all
        that was handed in, saved outputs too, as the review page shows those.
        """
        entry = self.find(handin)
        if not entry or entry.digest != digest or entry.outdated or entry.summary.status == "fault":
            return False
        self.database.run(
            "UPDATE submissions SET identity = ?1, file = ?2, handin = ?3, withdrawn = 0"
            " WHERE id = ?4 AND (handin != ?3 OR withdrawn)",
            *(handin.identity, handin.file, _json(handin), entry.id),
        )
        return True

    def store(self, handin: Handin, digest: str, result: Result, notebook: bytes = b"") -> None:
        """Save a result, in place of any earlier one.

        `notebook` is the .ipynb file's bytes, or empty if there is none. Marks and overrides stay.
        """
        packed = pack_notebook(notebook)
        with self.database.transaction():
            before = self.find(handin)
            [(entry_id,)] = self.database.run(
                "SELECT coalesce(?, max(id) + 1, 1) FROM submissions", before and before.id
            )
            self.database.run(
                "REPLACE INTO submissions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 0)",
                *(entry_id, handin.identity, handin.file, _json(handin), digest),
                *(self.release_digest, _json(Summary.of(result)), result.status == "graded", now()),
            )
            self.database.run("REPLACE INTO work VALUES (?, ?, ?)", entry_id, _json(result), packed)
            if result.status == "graded":
                store_answers(self.database, entry_id, self.release, result, digest)

    def journal(self, entry_id: int, groundwork: str) -> bytes:
        """What its replays showed, if they had this groundwork. A journal only saves time."""
        query = "SELECT journal FROM journals WHERE submission = ? AND groundwork = ?"
        rows = self.database.run(query, entry_id, groundwork)
        return zstandard.decompress(rows[0][0]) if rows else b""

    def store_journal(self, handin: Handin, groundwork: str, journal: bytes) -> None:
        self.database.run(
            "REPLACE INTO journals SELECT id, ?, ? FROM submissions WHERE identity = ?",
            *(groundwork, zstandard.compress(journal, level=1), handin.identity),
        )

    def withdraw(self, entry_ids: Iterable[int]) -> None:
        """Leave these out of every list. Handed in again, one comes back with its marks."""
        with self.database.transaction():
            for entry_id in entry_ids:
                self.database.run("UPDATE submissions SET withdrawn = 1 WHERE id = ?", entry_id)

    def find(self, handin: Handin) -> Entry | None:
        """The entry that this hand-in would replace, withdrawn or not."""
        # By name as well, since Gradescope keeps a submission's folder when a partner joins it.
        found = self._entries("identity = ?", handin.identity) or self._entries(
            "file = ?", handin.file
        )
        return found[0] if found else None

    def entries(self, only: int | None = None) -> list[Entry]:
        """Every submission in order of file name, or just the one with this id."""
        if only is None:
            return self._entries("NOT withdrawn")
        return self._entries("NOT withdrawn AND id = ?", only)

    def result(self, entry_id: int) -> Result:
        [(text,)] = self.database.run("SELECT result FROM work WHERE submission = ?", entry_id)
        return msgspec.json.decode(text, type=Result)

    def notebook(self, entry_id: int) -> bytes:
        [(packed,)] = self.database.run("SELECT notebook FROM work WHERE submission = ?", entry_id)
        return unpack_notebook(packed)

    def roster_gaps(self) -> RosterGaps:
        return msgspec.json.decode(_fact(self.database, "roster_gaps") or "{}", type=RosterGaps)

    def set_roster_gaps(self, missing: Iterable[Student], unmatched: Iterable[str]) -> None:
        _set_fact(self.database, "roster_gaps", _json(RosterGaps(tuple(missing), tuple(unmatched))))

    def _entries(self, condition: str, *values: object) -> list[Entry]:
        rows = self.database.run(
            "SELECT id, handin, digest, summary, graded_at, release_digest FROM submissions"
            f" WHERE {condition} ORDER BY file",
            *values,
        )
        current = self.release_digest
        return [
            Entry(number, _decode_handin(who), digest, _decode_summary(what), at, by != current)
            for number, who, digest, what, at, by in rows
        ]


def _adopt(database: Database, release: Release) -> None:
    digest = release_digest(release)
    with database.transaction():
        if _fact(database, "release_digest") == digest:
            return
        if database.run("SELECT 1 FROM submissions LIMIT 1"):
            held = Gradebook(database).release
            if not _same_homework(held, release):
                raise PengradeError(
                    f"{database.path.parent} holds the grades of {held.name}, and this release "
                    f"({release.name}) is another homework. Give each its own folder with -o."
                )
        _set_fact(database, "release", _json(replace(release, files={}, secret_files={})))
        _set_fact(database, "release_digest", digest)
        for question in release.written:
            follow_master(database, question)


def _same_homework(old: Release, new: Release) -> bool:
    if not {each.name for each in old.questions} & {each.name for each in new.questions}:
        return False
    if old.assignment_name and new.assignment_name:
        return old.assignment_name == new.assignment_name
    return old.name == new.name


def _fact(database: Database, name: str) -> str:
    rows = database.run("SELECT value FROM facts WHERE name = ?", name)
    return str(rows[0][0]) if rows else ""


def _set_fact(database: Database, name: str, value: str) -> None:
    database.run("REPLACE INTO facts VALUES (?, ?)", name, value)


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
