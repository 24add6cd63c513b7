"""A solved file never reaches a handout, however it is listed."""

import io
import json
import lzma
import marshal
import re
import tarfile
import zipfile
from importlib.util import MAGIC_NUMBER

import pytest

from pengrade.release.master.problems import MasterError
from pengrade.system.zips import zip_bytes
from tests.helpers import knn_package
from tests.helpers.masters import cell, config, question

SOLVED = """\
def spread(values):
    # BEGIN SOLUTION
    ordered = sorted(values, key=float)
    return ordered[-1] - ordered[0]
    # END SOLUTION

LIMIT = 7 # SOLUTION
"""
BLANK = "def spread(values):\n    ...\n\nLIMIT = ...\n"
UNMARKED = "".join(line for line in SOLVED.splitlines(True) if "# " not in line)


def master(lists="files: [own.py]\nstudent_files: [own.py]", more=""):
    return config(f"generate: true\n{lists}") + more + question()


@pytest.mark.parametrize(
    ("lists", "name"),
    [
        ("files: [own.py]\nstudent_files: [own.py]", "own.py"),
        ("files: [own.py]", "own.py"),
        ("student_files: [own.py]", "own.py"),
        ("autograder_files: [own.py]\nstudent_files: [own.py]", "own.py"),
        ("files: [lib]", "lib/deep/own.py"),
        ("student_files: [lib]", "lib/deep/own.py"),
    ],
)
def test_the_handout_gets_the_blank_under_any_listing(build, lists, name):
    built = build(master(lists), {name: SOLVED})
    assert built.student[name].decode() == BLANK
    assert built.autograder[name].decode() == SOLVED
    assert built.release.support_files == {}
    assert f"files=['{name}']" in "".join(
        json.loads(built.student["hw.ipynb"])["cells"][-2]["source"]
    )
    # Otter copies the zip's files/ over the student's own.
    archive = zipfile.ZipFile(io.BytesIO(built.autograder["hw-autograder.zip"]))
    assert not [member for member in archive.namelist() if member.endswith("own.py")]


def test_a_package_is_handed_in_whole_and_its_parts_are_found(build):
    built = build(knn_package.master(), knn_package.FILES)
    export = "".join(json.loads(built.student["hw.ipynb"])["cells"][-2]["source"])
    assert all(name in export for name in knn_package.FILES)
    (file,) = built.release.answer_files
    assert {part.name: [each.name for each in part.stand_in] for part in file.parts} == {
        "vote": ["vote", "_solution__tally"],
        **{f"KNN.{n}": [f"KNN.{n}"] for n in ("distances", "fast_distances", "predict")},
    }


@pytest.mark.parametrize(
    ("saved", "blank"),
    [
        (SOLVED.replace("\n", "\r\n").encode("utf-8-sig"), BLANK.replace("\n", "\r\n")),
        (SOLVED.replace("    ", "\t"), BLANK.replace("    ", "\t")),
        (f"# coding: latin-1\n# é\n{SOLVED}".encode("latin-1"), f"# coding: utf-8\n# é\n{BLANK}"),
        (SOLVED.encode("utf-16"), BLANK),
        (
            'def f():\n    """ # BEGIN PROMPT\n    return 0\n    """ # END PROMPT\n'
            "    return 1 # SOLUTION NO PROMPT\n# BEGIN IGNORE\nf()\n# END IGNORE\n",
            "def f():\n    return 0\n",
        ),
    ],
)
def test_however_the_file_was_saved_or_marked(build, saved, blank):
    assert build(master(), {"own.py": saved}).student["own.py"].decode() == blank


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("    # END SOLUTION\n", "", "line 2: `# BEGIN SOLUTION` has no marker to pair with"),
        ("# BEGIN SOLUTION", "# BEGIN SOLUTON", "line 5: `# END SOLUTION` has no marker"),
        ("7 # SOLUTION", "7 # solution", "line 7: `LIMIT = 7 # solution` does not hide"),
        ("7 # SOLUTION", "(7 + # SOLUTION\n    1)", "line 7: `LIMIT = (7 + # SOLUTION` marks one"),
        ("BEGIN SOLUTION", "BEGIN SOLUTION NO PROMPT", "line 2: Without this answer the file is"),
        ("key=float", "key=", "line 3: This is not valid Python"),
    ],
)
def test_a_slip_names_its_file_and_line(problems, old, new, said):
    found = problems(master(), {"own.py": SOLVED.replace(old, new)})[0]
    assert f"own.py, {said}" in found and "cell" not in found


