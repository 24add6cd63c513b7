"""Emptying "Needs a person", in real Chromium."""

import re
from itertools import product
from urllib.parse import urljoin

import pytest
from playwright.sync_api import expect

from pengrade.classroom.standing.concerns import CONCERNS, to_do
from pengrade.classroom.standing.totals import standings
from pengrade.records import Hold
from pengrade.web.app import create_app
from tests.helpers.batches import read_rows
from tests.helpers.browser import cut_off, hold_back_requests, press, words
from tests.helpers.gradebooks import PROSE, SEVERAL, TQDM, hand_in, override, rule, settle
from tests.helpers.rostered_class import class_with_every_concern, enrol, set_policy, store, student

pytestmark = pytest.mark.slow


@pytest.fixture
def queue(url, open_page):
    def opened(path="/todo"):
        page = open_page(url, path=path)
        page.wait_for_url("**student=*")
        return page

    return opened


def step(page, *keys):
    """Press each key once the page has caught up with the last, as someone who reads it does."""
    for key in keys:
        press(page, key)


def states(book):
    return [each.settled_by for row in standings(book) for each in row.holds]


def sheet(book):
    rows = read_rows(book.folder / "final_grades.csv")[1:]
    return [(row["vote"], row["grading_status"]) for row in rows]


def waiting(book):
    return {key: len(rows) for key, rows in to_do(standings(book), has_roster=True).items()}


def search_for(page, text):
    page.keyboard.type(text)
    expect(page.locator(".candidates")).to_have_attribute("data-for", text)


def test_every_concern_is_settled_by_keyboard_and_reaches_the_download(book, queue):
    class_with_every_concern(book)
    assert waiting(book).keys() == CONCERNS.keys()
    page = queue()

    def at(title, *keys):
        expect(page.locator("#evidence")).to_contain_text(title)
        step(page, *keys)

    at("a visitor", "a", "Enter")
    at("studnet 002", "m", "Enter", "Enter")
    at("Student 001", "z", "Enter")
    at("Student 003", "r", *"Ill, as a note says", "Enter", "x", "Enter")
    at("Student 004", "a", "r", *"Has left", "Enter", "Enter")
    at("Which attempt counts?", "1", "Enter")
    at("The worker died.", "o", "6", "Tab", *"Ran it by hand")
    expect(page.get_by_label("What would change")).to_have_text("Total: no score → 6")
    step(page, "Enter", "Enter")
    at("It is a PDF.", "z", "Enter")
    at("earlier release", "a", "Enter")
    at("needs tqdm", "f", "Enter")
    at("Changed since marked", "a", "Enter")
    at("Written answer not found", "a", "Enter")
    at("Time of hand-in unknown", "2", "Enter")
    at("Nothing answered", "a", "Enter")
    at("Patches numpy.", "a", "Enter")
    at("the master's markers", "a", "Enter")
    at("A path was mended.", "Shift+A")
    expect(page.locator("#left")).to_have_text("All settled")
    assert waiting(book) == {}

    page.get_by_role("link", name="Download the grades").press("Enter")
    page.wait_for_url("**/download")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download", exact=True).press("Enter")
    rows = read_rows(download.value.path())
    found = {row["name"][-3:] or row["file"]: (row["total"], row["status"]) for row in rows}
    repaired = ("4", "Accepted (repaired): The repair is fair")
    assert found == {
        "a visitor.ipynb": (
            "4",
            "Accepted (not on the roster): Not a student of this class; "
            "matches nobody on the roster",
        ),
        "001": ("0", "Zero: No work had come in when this zero was given."),
        "002": ("4", "File matched to this student"),
        "003": ("", "Excused: Ill, as a note says"),
        "004": ("", "Missing; Accepted (nothing handed in): Has left"),
        "005": ("3", "Attempt picked: Compared the attempts"),
        "006": ("6", "Total set to 6: Ran it by hand"),
        "007": ("0", "Zero: No file could be graded when this zero was given."),
        "008": (
            "3",
            "Accepted (graded with an earlier release or pengrade): The earlier score stands",
        ),
        "009": ("4", "Hold awarded (needs tqdm): Not the student's doing"),
        "010": ("6", "Accepted (changed since marked): They still apply"),
        "011": ("4", "Accepted (written answer not found): Looked, and found no answer"),
        "012": ("2.6", "Counted as 2 days late: Checked when it came in"),
        "013": ("0", "Accepted (nothing answered): Looked, and nothing is answered"),
        "014": (
            "4",
            "Accepted (suspicious): Looked, and it is fine; "
            "Accepted (may come from the solution): Looked, and it is their own work",
        ),
        **dict.fromkeys(["015", "016", "017"], repaired),
        "018": ("4", "Completed"),
    }

    # Every decided item is still in the queue, where one key takes its decision back.
    page.goto(urljoin(page.url, "/todo"))
    page.wait_for_url("**student=*")
    for _ in range(19):
        step(page, "k", "u")
    assert [row.decisions for row in standings(book) if row.decisions] == []
    assert waiting(book).keys() == CONCERNS.keys()


