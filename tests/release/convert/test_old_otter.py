import json

import pytest

from pengrade.errors import PengradeError
from pengrade.notebooks.ipynb import read_submission
from pengrade.release.convert.commands import import_all
from pengrade.release.pack import build_release
from tests.helpers.masters import case, cell, notebook, write_master


def fence(kind, settings, text=""):
    return f"--- markdown\n{text}\n\n```\nBEGIN {kind}\n{settings}\n```\n"


def asks(name, keys="", text=None):
    return fence("QUESTION", f"name: {name}\n{keys}".strip(), text or f"Please answer {name}.")


def code(source):
    return cell("code", source)


def prose(source):
    return cell("markdown", source)


MEAN = "def mean(values):\n    return sum(values) / len(values) # SOLUTION"
OLD = (
    fence(
        "ASSIGNMENT",
        "files: [data]\nrequirements: requirements.txt\nexport_cell: false\nseed: 7\n"
        "service: {class_id: 1}\ngenerate: {points: 20, show_hidden: true}",
    )
    + code("masses = [int(line) for line in open('data/masses.txt')]")
    + asks("q1", "points: 4")
    + code(MEAN)
    + code("# TEST\nmean([1, 3])")
    + "--- output\n2.0\n"
    + code("## Ignore ##\nscratch = 1")
    + code("## Hidden Test ##\nmean([1, 2, 6]) == 3")
    + asks("q2")
    + code("centred = [mass - mean(masses) for mass in masses] # SOLUTION")
    + code(case("points: 2\nhidden: true", "centred == [-50, 50]"))
    + asks("q3", "manual: true\npoints: 3")
    + prose("*Write here.*")
    + prose("**SOLUTION:** Centring moves the cloud to the origin and keeps its shape.")
    + asks("q4", "manual: true\npoints: 1")
    + code("print(max(centred) - min(centred)) # SOLUTION")
    + prose("**Solution**: The range does not depend on where the centre lies.")
    + prose("## For practice")
    + code("spare = sorted(masses, reverse=True)[0] # SOLUTION")
)
FILES = {"data/masses.txt": "3700\n3800\n", "requirements.txt": "numpy\n"}

# What Otter 3 handed out for it, filled in: no ids, and each fence as a comment.
HANDED_IN = (
    code("# Initialize Otter\nimport otter\ngrader = otter.Notebook('hw.ipynb')")
    + code("masses = [int(line) for line in open('data/masses.txt')]")
    + prose("Please answer q1.\n\n<!--\nBEGIN QUESTION\nname: q1\npoints: 4\n-->")
    + code("def mean(values):\n    return sum(values) / 2 + len(values) % 2 + 1")
    + code('grader.check("q1")')
    + prose("Please answer q2.\n\n<!--\nBEGIN QUESTION\nname: q2\n-->")
    + code("centred = [m - mean(masses) for m in masses]")
    + code('grader.check("q2")')
    + prose(
        "<!-- BEGIN QUESTION -->\n\nPlease answer q3.\n\n"
        "<!--\nBEGIN QUESTION\nname: q3\nmanual: true\npoints: 3\n-->"
    )
    + prose("It shifts every point alike.")
    + prose(
        "<!-- END QUESTION -->\n\n<!-- BEGIN QUESTION -->\n\nPlease answer q4.\n\n"
        "<!--\nBEGIN QUESTION\nname: q4\nmanual: true\n-->"
    )
    + code("print(100)")
    + prose("The range is the same.")
    + prose("<!-- END QUESTION -->\n\n\n\n## For practice")
    + code("spare = ...")
)


@pytest.fixture
def imported(tmp_path):
    def run(old, files=None):
        source = write_master(tmp_path / "old", notebook(old, minor=4), files=files)
        (outcome,) = import_all(source, tmp_path / "new")
        return outcome

    return run


