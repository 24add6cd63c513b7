from pathlib import Path

import pytest
from typer.testing import CliRunner

from pengrade.cli import app
from pengrade.course.folders import add_checks, add_homework, make_course
from pengrade.errors import PengradeError

ROOT = Path(__file__).parents[2]


def test_a_course_holds_every_homework_and_the_data(tmp_path):
    make_course(tmp_path / "new" / "course")
    course = tmp_path / "new" / "course"
    names = {path.name for path in course.iterdir()}
    assert names == {
        "solutions",
        "data",
        "assignments",
        "README.md",
        "course.toml",
        ".gitignore",
        ".gitattributes",
    }
    patterns = ("solutions/*/*.*[a-z]", "solutions/*/answers/*", "data/*")
    for path in [path for pattern in patterns for path in ROOT.glob(pattern)]:
        if not path.name.startswith("."):
            assert (course / path.relative_to(ROOT)).read_bytes() == path.read_bytes()


def test_a_fresh_clone_counts_as_empty(tmp_path):
    (tmp_path / ".git").mkdir()
    make_course(tmp_path)
    assert (tmp_path / "solutions").is_dir()


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        (make_course, "is not empty"),
        (lambda folder: make_course(folder / "README.md"), "is a file"),
        (lambda folder: add_homework(folder, "hw05"), "not a course folder"),
    ],
)
def test_someone_elses_folder_is_left_alone(tmp_path, action, cause):
    (tmp_path / "README.md").write_text("Mine.")
    with pytest.raises(PengradeError, match=cause):
        action(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["Mine."]


@pytest.mark.parametrize("name", ["", "../up", "a b", 'a"b', "-x", "hw.ipynb", "x" * 65, "hw\n"])
def test_a_homeworks_name_must_suit_a_folder_and_a_config(tmp_path, name):
    with pytest.raises(PengradeError, match="cannot name a homework"):
        add_homework(tmp_path, name)
    assert not any(tmp_path.iterdir())


def test_checks_are_copied_beside_any_master_as_often_as_asked(tmp_path):
    (tmp_path / "lab.ipynb").write_text("Mine.")
    for _ in range(2):
        assert CliRunner().invoke(app, ["init", str(tmp_path), "--checks"]).exit_code == 0
    assert {path.name for path in tmp_path.iterdir()} == {"lab.ipynb", "checks.py", "checking"}
    shared = ROOT / "solutions" / "_shared"
    for path in [shared / "checks.py", *shared.glob("checking/*.py")]:
        assert (tmp_path / path.relative_to(shared)).read_bytes() == path.read_bytes()


@pytest.mark.parametrize("name", ["checks.py", "checking", "checking/values.py"])
def test_checks_never_replace_an_instructors_own_file(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("Mine.")
    with pytest.raises(PengradeError, match=name):
        add_checks(tmp_path)
    assert [path.read_text() for path in tmp_path.rglob("*") if path.is_file()] == ["Mine."]


def test_checks_need_a_folder_that_exists(tmp_path):
    with pytest.raises(PengradeError, match="holds your master"):
        add_checks(tmp_path / "mistyped")


def test_a_homework_is_never_overwritten(tmp_path):
    make_course(tmp_path)
    with pytest.raises(PengradeError, match="hw02-knn already exists"):
        add_homework(tmp_path, "HW02-knn")


def test_the_starter_bears_its_name_and_passes_its_audit(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # YAML would read this name as a number.
    made = CliRunner().invoke(app, ["init", ".", "--homework", "05"])
    assert "pengrade audit solutions/05/05.ipynb" in made.stdout
    for path in Path("solutions/05").rglob("*.*"):
        assert b"HOMEWORK_NAME" not in path.read_bytes() and b"hw02" not in path.read_bytes()
    audited = CliRunner().invoke(app, ["audit", "solutions/05/05.ipynb"])
    assert audited.exit_code == 0, audited.output
    assert "05 passes" in audited.stdout and "4 of 4 (100%)" in audited.stdout
