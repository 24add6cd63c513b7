"""Which of a student's files is graded."""

import pytest
from msgspec.structs import replace

from pengrade.classroom.intake.contents import read_one
from pengrade.classroom.intake.copies import LazyHomework
from pengrade.classroom.intake.downloads import open_submissions
from pengrade.errors import UngradableError
from pengrade.records import StockRelease
from tests.helpers.downloads import notebook, otter_export, written, zipped
from tests.helpers.drafts import code
from tests.helpers.exports import EXPORTS, as_ipynb
from tests.helpers.toy import BLANK, RELEASE, SOLVED

MINE = "c = 13"
WORKED = SOLVED.write("c", MINE)
WORK, HANDOUT = as_ipynb(WORKED.cells), as_ipynb(BLANK.cells)
EARLIER = as_ipynb(WORKED.unanswer("c").cells)
RIVAL = as_ipynb(SOLVED.write("c", "c = 0").cells)
OTHER_HOMEWORK = notebook('c = 1\ngrader.check("q1")\ngrader.check("q2")')
SCRIPT = EXPORTS["colab"](WORKED.cells)
PLAIN = f"base = 10\na = 11\nb = 44\n{MINE}\n".encode()
OLD, NEW = "toy_2027_01_02T10_00_00_1.zip", "toy_2027_01_03T09_00_00_1.zip"
STOCK = StockRelease("toy", RELEASE.questions)


@pytest.fixture(params=[RELEASE, STOCK], ids=["master", "stock"])
def read(request, tmp_path):
    return lambda files: read_one(written(tmp_path, files), request.param)


def is_mine(contents):
    return MINE in [cell.source for cell in contents.submission.cells]


@pytest.mark.parametrize("pack", [dict, lambda files: {"all.zip": zipped(files)}])
@pytest.mark.parametrize(
    ("files", "note"),
    [
        ({"z.ipynb": WORK, "a.ipynb": notebook("print(1)")}, "a.ipynb is not this homework"),
        ({"z.ipynb": WORK, "toy.ipynb": HANDOUT}, "Graded z.ipynb. Left out: toy.ipynb has no"),
        ({"Untitled.ipynb": WORK, "toy.ipynb": HANDOUT}, "toy.ipynb has no answers"),
        ({"z.ipynb": WORK, "hw01.ipynb": OTHER_HOMEWORK}, "hw01.ipynb is not this homework"),
        ({"z.ipynb": WORK, "tries.ipynb": notebook("c = 5")}, "tries.ipynb has fewer answers"),
        ({"z.ipynb": WORK, "tries.ipynb": notebook("a = b = c = 5")}, "tries.ipynb looks like"),
        ({"toy (1).ipynb": WORK, "toy.ipynb": EARLIER}, "toy.ipynb has fewer answers"),
        ({"toy-checkpoint.ipynb": WORK, "toy.ipynb": EARLIER}, "toy.ipynb has fewer answers"),
        ({"toy.ipynb": WORK, "toy-checkpoint.ipynb": RIVAL}, "toy-checkpoint.ipynb looks like"),
        ({"toy.ipynb": WORK, "old/toy.ipynb": RIVAL}, "old/toy.ipynb looks like"),
        ({"toy.ipynb": WORK, "z.ipynb": RIVAL}, "z.ipynb looks like"),
        ({"toy.ipynb": WORK, OLD: otter_export(EARLIER)}, "hw.ipynb has fewer answers"),
        ({NEW: otter_export(WORK), OLD: otter_export(RIVAL)}, f"Graded hw.ipynb in {NEW}"),
        (
            {"a.ipynb": WORK, "b.ipynb": as_ipynb(WORKED.at_end(code("print(c)")).cells)},
            "has the same answers",
        ),
        ({"z.ipynb": WORK, "notes.ipynb": notebook()[:30]}, "notes.ipynb: The notebook is cut off"),
        ({"toy.ipynb": WORK, "z.ipynb": RIVAL[:-9]}, "z.ipynb: The notebook is cut off"),
        ({"z.py": SCRIPT}, "cut into cells"),
        ({"z.py": PLAIN, "z.pdf": b"%PDF", "utils.py": b"c = 0"}, "cut into cells"),
        ({"z.py": SCRIPT, "toy.ipynb": HANDOUT}, "Graded z.py. Left out: toy.ipynb has no"),
        ({"z.py": SCRIPT, "tries.ipynb": notebook("c = 5")}, "Graded z.py"),
        ({"toy.py": SCRIPT, "toy.ipynb": WORK[:-9]}, "toy.ipynb: The notebook is cut off"),
        ({"toy.py": PLAIN, "test_toy.py": b"from toy import a, b, c"}, "cut into cells"),
    ],
    ids=lambda value: "+".join(value) if isinstance(value, dict) else "",
)
def test_the_homework_is_graded_with_a_note(read, pack, files, note):
    contents = read(pack(files))
    assert is_mine(contents) and note in " ".join(contents.notes)
    assert not any(name.endswith((".zip", "z.py")) for name in contents.submission.files)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.ipynb": WORK, "b.ipynb": RIVAL, "toy.ipynb": HANDOUT}, "copies, a.ipynb and b.ipynb"),
        ({"toy.ipynb": WORK, "toy (1).ipynb": RIVAL}, "two different worked copies"),
        ({"toy.ipynb": WORK, "final.ipynb": RIVAL}, "two different worked copies"),
        ({"hw.ipynb": WORK, OLD: otter_export(RIVAL)}, f"hw.ipynb in {OLD}"),
        ({"a.py": PLAIN, "z.py": PLAIN.replace(b"13", b"0")}, "two different worked copies"),
        (
            {
                "toy.ipynb": as_ipynb(SOLVED.write("a", "a = 0").unanswer("c").cells),
                "z.ipynb": WORK,
            },
            "two different worked copies",
        ),
        ({"z.ipynb": WORK[:-9], "toy.ipynb": HANDOUT}, "z.ipynb: .* cut off"),
        ({"z.ipynb": WORK[:-9], "a.ipynb": EARLIER}, "z.ipynb: .* cut off"),
        ({"toy.ipynb": WORK[:20], "tries.ipynb": notebook("c = 5")}, "toy.ipynb: .* cut off"),
        ({"toy.ipynb": WORK[:20], "mine.py": PLAIN}, "toy.ipynb: .* cut off"),
        ({"helpers.py": PLAIN}, "helpers.py: The script is a module"),
        ({"z.py": b"print(1)"}, "z.py: The script is a module, or answers no question"),
        ({"z.py": b'grader.check("q1")'}, "z.py: This looks like another homework"),
    ],
    ids=lambda value: "+".join(value) if isinstance(value, dict) else "",
)
def test_a_real_doubt_is_left_to_a_person(read, files, cause):
    with pytest.raises(UngradableError, match=cause):
        read(files)


