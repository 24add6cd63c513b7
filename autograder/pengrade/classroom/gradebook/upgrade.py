"""The part of the step to schema 4 that SQL cannot do: give the stored files their students."""

import msgspec
from msgspec.structs import replace

from pengrade.classroom.gradebook.answers import redigest
from pengrade.classroom.gradebook.counting import decode_handin
from pengrade.classroom.gradebook.database import Database, as_json
from pengrade.classroom.gradebook.enrolment import decode_particulars
from pengrade.classroom.gradebook.entries import Particulars
from pengrade.classroom.gradebook.register import Register
from pengrade.classroom.gradebook.runs import Runs, Scores, Sighting
from pengrade.classroom.lms.canvas import serial_of
from pengrade.records import Record, Student


class _RosterGaps(Record, frozen=True):
    missing: tuple[Student, ...] = ()
    unmatched: tuple[str, ...] = ()


class _RunsFile(Record, frozen=True):
    # Both by a hand-in's identity. The pair is its stamp and its digest.
    sources: dict[str, str] = {}
    digests: dict[str, tuple[str, str]] = {}
    # By entry id.
    scores_before: dict[int, Scores] | None = None


def find_students(database: Database) -> None:
    if not database.fact_text("needs_students"):
        return
    runs_file = database.path.with_name(".runs.json")
    with database.transaction():
        if not database.fact_text("needs_students"):
            return
        try:
            runs = msgspec.json.decode(runs_file.read_bytes(), type=_RunsFile)
        except (FileNotFoundError, msgspec.DecodeError):
            runs = _RunsFile()
        redigest(database)
        Register(database).assign(_restate_files(database, runs))
        _name_students(database)
        _list_students(database, database.fact("roster_gaps", _RosterGaps) or _RosterGaps())
        if (before := runs.scores_before) is not None:
            counted = database.run("SELECT id, counted FROM students")
            database.set_fact("scores_before", {s: before[e] for s, e in counted if e in before})
        database.run("DELETE FROM facts WHERE name IN ('needs_students', 'roster_gaps')")
    runs_file.unlink(missing_ok=True)


def _restate_files(database: Database, runs: _RunsFile) -> list[int]:
    rows = database.run("SELECT id, identity, handin, digest, withdrawn FROM submissions")
    for entry_id, identity, text, digest, withdrawn in rows:
        handin, source = decode_handin(text), runs.sources.get(identity, "")
        if handin.lms == "canvas":
            handin = replace(handin, serial=serial_of(handin.file))
        database.run(
            "UPDATE submissions SET handin = ?, source = ? WHERE id = ?",
            *(as_json(handin), source, entry_id),
        )
        stamp, then = runs.digests.get(identity, ("", ""))
        if source and not withdrawn:
            sighting = Sighting(entry_id, stamp if then == digest else "")
            Runs(database).sight(source, handin.file, sighting)
    return [row[0] for row in rows]


def _name_students(database: Database) -> None:
    rows = database.run(
        "SELECT students.id, particulars, handin FROM students"
        " JOIN submissions ON submissions.id = counted"
    )
    for number, text, handin in rows:
        if name := decode_handin(handin).roster_name:
            known = decode_particulars(text)
            named = as_json(replace(known, student=replace(known.student, name=name)))
            database.run("UPDATE students SET particulars = ? WHERE id = ?", named, number)


def _list_students(database: Database, gaps: _RosterGaps) -> None:
    """The roster itself was not kept, only who was missing from it and from the files."""
    if not gaps.missing and not gaps.unmatched:
        return
    database.run(
        "UPDATE students SET listed = counted IN (SELECT id FROM submissions"
        " WHERE file NOT IN (SELECT value FROM json_each(?))) WHERE counted",
        as_json(gaps.unmatched),
    )
    for student in gaps.missing:
        particulars = Particulars(student, (student.email,) if student.email else ())
        database.insert(
            "students", key=f":{student.key}", particulars=as_json(particulars), listed=1
        )