def handout_text(built):
    return "\n".join(c.source for c in read_submission(built.student["hw.ipynb"]).cells)


def test_release_names_the_old_format_and_the_command(build):
    with pytest.raises(PengradeError, match=r"(?s)Otter's old format.*pengrade import"):
        build(OLD, FILES)


def test_an_old_master_releases_with_its_points_files_and_secrets(imported, warm_prover, grade):
    outcome = imported(OLD, FILES)
    assert outcome.converted.notes == [
        "The setting `service.class_id` is left out, since Otter no longer has it."
    ]
    built = build_release(outcome.master, warm_prover)
    release = built.release
    assert built.warnings == ()
    assert [
        (q.name, q.points, q.manual_points, [case.hidden for case in q.cases])
        for q in release.questions
    ] == [("q1", 4, 0, [False, True]), ("q2", 2, 0, [True]), ("q3", 0, 3, []), ("q4", 0, 1, [])]
    assert (release.seed, release.points_possible, release.requirements) == (7, 20, ("numpy",))
    assert release.questions[2].model_answer.startswith("Centring moves")
    shown = handout_text(built)
    assert "*Write here.*" in shown and "spare = ..." in shown
    assert not any(word in shown for word in ("origin", "depend", "sorted", "scratch", "name: q"))

    result = grade(release, read_submission(json.dumps(notebook(HANDED_IN, minor=4)).encode()))
    assert [(q.name, q.score) for q in result.full.questions] == [("q1", 0), ("q2", 2)]
    assert not result.full.holds
    assert [(w.question, w.state) for w in result.written] == [
        ("q3", "answered"),
        ("q4", "answered"),
    ]
    assert result.written[0].text == "It shifts every point alike."
    assert result.written[1].text == "print(100)\n\nThe range is the same."


FIRST = asks("q1") + code(MEAN) + code("# TEST\nmean([1, 3]) == 2")


@pytest.mark.parametrize(
    "more, shown, hidden",
    [
        (prose("**SOLUTION:** Loose words."), "Type your answer here", "Loose words"),
        (asks("q2") + prose("<strong>Solution:</strong> Think."), "Type your answer", "Think"),
        (asks("q2") + prose("Talk it over.") + code("given = 12 * 3"), "given = 12 * 3", "name:"),
        (asks("q2", "manual: true") + code("plot = draw(12)"), "plot = draw(12)", "name:"),
        (asks("q2") + code("# HIDDEN TEST\nmean([5]) == 5"), "Please answer q2", "mean([5])"),
        (prose("Next.") + code("# Testing it by eye\nmean([7])"), "mean([7])", "SOLUTION"),
        (asks("q2", text=" ") + code("x = 314 # SOLUTION") + code("#test\nx"), "x = ...", "314"),
    ],
)
def test_other_shapes_hand_out_what_otter_3_did(imported, prover, more, shown, hidden):
    text = handout_text(build_release(imported(FIRST + more).master, prover))
    assert shown in text and hidden not in text


@pytest.mark.parametrize(
    "more, cause",
    [
        (prose("Aside.") + code("# HIDDEN TEST\nmean([5])"), "cell 5: this test is in no question"),
        (prose("```\nBEGIN QUESTION\nname: q2"), "cell 4: give the cell one fence"),
        (asks("q2", "points: [1"), "cell 4: the settings are not valid YAML"),
    ],
)
def test_a_broken_old_master_names_its_cell(imported, more, cause):
    with pytest.raises(PengradeError, match=cause):
        imported(FIRST + more)


def test_files_from_elsewhere_come_inside_the_new_folder(imported, tmp_path):
    listed = fence("ASSIGNMENT", "files: [../shared, gone.csv]")
    outcome = imported(listed + FIRST, {"../shared/a.csv": "1"})
    assert (tmp_path / "new" / "shared" / "a.csv").read_text() == "1"
    assert "gone.csv is listed but is not there" in outcome.converted.notes[0]
