"""The gradebook's tables, as the steps that made them. docs/gradebook.md describes each."""


def _stamped(name: str, *tables: str) -> str:
    """A random stamp, unlike a count, also tells a restored or a remade gradebook from this one."""
    return "".join(
        f"CREATE TRIGGER stamp_{name}_{table}_{event} AFTER {event} ON {table}"
        f" BEGIN UPDATE stamps SET value = random() WHERE name = '{name}'; END;"
        for table in tables
        for event in ("insert", "update", "delete")
    )


# Step n takes a gradebook from version n to n + 1. Add steps; never edit one that was released.
MIGRATIONS = (
    """
    CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE submissions (
        id INTEGER PRIMARY KEY,
        identity TEXT NOT NULL UNIQUE,
        file TEXT NOT NULL,
        handin TEXT NOT NULL,
        digest TEXT NOT NULL,
        release_digest TEXT NOT NULL,
        summary TEXT NOT NULL,
        graded INTEGER NOT NULL,
        graded_at TEXT NOT NULL,
        withdrawn INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX submissions_by_file ON submissions (file);
    CREATE TABLE work (
        submission INTEGER PRIMARY KEY REFERENCES submissions,
        result TEXT NOT NULL,
        notebook BLOB NOT NULL
    );
    CREATE TABLE answers (
        submission INTEGER NOT NULL REFERENCES submissions,
        question TEXT NOT NULL,
        state TEXT NOT NULL,
        digest TEXT NOT NULL,
        mark INTEGER REFERENCES marks,
        text TEXT NOT NULL,
        PRIMARY KEY (submission, question)
    );
    CREATE INDEX answers_by_digest ON answers (question, digest, mark);
    CREATE TABLE marks (
        id INTEGER PRIMARY KEY,
        submission INTEGER NOT NULL REFERENCES submissions,
        question TEXT NOT NULL,
        answer_digest TEXT NOT NULL,
        items TEXT NOT NULL,
        adjustment REAL NOT NULL,
        comment TEXT NOT NULL,
        who TEXT NOT NULL,
        at TEXT NOT NULL
    );
    CREATE INDEX marks_by_submission ON marks (submission);
    CREATE TABLE rubric_items (
        id INTEGER PRIMARY KEY,
        question TEXT NOT NULL,
        position INTEGER NOT NULL,
        master_text TEXT,
        master_points REAL,
        edited_text TEXT,
        edited_points REAL,
        retired INTEGER NOT NULL DEFAULT 0
    );
    CREATE TABLE rubric_edits (
        id INTEGER PRIMARY KEY,
        item INTEGER NOT NULL REFERENCES rubric_items,
        text TEXT NOT NULL,
        points REAL NOT NULL,
        who TEXT NOT NULL,
        at TEXT NOT NULL
    );
    CREATE TABLE overrides (
        id INTEGER PRIMARY KEY,
        submission INTEGER NOT NULL REFERENCES submissions,
        question TEXT NOT NULL,
        points REAL,
        reason TEXT NOT NULL,
        submission_digest TEXT NOT NULL,
        who TEXT NOT NULL,
        at TEXT NOT NULL
    );
    CREATE INDEX overrides_by_submission ON overrides (submission);
    """,
    """
    CREATE TABLE settlements (
        id INTEGER PRIMARY KEY,
        submission INTEGER NOT NULL REFERENCES submissions,
        hold_digest TEXT NOT NULL,
        reason TEXT NOT NULL,
        decision TEXT,
        who TEXT NOT NULL,
        at TEXT NOT NULL
    );
    CREATE INDEX settlements_by_submission ON settlements (submission);
    """,
    """
    CREATE TABLE journals (
        submission INTEGER PRIMARY KEY REFERENCES submissions,
        groundwork TEXT NOT NULL,
        journal BLOB NOT NULL
    );
    """,
    """
    CREATE TABLE attempts (
        id INTEGER PRIMARY KEY,
        identity TEXT NOT NULL,
        file TEXT NOT NULL,
        handin TEXT NOT NULL,
        digest TEXT NOT NULL,
        release_digest TEXT NOT NULL,
        summary TEXT NOT NULL,
        graded INTEGER NOT NULL,
        graded_at TEXT NOT NULL,
        withdrawn INTEGER NOT NULL DEFAULT 0,
        first_seen TEXT NOT NULL,
        run INTEGER NOT NULL DEFAULT 0,
        source TEXT NOT NULL DEFAULT '',
        listed_arrival TEXT NOT NULL DEFAULT '',
        page TEXT NOT NULL DEFAULT ''
    );
    INSERT INTO attempts SELECT *, graded_at, 0, '', '', '' FROM submissions;
    DROP TABLE submissions;
    ALTER TABLE attempts RENAME TO submissions;
    CREATE INDEX submissions_by_file ON submissions (file);
    CREATE INDEX submissions_by_identity ON submissions (identity);
    CREATE TABLE code (
        submission INTEGER PRIMARY KEY REFERENCES submissions,
        code BLOB NOT NULL
    );
    CREATE TABLE sightings (
        source TEXT NOT NULL,
        file TEXT NOT NULL,
        submission INTEGER NOT NULL REFERENCES submissions,
        stamp TEXT NOT NULL,
        handin TEXT NOT NULL,
        PRIMARY KEY (source, file)
    );
    CREATE INDEX sightings_by_submission ON sightings (submission);
    CREATE TABLE rosters (
        id INTEGER PRIMARY KEY,
        lms TEXT NOT NULL,
        path TEXT NOT NULL,
        content BLOB NOT NULL,
        students TEXT NOT NULL
    );
    CREATE TABLE students (
        id INTEGER PRIMARY KEY,
        key TEXT NOT NULL,
        particulars TEXT NOT NULL,
        listed INTEGER NOT NULL DEFAULT 0,
        counted INTEGER REFERENCES submissions,
        timed INTEGER REFERENCES submissions,
        attempts INTEGER NOT NULL DEFAULT 0,
        doubt TEXT NOT NULL DEFAULT '',
        doubted_after INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX students_by_key ON students (key);
    CREATE INDEX students_by_counted ON students (counted);
    CREATE TABLE owners (
        submission INTEGER NOT NULL REFERENCES submissions,
        student INTEGER NOT NULL REFERENCES students,
        former INTEGER NOT NULL DEFAULT 0,
        PRIMARY KEY (submission, student)
    ) WITHOUT ROWID;
    CREATE INDEX owners_by_student ON owners (student);
    CREATE TABLE decisions (
        id INTEGER PRIMARY KEY,
        student INTEGER REFERENCES students,
        submission INTEGER REFERENCES submissions,
        work_digest TEXT NOT NULL,
        subject TEXT NOT NULL,
        kind TEXT NOT NULL,
        value TEXT NOT NULL,
        reason TEXT NOT NULL,
        who TEXT NOT NULL,
        at TEXT NOT NULL
    );
    CREATE INDEX decisions_by_student ON decisions (student) WHERE student IS NOT NULL;
    CREATE INDEX decisions_by_submission ON decisions (submission, student, subject);
    INSERT INTO decisions SELECT NULL, NULL, submission,
        (SELECT graded FROM submissions WHERE id = submission) || submission_digest,
        CASE question WHEN '' THEN 'total' ELSE 'score:' || question END,
        CASE WHEN points IS NULL THEN 'undo' ELSE 'override' END,
        json_quote(points), reason, who, at FROM overrides ORDER BY id;
    INSERT INTO decisions SELECT NULL, NULL, submission, '', 'hold:' || hold_digest,
        coalesce(decision, 'undo'), json_quote(reason), '', who, at FROM settlements ORDER BY id;
    DROP TABLE overrides;
    DROP TABLE settlements;
    ALTER TABLE rubric_items ADD COLUMN deleted INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE rubric_edits ADD COLUMN deleted INTEGER NOT NULL DEFAULT 0;
    INSERT INTO facts SELECT 'needs_students', 'true' FROM submissions LIMIT 1;
    CREATE TABLE comparison (basis TEXT PRIMARY KEY, found BLOB NOT NULL);
    CREATE TABLE verdicts (
        id INTEGER PRIMARY KEY,
        subject TEXT NOT NULL,
        pair TEXT NOT NULL,
        kind TEXT NOT NULL,
        note TEXT NOT NULL,
        who TEXT NOT NULL,
        at TEXT NOT NULL
    );
    CREATE TABLE stamps (name TEXT PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID;
    INSERT INTO stamps VALUES ('work', random()), ('students', random()), ('review', random()),
        ('answers', random());
    """
    + _stamped("work", "students", "submissions", "rubric_items", "facts")
    + _stamped("students", "students", "rosters")
    + _stamped("answers", "answers")
    + _stamped("review", "answers", "decisions"),
)
