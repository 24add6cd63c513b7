"""Receipts: each says that a file is on disk with its time. Those with no attempt are the queue."""

import hashlib
from datetime import datetime

import msgspec
import zstandard

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.database import Database, as_json
from pengrade.classroom.site.accounts import Account
from pengrade.records import Handin, Record, Student


class Receipt(Record, frozen=True):
    id: int
    homework: str
    account: str
    # As the roster had them then.
    student: Student
    file: str
    at: datetime
    size: int
    sha256: str
    # Its id in the homework's gradebook, once it has a result there.
    attempt: int | None

    @property
    def handin(self) -> Handin:
        file = f"{self.student.id}_{self.id}_{self.file}"
        time = self.at.isoformat()
        return Handin(file, "site", (self.student,), submitted_at=time, serial=self.id)


def add(
    store: Database, homework: str, account: Account, file: str, content: bytes, at: datetime
) -> Receipt:
    packed, sha256 = zstandard.compress(content), hashlib.sha256(content).hexdigest()
    with store.transaction():
        number = store.insert(
            "receipts",
            homework=homework,
            account=account.key,
            student=as_json(account.student),
            file=file,
            at=at.isoformat(timespec="microseconds"),
            size=len(content),
            sha256=sha256,
        )
        store.insert("files", receipt=number, content=packed)
    return Receipt(
        number, homework, account.key, account.student, file, at, len(content), sha256, None
    )


def note_attempt(store: Database, receipt_id: int, attempt: int) -> None:
    store.run("UPDATE receipts SET attempt = ? WHERE id = ?", attempt, receipt_id)


def outstanding(store: Database, homework: str, book: Gradebook) -> list[int]:
    """Those that this gradebook lacks: the queued ones, and any lost with an older backup."""
    # Read first, since a receipt is ticked off after its attempt is stored.
    rows = store.run("SELECT id, attempt FROM receipts WHERE homework = ?", homework)
    stored = set(
        book.database.run(
            "SELECT json_extract(handin, '$.serial'), id FROM submissions"
            " WHERE json_extract(handin, '$.lms') = 'site'"
        )
    )
    return [row[0] for row in rows if row not in stored]


def queue_again(store: Database, homework: str, book: Gradebook) -> None:
    """Those that are outstanding, met a fault of ours, or were turned down by an old release."""
    unsound = book.database.run(
        "SELECT json_extract(handin, '$.serial') FROM submissions"
        " WHERE NOT graded AND json_extract(handin, '$.lms') = 'site'"
        " AND (release_digest != ? OR json_extract(summary, '$.status') = 'fault')",
        book.release_digest,
    )
    numbers = [*outstanding(store, homework, book), *(number for (number,) in unsound)]
    store.run(
        "UPDATE receipts SET attempt = NULL WHERE homework = ? AND attempt IS NOT NULL"
        " AND id IN (SELECT value FROM json_each(?))",
        *(homework, as_json(numbers)),
    )


def content_of(store: Database, receipt_id: int) -> bytes:
    [(packed,)] = store.run("SELECT content FROM files WHERE receipt = ?", receipt_id)
    return zstandard.decompress(packed)


def stored_bytes(store: Database, account: Account, homework: str | None = None) -> int:
    """What their files take on disk."""
    query = (
        "SELECT total(length(content)) FROM receipts JOIN files ON receipt = id"
        " WHERE account = ?1 AND (?2 IS NULL OR homework = ?2)"
    )
    return int(store.run(query, account.key, homework)[0][0])


def find(store: Database, receipt_id: int) -> Receipt | None:
    return next(iter(_receipts(store, "id = ?", receipt_id)), None)


def of_student(store: Database, homework: str, account: Account) -> list[Receipt]:
    return _receipts(store, "account = ? AND homework = ?", account.key, homework)


def queued(store: Database) -> list[Receipt]:
    return _receipts(store, "attempt IS NULL")


def _receipts(store: Database, condition: str, *values: object) -> list[Receipt]:
    """Oldest first."""
    rows = store.run(
        "SELECT id, homework, account, student, file, at, size, sha256, attempt"
        f" FROM receipts WHERE {condition} ORDER BY id",
        *values,
    )
    return [
        Receipt(number, homework, account, _student(who), file, datetime.fromisoformat(at), *rest)
        for number, homework, account, who, file, at, *rest in rows
    ]


_student = msgspec.json.Decoder(Student).decode
