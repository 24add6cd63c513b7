"""Written answers, each under a digest that identical answers share."""

import msgspec

from pengrade.classroom.gradebook.database import Database
from pengrade.classroom.gradebook.sameness import StoredWork
from pengrade.records import Release, Result, WrittenAnswer


def store_answers(
    database: Database, entry_id: int, release: Release, result: Result, work_digest: str
) -> None:
    """Replace a submission's answers. Each keeps its mark, or takes an identical answer's."""
    located = {answer.question: answer for answer in result.written}
    work = StoredWork(database, entry_id, work_digest)
    for question in release.written:
        answer = located.get(question.name, WrittenAnswer(question.name, "unlocated"))
        digest = work.digest_of(answer)
        database.run(
            "INSERT INTO answers VALUES (?1, ?2, ?3, ?4, NULL, ?5)"
            " ON CONFLICT (submission, question) DO UPDATE SET state = ?3, digest = ?4, text = ?5",
            *(entry_id, question.name, answer.state, digest, answer.text),
        )
        if answer.state == "answered":
            _share_mark(database, entry_id, question.name, digest)


def carry_marks(database: Database, entry_id: int) -> None:
    """Give an attempt that counts the marks of the attempts that all its students share.

    The newest mark of the same answer wins, or else the newest of any, which is then stale.
    """
    given: dict[str, dict[str, int]] = {}
    for question, digest, mark in database.run(
        "SELECT question, answer_digest, id FROM marks WHERE submission IN ("
        " SELECT theirs.submission FROM owners JOIN owners theirs USING (student, former)"
        " WHERE owners.submission = ?1 GROUP BY 1"
        " HAVING count(*) = (SELECT count(*) FROM owners WHERE submission = ?1)) ORDER BY id",
        entry_id,
    ):
        given[question] = given.get(question, {}) | {digest: mark} if digest else {}
    query = "SELECT question, digest, mark FROM answers WHERE submission = ?"
    for question, digest, current in database.run(query, entry_id):
        marks = given.get(question, {})
        mark = marks.get(digest) or max(marks.values(), default=None)
        if mark != current:
            database.run(
                "UPDATE answers SET mark = ? WHERE submission = ? AND question = ?",
                *(mark, entry_id, question),
            )


def answer_texts(database: Database, question: str) -> dict[str, str]:
    """One question's distinct answers, by digest."""
    query = (
        "SELECT digest, text FROM students CROSS JOIN answers ON submission = counted"
        " WHERE question = ? GROUP BY digest ORDER BY digest"
    )
    return dict(database.run(query, question))


def redigest(database: Database) -> None:
    """Apply today's rule of sameness to older answers. A mark stays with the words it was for."""
    query = "SELECT id, digest FROM submissions WHERE id IN (SELECT submission FROM answers)"
    for entry_id, work_digest in database.run(query):
        work = StoredWork(database, entry_id, work_digest)
        [(text,)] = database.run("SELECT result FROM work WHERE submission = ?", entry_id)
        for answer in msgspec.json.decode(text, type=Result).written:
            mine = (work.digest_of(answer), entry_id, answer.question)
            database.run(
                "UPDATE marks SET answer_digest = ?1 WHERE submission = ?2 AND question = ?3"
                " AND answer_digest ="
                " (SELECT digest FROM answers WHERE submission = ?2 AND question = ?3)",
                *mine,
            )
            database.run(
                "UPDATE answers SET digest = ? WHERE submission = ? AND question = ?", *mine
            )


def _share_mark(database: Database, entry_id: int, question: str, digest: str) -> None:
    """Give an unmarked answer the mark that every marked copy of it has."""
    mine = "submission = ? AND question = ?"
    if database.run(f"SELECT 1 FROM answers WHERE {mine} AND mark", entry_id, question):
        return
    given = database.run(
        "SELECT items, adjustment, comment, who, at, max(marks.id) FROM answers"
        " JOIN marks ON marks.id = mark AND answer_digest = digest"
        " WHERE answers.question = ? AND digest = ? AND mark > 0"
        " GROUP BY items, adjustment, comment",
        *(question, digest),
    )
    if len(given) == 1:
        add_mark(database, entry_id, question, digest, *given[0][:5])


def add_mark(
    database: Database, entry_id: int, question: str, digest: str, *columns: object
) -> None:
    """Add a row to the history of marks, and make it the answer's current one.

    A row with no digest records that the mark was taken back.
    """
    database.run(
        "INSERT INTO marks VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
        entry_id,
        question,
        digest,
        *columns,
    )
    database.run(
        "UPDATE answers SET mark = CASE WHEN ? != '' THEN last_insert_rowid() END"
        " WHERE submission = ? AND question = ?",
        *(digest, entry_id, question),
    )
