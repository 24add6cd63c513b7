"""Marking in real Chromium: what is saved is what the marker meant."""

from functools import partial
from urllib.parse import urljoin

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from pengrade.classroom.feedback.pages import PublishedPages
from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.rubric import add_item, delete_item, edit_item
from pengrade.classroom.standing.totals import standings
from pengrade.web.app import create_app
from tests.helpers.browser import cut_off, hold_back_requests, press
from tests.helpers.gradebooks import RELEASE, WHY, hand_in, handin, mark, notebook, result

pytestmark = pytest.mark.slow

UNMARKED = (None, None)


@pytest.fixture
def marking(url, open_page):
    return partial(open_page, url, path="/mark/why")


def marks(book):
    answers = [row.written[0] for row in standings(book)]
    return [(each.points, each.mark and each.mark.comment) for each in answers]


def hold_requests(page):
    """Hold every request back, until the function that is returned is called."""
    hold_back_requests(page)
    return lambda: (page.evaluate("openGate()"), press(page))


def type_keys(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def test_keys_typed_ahead_of_a_slow_server_land_on_the_right_answers(book, marking):
    for number, text in enumerate(["mass", "mass", "mass units", "units"]):
        hand_in(book, number, text)
    hand_in(book, 4, "", state="untouched")
    page = marking()
    expect(page.locator("#answer .rendered")).to_have_text("mass units")
    expect(page.get_by_text("Student 002")).to_be_hidden()
    press(page, "n")
    expect(page.get_by_text("Student 002")).to_be_visible()
    release = hold_requests(page)
    type_keys(page, "f", "Enter", "c", *"off 2", "Escape", "2", "Enter", "2", "Enter")
    release()
    expect(page.locator("#left")).to_have_text("All marked")
    assert marks(book) == [(1, "off 2"), (1, "off 2"), (3, ""), (1, ""), (0, None)]


def test_a_rubric_edit_reaches_everyone_who_has_the_item(book, marking):
    hand_in(book, 1, "mass")
    hand_in(book, 2, "grams")
    page = marking()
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


def test_the_second_of_two_markers_is_shown_the_firsts_mark_and_chooses(
    book, url, marking, open_page
):
    hand_in(book, 1)
    first, second = open_page(url, marker=""), marking("ta2")
    first.get_by_label("Marking as").fill("Zoë")
    first.get_by_role("link", name="Mark why").click()
    first.wait_for_url("**entry=*")
    press(first, "1")
    press(second, "c", *"Why?", "Control+Enter")
    expect(second.locator("#conflict")).to_contain_text("2 / 3 by Zoë")
    expect(second.locator("#points")).to_have_text("–")
    assert marks(book) == [(2, "")]
    second.get_by_role("button", name="Replace it with mine").click()
    expect(second.locator("#status")).to_have_text("Saved by ta2")
    assert marks(book) == [(0, "Why?")]


def test_a_mark_that_cannot_be_saved_stays_on_screen_until_it_can(book, marking):
    hand_in(book, 1, "mass")
    hand_in(book, 2, "grams")
    page = marking()
    page.context.set_offline(True)
    press(page, "1", "Enter")
    expect(page.get_by_role("alert")).to_contain_text("not saved")
    page.context.set_offline(False)
    press(page, "Enter")
    assert set(marks(book)) == {(2, ""), (None, None)}


@pytest.mark.parametrize("is_same_class", [True, False])
def test_an_marking_goes_on_after_a_restart(book, app, url, marking, tmp_path, is_same_class):
    hand_in(book, 1)
    page, folder = marking(), book.folder
    if not is_same_class:
        with Gradebook.for_grading(folder := tmp_path / "other", RELEASE) as other:
            hand_in(other, 1)
    app.wsgi_app = create_app(folder, "a-new-token").wsgi_app
    press(page, "1", "c", *"Good", "Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("open the new address in another tab")
    # This shares the browser's cookies, as another tab does.
    page.request.get(urljoin(url, "/?token=a-new-token"))
    press(page, "Enter")
    if is_same_class:
        assert marks(book) == [(2, "Good")]
    else:
        expect(page.get_by_role("alert")).to_contain_text("other grades")
        expect(page.locator("#comment")).to_have_value("Good")


def test_letters_typed_after_a_failed_save_are_never_shortcuts(book, marking):
    hand_in(book, 1, "mass")
    hand_in(book, 2, "grams")
    page = marking()
    release = hold_requests(page)
    page.context.set_offline(True)
    type_keys(page, "2", "Enter", "c", *"half ")
    release()
    page.context.set_offline(False)
    # The comment was for the next answer, and so is the key after it.
    press(page, *"of 10", "Escape", "f")
    expect(page.locator("#spare textarea")).to_have_value("half of 10")
    assert marks(book) == [UNMARKED, UNMARKED]
    press(page, "Enter")
    assert set(marks(book)) == {(1, ""), UNMARKED}


def test_a_comment_goes_on_in_its_box_after_a_failed_save(book, marking):
    hand_in(book, 1)
    page = marking()
    release = hold_requests(page)
    page.context.set_offline(True)
    type_keys(page, "2", "c", *"half ")
    release()
    page.context.set_offline(False)
    press(page, *"of 10", "Escape")
    assert marks(book) == [(1, "half of 10")]


@pytest.mark.parametrize(("choice", "stands"), [("m", (3, "half of it")), ("l", (1, "Theirs"))])
def test_a_clash_keeps_the_keys_and_the_text(book, marking, choice, stands):
    entry = hand_in(book, 1)
    page = marking()
    mark(book, entry, 1, who="ta2", comment="Theirs")
    release = hold_requests(page)
    type_keys(page, "1", "2", "c", *"half ")
    release()
    expect(page.locator("#conflict")).to_contain_text("1 / 3 by ta2")
    expect(page.locator("#conflict")).to_be_in_viewport(ratio=1)
    press(page, *"of it", "Escape", "Enter", "0")
    assert marks(book) == [(1, "Theirs")]
    press(page, choice)
    assert marks(book) == [stands]
    box = "#comment" if choice == "m" else "#spare textarea"
    expect(page.locator(box)).to_have_value("half of it")


def test_a_resubmission_is_read_before_it_is_marked(book, marking):
    hand_in(book, 1, "First words")
    page = marking()
    hand_in(book, 1, "Second words", attempt=2)
    press(page, "1", "c", *"half ")
    expect(page.locator("#answer .rendered")).to_have_text("Second words")
    press(page, *"of it", "Escape", "f", "m")
    expect(page.get_by_role("alert")).to_contain_text("was not saved")
    expect(page.get_by_role("button", name="Replace it with mine")).to_be_hidden()
    assert marks(book) == [UNMARKED]
    assert page.locator("#spare textarea").input_value().replace("\n", "").endswith("half of it")
    press(page, "Enter", "2")
    assert marks(book) == [(1, "")]


def test_a_mark_for_an_earlier_attempt_is_offered_again_if_the_words_are_the_same(book, marking):
    hand_in(book, 1)
    page = marking()
    book.store(handin(1, attempt=2), "other code", result(), notebook())
    press(page, "1")
    assert marks(book) == [UNMARKED]
    press(page, "m")
    assert marks(book) == [(2, "")]


def test_a_changed_answer_shows_the_words_that_were_marked(book, marking):
    mark(book, hand_in(book, 1, "First words"), 0)
    hand_in(book, 1, "Second words", attempt=2)
    hand_in(book, 1, "Third words", attempt=3)
    page = marking()
    expect(page.locator("#answer .rendered")).to_have_text("Third words")
    expect(page.locator("#earlier .rendered")).to_have_text("First words")
    press(page, "s")
    expect(page.locator("#left")).to_have_text("All marked")
    assert marks(book) == [(2, "")]


def test_the_keyboard_scrolls_and_enter_moves_on_from_anywhere(book, marking):
    for number in range(1, 15):
        hand_in(book, number, f"Line of answer {number}\n\n" * 80)
    page = marking()
    pane = page.locator("main > article")
    tops = []
    for key in ("ArrowDown", "PageDown", "End", "Home"):
        press(page, key)
        tops.append(pane.evaluate("pane => pane.scrollTop"))
    assert 0 < tops[0] < tops[1] < tops[2]
    assert tops[3] == 0
    places = [
        "article",
        "#prompt summary",
        ".item",
        "#full",
        "#adjustment",
        "#reuse",
        "[data-key=w]",
    ]
    press(page, "c", *"Good", "Control+Enter")
    for place in places:
        press(page, "1")
        page.locator(place).first.focus()
        press(page, "Enter")
    press(page, "2")
    given = sorted(points for points, _ in marks(book) if points)
    assert given == [1, *[2] * len(places)]


def test_only_the_zero_key_leaves_a_bare_zero(book, marking):
    hand_in(book, 1)
    page = marking()
    for keys, left in [
        (("1",), (2, "")),
        (("1",), UNMARKED),
        (("c", "x", "Escape"), (0, "x")),
        (("c", "Backspace", "Escape"), UNMARKED),
        (("0",), (0, "")),
    ]:
        press(page, *keys)
        assert marks(book) == [left]
        expect(page.locator("#left")).to_have_text(
            "All marked" if left[1] is not None else "1 of 1 left"
        )


def test_full_marks_are_full_and_deductions_deduct_whatever_the_items_add_up_to(book, marking):
    hand_in(book, 1)
    add_item(book.database, "why", "Too vague", -0.5, "ta1")
    edit_item(book.database, 1, "ta1", points=1.5)
    page = marking()
    for key, points in [("f", 3), ("3", 2.5), ("2", 1), ("f", 3)]:
        press(page, key)
        assert marks(book) == [(points, "")]
    edit_item(book.database, 1, "ta1", points=0.5)
    assert marks(book) == [(3, "")]
    assert "gave all 3 points" in PublishedPages(book).page(standings(book)[0])
    edit_item(book.database, 1, "ta1", points=4)
    press(page, "u", "1", "2", "3")
    assert marks(book) == [(2.5, "")]


def test_an_item_is_deleted_and_restored(book, marking):
    hand_in(book, 1)
    page = marking()
    press(page, "1", "2")
    for points, items in [("1", 1), ("3", 2)]:
        press(page, "e")
        row = page.locator("#rubric [data-id='1']")
        expect(row).to_contain_text("given to 1")
        row.get_by_role("checkbox").click()
        page.get_by_role("button", name="Save rubric").click()
        expect(page.locator("#points")).to_have_text(points)
        expect(page.locator(".item")).to_have_count(items)


def test_an_item_that_another_marker_deleted_is_not_given(book, marking):
    hand_in(book, 1)
    page = marking()
    delete_item(book.database, 1, "ta2")
    press(page, "1", "2")
    expect(page.locator("#conflict")).to_contain_text("The rubric has changed")
    assert marks(book) == [UNMARKED]


def test_arrows_only_look_through_the_comments_to_reuse(book, marking):
    for number, comment in enumerate(["Units?", "Units?", "Why?"]):
        mark(book, hand_in(book, number, f"Answer {number}"), 0, comment=comment)
    hand_in(book, 9, "Another")
    page = marking()
    reuse = page.get_by_label("Reuse a comment")
    reuse.focus()
    press(page, "ArrowDown", "w", "Escape")
    expect(page.locator("#comment")).to_have_value("")
    reuse.focus()
    press(page, "ArrowDown", "ArrowDown", "Enter")
    reuse.select_option("Units?")
    press(page, "1")
    assert marks(book)[-1] == (2, "Why? Units?")


def test_two_markers_differ_from_the_start_and_are_not_both_sent_to_the_last_answer(
    book, url, marking
):
    hand_in(book, 1, "mass")
    hand_in(book, 2, "grams")
    first, second = (marking("") for _ in range(2))
    names = [page.get_by_label("Marking as").input_value() for page in (first, second)]
    assert names[0] != names[1]
    mine = first.url
    press(first, "1", "Enter")
    expect(first.locator("#taken")).to_contain_text(names[1])
    assert first.url == mine != second.url


class TestManyTabs:
    @pytest.fixture
    def release(self):
        more = (replace(WHY, name=f"q{n}_what_the_boundary_plots_tell_us") for n in range(2, 16))
        return replace(
            RELEASE, name="hw02-k-nearest-neighbours", questions=(*RELEASE.questions, *more)
        )

    def test_nothing_is_cut_off(self, book, url, open_page):
        hand_in(book, 1, "word " * 300 + "x" * 300)
        page = open_page(url, path="/mark/why")
        controls = ":is(header, .tools, article, dialog) :is(a, button, select, input)"
        for width in (768, 1024, 1366):
            page.set_viewport_size({"width": width, "height": 768})
            press(page, "e")
            assert cut_off(page, controls) == []
            press(page, "Escape")
            for each in (*page.locator("nav a").all(), page.locator(".moves .primary")):
                expect(each).to_be_in_viewport(ratio=1)