@pytest.mark.parametrize(
    "use", ["from mine import *", "import os, mine", "%run mine", 'exec(open("mine.py").read())']
)
def test_a_students_own_module_is_never_the_homework(read, use):
    cells = as_ipynb(BLANK.at_end(code(use)).cells)
    contents = read({"z.ipynb": cells, "mine.py": PLAIN})
    assert (contents.notebook, contents.submission.files) == (cells, {"mine.py": PLAIN})


@pytest.mark.parametrize(
    ("use", "files"),
    [
        ("%run 'my tools.ipynb'", {"my tools.py": b"scale = 2"}),
        ("%run my\\ tools_old.ipynb", {}),
        ("import tools", {}),
    ],
)
def test_a_notebook_that_the_homework_runs_becomes_a_module(read, use, files):
    cells = as_ipynb(WORKED.at_end(code(use)).cells)
    contents = read({"toy.ipynb": cells, "my tools.ipynb": notebook("scale = 2")})
    assert {name: data.strip() for name, data in contents.submission.files.items()} == files
    assert bool(contents.notes) != bool(files)


def test_a_script_keeps_the_module_that_it_imports(read):
    contents = read({"main.py": f"from mine import *\n{MINE}".encode(), "mine.py": PLAIN})
    assert is_mine(contents) and contents.submission.files == {"mine.py": PLAIN}


def test_a_worked_notebook_comes_before_its_export(read):
    contents = read({"toy.ipynb": WORK, "toy.py": EXPORTS["colab"](SOLVED.cells)})
    assert (contents.notebook, contents.notes) == (WORK, ())


def test_a_module_of_the_handouts_is_never_the_homework(tmp_path):
    release = replace(RELEASE, files={"checks.py": PLAIN})
    contents = read_one(written(tmp_path, {"toy.ipynb": HANDOUT, "checks.py": PLAIN}), release)
    assert contents.notebook == HANDOUT


def test_a_scripts_digest_does_not_depend_on_the_release(tmp_path):
    written(tmp_path, {"z.py": SCRIPT})
    assert read_one(tmp_path, RELEASE).digest() == read_one(tmp_path, STOCK).digest()


SCRIPTS = {"ana.py": SCRIPT, "bo.py": PLAIN, "cy.py": SCRIPT}
CANVAS = {"ana_1_11_notes.pdf": b"%PDF", "ana_1_12_toy.py": SCRIPT}
CANVAS |= {"bo_2_21_scratch.ipynb": notebook("c = 5"), "bo_2_22_toy.ipynb": WORK}
ONE_STUDENT = {"toy.ipynb": WORK, "hw01.ipynb": OTHER_HOMEWORK, "scratch.ipynb": notebook("c = 5")}


@pytest.mark.parametrize(
    ("files", "start", "names"),
    [
        (SCRIPTS, ".", [*SCRIPTS]),
        (SCRIPTS, "bo.py", ["bo.py"]),
        ({f"class/{name}": data for name, data in SCRIPTS.items()}, ".", [*SCRIPTS]),
        ({"c.zip": zipped(SCRIPTS)}, "c.zip", [*SCRIPTS]),
        ({"c.zip": zipped({"ana.ipynb": WORK, "bo.py": PLAIN})}, "c.zip", ["ana.ipynb", "bo.py"]),
        ({"c.zip": zipped({"ana/toy.py": SCRIPT, "bo/toy.py": PLAIN})}, "c.zip", ["ana", "bo"]),
        ({"c.zip": zipped(CANVAS)}, "c.zip", ["ana_1_12_toy.py", "bo_2_21_scratch.ipynb"]),
        ({"ana.zip": zipped(ONE_STUDENT)}, "ana.zip", ["ana.zip"]),
        ({f"ana/{name}": data for name, data in ONE_STUDENT.items()}, ".", ["ana"]),
        ({"ana.zip": zipped({"z.ipynb": WORK, "z.py": SCRIPT, "lib.py": PLAIN})}, ".", ["ana.zip"]),
    ],
)
def test_scripts_and_spare_notebooks_are_sorted_into_students(tmp_path, files, start, names):
    homework = LazyHomework(RELEASE)
    with open_submissions(written(tmp_path, files) / start, homework) as parcels:
        assert [parcel.handin.file for parcel in parcels] == names
        assert all(is_mine(parcel.read(homework)) for parcel in parcels)
