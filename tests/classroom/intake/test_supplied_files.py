import pytest
from msgspec.structs import replace

from pengrade.classroom.intake.contents import read_one
from tests.helpers.downloads import notebook, written
from tests.helpers.toy import RELEASE

MODULE = b"K = 3\ndef near(x):\n    return x[:K]\ndef draw(x):\n    print(x)\n"
ADDED, CHANGED = MODULE + b"def myvote(x):\n    return 1\n", MODULE.replace(b"3", b"5")
SUPPLIED = replace(RELEASE, files={"figures.py": MODULE, "data.csv": b"a\n1\n"})


def notes(folder, code, files, release=SUPPLIED):
    return read_one(written(folder, {"hw.ipynb": notebook(code), **files}), release).notes


@pytest.mark.parametrize(
    ("code", "theirs", "name"),
    [
        ("import figures\na = figures.myvote(1)", ADDED, "myvote"),
        ("import figures as f\nprint(f.myvote(1))", ADDED, "myvote"),
        ("from figures import myvote as a", ADDED, "myvote"),
        ("from figures import *\ndef a(x):\n    return myvote(x)", ADDED, "myvote"),
        ("%run figures.py\na = myvote(1)", ADDED, "myvote"),
        ("from figures import near\na = near([1])", CHANGED, "near"),
        ("step = figures.myvote(1)\na = step", ADDED.replace(b"draw", b"older"), "myvote"),
    ],
)
def test_a_change_that_their_code_leans_on_is_named(tmp_path, code, theirs, name):
    [note] = notes(tmp_path, code, {"figures.py": theirs})
    assert note.startswith("Changes to figures.py were not used")
    assert f"differs in {name}, which" in note


@pytest.mark.parametrize(
    ("code", "theirs"),
    [
        ("a = figures.near([1])", ADDED),
        ("a = 1\nshown = figures.older(a)", MODULE.replace(b"draw", b"older")),
        ("myvote = 1\na = myvote + other.myvote", ADDED),
        ("from figures import near\nfigures.near([1])", CHANGED),
        ("a = figures.near([1])", MODULE.replace(b"    return", b'    "Old."\n    return')),
        ("a = figures.near([1])", b"\0\xff("),
    ],
)
def test_a_copy_that_merely_differs_alarms_nobody(tmp_path, code, theirs):
    assert notes(tmp_path, code, {"figures.py": theirs}) == ()


def test_a_file_that_is_theirs_to_change_gets_no_note(tmp_path):
    release = replace(SUPPLIED, student_files=("figures.py",))
    assert notes(tmp_path, "a = figures.myvote(1)", {"figures.py": ADDED}, release) == ()


@pytest.mark.parametrize(("theirs", "count"), [(b"a\n2\n", 1), (b"\xef\xbb\xbfa\r\n1", 0)])
def test_changed_data_is_named(tmp_path, theirs, count):
    assert len(notes(tmp_path, "a = open('data.csv')", {"data.csv": theirs})) == count