def test_nothing_is_cut_off_in_a_narrow_window(book, url, open_page):
    class_with_every_concern(book)
    store(book, "a_very_long_name_" * 9, suspicions=("long_" * 60,))
    page, number = open_page(url), student(book, 5).member.id
    paths = [f"/todo?concern={key}" for key in ("unmatched", "attempts", "held", "late")]
    for path in ["/", "/students", f"/students/{number}", "/download", *paths]:
        page.goto(urljoin(url, path))
        for is_open, width in product((False, True), (768, 1024, 1366)):
            page.set_viewport_size({"width": width, "height": 700})
            page.locator(".box").evaluate_all("(all, on) => all.map((e) => e.open = on)", is_open)
            parts = "nav a, main :is(a:not(.line), button, input, select, h1, h2, h3, td, kbd)"
            assert cut_off(page, parts) == [], (path, width)
            if path in paths:
                expect(page.locator(".moves .end")).to_be_in_viewport(ratio=1)


def test_keys_settle_one_hold_or_a_whole_cause_and_take_it_back(book, queue):
    for number, hold in enumerate([SEVERAL, TQDM, TQDM, TQDM]):
        hand_in(book, number, vote=0.5, holds=(hold,))
    page = queue("/held")
    expect(page.locator(".queue h3")).to_have_text(["3 need tqdm", f"1 {SEVERAL.reason}"])
    for text in (TQDM.reason, TQDM.remedy, TQDM.detail, "Vote", "Ties go to"):
        expect(page.locator("#evidence")).to_contain_text(text)
    # Caps Lock gives a capital with no Shift.
    press(page, "A", "Enter")
    press(page, "f", "u")
    assert states(book) == ["", "accept", "", ""]
    press(page, "Shift+F")
    assert states(book) == ["", "accept", "award", "award"]
    expect(page.locator("#status")).to_contain_text("Hold awarded")
    assert sheet(book) == [
        ("0.5", f"Held: {SEVERAL.reason}"),
        ("0.5", "Completed"),
        *[("2.0", "Completed")] * 2,
    ]
    press(page, "Shift+U", "Shift+A", "Enter")
    page.get_by_role("button", name="Award these").click()
    expect(page.locator("#left")).to_have_text("All settled")
    assert states(book) == ["award", "accept", "accept", "accept"]


def test_two_holds_with_one_cause_are_decided_apart(book, queue):
    other = Hold(SEVERAL.kind, SEVERAL.reason, SEVERAL.remedy, ("distance",))
    hand_in(book, 1, vote=0, holds=(SEVERAL, other))
    page = queue()
    press(page, "a")
    assert states(book) == ["accept", ""]
    press(page, "Shift+F")
    assert states(book) == ["accept", "award"]


@pytest.mark.parametrize("key", ["f", "Shift+F"])
@pytest.mark.parametrize("change", ["another TA", "resubmission"])
def test_a_key_does_not_act_on_what_changed_unseen(book, queue, key, change):
    first, _ = (hand_in(book, number, vote=0, holds=(TQDM,)) for number in (1, 2))
    page = queue()
    if change == "another TA":
        settle(book, first, "accept", who="ta2")
    else:
        hand_in(book, 1, "Another answer.", attempt=2, vote=1, holds=(TQDM,))
    before = states(book)
    step(page, key, key, "Enter", key)
    expect(page.locator("#problem")).to_contain_text("not saved")
    assert states(book) == before
    step(page, "Escape", key)
    assert "award" in states(book)


