"""Masters of many shapes, with stock Otter as the oracle for their handouts."""

import json
import re
import tempfile
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from otter.assign.assignment import Assignment
from otter.assign.output import write_output_directories

from pengrade.grading.master_notebooks import blank_submission, solved_submission
from pengrade.release.master.problems import MasterError
from tests.helpers.masters import block, case, cell, config, notebook

pytestmark = pytest.mark.slow

SETTINGS = [
    "name: 2027",
    "init_cell: false",
    "init_cell:",
    "check_all_cell: 1",
    "export_cell: false",
    "export_cell:",
    "export_cell: {pdf: false, instructions: Zip it.}",
    "generate: false",
    "generate: {show_hidden: true, zips: false}",
    "run_tests: false",
    "show_question_points: true",
    "solutions_pdf: filtered",
    "python_version: 3.9",
    "runs_on: jupyterlite",
    "save_environment: true",
    "seed: {variable: s, autograder_value: 1, student_value: 2}",
    "seed: {autograder_value: 1}",
    "strip_solutions_from_all_cells: true",
    "variables: {s: int}",
]
KEYS = ["points: 0", "points: 2.5", "points: {each: 2}", "check_cell: false", "export: true"]
KEYS += ["all_or_nothing: true", "manual: true\npoints: 3", "level: hard"]
SUPPLIED = [
    cell("markdown", "Some text.\nA note for staff. # IGNORE"),
    cell("markdown", ""),
    cell("raw", "Raw text."),
    cell("code", "s = 5\n%matplotlib inline"),
    cell("code", "%%time\nfor _ in range(2): pass"),
    cell("code", "!echo hello"),
    cell("code", "import asyncio\nawait asyncio.sleep(0)"),
    cell("code", "## Ignore ##\nraise SystemExit"),
    cell("code", "1 / 0"),
]
# `NAME` is the question's variable. No student may see 77, or the 76 of a hidden test.
ANSWERS = [
    cell("code", "NAME = 77 # SOLUTION"),
    cell("code", "# BEGIN SOLUTION\nNAME = 77\n# END SOLUTION"),
    cell("code", 'NAME = 77 # SOLUTION NO PROMPT\n""" # BEGIN PROMPT\nNAME = 0\n""" # END PROMPT'),
    cell("code", "for NAME in [77]: # SOLUTION\n    pass # SOLUTION"),
    cell("code", "NAME = 77 # SOLUTION\nprint(NAME)") + cell("markdown", "It is 77."),
]
LEAKS = [cell("code", "NAME = 77"), cell("code", "NAME = 77 # solution")]
# Each check, with what Jupyter saves as its output.
CHECKS = [("assert NAME % 11 == 0 < NAME", ""), ("NAME - 70", "7"), ("_ = 1\n[NAME + 1]", "[78]")]


@dataclass
class Shape:
    notebook: dict
    leaks: bool
    # Otter would merge its questions of one name, or leave the last one open.
    is_mended: bool


@st.composite
def checks(draw, doctests, number):
    hidden = draw(st.sampled_from(["", "comment", "config"]))
    code, output = draw(st.sampled_from(CHECKS)) if not hidden else ("assert NAME == 76 + 1", "")
    if not doctests:
        body = code if code.startswith("assert") else "assert NAME % 70 == 7"
        code, output = f"def test_{number}(NAME):\n    {body}\ntest_{number}(NAME)", ""
    code = {"comment": f"# HIDDEN\n{code}", "config": case("hidden: true", code)}.get(hidden, code)
    return cell("code", code) + (output and cell("output", output))


