import hashlib
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from pengrade.cli import app
from pengrade.course.folders import add_homework, make_course, stale_copies
from tests.helpers.classes import HOMEWORKS, ROOT


def test_the_data_is_the_published_file():
    digest = hashlib.sha256((ROOT / "data" / "penguins.csv").read_bytes()).hexdigest()
    assert digest in (ROOT / "data" / "README.md").read_text()


def test_every_homeworks_copies_are_up_to_date():
    assert all((ROOT / "solutions" / homework / "copies.txt").exists() for homework in HOMEWORKS)
    stale = list(stale_copies(ROOT))
    assert not stale, "Edit the originals that copies.txt names, and run `make course`."


@pytest.fixture
def solutions(tmp_path, monkeypatch):
    make_course(tmp_path)
    monkeypatch.chdir(tmp_path)
    return Path("solutions")


def refresh():
    return CliRunner().invoke(app, ["refresh"])


def test_a_change_to_an_original_reaches_old_and_new_homeworks(solutions):
    (solutions / "_shared/checks.py").write_text("changed = True")
    add_homework(Path(), "hw05")
    assert {copy.parent.name for copy in stale_copies(Path())} == set(HOMEWORKS)
    assert refresh().stdout.count("Refreshed") == len(HOMEWORKS)
    assert {path.read_text() for path in solutions.glob("*/checks.py")} == {"changed = True"}
    assert "Refreshed" not in refresh().stdout


def test_a_readme_keeps_its_title_and_names_its_homework(solutions):
    (solutions / "_shared/README.md").write_text("# HOMEWORK_NAME\nOpen HOMEWORK_NAME.ipynb.")
    (solutions / "hw01-data/README.md").write_text("# My title\nOld.")
    (solutions / "hw02-knn/README.md").unlink()
    refresh()
    assert (solutions / "hw01-data/README.md").read_text() == "# My title\nOpen hw01-data.ipynb."
    assert (solutions / "hw02-knn/README.md").read_text() == "# hw02-knn\nOpen hw02-knn.ipynb."


def test_an_edit_made_in_a_copy_is_not_lost(solutions):
    (solutions / "hw01-data/checks.py").write_text("mine = True")
    assert ".checks.py.bak" in refresh().stdout
    assert (solutions / "hw01-data/.checks.py.bak").read_text() == "mine = True"


def test_a_file_that_is_not_listed_is_left_alone(solutions):
    (solutions / "hw01-data/copies.txt").write_text("data/penguins.csv\r\n", "utf-8-sig")
    (solutions / "hw02-knn/copies.txt").unlink()
    (solutions / "_shared/checks.py").write_text("changed = True")
    assert {copy.parent.name for copy in stale_copies(Path())} == set(HOMEWORKS[2:])


def test_a_missing_original_is_named_and_nothing_is_written(solutions):
    (solutions / "_shared/checks.py").write_text("changed = True")
    (solutions / "hw04-kmeans/copies.txt").write_text("data/gone.csv")
    assert "hw04-kmeans/copies.txt names data/gone.csv" in str(refresh().exception)
    assert "changed = True" not in (solutions / "hw01-data/checks.py").read_text()


def test_a_course_that_shares_nothing_can_still_add_a_homework(solutions):
    shutil.rmtree(solutions)
    solutions.mkdir()
    assert "no solutions/<hw>/copies.txt" in str(refresh().exception)
    added = add_homework(Path(), "hw05").with_name("checks.py")
    assert added.read_bytes() == (ROOT / "solutions/_shared/checks.py").read_bytes()
