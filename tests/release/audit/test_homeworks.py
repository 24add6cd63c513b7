import tomllib
from pathlib import Path

import pytest
from typer.testing import CliRunner

from pengrade.cli import app

ROOT = Path(__file__).parents[3]


@pytest.mark.parametrize("folder", sorted(ROOT.glob("solutions/hw*")), ids=lambda path: path.name)
def test_most_catalogued_mistakes_claim_a_specific_hint(folder):
    """CI runs `pengrade audit`, which holds each of them to its claim."""
    wrong = tomllib.loads((folder / "answers.toml").read_text(encoding="utf-8"))["wrong"]
    assert sum("hint" in entry for entry in wrong) >= 0.8 * len(wrong) > 0


@pytest.mark.slow
def test_the_solution_checks_pass_in_the_image():
    master = ROOT / "solutions" / "hw02-knn" / "hw02-knn.ipynb"
    run = CliRunner().invoke(app, ["audit", str(master), "--container"])
    assert run.exit_code == 0, run.output
    assert "hw02-knn passes" in run.stdout
