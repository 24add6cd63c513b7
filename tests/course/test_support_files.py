import hashlib

import pytest

from tests.helpers.classes import HOMEWORKS, ROOT


def test_the_data_is_the_published_file():
    digest = hashlib.sha256((ROOT / "data" / "penguins.csv").read_bytes()).hexdigest()
    assert digest in (ROOT / "data" / "README.md").read_text()


@pytest.mark.parametrize("name", ["penguins.csv", "checks.py", "requirements.txt"])
def test_every_homework_has_the_same_copy(name):
    copies = [ROOT / "solutions" / homework / name for homework in HOMEWORKS]
    assert len({path.read_bytes() for path in [*copies, *ROOT.glob(f"data/{name}")]}) == 1
