import json
import subprocess
import sys

from pengrade import __version__
from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.standing.concerns import CONCERNS
from pengrade.classroom.standing.totals import standings
from tests.helpers.classes import notebook_with


def pengrade(*arguments, before="pass"):
    code = f"import sys; {before}; from pengrade.cli import main; main()"
    return subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)


def test_the_version():
    assert pengrade("--version").stdout == f"pengrade {__version__}\n"


def test_a_library_that_grading_alone_leaves_out_is_named(tmp_path):
    done = pengrade("review", tmp_path, before="sys.modules['waitress'] = None")
    assert done.returncode == 1
    assert done.stderr.startswith("Error: this command needs waitress")


def test_an_untouched_handout_is_brought_to_the_tas_notice(release_folder, released, tmp_path):
    folder, handed_in = release_folder("hw02-knn"), tmp_path / "class"
    handed_in.mkdir()
    (handed_in / "a.ipynb").write_bytes((folder / "student" / "hw02-knn.ipynb").read_bytes())
    solved = notebook_with(folder, released("hw02-knn"), {}, "Solved")
    (handed_in / "b.ipynb").write_text(json.dumps(solved))
    done = pengrade("grade", folder, handed_in, "-o", tmp_path / "grades")
    assert "Nothing answered; perhaps the wrong copy (1):\n  a.ipynb\n" in done.stdout
    with Gradebook.open(tmp_path / "grades") as book:
        reason = CONCERNS["blank"].reason
        assert [bool(reason(row)) for row in standings(book)] == [True, False]