def test_a_group_is_only_what_the_page_counted(book, queue):
    hand_in(book, 1, vote=0, holds=(TQDM,))
    page = queue()
    hand_in(book, 2, vote=0, holds=(TQDM,))
    hold_back_requests(page)
    # The page that follows the first decision has the newcomer.
    for key in ("a", "Shift+F"):
        page.keyboard.press(key)
    page.evaluate("openGate()")
    press(page)
    assert states(book) == ["accept", ""]


@pytest.mark.parametrize("ahead", [["a"], ["r", *"fax"], ["o", "1", *"az"]])
def test_keys_typed_before_an_item_shows_do_not_decide_it(book, queue, ahead):
    for number in (1, 2):
        hand_in(book, number, vote=0, holds=(TQDM,))
    page = queue()
    hold_back_requests(page)
    for key in ["f", "Enter", *ahead]:
        page.keyboard.press(key)
    page.evaluate("openGate()")
    press(page)
    expect(page.locator("#problem")).to_contain_text("before this item was on the screen")
    step(page, *ahead[1:])
    assert [len(row.decisions) for row in standings(book)] == [1, 0]


def test_a_key_that_is_held_down_decides_once(book, queue):
    for number in (1, 2):
        hand_in(book, number, vote=0, holds=(TQDM,))
    page = queue()
    page.keyboard.down("f")
    step(page, "j")
    page.keyboard.down("f")
    press(page)
    assert states(book) == ["award", ""]


def test_after_a_failed_save_typing_goes_on_in_its_box_and_keys_wait(book, queue):
    hand_in(book, 1, vote=0, holds=(TQDM,))
    page = queue()
    page.context.set_offline(True)
    hold_back_requests(page)
    page.keyboard.type("arof")
    page.evaluate("openGate()")
    expect(page.locator("#problem")).to_contain_text("not saved")
    page.context.set_offline(False)
    step(page, *" fax", "Enter", "f")
    expect(page.get_by_label("Reason for the decision")).to_have_value("of fax")
    assert states(book) == [""]
    step(page, "Escape", "a", "a")
    assert [each.reason for each in standings(book)[0].decisions.values()] == ["of fax"]


def test_a_file_is_matched_to_a_team_which_then_comes_once(book, queue):
    enrol(book, range(1, 13))
    store(book, "our work", suspicions=("Patches numpy.",))
    page = queue()
    press(page, "m")
    search_for(page, "login011")
    press(page, "Shift+Enter")
    search_for(page, "mail012@")
    press(page, "Enter")
    expect(page.locator("#evidence")).to_contain_text("With Student 012")
    expect(page.locator(".tools")).not_to_contain_text(re.compile("roster[.]|off the roster"))
    assert waiting(book) == {"missing": 10, "suspicious": 2}
    assert len(list((book.folder / "feedback").iterdir())) == 1
    step(page, "Enter", "x", "Shift+Z")
    assert [student(book, number).total for number in (1, 2, 10)] == [None, 0, 0]
    step(page, "Shift+U")
    assert student(book, 1).excused and waiting(book)["missing"] == 9
    step(page, "Shift+A", "Enter", "x")
    expect(page.locator("#left")).to_have_text("All settled")
    assert [student(book, number).excused for number in (11, 12)] == [True, True]
    # Accepting would leave the excusal in force, unseen.
    step(page, "a")
    expect(page.locator("#problem")).to_contain_text("Take back")
    step(page, "u", "z")
    assert [student(book, number).total for number in (11, 12)] == [0, 0]


def test_a_team_is_one_choice_and_a_typed_reason_outlasts_a_restart(book, app, url, queue):
    enrol(book, range(1, 5), teams={1: "Team E", 2: "Team E", 3: "Team D", 4: "Team D"})
    store(book, "sent by email")
    page = queue()
    step(page, "r", *"Emailed", "Enter", "m")
    search_for(page, "team d")
    app.wsgi_app = create_app(book.folder, "a-new-token").wsgi_app
    step(page, "Enter")
    expect(page.locator("#problem")).to_contain_text("restarted")
    page.request.get(urljoin(url, "/?token=a-new-token"))
    step(page, "Enter")
    expect(page.locator("#status")).to_contain_text("Emailed")
    assert [student(book, number).total for number in range(1, 5)] == [None, None, 4, 4]


