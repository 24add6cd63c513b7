import nbformat

from pengrade.classroom.feedback.pages import unpublished_page
from pengrade.classroom.lms.feedback_notebook import notebook_showing
from pengrade.records import Handin
from tests.helpers.gradebooks import RELEASE, result


def test_the_notebook_has_the_whole_page_and_none_of_its_styles():
    page = unpublished_page(RELEASE, Handin("</main>.ipynb"), result())
    notebook = nbformat.reads(notebook_showing(page).decode(), 4)
    nbformat.validate(notebook)
    html = notebook.cells[0].outputs[0].data["text/html"]
    assert page.partition("<main>")[2].partition("</main>")[0] in html
    assert "For a person to mark" in html
    assert "<style" not in html and "<title" not in html
