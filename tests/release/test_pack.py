import io
import json
import zipfile

import nbformat
import pytest

from pengrade.errors import PengradeError
from pengrade.notebooks.ipynb import read_submission
from pengrade.release.pack import build_release
from tests.helpers.masters import (
    case,
    cell,
    config,
    filled_in,
    notebook,
    question,
    write_master,
)

WHY = question("why", cell("markdown", "Because."), (), "manual: true\npoints: 1")


def test_the_cells_of_a_release(build):
    built = build(config("export_cell: false") + cell("code", "import math") + question() + WHY)
    assert [(c.handout.id, c.role, c.question, c.solution) for c in built.release.cells] == [
        ("otter-init", "otter", "", ""),
        ("cell-2", "supplied", "", ""),
        ("cell-4", "supplied", "q1", ""),
        ("cell-6", "answer", "q1", "total = 40 + 2 # SOLUTION"),
        ("q1-check", "otter", "q1", ""),
        ("cell-13", "supplied", "why", ""),
        ("why-response", "answer", "why", "Because."),
        ("why-end", "otter", "", ""),
    ]
    handout = nbformat.reads(built.student["hw.ipynb"].decode(), as_version=4)
    nbformat.validate(handout)
    assert [(c.cell_type, c.source, c.id) for c in handout.cells] == [
        (c.handout.kind, c.handout.source, c.handout.id) for c in built.release.cells
    ]


@pytest.mark.usefixtures("warm_prover")
def test_the_same_master_gives_the_same_bytes_anywhere(tmp_path, prover):
    master = notebook(config("files: [data]\nrequirements: [numpy]") + question() + WHY, 2)
    first, second = (
        build_release(write_master(tmp_path / place, master, files={"data/a.csv": "1"}), prover)
        for place in ["here", "over there"]
    )
    assert (first.student, first.autograder) == (second.student, second.autograder)
    members = zipfile.ZipFile(io.BytesIO(first.autograder["hw-autograder.zip"])).infolist()
    assert {member.date_time for member in members} == {(1980, 1, 1, 0, 0, 0)}
    assert {m.filename for m in members if m.external_attr >> 16 & 0o111} == {
        "setup.sh",
        "run_autograder",
    }


def test_ids_outlast_a_correction_to_a_master_that_has_none(build):
    def ids(master):
        return {cell.handout.id for cell in build(notebook(master, minor=4)).release.cells}

    before = ids(cell("code", "import math\nx = 1") + question() + WHY)
    corrected = question(solution="total = 6 * 7 # SOLUTION", tests=["total == 42", "total"])
    after = ids(question("q0") + cell("code", "import math\nx = 2") + corrected + WHY)
    assert before < after


@pytest.mark.usefixtures("warm_prover")
def test_a_corrected_release_grades_the_earlier_handout(build, grade):
    def lab(opening, expected):
        double = question("q2", "double = 2 * total # SOLUTION", [f"assert double == {expected}"])
        return build(notebook(opening + question() + double, minor=4))

    earlier = lab("", "2 * total")
    corrected = lab(cell("markdown", "Corrected.") + cell("code", "wanted = 84"), "wanted")
    handed_in = filled_in(earlier.student["hw.ipynb"], earlier.release, {"q2": "double = 84"})
    result = grade(corrected.release, read_submission(handed_in))
    assert [question.score for question in result.full.questions] == [1, 1]


def test_repeated_ids_are_made_distinct(build):
    master = notebook(question() + WHY)
    for pasted in master["cells"]:
        pasted["id"] = "q1-check"
    ids = [cell.handout.id for cell in build(master).release.cells]
    assert len(set(ids)) == len(ids)


@pytest.mark.usefixtures("warm_prover")
def test_every_problem_is_reported_at_once(problems):
    master = (
        question("q1", tests=[case("hiden: true", "total == 42")])
        + question("q2", "size = 3 # solution", ["size"], "by_hand: [numpy.summ]")
        + question("q3", "k = 5 # SOLUTION", ["k\n--- output\n4"], "by_hand: [np.sum]")
        + question("q4", "m = 5 # SOLUTION", ["assert m == 6"])
        + cell("code", "n = 1 # SOLUTION")
    )
    found = problems(master)
    assert list(found) == [7, 10, 13, 19, 25, 34, 37]
    assert "In:  total == 42" in found[7]
    assert "names numpy.summ" in found[10]
    assert all("Fix: " in text for text in found.values())


def test_a_master_saved_on_windows(tmp_path, prover, build):
    text = json.dumps(notebook(question() + WHY), indent=1).replace("\\n", "\\r\\n")
    (tmp_path / "win").mkdir()
    (tmp_path / "win/hw.ipynb").write_text(text, encoding="utf-8-sig", newline="\r\n")
    windows = build_release(tmp_path / "win/hw.ipynb", prover)
    assert windows.student == build(question() + WHY).student


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("hw.ipynb", "", "empty"),
        ("hw.ipynb", '{"cells": [{"cell_type": "co', "cut off"),
        ("hw.ipynb", json.dumps(notebook(cell("code", "x = ..."))), "not a handout"),
        ("hw.Rmd", "---", "R Markdown"),
    ],
)
def test_a_file_that_is_no_master(tmp_path, prover, name, content, said):
    (tmp_path / name).write_text(content)
    with pytest.raises(PengradeError, match=said):
        build_release(tmp_path / name, prover)


def test_a_name_under_generate_reaches_the_handout(build):
    built = build(config("generate: {assignment_name: hw01}") + question())
    assert json.loads(built.student["hw.ipynb"])["metadata"]["otter"]["assignment_name"] == "hw01"