def test_the_student_and_the_attempt_that_counts_stay_in_sight(book, queue):
    enrol(book, [1])
    book.runs.begin("one download", {})
    for number in range(7):
        store(book, f"1001 a long name for attempt {number}")
    book.runs.finish()
    page = queue()
    page.set_viewport_size({"width": 768, "height": 700})
    page.reload()
    expect(page.locator(".candidate [aria-pressed=true]")).to_be_in_viewport(ratio=0.95)
    press(page, "o")
    expect(page.locator("#evidence h2")).to_be_in_viewport(ratio=0.95)


def test_a_missing_student_is_given_their_file_and_another_goes_to_somebody_new(book, queue):
    enrol(book, [1], names={1: "Sámple Stüdent"})
    store(book, "anonymous")
    store(book, "sample's homework", vote=1)
    page = queue("/todo?concern=missing")
    step(page, "m", "Enter")
    assert student(book, 1).total == 3
    step(page, "Enter", "m", "ArrowDown", "Enter")
    expect(page.locator("#status")).to_contain_text("somebody new")
    assert waiting(book) == {}


def test_work_that_comes_after_a_zero_waits_and_one_key_lifts_the_zero(book, queue):
    enrol(book, [1, 2])
    page = queue()
    step(page, "z", "Enter")
    store(book, "1001")
    store(book, "1002", vote=1)
    step(page, "z", "Escape", "z")
    assert [row.total for row in standings(book)] == [0, 3]
    step(page, "Enter")
    expect(page.locator("#evidence")).to_contain_text("Changed since marked")
    step(page, "u")
    assert [row.total for row in standings(book)] == [4, 3]


def test_the_marker_reads_unclaimed_prose_and_the_mark_settles_it(book, queue):
    hand_in(book, 1, "Typed at the very end.", state="unlocated", holds=(PROSE,))
    hand_in(book, 2)
    page = queue("/held")
    page.locator("#evidence").get_by_role("link", name="Mark why").click()
    expect(page.locator("#answer")).to_contain_text("Typed at the very end.")
    page.wait_for_load_state()
    press(page, "f")
    assert (states(book), sheet(book)[0]) == (["marks"], ("2.0", "Completed"))
    press(page, "u")
    assert sheet(book)[0] == ("2.0", f"Held: {PROSE.reason}")


def test_the_other_pages_point_to_an_item_until_an_override_settles_it(book, client):
    assert "Nothing is held" in client.get("/held").text
    entry = hand_in(book, 1, vote=0.5, holds=(TQDM,), suspicions=("Patches numpy.",))
    for address in ("/", "/students?show=held", "/students/1"):
        assert "needs tqdm" in client.get(address).text
    override(book, entry, 1, "Ran it", question="vote")
    assert "Needs a person Nothing does." in words(client.get("/"))
    for address in ("/held", "/todo?concern=suspicious"):
        assert "All settled" in words(client.get(address))
        assert "vote set to 1: Ran it ta1" in words(client.get(address))


def test_a_zero_for_work_with_no_time_stays_in_the_queue(book, client):
    set_policy(book)
    store(book, "undated", at="")
    rule(book, 1, "zero")
    assert "Time of hand-in unknown done" in words(client.get("/todo"))


@pytest.mark.parametrize("policy", ["percent_per_day = 'ten'", "percent_per_day = 10"])
def test_a_broken_late_policy_is_shown_once(book, client, policy):
    set_policy(book, policy)
    for name in "abc":
        store(book, name)
    for address in ("/", "/students", "/students/1", "/todo", "/download"):
        text = words(client.get(address))
        assert text.count("late.toml") == 1, address
    assert "no student needs a person" in words(client.get("/todo"))


def test_a_long_queue_lists_only_what_is_near(book, client):
    enrol(book, range(1, 301))
    page = client.get("/todo?concern=missing&student=150").text
    assert "300 of 300 left" in page and "Student 160" in page
    assert "Student 161" not in page
