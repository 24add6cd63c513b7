import pytest
from typer.testing import CliRunner

from pengrade.cli import app
from pengrade.course.folders import add_homework
from pengrade.errors import PengradeError
from tests.helpers.classes import HOMEWORKS, ROOT, mistakes_of
from tests.helpers.masters import release_master

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("homework", HOMEWORKS)
def test_most_catalogued_mistakes_claim_a_specific_hint(homework):
    """CI runs `pengrade audit`, which holds each of them to its claim."""
    wrong = mistakes_of(ROOT / "solutions" / homework / f"{homework}.ipynb")
    assert sum(bool(entry["hint"]) for entry in wrong) >= 0.8 * len(wrong) > 0


def test_the_command_holds_public_checks_to_a_share_of_the_catalogue(tmp_path):
    """CI asks for 75% of each shipped catalogue in this way."""
    assert "pengrade audit --min-public 75\n" in (ROOT / ".ci/run").read_text()
    master = add_homework(tmp_path, "hw05")
    run = CliRunner().invoke(app, ["audit", str(master), "-q", "q1_spread", "--min-public", "75"])
    assert run.exit_code == 1
    assert "They pass:\n  q1_spread: last minus first\n" in run.stdout


@pytest.mark.parametrize("homework", HOMEWORKS)
def test_no_catalogue_is_released(release_folder, homework):
    assert not list(release_folder(homework).rglob("answers*"))


def test_a_master_that_hands_out_its_catalogue_is_not_released(tmp_path):
    master = add_homework(tmp_path, "hw05")
    (master.parent / "answers").mkdir()
    (master.parent / "answers/q1_spread.toml").write_text('[[right]]\nname = "a"\ncode = "b"')
    master.write_text(master.read_text().replace("- checks.py", "- checks.py\\n  - answers"))
    with pytest.raises(PengradeError, match=r"answers/q1_spread\.toml is a catalogue"):
        release_master(master, tmp_path / "release")


def test_the_solution_checks_pass_in_the_image():
    master = ROOT / "solutions" / "hw02-knn" / "hw02-knn.ipynb"
    run = CliRunner().invoke(app, ["audit", str(master), "--container"])
    assert run.exit_code == 0, run.output
    assert "hw02-knn passes" in run.stdout