@st.composite
def shapes(draw, answers=ANSWERS + LEAKS):
    doctests, in_files, fenced = (draw(st.booleans()) for _ in range(3))
    chosen = draw(st.lists(st.sampled_from(SETTINGS), max_size=3))
    text = config("\n".join([*chosen, f"tests: {{ok_format: {doctests}, files: {in_files}}}"]))
    names, leaks, variable = draw(st.lists(st.sampled_from("aabcd1"), max_size=3)), False, ""
    for index, name in enumerate(names):
        keys = draw(st.sampled_from(["", *KEYS]))
        text += draw(st.sampled_from(["", *SUPPLIED]))
        text += cell("raw", f"# BEGIN QUESTION\nname: q{name}\n{keys}")
        body = draw(st.sampled_from(["", cell("markdown", "The question.")]))
        body += draw(st.sampled_from(["", block("PROMPT", cell("markdown", "_Here._"))]))
        if answer := draw(st.sampled_from(["", *answers])):
            leaks, variable = leaks or answer in LEAKS, f"value{index}"
            body += block("SOLUTION", answer)
        if variable and (count := draw(st.integers(0, 2))):
            body += block("TESTS", *(draw(checks(doctests, n)) for n in range(count)))
        text += body.replace("NAME", variable) + cell("raw", "# END QUESTION")
    if unclosed := bool(names) and draw(st.integers(0, 9)) == 9:
        text = text.removesuffix(cell("raw", "# END QUESTION"))
    if fenced:
        text = re.sub(r"(?s)--- raw\n(# .*?)(?=--- |\Z)", r"--- markdown\n```otter\n\1```\n", text)
    master = notebook(text, minor=draw(st.integers(0, 5)))
    master["metadata"]["kernelspec"]["name"] = draw(st.sampled_from(["python3", "conda-env-ml-py"]))
    return Shape(master, leaks, unclosed or len(set(names)) < len(names))


def stock_handout(folder):
    """None if Otter rejects the master."""
    assignment = Assignment(require_valid_keys=True)
    assignment.master, assignment.result = folder / "hw.ipynb", Path("stock")
    with chdir(folder):
        try:
            write_output_directories(assignment)
        except Exception:
            return None
    return (folder / "stock/student/hw.ipynb").read_bytes()


def cells_of(handout, kinds):
    cells = json.loads(handout)["cells"]
    return [(c["cell_type"], "".join(c["source"])) for c in cells if c["cell_type"] in kinds]


def reusing_fixtures(examples):
    """A shape is small already, and shrinking one would take minutes."""
    return settings(
        max_examples=examples,
        derandomize=True,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )


@reusing_fixtures(40)
@given(shapes())
def test_what_otter_accepts_is_handed_out_alike_unless_it_leaks(
    tmp_path, monkeypatch, build, shape
):
    # Otter leaves a temporary folder behind.
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    try:
        built, stops = build(shape.notebook), []
    except MasterError as error:
        stops = error.problems
    stock = stock_handout(tmp_path)
    assert all(stop.cell and stop.fix for stop in stops)
    if stops:
        assert stock is None or (
            shape.leaks and all("students would get" in s.cause for s in stops)
        )
        return
    assert not shape.leaks
    everything = b"".join(built.student.values()).decode()
    assert not re.search(r"\b7[67]\b", re.sub(r'"id": ".*"', "", everything))
    if stock and not shape.is_mended:
        # A question with no cell gets one, and Otter's comments for the PDF then move to it.
        kinds = ("code", "raw") if "is the place of" in everything else ("code", "raw", "markdown")
        assert cells_of(built.student["hw.ipynb"], kinds) == cells_of(stock, kinds)


@reusing_fixtures(3)
@given(shapes(ANSWERS).filter(lambda shape: "BEGIN TESTS" in str(shape.notebook)))
def test_the_solution_earns_everything_and_a_blank_nothing(
    tmp_path, warm_prover, build, grade, shape
):
    release = build(shape.notebook).release
    for submission, share in [(solved_submission(release), 1), (blank_submission(release), 0)]:
        result = grade(release, submission)
        earned = sum(question.score for question in result.full.questions)
        assert earned == share * sum(question.points for question in release.autograded)
