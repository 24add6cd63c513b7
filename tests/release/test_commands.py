from pathlib import Path

import pytest
from typer.testing import CliRunner

from pengrade.cli import app
from pengrade.errors import PengradeError
from pengrade.release.commands import Destination, release_all, release_to
from pengrade.release_files import load_release
from pengrade.system.files import write_files
from tests.helpers.masters import config, contents, question, write_master


@pytest.fixture
def release(tmp_path, prover):
    def run(master, output=tmp_path / "out", files=None):
        return release_to(Destination(write_master(tmp_path, master, files=files), output), prover)

    return run


def test_a_release_replaces_its_own_folders_alone(tmp_path, release):
    release(config("files: [old.csv]") + question(), files={"old.csv": "1"})
    write_files(tmp_path / "out", {"grades/marks.csv": b"7"})
    built = release(question())
    assert sorted(contents(tmp_path / "out")) == [
        "autograder/hw-autograder.zip",
        "autograder/hw.ipynb",
        "autograder/release.json",
        "grades/marks.csv",
        "student/hw.ipynb",
    ]
    assert load_release(tmp_path / "out") == built.release


def test_a_bad_master_leaves_the_previous_release(tmp_path, release):
    release(question())
    before = contents(tmp_path / "out")
    with pytest.raises(PengradeError):
        release(question(solution="total = 42"))
    assert contents(tmp_path / "out") == before


@pytest.mark.parametrize("failing", range(4))
def test_a_failed_move_leaves_the_previous_release(tmp_path, release, monkeypatch, failing):
    release(question())
    before, moves, rename = contents(tmp_path / "out"), iter(range(99)), Path.rename

    def rename_or_fail(source, target):
        if next(moves) == failing:
            raise PermissionError("in use")
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", rename_or_fail)
    with pytest.raises(PermissionError):
        release(question("q2"))
    assert contents(tmp_path / "out") == before


@pytest.mark.parametrize("file", ["student/essay.txt", "autograder/Dockerfile", "student"])
def test_someone_elses_folder_is_left_alone(tmp_path, release, file):
    write_files(tmp_path / "out", {file: b"mine"})
    with pytest.raises(PengradeError, match="left alone"):
        release(question())
    assert contents(tmp_path / "out") == {file: b"mine"}


def test_a_master_inside_its_own_release_is_left_alone(tmp_path, release, prover):
    release(question())
    master = write_master(tmp_path / "out/autograder", question())
    with pytest.raises(PengradeError, match="holds the master"):
        release_to(Destination(master, tmp_path / "out"), prover)


def test_a_course_releases_each_homework_that_it_can(tmp_path, monkeypatch):
    write_master(tmp_path / "solutions/bad", question(solution="total = 42"), "bad")
    write_master(tmp_path / "solutions/good", question(keys="topic: sums"), "good")
    monkeypatch.chdir(tmp_path)
    done = CliRunner().invoke(app, ["release"])
    assert done.exit_code == 1
    assert "Released good: the solution earns all 1 autograded points." in done.stdout
    assert "bad.ipynb was not released: 1 problem" in done.stderr
    assert "Warning: good.ipynb: cell 1 (q1): Neither Otter nor pengrade reads" in done.stderr
    assert list(contents(tmp_path / "assignments")) == ["good/good.ipynb"]
    assert contents(tmp_path / "assignments/good") == contents(tmp_path / "dist/good/student")


def test_an_interrupted_release_does_not_wait_for_a_slow_cell(tmp_path):
    slow = question(solution="total = __import__('time').sleep(40) or 42 # SOLUTION")
    masters = [write_master(tmp_path, question(), "quick"), write_master(tmp_path, slow, "slow")]
    outcomes = release_all([Destination(master, tmp_path / master.stem) for master in masters])
    assert next(outcomes).release.name == "quick"
    outcomes.close()
    assert not (tmp_path / "slow").exists()
