"""The page in real Chromium, over a gradebook filled by hand."""

from urllib.parse import unquote, urljoin

import pytest
from playwright.sync_api import expect

from pengrade.classroom.standing.totals import standings
from pengrade.records import Handin, Student
from tests.helpers.browser import press
from tests.helpers.commands import served
from tests.helpers.gradebooks import hand_in, notebook, result


@pytest.fixture
def url(book):
    with served(book.folder) as url:
        yield url


def marking(page):
    page.get_by_role("link", name="Mark why").click()
    page.wait_for_url("**entry=*")
    return page


def marks(book):
    answers = [row.written[0] for row in standings(book)]
    return [(each.points, each.mark and each.mark.comment) for each in answers]


def test_keys_typed_ahead_of_a_slow_server_land_on_the_right_answers(book, url, open_page):
    for number, text in enumerate(["mass", "mass", "mass units", "units"]):
        hand_in(book, number, text)
    hand_in(book, 4, "", state="untouched")
    page = marking(open_page(url))
    expect(page.locator("#answer .prose")).to_have_text("mass units")
    expect(page.get_by_text("Student 002")).to_be_hidden()
    press(page, "n")
    expect(page.get_by_text("Student 002")).to_be_visible()
    # Hold every request back until all the keys are down.
    page.evaluate(
        "const send = fetch, gate = new Promise((open) => { window.openGate = open; });"
        "window.fetch = async (...sent) => { await gate; return send(...sent); }; null"
    )
    for key in ["f", "Enter", "c", *"off 2", "Escape", "2", "Enter", "2", "Enter"]:
        page.keyboard.press(key)
    page.evaluate("openGate()")
    press(page)
    expect(page.locator("#left")).to_have_text("All marked")
    assert marks(book) == [(1, "off 2"), (1, "off 2"), (3, ""), (1, ""), (0, None)]


def test_a_rubric_edit_reaches_everyone_who_has_the_item(book, url, open_page):
    hand_in(book, 1, "mass")
    hand_in(book, 2, "grams")
    page = marking(open_page(url))
    page.get_by_role("button", name="body mass dominates").click()
    press(page, "Enter", "1", "2", "e")
    page.get_by_label("Points of item 1").fill("1.5")
    page.get_by_label("Text of a new item").fill("Too vague")
    page.get_by_label("Points of a new item").fill("-0.5")
    page.get_by_role("button", name="Save rubric").click()
    expect(page.locator("#points")).to_have_text("2.5")
    press(page, "3")
    assert sorted(marks(book)) == [(1.5, ""), (2, "")]
    press(page, "u")
    assert set(marks(book)) == {(1.5, ""), (None, None)}


def test_the_second_of_two_markers_is_shown_the_firsts_mark_and_chooses(book, url, open_page):
    hand_in(book, 1)
    first, second = marking(open_page(url, "Zoë")), marking(open_page(url, "ta2"))
    press(first, "1")
    press(second, "c", *"Why?", "Control+Enter")
    expect(second.locator("#conflict")).to_contain_text("2 / 3 by Zoë")
    assert marks(book) == [(2, "")]
    second.get_by_role("button", name="Replace it with mine").click()
    expect(second.locator("#status")).to_have_text("Saved by ta2")
    assert marks(book) == [(0, "Why?")]


def test_a_mark_that_cannot_be_saved_stays_on_screen_until_it_can(book, url, open_page):
    hand_in(book, 1, "mass")
    hand_in(book, 2, "grams")
    page = marking(open_page(url))
    page.context.set_offline(True)
    press(page, "1", "Enter")
    expect(page.get_by_role("alert")).to_contain_text("not saved")
    page.context.set_offline(False)
    press(page, "Enter")
    assert set(marks(book)) == {(2, ""), (None, None)}


def test_an_override_is_set_and_removed(book, url, open_page):
    hand_in(book, 1, vote=0)
    page = open_page(url)
    page.goto(urljoin(url, "/students/1"))
    page.get_by_text("Override a score").click()
    page.get_by_label("What to override").select_option("vote")
    page.get_by_label("Score").fill("1.5")
    page.get_by_label("Reason").fill("A fair reading")
    page.get_by_role("button", name="Save override").click()
    expect(page.locator("#total")).to_have_text("3.5 / 7")
    assert standings(book)[0].overrides["vote"].who == "ta1"
    page.get_by_role("button", name="Remove").click()
    expect(page.locator("#total")).to_have_text("2 / 7")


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
    for path in ("/", "/students", "/students/1/feedback?published=1", "/students/1", "/mark/why"):
        page.goto(urljoin(url, path))
        assert page.locator("body script, [onerror]").count() == 0
    expect(page.locator("#answer")).to_contain_text(markup)
    expect(page.get_by_role("cell", name="Adelie")).to_be_visible()
    assert page.get_by_alt_text("A saved picture").evaluate("image => image.naturalWidth") == 9
    drawn = page.get_by_alt_text("The student's figure").get_attribute("src")
    assert "Accuracy by k" in unquote(drawn)
    page.get_by_role("button", name="Explore").click()
    page.frame_locator("figure iframe").get_by_text("Accuracy by k").wait_for()
    assert urljoin(url, "/figures/plotly.min.js") in answered
    assert beacon not in answered
