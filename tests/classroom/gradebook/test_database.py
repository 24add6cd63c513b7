import json
import random
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from pengrade.classroom.gradebook import database
from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.marks import mark_history
from pengrade.classroom.gradebook.rubric import rubric
from pengrade.classroom.standing.totals import standings
from pengrade.errors import PengradeError
from pengrade.records import Student
from tests.helpers.gradebooks import RELEASE, TQDM, hand_in, handin, notebook, owner, result, settle


@pytest.fixture
def version_1(tmp_path):
    """Every later release must open this dump. Never regenerate it."""
    with closing(sqlite3.connect(tmp_path / database.FILE_NAME)) as connection:
        connection.executescript(Path(__file__).with_name("version_1.sql").read_text())
    return tmp_path


def test_version_1_opens_whole(version_1):
    with Gradebook.open(version_1) as book:
        assert [question.name for question in book.release.questions] == ["vote", "distance", "why"]
        pdf, first, second, missing = standings(book)
        assert (pdf.total, pdf.override.reason, pdf.override.who) == (5, "Read the PDF", "ta2")
        assert (first.total, first.stale, first.written[0].mark.comment) == (6.25, [], "Units?")
        assert (second.scores, second.stale) == ({"vote": 1.5, "distance": 2}, ["why"])
        assert [mark.who for _, mark in mark_history(book.database, 1)] == ["ta1", "ta2"]
        assert [item.points for item in rubric(book.database, "why")] == [2.5, 1, -0.25]
        assert (book.result(1), book.notebook(1)) == (result(), notebook())
        assert (missing.member.student, missing.entry) == (Student("003", "Student 003"), None)
        assert [row.member.listed for row in standings(book)] == [False, True, True, True]
    with Gradebook.for_grading(version_1, RELEASE) as book:
        hand_in(book, 1, attempt=2)
        assert [row.total for row in standings(book)] == [5, 6.25, 4.5, None]


def test_version_1_is_upgraded_to_keep_decisions_on_held_work(version_1):
    with Gradebook.open(version_1) as book:
        assert book.database.run("PRAGMA user_version") == [(len(database.MIGRATIONS),)]
        assert [row.holds for row in standings(book)] == [()] * 4
    with Gradebook.for_grading(version_1, RELEASE) as book:
        settle(book, hand_in(book, 1, vote=0, holds=(TQDM,)), "award")
        assert [row.total for row in standings(book)] == [5, 6.25, 4.5, None]


def test_what_version_1_kept_between_runs_moves_into_the_gradebook(version_1):
    identity, source = handin(1).identity, "file:///downloads"
    kept = {"sources": {identity: source}, "scores_before": {"1": {"vote": 0}}}
    (version_1 / ".runs.json").write_text(json.dumps(kept))
    with Gradebook.open(version_1) as book:
        assert book.runs.scores_before == {owner(book, 1): {"vote": 0}}
        assert book.runs.gone_from(source, []) == [1]
    assert not (version_1 / ".runs.json").exists()


def test_the_names_that_version_1_had_from_a_roster_stay(version_1):
    with closing(sqlite3.connect(version_1 / database.FILE_NAME)) as connection, connection:
        connection.execute("UPDATE submissions SET handin = json_set(handin, '$.roster_name', 'A')")
    with Gradebook.open(version_1) as book:
        assert [each.name for each in book.members()] == ["A", "A", "A", "Student 003"]


def test_an_old_download_does_not_undo_a_resubmission_that_version_1_stored(version_1):
    with Gradebook.for_grading(version_1, RELEASE) as book:
        newest = standings(book)[2].entry
        assert newest.handin.serial == 2
        hand_in(book, 2, "An older answer", attempt=1)
        assert standings(book)[2].entry.id == newest.id


def test_an_older_gradebook_takes_the_steps_that_it_lacks(version_1, monkeypatch):
    step = "ALTER TABLE marks ADD COLUMN mood TEXT"
    monkeypatch.setattr(database, "MIGRATIONS", (*database.MIGRATIONS, step))
    for _ in range(2):
        with Gradebook.open(version_1) as book:
            assert book.database.run("SELECT mood FROM marks") == [(None,)] * 3


def test_a_newer_gradebook_is_refused(book, tmp_path):
    book.database.run("PRAGMA user_version = 99")
    with pytest.raises(PengradeError, match=r"newer pengrade \(schema version 99"):
        Gradebook.open(tmp_path).__enter__()


def test_a_file_that_is_no_database_is_named_and_left_alone(tmp_path):
    path = tmp_path / database.FILE_NAME
    path.write_text("name,grade\n" * 100)
    with pytest.raises(PengradeError, match="damaged, or is no gradebook"):
        Gradebook.for_grading(tmp_path, RELEASE).__enter__()
    assert path.read_text() == "name,grade\n" * 100


def test_a_full_disk_is_explained_and_leaves_the_earlier_result(book):
    hand_in(book, 1, vote=1)
    # SQLite fails past this limit exactly as it does on a full disk.
    book.database.run("PRAGMA max_page_count = 1")
    with pytest.raises(PengradeError, match="disk is full"):
        book.store(handin(1), "new", result(), random.Random(0).randbytes(100_000))
    assert standings(book)[0].autograded == 3
    assert book.notebook(1) == notebook()
