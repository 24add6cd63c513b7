"""The page in real Chromium, over a gradebook filled by hand."""

from urllib.parse import unquote, urljoin

import pytest
from playwright.sync_api import expect

from pengrade.records import Handin, Student
from tests.helpers.browser import press
from tests.helpers.gradebooks import notebook, result

pytestmark = pytest.mark.slow


def test_figures_and_pictures_show_while_a_students_markup_does_nothing(book, url, open_page):
    # Anything that acted would ask the test's own server for this.
    beacon = urljoin(url, "/static/acted")
    markup = f"<script>fetch('{beacon}')</script><img src='{beacon}' onerror='fetch(src)'>"
    figure = {
        "data": [{"type": "scatter", "y": [1, float("nan"), 3], "name": markup}],
        "layout": {"title": {"text": "Accuracy by k"}, "images": [{"source": beacon}]},
    }
    svg = f"<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'>{markup}</img></svg>"
    outputs = [
        {"data": {"application/vnd.plotly.v1+json": figure}},
        {"data": {"image/svg+xml": svg}},
        {"data": {"text/html": f"<table><tr><td>Adelie</td></tr></table>{markup}"}},
        {"data": {"application/javascript": f"fetch('{beacon}')"}},
        {"output_type": "stream", "text": f"{markup}\ud83d"},
    ]
    who = Handin(markup, students=(Student("1", markup),))
    book.store(who, "digest", result(markup, suspicions=(markup,)), notebook(markup, outputs))
    page = open_page(url)
    answered = []
    page.on("response", lambda response: answered.append(response.url))
    for path in (
        "/",
        "/students",
        "/todo",
        "/students/1/candidates",
        "/students/1/feedback?published=1",
        "/students/1",
        "/mark/why",
    ):
        page.goto(urljoin(url, path))
        assert page.locator("body script, [onerror]").count() == 0
    press(page, "t")
    expect(page.locator("#answer .typed")).to_have_text(markup)
    expect(page.get_by_role("cell", name="Adelie")).to_be_visible()
    assert page.get_by_alt_text("A saved picture").evaluate("image => image.naturalWidth") == 9
    drawn = page.get_by_alt_text("The student's figure").get_attribute("src")
    assert "Accuracy by k" in unquote(drawn)
    page.get_by_role("button", name="Explore").click()
    page.frame_locator("figure iframe").get_by_text("Accuracy by k").wait_for()
    assert urljoin(url, "/figures/plotly.min.js") in answered
    assert beacon not in answered
