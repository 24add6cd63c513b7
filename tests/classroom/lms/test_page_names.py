import re

from pengrade.classroom.lms.page_names import page_name
from pengrade.records import Handin
from tests.helpers.gradebooks import handin


def test_names_are_safe_and_differ_even_where_case_is_ignored():
    files = ["hw.ipynb", "HW.ipynb", "hw.zip", "../hw.ipynb", "a\\b:c", "CON", "..", "𠮷" * 300]
    names = [page_name(Handin(file)) for file in files]
    assert len({name.casefold() for name in names}) == len(files)
    for name in names:
        assert re.fullmatch(r"\w+-\w+\.html", name)
        assert len(name.encode()) < 255


def test_a_resubmission_replaces_the_page():
    assert page_name(handin(7, attempt=1)) == page_name(handin(7, attempt=2))
    assert page_name(handin(7)).startswith("Student_007_007-")
