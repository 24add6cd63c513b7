import base64
import gzip
import json

import pytest

from pengrade.system.zips import zip_bytes
from tests.helpers.masters import cell, config, notebook, question

BODY = "    squares = [(a - b) ** 2 for a, b in zip(p, q)]\n    return sum(squares) ** 0.5\n"
COPY = f"def distance(p, q):\n{BODY}"
SOLUTION = f"def distance(p, q):\n    # BEGIN SOLUTION\n{BODY}    # END SOLUTION"
HIDDEN = "distance([1, 2, 3, 4], [2, 3, 4, 5]) == 2"
QUESTION = question(solution=SOLUTION, tests=["distance([0], [3])", f"# HIDDEN\n{HIDDEN}"])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("old.py", COPY.replace("    ", "\t")),
        ("notes.txt", COPY.encode("utf-16")),
        ("old.ipynb", json.dumps(notebook(cell("code", COPY)))),
        ("old.zip", zip_bytes({"inner.zip": zip_bytes({"old.py": COPY.encode()})})),
        ("old.py.gz", gzip.compress(COPY.encode())),
    ],
    ids=lambda value: value if len(value) < 12 else "",
)
def test_a_solution_in_a_support_file(problems, name, content):
    found = problems(config("files: [data]") + QUESTION, {f"data/{name}": content})
    assert "could read this solution in" in found[5]
    assert f"data/{name}" in found[5]


def test_a_hidden_test_in_a_support_file(problems):
    found = problems(config("files: [try.py]") + QUESTION, {"try.py": f"assert {HIDDEN}"})
    assert "this hidden test in try.py" in found[9]


@pytest.mark.parametrize(
    ("listed", "files", "name"),
    [
        (".", {}, "hw.ipynb"),
        (
            "old",
            {"old/hw0.py": "# %% [raw]\n# BEGIN QUESTION\n# %% [raw]\n# BEGIN TESTS"},
            "hw0.py",
        ),
        ("own.py", {"own.py": "a = 1 # SOLUTION\n### BEGIN HIDDEN TESTS\nassert a"}, "own.py"),
    ],
)
def test_no_master_is_handed_out_however_short_its_tests(problems, listed, files, name):
    master = question(solution="n = 2 # SOLUTION", tests=["# HIDDEN\nn"])
    assert name in "".join(problems(config(f"files: [{listed}]") + master, files).values())


def test_a_solution_in_another_cell(problems):
    assert "solution in cell 11" in problems(QUESTION + cell("code", COPY))[4]
    one_line = question(solution="total = sum([40, 2]) # SOLUTION")
    assert "in cell 10" in problems(one_line + cell("code", "total = sum([40, 2])"))[4]


def test_a_model_answer_in_a_comment(problems):
    answer = "Mass, in grams, dwarfs every other feature of a bird."
    why = question("why", cell("markdown", answer), (), "manual: true\npoints: 1")
    assert "model answer" in problems(why + cell("markdown", f"<!-- {answer} -->") + QUESTION)[4]


def test_a_solution_in_metadata_or_an_attachment(problems):
    master = notebook(QUESTION + cell("markdown", "[Notes](attachment:notes.txt)"))
    master["metadata"]["notes"] = COPY
    master["cells"][1]["metadata"]["notes"] = COPY.splitlines()
    attached = {"text/plain": base64.b64encode(COPY.encode()).decode()}
    master["cells"][-1]["attachments"] = {"notes.txt": attached}
    found = problems(master)[4]
    assert "the notebook's metadata" in found
    assert "attachments of cell 2" in found
    assert "notes.txt, attached to cell 11" in found


def test_what_running_the_master_left_behind_is_dropped(build):
    master = notebook(cell("code", "1\n--- output\nsquares") + QUESTION)
    master["metadata"] |= {"widgets": {"state": COPY}, "otter": {"tests": {"q0": HIDDEN}}}
    master["cells"][0]["metadata"]["execution"] = {"iopub.status.busy": "2026-01-01T00:00:00Z"}
    master["cells"][2]["attachments"] = {"answer.png": {"image/png": "AAAA"}}
    handout = build(master).student["hw.ipynb"].decode()
    assert not [word for word in ["squares", "q0", "2026", "answer.png"] if word in handout]


def test_ordinary_overlap_is_no_leak(build):
    example = cell("code", "p, q = [0], [1]\nsquares = [(a - b) ** 2 for a, b in zip(p, q)]")
    warm_up = question("q0", "import math # SOLUTION\nk = 3 # SOLUTION", ["k", "# HIDDEN\nk"])
    master = config("files: [helper.py]") + example + QUESTION + warm_up
    helper = "import math\nk = 3\ndef norm(squares):\n    return sum(squares) ** 0.5\n"
    assert build(master + cell("markdown", "Try `k = 3`."), {"helper.py": helper}).warnings == ()


def test_an_answer_may_follow_a_worked_example(build):
    steps = "lengths = [len(name) for name in NAMES]\nordered = sorted(lengths, reverse=True)\n"
    solution = f"# BEGIN SOLUTION\n{steps}total = ordered[1]\n# END SOLUTION"
    example = cell("code", f"{steps}longest = ordered[0]")
    assert build(example + question(solution=solution)).warnings == ()
