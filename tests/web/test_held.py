"""Settling held work, in real Chromium."""

import pytest
from playwright.sync_api import expect

from pengrade.classroom.standing.totals import standings
from tests.helpers.batches import read_rows
from tests.helpers.browser import press
from tests.helpers.commands import served
from tests.helpers.gradebooks import PROSE, SEVERAL, TQDM, hand_in, settle


@pytest.fixture
def held_page(book, open_page):
    with served(book.folder) as url:

        def opened():
            page = open_page(url)
            page.locator("nav").get_by_role("link", name="Held").click()
            page.wait_for_url("**hold=*")
            return page

        yield opened


def states(book):
    return [row.holds[0].settled_by for row in standings(book) if row.holds]


def sheet(book):
    rows = read_rows(book.folder / "final_grades.csv")[1:]
    return [(row["vote"], row["grading_status"]) for row in rows]


def test_keys_settle_one_hold_or_a_whole_cause_and_take_it_back(book, held_page):
    for number, hold in enumerate([SEVERAL, TQDM, TQDM, TQDM]):
        hand_in(book, number, vote=0.5, holds=(hold,))
    page = held_page()
    expect(page.locator(".queue h3")).to_have_text(["3 need tqdm", f"1 {SEVERAL.reason}"])
    for words in (TQDM.reason, TQDM.remedy, TQDM.detail, "vote", "Ties go to"):
        expect(page.locator("#hold")).to_contain_text(words)
    # Caps Lock gives a capital with no Shift.
    press(page, "A", "Enter", "f", "u")
    assert states(book) == ["", "accept", "", ""]
    press(page, "Shift+F")
    assert states(book) == ["", "accept", "award", "award"]
    expect(page.locator("#status")).to_contain_text("ta1 awarded full points")
    assert sheet(book) == [
        ("0.5", f"Held: {SEVERAL.reason}"),
        ("0.5", "Completed"),
        *[("2.0", "Completed")] * 2,
    ]
    press(page, "Shift+U", "Shift+A", "Enter")
    page.get_by_role("button", name="Award these").click()
    expect(page.locator("#left")).to_have_text("All settled")
    assert states(book) == ["award", "accept", "accept", "accept"]


def test_a_whole_cause_is_only_what_the_page_showed(book, held_page):
    _, second = (hand_in(book, number, vote=0, holds=(TQDM,)) for number in (1, 2))
    page = held_page()
    settle(book, second, "accept", who="ta2")
    press(page, "Shift+F")
    expect(page.locator("#problem")).to_contain_text("not saved. ta2 decided on Student 002")
    assert states(book) == ["", "accept"]
    hand_in(book, 3, vote=0, holds=(TQDM,))
    press(page, "Shift+F")
    assert states(book) == ["award", "accept", ""]


def test_the_marker_reads_unclaimed_prose_and_the_mark_settles_it(book, held_page):
    hand_in(book, 1, "Typed at the very end.", state="unlocated", holds=(PROSE,))
    hand_in(book, 2)
    page = held_page()
    page.locator("#hold").get_by_role("link", name="Mark why").click()
    expect(page.locator("#answer .prose")).to_have_text("Typed at the very end.")
    snippets = ["Mass dominates.", "(Not found) Typed at the very end."]
    expect(page.locator(".snippet")).to_have_text(snippets)
    page.wait_for_load_state()
    press(page, "f")
    assert (states(book), sheet(book)[0]) == (["marks"], ("2.0", "Completed"))
    press(page, "u")
    assert sheet(book)[0] == ("2.0", f"Held: {PROSE.reason}")


def test_the_other_pages_point_to_a_hold_until_an_override_settles_it(book, client):
    assert "Nothing is held" in client.get("/held").text
    entry = hand_in(book, 1, vote=0.5, holds=(TQDM,))
    for address in ("/", "/students?show=held", f"/students/{entry}"):
        assert "needs tqdm" in client.get(address).text
    override = {"question": "vote", "points": 1, "reason": "Ran it", "seen": 0}
    client.post(f"/students/{entry}/override", json=override)
    assert "needs tqdm" not in client.get("/").text
    assert "Settled by an override" in client.get("/held").text
    assert sheet(book) == [("0.5", "Overridden in review")]
