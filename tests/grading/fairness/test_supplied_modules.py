"""A question asks for a value in a supplied module, and the student types it in the file."""

import pytest
from msgspec.structs import replace

from tests.helpers.drafts import Draft, lost
from tests.helpers.masters import cell, config, question, write_master

MODULE = "UNIT = 'g'\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("added", "held"),
    [("SCALE = 2", [("relies on changes to settings.py", ("scale",))]), ("OTHER = 2", [])],
)
def test_it_is_held_though_the_notebook_never_names_it(released, grade, tmp_path, added, held):
    master = (
        config("files: [settings.py]")
        + cell("code", "import settings")
        + question("scale", "settings.SCALE = 2 # SOLUTION NO PROMPT", ["settings.SCALE"])
    )
    release = released(write_master(tmp_path, master, "scaled", {"settings.py": MODULE}))
    files = {"settings.py": (MODULE + added).encode()}
    result = grade(release, replace(Draft.blank(release).submission, files=files))
    assert lost(result) == {"scale": 1}
    assert [(hold.reason, hold.questions) for hold in result.full.holds] == held