@pytest.mark.parametrize(
    "given",
    [
        "def is_wide(values):\n    return len(values) > 1\n",
        pytest.param("def is_wide(xs):\n    return spread(xs) > 2\n", marks=pytest.mark.slow),
    ],
    ids=["alone", "on an earlier answer"],
)
def test_a_forgotten_marker_stops_the_release(build, problems, warm_prover, given):
    def text(keys=""):
        first = knn_package.in_file("spread", "own.spread([1, 9]) == own.LIMIT + 1")
        second = knn_package.in_file("wide", "own.is_wide([1, 4])", keys=keys)
        return config("student_files: [own.py]") + cell("code", "import own") + first + second

    files = {"own.py": SOLVED + given}
    (said,) = problems(text(), files).values()
    assert "(wide)" in said and "`is_wide` (own.py, line 8)" in said
    allowed = build(text(re.search(r"with the line `(.*?)`", said)[1]), files)
    assert given in allowed.student["own.py"].decode()


@pytest.mark.slow
def test_so_does_one_beside_a_marked_answer_of_the_same_question(build, problems, warm_prover):
    def text(test):
        both = knn_package.in_file("both", "own.spread([1, 9]) == own.LIMIT + 1", test)
        return config("student_files: [own.py]") + cell("code", "import own") + both

    files = {"own.py": SOLVED + "RATE = 1.8\n"}
    (said,) = problems(text("own.RATE == 1.8"), files).values()
    assert "`RATE` (own.py, line 8), where no line is marked" in said
    assert build(text("own.spread([0, own.RATE]) == 1.8"), files).release.answer_files


@pytest.mark.parametrize(
    ("name", "content", "test"),
    [
        ("own.py", UNMARKED, "import own\nown.spread([1, 4]) == 3"),
        ("own.txt", "neighbours_to_consult: 3\n", "'3' in open('own.txt').read()"),
    ],
    ids=["code", "data"],
)
def test_a_starter_stops_the_release_only_if_a_test_depends_on_it(
    build, problems, warm_prover, name, content, test
):
    lists = f"files: [{name}, report.md]\nstudent_files: [{name}, report.md]"
    files = {name: content, "report.md": "# Report\n\nSay here what you found, and why.\n"}
    tested = knn_package.in_file("own", test)
    with pytest.raises(MasterError) as raised:
        build(master(lists, tested), files)
    said = str(raised.value)
    assert said.count("with which own passes") == 1
    line = re.search(rf"add the\s+line `(# {name}.*?)`", said)[1]
    built = build(master(f"{lists}\n{line}", tested), files)
    assert {each: built.student[each].decode() for each in files} == files


def test_a_file_with_no_markers_is_all_solution(build):
    assert "own.py" not in build(master("student_files: [own.py]"), {"own.py": UNMARKED}).student


def tar_of(name, data):
    packed, member = io.BytesIO(), tarfile.TarInfo(name)
    member.size = len(data)
    with tarfile.open(fileobj=packed, mode="w") as tar:
        tar.addfile(member, io.BytesIO(data))
    return lzma.compress(packed.getvalue())


COMPILED = MAGIC_NUMBER + bytes(12) + marshal.dumps(compile(SOLVED, "/home/own.py", "exec"))


@pytest.mark.parametrize("solved", [SOLVED, UNMARKED])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("own.py.bak", SOLVED),
        ("other.py", UNMARKED),
        ("own.pyc", COMPILED),
        ("old.zip", zip_bytes({"a/own.py": SOLVED.encode()})),
        ("old.tar.xz", tar_of("own.pyc", COMPILED)),
        ("notes.ipynb", json.dumps({"cells": [{"source": UNMARKED}]})),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_no_copy_of_it_is_handed_out(problems, solved, name, content):
    lists = "files: [data]\nstudent_files: [own.py]"
    found = problems(master(lists), {"own.py": solved, f"data/{name}": content})
    assert "Students could read" in found[0] and f"data/{name}" in found[0]


def test_the_leak_check_looks_both_ways(problems):
    example = cell("code", "values = [1]\n" + UNMARKED.replace("spread", "example"))
    found = problems(master(more=example), {"own.py": SOLVED})
    assert "solution to `spread` (own.py, line 1) in cell 2" in found[0]
    answer = "total = sum(range(10)) - 3"
    text = config("files: [own.py]") + question(solution=f"{answer} # SOLUTION")
    assert "this solution in own.py" in problems(text, {"own.py": f"{SOLVED}{answer}\n"})[5]


def test_a_blank_that_cannot_be_imported_stops_the_release(problems, warm_prover):
    found = problems(master(), {"own.py": f"{SOLVED}TWICE = 2 * LIMIT\n"})
    assert "own.py, line 5 of the handout's copy: students could not import it" in found[0]
