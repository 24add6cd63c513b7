"""The contract with Otter: what the adapter builds is what `otter assign` itself writes."""

import io
import json
import zipfile

import nbformat
import pytest
from otter import assign

from pengrade.release.master import otter_adapter
from tests.helpers.masters import block, case, cell, config, contents, question

SHARED = """
name: hw
files: [data, notes.txt]
autograder_files: [keys/key.txt]
student_files: [mine.txt]
requirements: [numpy>=2]
"""
FILES = dict.fromkeys(["data/2009/a.csv", "notes.txt", "keys/key.txt", "mine.txt"], "1\n")
REST = (
    cell("code", "# IGNORE\nprint('for staff')")
    + cell("markdown", "```otter\n# BEGIN QUESTION\nname: why\nmanual: true\npoints: 2\n```\nWhy?")
    + block("PROMPT", cell("markdown", "_In a sentence._"))
    + block("SOLUTION", cell("markdown", "Because."))
    + cell("raw", "# END QUESTION")
    + question("how", cell("markdown", "Thus."), (), "manual: true\npoints: 1")
)
DOCTESTS = [
    "for n in [total]:\n    print(n)\n--- output\n42",
    case("hidden: true\npoints: 2\nfailure_message: Add.", "total + 1\n--- output\n43"),
    "# HIDDEN\nassert total == 42",
]
FUNCTIONS = [
    case("success_message: Good.", "def test_a(total):\n    assert total == 42\n\ntest_a(total)"),
    "# HIDDEN\ndef test_b(total):\n    assert total + 1 == 43\n\ntest_b(total)",
]
MASTERS = {
    "doctests in metadata": ("check_all_cell: true", DOCTESTS, "points: 4"),
    "doctests in files": (
        "tests: {files: true}\nruns_on: colab\nsave_environment: true\nshow_question_points: true",
        DOCTESTS,
        "all_or_nothing: true\ncheck_cell: false",
    ),
    "functions in metadata": (
        "tests: {ok_format: false}\nseed: {variable: s, autograder_value: 1, student_value: 2}",
        FUNCTIONS,
        "points: [1, 2]",
    ),
    "functions in files": (
        "tests: {ok_format: false, files: true}\ninit_cell: false\ngenerate: {show_hidden: true}",
        FUNCTIONS,
        "points: {each: 2}",
    ),
}


def comparable(files):
    """Without cell ids, and with the zip's members in place of the zip."""
    plain = {}
    for name, content in files.items():
        if name.endswith(".ipynb"):
            notebook = nbformat.reads(content.decode(), as_version=4)
            plain[name] = (notebook.metadata, [dict(each, id="") for each in notebook.cells])
        elif name.endswith(".zip"):
            archive = zipfile.ZipFile(io.BytesIO(content))
            kept = ("tests/", "files/", "otter_config.json", "environment.yml", "run_otter.py")
            plain["zip"] = {n: archive.read(n) for n in archive.namelist() if n.startswith(kept)}
        elif name != "release.json":
            plain[name] = json.loads(content) if name.endswith(".json") else content
    return plain


@pytest.mark.parametrize("name", MASTERS)
def test_the_release_is_laid_out_as_otter_does_it(tmp_path, build, name):
    settings, tests, keys = MASTERS[name]
    master = config(SHARED + settings) + cell("code", "s = 1") + question(tests=tests, keys=keys)
    built = build(master + REST, FILES)
    assign.main(str(tmp_path / "hw.ipynb"), str(tmp_path / "stock"), no_run_tests=True)
    assert comparable(built.student) == comparable(contents(tmp_path / "stock/student"))
    assert comparable(built.autograder) == comparable(contents(tmp_path / "stock/autograder"))


def test_otters_keys_can_be_listed():
    defaults = otter_adapter.setting_defaults()
    assert defaults["tests"] == {"files": False, "ok_format": True, "url_prefix": None}
    assert defaults["generate"]["plugins"] == defaults["plugins"] == []
    assert set(otter_adapter.QUESTION_KEYS) == {
        "name",
        "manual",
        "points",
        "check_cell",
        "export",
        "all_or_nothing",
    }
