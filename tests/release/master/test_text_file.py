import json

import jupytext
import nbformat
import pytest
from typer.testing import CliRunner

from pengrade.cli import app
from pengrade.errors import PengradeError
from pengrade.notebooks.ipynb import read_submission
from pengrade.release.commands import course_destination, course_masters, release_to
from pengrade.release.pack import build_release
from tests.helpers.masters import cell, config, filled_in, notebook, question, write_master

pytestmark = pytest.mark.slow

MASTER = (
    config("name: sums")
    + cell("markdown", "# Sums\n\nAdd them up.")
    + cell("code", "%matplotlib inline\n# copy the masses\nmasses = [40, 2]")
    + question(solution="total = sum(masses) # SOLUTION")
    + question("q2", "twice = 2 * total # SOLUTION", ["# HIDDEN\ntwice == 84"])
)
FORMATS = ["py:percent", "py:light", "md:markdown", "md:myst"]

TYPED = """\
# %% [markdown]
# Add them up.

# %% id="masses"
# copy the masses, or else why?
# %matplotlib inline
masses = [40, 2]

# %% [raw]
# BEGIN QUESTION
# name: q1

# %% [raw]
# BEGIN SOLUTION

# %%
total = sum(masses)  # SOLUTION

# %% [raw]
# END SOLUTION

# %% [raw]

# # BEGIN TESTS

# %%
total == 42

# %% [raw]
# END TESTS

# %% [raw]
# END QUESTION
"""


def write_text(folder, master=MASTER, form="py:percent"):
    path = folder / f"hw.{form.partition(':')[0]}"
    folder.mkdir(parents=True, exist_ok=True)
    jupytext.write(nbformat.from_dict(notebook(master)), path, fmt=form)
    return path


def shown(built):
    return [(c.role, c.question, c.handout.source, c.solution) for c in built.release.cells]


def ids(built):
    return {c.handout.source + c.question: c.handout.id for c in built.release.cells}


@pytest.mark.parametrize("form", FORMATS)
def test_a_text_master_releases_as_its_notebook_does(tmp_path, prover, build, form):
    path = write_text(tmp_path / "text", form=form)
    built, expected = build_release(path, prover), build(MASTER)
    assert shown(built) == shown(expected)
    assert built.release.questions == expected.release.questions
    assert built.student.keys() == {"hw.ipynb"}
    assert b"jupytext" not in built.student["hw.ipynb"]
    assert b"lines_to" not in built.student["hw.ipynb"]
    assert build_release(path, prover).autograder == built.autograder


@pytest.mark.parametrize("form", FORMATS)
def test_ids_outlive_corrections(tmp_path, prover, form):
    before = ids(build_release(write_text(tmp_path, form=form), prover))
    corrected = MASTER.replace("sum(masses)", "masses[0] + masses[1]").replace(
        "--- code\n%mat", question("q0", "one = 1 # SOLUTION", ["one == 1"]) + "--- code\n%mat"
    )
    after = ids(build_release(write_text(tmp_path, corrected, form), prover))
    assert before.items() < after.items()


@pytest.mark.parametrize("start, newline", [("", "\n"), ("\ufeff", "\r\n")])
def test_a_script_as_people_type_it(tmp_path, prover, start, newline):
    (tmp_path / "hw.py").write_text(start + TYPED, encoding="utf-8", newline=newline)
    release = build_release(tmp_path / "hw.py", prover).release
    (supplied,) = (c.handout for c in release.cells if c.handout.id == "masses")
    assert supplied.source == (
        "# copy the masses, or else why?\n%matplotlib inline\nmasses = [40, 2]"
    )
    assert [(q.name, len(q.cases)) for q in release.questions] == [("q1", 1)]


def test_a_problem_names_its_line(tmp_path, prover):
    (tmp_path / "hw.py").write_text(TYPED.replace("total == 42", "total == = 42"))
    with pytest.raises(PengradeError, match=r"cell 8, from line 27 \(q1\): The test is not valid"):
        build_release(tmp_path / "hw.py", prover)


@pytest.mark.parametrize(
    "content, cause",
    [
        ("caf\xe9".encode("latin-1"), "not UTF-8"),
        (b"---\njupyter: [\n---\n", "jupytext cannot read"),
        (b"", "has no cells"),
    ],
)
def test_an_unreadable_text_master_says_why(tmp_path, prover, content, cause):
    (tmp_path / "hw.md").write_bytes(content)
    with pytest.raises(PengradeError, match=cause):
        build_release(tmp_path / "hw.md", prover)


def test_a_text_master_cannot_be_handed_out(tmp_path, prover):
    master = config("files: [hw.py]") + question(solution="total = sum(range(3, 10)) # SOLUTION")
    with pytest.raises(PengradeError, match=r"hw\.py"):
        build_release(write_text(tmp_path, master), prover)


def test_a_course_finds_text_masters_and_not_helpers(tmp_path, prover):
    master = write_text(tmp_path / "solutions" / "hw", form="md:markdown")
    master.with_suffix(".py").write_text("def helper(): ...")
    assert course_masters(tmp_path) == [master]
    for _ in range(2):
        release_to(course_destination(tmp_path, master), prover)
    assert (tmp_path / "assignments" / "hw" / "hw.ipynb").is_file()
    write_text(master.parent)
    with pytest.raises(PengradeError, match="are both masters"):
        course_masters(tmp_path)


def test_a_pair_that_is_out_of_step_is_not_released(tmp_path, prover):
    master = write_master(tmp_path, MASTER)
    write_text(tmp_path)
    build_release(master, prover)
    write_text(tmp_path, MASTER.replace("== 84", "== 2 * 42"))
    with pytest.raises(PengradeError, match="jupytext --sync"):
        build_release(master, prover)


def test_a_notebook_from_before_the_move_to_text_still_grades(tmp_path, warm_prover, build, grade):
    earlier = build(MASTER)
    handed_in = filled_in(earlier.student["hw.ipynb"], earlier.release, {"q1": "total = 41"})
    later = build_release(write_text(tmp_path / "text"), warm_prover)
    assert {c["id"] for c in json.loads(handed_in)["cells"]} != set(ids(later).values())
    result = grade(later.release, read_submission(handed_in))
    assert [q.score for q in result.full.questions] == [0, 1]


def test_audit_takes_a_text_master(tmp_path):
    master = question(
        solution="def area(x, y):\n    return x * y # SOLUTION", tests=["area(3, 1) == 3"]
    )
    result = CliRunner().invoke(app, ["audit", str(write_text(tmp_path, master, "md:myst"))])
    assert result.exit_code == 1
    assert "* to /: x * y" in result.output
