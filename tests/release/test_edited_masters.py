"""However a master is mangled, it is refused with a message or released with its secrets kept."""

import copy

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pengrade.errors import PengradeError
from tests.helpers.masters import block, case, cell, config, notebook, question

SECRETS = [b"40 + 2", b"7 * 6", b"grams dwarf", b"8 - 5"]
MASTER = notebook(
    config("name: hw\ngenerate: false\nshow_question_points: true")
    + question(tests=["total\n--- output\n42", case("hidden: true\npoints: 1", "total == 7 * 6")])
    + cell("raw", "# BEGIN QUESTION\nname: why\nmanual: true\npoints: 2")
    + block("SOLUTION", cell("code", "gap = 8 - 5 # SOLUTION"), cell("markdown", "As grams dwarf."))
    + cell("raw", "# END QUESTION")
)
EDITS = st.tuples(
    st.sampled_from(["delete", "repeat", "empty", "indent", "code", "markdown", "raw"]),
    st.integers(0, len(MASTER["cells"]) - 1),
)


def edited(edits):
    master = copy.deepcopy(MASTER)
    cells = master["cells"]
    for edit, position in edits:
        index = position % len(cells)
        if edit == "delete":
            del cells[index]
        elif edit == "repeat":
            cells.insert(index, copy.deepcopy(cells[index]))
        elif edit in ("empty", "indent"):
            cells[index]["source"] = "" if edit == "empty" else " " + cells[index]["source"]
        else:
            cells[index]["cell_type"] = edit
    return master


@settings(max_examples=100, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(EDITS, max_size=2))
def test_no_edit_crashes_the_release_or_publishes_a_secret(build, edits):
    try:
        handout = build(edited(edits)).student["hw.ipynb"]
    except PengradeError:
        assert edits
    else:
        assert not [secret for secret in SECRETS if secret in handout]
