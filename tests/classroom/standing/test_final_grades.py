import pytest
from msgspec.structs import replace

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.standing.final_grades import write_final_grades
from pengrade.errors import PengradeError
from pengrade.records import Handin, Result
from pengrade.system.files import replacing
from pengrade.system.sheets import text_cell
from tests.helpers.gradebooks import RELEASE, result


def test_otters_shape_with_raw_points_and_no_zeros_for_the_ungraded(tmp_path):
    with Gradebook.for_grading(tmp_path, replace(RELEASE, points_possible=100)) as book:
        book.store(Handin("zoë, 2.ipynb"), "digest", result(vote=1 / 3))
        book.store(Handin("=1+1.pdf"), "digest", Result("ungradable", "It is a PDF."))
        lines = write_final_grades(book).read_text(encoding="utf-8").splitlines()
    assert lines == [
        "file,distance,vote,total_points_earned,percent_correct,grading_status",
        "points-per-question,2.0,2.0,4.0,1.0,--",
        "'=1+1.pdf,,,,,It is a PDF.",
        f'"zoë, 2.ipynb",2.0,{1 / 3},2.333333,0.5833,Completed',
    ]


@pytest.mark.parametrize("text", ["=A1", "+1", "-1", "@SUM(A1)", "\tx", "\r=1", "  =1"])
def test_no_text_becomes_a_formula(text):
    assert text_cell(text) == f"'{text}"


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path):
    path = tmp_path / "grades.csv"
    path.write_text("old")
    with pytest.raises(PengradeError, match="No space left"), replacing(path) as draft:
        draft.write_text("half")
        raise OSError(28, "No space left on device")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
