"""assignments/ is generated, and must match the masters."""

from pathlib import Path

import pytest

from pengrade.release.commands import course_masters
from tests.helpers.masters import contents

COURSE = Path(__file__).parents[2]


@pytest.mark.parametrize("homework", [master.stem for master in course_masters(COURSE)])
def test_the_handout_is_up_to_date(release_folder, homework):
    fresh = contents(release_folder(homework) / "student")
    committed = contents(COURSE / "assignments" / homework)
    stale = {name for name, _ in committed.items() ^ fresh.items() if "__pycache__" not in name}
    assert not stale, "Run `pengrade release` to refresh assignments/."
