import html
import re
from urllib.parse import urljoin

import pytest
from playwright.sync_api import expect

from pengrade.classroom.copies import compare
from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.standing.totals import standing_of, standings
from tests.helpers.browser import cut_off, words
from tests.helpers.copied_class import HOMEWORK, HONEST, hand_in_all, honest, similar
from tests.helpers.written_classes import disguised, renamed, solution_cells

pytestmark = pytest.mark.slow

TRICK = "<script>alert(1)</script>"
COPY = {
    key: text + f"\n# {TRICK}" * key.endswith("-answer")
    for key, text in disguised(HONEST[1], renamed).items()
}


@pytest.fixture
def release(released):
    return released(HOMEWORK)


@pytest.fixture
def book(tmp_path, release):
    hand_in_all(tmp_path, release, honest(4) | {"copy": COPY})
    with Gradebook.open(tmp_path) as book:
        yield book


def first_pair(client):
    return re.search(r'href="(/similar/[^"]+)"', client.get("/similar").text)[1]


def version_of(client, address):
    return html.unescape(re.search('data-version="(.*?)"', client.get(address).text)[1])


def test_a_pair_is_kept_with_a_note_and_its_evidence_saved(book, url, open_page):
    before = [row.total for row in standings(book)]
    page = open_page(url)
    page.get_by_role("link", name="Similar").click()
    expect(page.locator("h1")).to_contain_text("1 flagged pair to look at")
    page.locator("#pairs a").first.click()
    expect(page.locator("mark").first).to_be_visible()
    assert cut_off(page, "main :is(a, button, pre)") == []
    page.get_by_label("Note").fill(TRICK)
    page.get_by_role("button", name="Keep").click()
    expect(page.locator(".verdict")).to_contain_text(re.compile("Kept by ta1.*<script>"))
    with page.expect_download() as download:
        page.get_by_role("link", name="Save the evidence").click()
    saved = download.value.path().read_text()
    assert "<mark>" in saved and "Kept" in saved and html.escape(TRICK) in saved
    assert not re.search("<script|<link|src=|href=", saved)
    assert not re.search("<mark>[^<]*(Standardise each|alert)", saved)
    page.goto(urljoin(url, "/similar?decided"))
    expect(page.locator("#pairs .count")).to_have_text(["kept"])
    assert [row.total for row in standings(book)] == before


def test_a_verdict_outlives_a_regrade_and_says_when_the_work_changes(book, client, release):
    address = first_pair(client)
    sent = {"kind": "dismiss", "note": "=Partners", "version": version_of(client, address)}
    assert client.post(address, json=sent).status_code == 200
    assert client.post(address, json=sent).status_code == 409
    book.database.run("UPDATE submissions SET release_digest = 'older'")
    assert hand_in_all(book.folder, release, {}).stored == 5
    assert "0 flagged pairs" in words(client.get("/similar"))
    assert [similar(book.folder)[0][key] for key in ("verdict", "note")] == [
        "dismissed",
        "'=Partners",
    ]

    hand_in_all(book.folder, release, {"copy": HONEST[1]})
    listing = words(client.get("/similar"))
    assert "1 flagged pair" in listing and "dismissed, but changed since" in listing
    hand_in_all(book.folder, release, {"copy": {}})
    assert "since the last verdict" in words(client.get(address))
    assert TRICK in words(client.get(f"{address}/evidence"))


def test_the_class_is_compared_again_only_when_its_work_changes(book, client, release, monkeypatch):
    calls, real = [], compare._compare
    monkeypatch.setattr(compare, "_compare", lambda *given: calls.append(1) or real(*given))
    first_pair(client)
    hand_in_all(book.folder, release, {})
    client.get(first_pair(client))
    assert len(calls) == 1
    hand_in_all(book.folder, release, {"third": COPY})
    assert "A group of 3" in words(client.get("/similar"))
    assert client.get("/similar/7-99").status_code == 404


def test_the_queue_leads_from_a_copy_of_the_solution_to_its_evidence(book, client, release):
    hand_in_all(book.folder, release, {"keyed": solution_cells(release)})
    item = client.get("/todo?concern=solution")
    assert "May come from the solution" in words(item)
    address = re.search('href="([^"]+)">See it beside', item.text)[1]
    assert "keyed.ipynb and The solution" in words(client.get(address))


def test_handing_in_again_does_not_hide_the_solution_and_a_dismissal_settles_it(
    book, client, release
):
    def listed():
        rows = [row for row in standings(book) if row.from_master]
        assert rows == [row for row in rows if standing_of(book, row.member.id).from_master]
        return [row.from_master for row in rows]

    def decide(kind):
        client.post(address, json={"kind": kind, "version": version_of(client, address)})

    hand_in_all(book.folder, release, {"keyed": solution_cells(release)})
    hand_in_all(book.folder, release, {"keyed": HONEST[9]})
    [reason] = listed()
    assert reason.startswith("Attempt 1 (keyed.ipynb), which does not count:")
    item = client.get("/todo?concern=solution")
    address = re.search('href="([^"]+)">See it beside', item.text)[1]
    said = words(client.get(address))
    assert "Attempt 1" in said and "The same code for" in said and "whatever the score" in said
    [row] = [row for row in similar(book.folder) if row["reasons"].startswith("Attempt 1")]
    assert row["flagged"] == "true" and float(row["score"]) < 7
    decide("dismiss")
    assert listed() == []
    decide("undo")
    assert listed() == [reason]
    decide("dismiss")
    hand_in_all(book.folder, release, {"keyed": disguised(solution_cells(release), renamed)})
    assert len(listed()) == 1


def test_the_pages_can_be_read_on_a_phone(book, url, open_page):
    page = open_page(url)
    page.goto(urljoin(url, "/similar"))
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.locator("#pairs td:last-child").first.bounding_box()["width"] > 250
    page.locator("#pairs a").first.click()
    assert page.locator(".sides pre").first.bounding_box()["width"] > 250
    assert cut_off(page, "main :is(a, button, pre)") == []
