import csv
import io

import pytest

from pengrade.errors import PengradeError
from tests.helpers.lms import (
    BRIGHTSPACE_GRADES,
    GRADE_CENTER,
    GRADEBOOK,
    GRADESCOPE_GRADES,
    WORKSHEET,
    roster_of,
)

SAVED_AS = {
    "unicode text": ("utf-16", "", {"delimiter": "\t", "quoting": csv.QUOTE_ALL}),
    "semicolons": ("cp1252", "sep=;\r\n", {"delimiter": ";"}),
    "under a title": ("utf-8-sig", "Spring term,,\r\n,,\r\n", {}),
    "old mac": ("utf-8", "", {"lineterminator": "\r", "quoting": csv.QUOTE_ALL}),
}


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize(
    ("text", "lms", "first", "count", "time_column"),
    [
        (GRADEBOOK, "canvas", "001, Student (101)", 5, None),
        (WORKSHEET, "moodle", "Student 001 (11)", 4, 7),
        (GRADE_CENTER, "blackboard", "Student 001 (s_1)", 3, None),
        (BRIGHTSPACE_GRADES, "brightspace", "Student 001 (00001)", 3, None),
        (GRADESCOPE_GRADES, "gradescope", "Student 001 (00001)", 4, 9),
    ],
    ids=["canvas", "moodle", "blackboard", "brightspace", "gradescope"],
)
def test_each_lms_sheet_however_it_was_saved(text, lms, first, count, time_column, saved_as):
    encoding, title, dialect = SAVED_AS[saved_as]
    saved = io.StringIO()
    csv.writer(saved, **dialect).writerows(csv.reader(io.StringIO(text.lstrip("\ufeff"))))
    roster = roster_of((title + saved.getvalue()).encode(encoding))
    assert (roster.lms, roster.time_column, len(roster.people)) == (lms, time_column, count)
    assert str(roster.people[0].student) == first
    assert "00001" in roster.people[0].keys


def test_gradescopes_roster_leaves_out_the_staff():
    roster = roster_of("Full Name,SID,Email,Role\nStudent 001,1,,Student\nTA 001,2,,TA\n")
    assert [person.name for person in roster.people] == ["Student 001"]


@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\r"])
def test_a_quoted_name_may_hold_a_line_break(line_break):
    roster = roster_of('ID,Name\n7,"Student\n007"\n8,Student 008\n'.replace("\n", line_break))
    assert [person.name for person in roster.people] == ["Student 007", "Student 008"]


@pytest.mark.parametrize(
    "text", ['ID,Note\n7,"late\n8,\n', 'ID,Name\n7,"Student 007\n8,"Student 008"\n']
)
def test_a_stray_quote_in_any_column_swallows_nobody(text):
    with pytest.raises(PengradeError, match="line 2 has a quote that is never closed"):
        roster_of(text)
