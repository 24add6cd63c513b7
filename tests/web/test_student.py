"""One student's page, and the pages that lead to it."""

import re

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from pengrade.classroom.gradebook.packing import Code
from pengrade.classroom.standing.totals import standings
from pengrade.records import CellError, Result, Submission
from tests.helpers.browser import hold_back_requests, press, words
from tests.helpers.gradebooks import TQDM, hand_in, handin, mark, notebook, result, rule
from tests.helpers.rostered_class import enrol, set_policy, store, student

pytestmark = pytest.mark.slow

HINT = "Ties go to the nearest neighbour."


@pytest.fixture
def page_of(book, url, open_page):
    def opened(number):
        page = open_page(url, path=f"/students/{student(book, number).member.id}")
        return page

    return opened


def fill_in(page, title, **fields):
    box = page.locator(".box", has=page.get_by_text(title, exact=True))
    box.locator("summary").click()
    for name, value in fields.items():
        box.locator(f"[name={name}]").fill(value)
    return box


def save(page, button):
    with page.expect_event("load"):
        button.click()


def test_an_override_starts_on_a_question_and_shows_its_change_before_it_is_saved(book, page_of):
    enrol(book, [1])
    store(book, "1001", vote=0)
    page = page_of(1)
    box = fill_in(page, "Override a score", reason="A fair reading")
    hold_back_requests(page)
    box.get_by_label("Score").fill("1.5")
    press(page, "Enter")
    page.evaluate("openGate()")
    expect(box.locator("output")).to_have_text("Vote: 0 → 1.5\nTotal: 2 → 3.5")
    assert student(book, 1).decisions == {}
    box.get_by_label("Score").fill("4")
    expect(box.locator("output")).to_contain_text("from 0 to 2")
    box.get_by_label("Score").fill("1")
    expect(box.locator("output")).to_contain_text("2 → 3")
    save(page, box.get_by_role("button", name="Save override"))
    expect(page.locator("#total")).to_have_text("3 / 7")
    assert student(book, 1).overrides["vote"].who == "ta1"
    save(page, page.get_by_role("button", name="Take back"))
    expect(page.locator("#total")).to_have_text("2 / 7")
    expect(page.locator("#history")).to_contain_text("vote set to 1: A fair reading")


def test_a_student_with_no_work_has_a_page_and_takes_a_decision(book, page_of):
    enrol(book, [1])
    page = page_of(1)
    expect(page.locator("#total")).to_have_text("No score")
    expect(fill_in(page, "Give an extension")).to_contain_text("There is no late policy")
    save(page, fill_in(page, "Give a zero").get_by_role("button"))
    expect(page.locator("#total")).to_have_text("0 / 7")
    save(page, fill_in(page, "Excuse this student", reason="Ill").get_by_role("button"))
    expect(page.locator("#total")).to_have_text("Excused")
    page.get_by_role("link", name="with hidden results").click()
    expect(page.locator("body")).to_contain_text("This homework does not count. Ill")


def test_a_late_students_page_preview_and_download_have_one_number(book, page_of, client):
    enrol(book, [1])
    set_policy(book)
    store(book, "1001", at="2027-01-23T12:00:00+00:00")
    page = page_of(1)
    expect(page.locator("#total")).to_have_text("0.5 / 7")
    expect(page.locator("#arithmetic")).to_contain_text("reaches the cap of 50%")
    box = fill_in(page, "Give an extension", days="2", until="2027-01-21", reason="A conference")
    expect(box.locator("output")).to_contain_text("0.5 → 2.6")
    save(page, box.get_by_role("button"))
    expect(page.locator("#total")).to_have_text("2.6 / 7")
    expect(page.locator("#arithmetic")).to_contain_text("An extension covers 6 days")
    for address in ("/students/1/feedback?published=1", "/students", "/"):
        assert "2.6" in words(client.get(address))
    page.get_by_role("link", name="Download").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download", exact=True).click()
    assert ",2.6,7,Extension until 2027-01-21: A conference" in download.value.path().read_text()


def test_any_attempt_can_be_viewed_and_picked_even_a_withdrawn_one(book, page_of):
    enrol(book, [1])
    first = store(book, "1001 old", "The first words.", vote=1)
    store(book, "1001 new", "The second words.", at="2027-01-15T13:00:00+00:00")
    book.withdraw([first])
    page = page_of(1)
    old = page.locator(".attempt", has_text="Withdrawn")
    old.get_by_role("link", name="View").click()
    expect(page.locator("article")).to_contain_text("The first words.")
    expect(page.locator("article")).to_contain_text("does not count")
    page.wait_for_load_state()
    expect(page.locator("#total")).to_have_text("4 / 7")
    save(page, old.get_by_role("button", name="Pick"))
    expect(page.locator("#total")).to_have_text("3 / 7")
    assert "1001 old" in (book.folder / "final_grades.csv").read_text()


def test_a_zero_is_for_the_team_or_for_one_student_alone(book, page_of):
    enrol(book, [1, 2], teams={1: "team3", 2: "team3"})
    store(book, "team3")
    page = page_of(1)
    box = fill_in(page, "Give a zero")
    box.get_by_role("button").click()
    press(page)
    assert [row.total for row in standings(book)] == [4, 4]
    expect(box).to_contain_text("All 2 see the reason: Student 001; Student 002")
    box.get_by_label("Student 001 alone").check()
    save(page, box.get_by_role("button"))
    expect(page.locator("#team")).to_have_text("With Student 002 (4 / 7)")
    assert [row.total for row in standings(book)] == [0, 4]
    fill_in(page, "Give a zero").get_by_label("The whole team").check()
    save(page, box.get_by_role("button"))
    assert [row.total for row in standings(book)] == [0, 0]
    expect(page.locator("#in-force")).to_contain_text("The whole team sees this reason.")
    expect(page.locator("#override [name=alone]:invalid")).to_have_count(2)


def test_a_match_leads_to_the_page_of_the_works_new_owner(book, url, open_page):
    enrol(book, [1, 2])
    entry = store(book, "by studnet 002")
    page = open_page(url, path=f"/attempts/{entry}")
    box = fill_in(page, "Match this file to a student")
    save(page, box.locator(".candidates .item").first)
    expect(page.locator("h1")).to_have_text("Student 002 4 / 7")
    save(page, page.get_by_role("button", name="Take back"))
    expect(page.locator("h1")).to_contain_text("by studnet 002.ipynb")


def test_code_own_files_and_explanations_are_a_click_away(book, client):
    code = Code(Submission((), files={"lib.py": b"def helper(): pass"}))
    entry = book.store(handin(1), "digest", result(vote=1), notebook(), code=code)
    page = client.get("/students/1?view=code")
    assert "Code answers" in words(page) and "lib.py" in words(page) and "helper" in words(page)
    assert f"/attempts/{entry}/explain?question=vote" in page.text


def test_a_decision_is_bounded_and_does_not_bury_anothers(visitor, book):
    hand_in(book, 1, vote=0, holds=(TQDM,))
    seen = {1: standings(book)[0].version}

    def override(name, points):
        ruling = {"kind": "override", "points": points, "reason": "Oral exam"}
        return visitor(name).post("/decisions", json={"seen": seen, "ruling": ruling}).text

    assert "from 0 to 7" in override("ta1", 65)
    override("ta1", 6.5)
    assert "ta1 decided" in override("ta2", 5)
    assert standings(book)[0].total == 6.5
    assert "Overridden in review" in (book.folder / "final_grades.csv").read_text()


def test_an_acceptance_of_earlier_work_is_history_and_no_longer_in_force(client, book):
    hand_in(book, 1, suspicions=("Patches numpy.",))
    rule(book, 1, "accept", concern="suspicious")
    assert words(client.get("/students/1")).count("Accepted (suspicious)") == 2
    hand_in(book, 1, "Another answer.", attempt=2)
    assert words(client.get("/students/1")).count("Accepted (suspicious)") == 1


def test_both_feedback_pages_can_be_previewed(client, book):
    hand_in(book, 1, vote=1)
    assert "Ties go" not in words(client.get("/students/1/feedback"))
    assert "Ties go" in words(client.get("/students/1/feedback?published=1"))


def test_search_finds_a_student_by_anything_and_tells_namesakes_apart(book, url, open_page):
    enrol(book, [1, 2, 3, 4], names={1: "José Sample", 2: "José Sample", 3: "Søren O’Sample"})
    store(book, "1004 draft")
    store(book, "1004 final", at="2027-01-15T13:00:00+00:00")
    page = open_page(url, path="/students")
    for search, logins in {
        "Jose": ["login001", "login002"],
        "sample, JOSÉ 1002": ["login002"],
        "soren osample": ["login003"],
        "mail001@example.edu": ["login001"],
        "LOGIN002": ["login002"],
        "draft.ipynb": ["login004"],
    }.items():
        page.get_by_label("Search").fill(search)
        save(page, page.get_by_role("button", name="Find"))
        expect(page.locator("td:first-child")).to_have_text([re.compile(each) for each in logins])


def test_the_list_is_paged_ordered_and_filtered(client, book):
    for number in range(1, 103):
        hand_in(book, number, vote=1 if number == 50 else 2)

    def listed(**query):
        return re.findall(r"Student (\d+)", words(client.get("/students", query_string=query)))

    assert listed(page=2) == ["101", "102"]
    assert listed(order="total")[0] == "050"
    assert listed(question="vote", hint=HINT) == ["050"]


def test_the_class_page_counts_students_and_marks_a_teams_answer_once(book, url, open_page):
    enrol(book, range(1, 10), teams={1: "team3", 2: "team3", 3: "team3"})
    store(book, "team3", "a", vote=1)
    mark(book, store(book, "1004", "b", vote=0, suspicions=("Patches numpy.",)), 0)
    stray = result("c", vote=1)
    errors = (CellError(1, 9, "NameError: name 'oops' is not defined"),)
    store(book, "1005", "c", outcome=replace(stray, full=replace(stray.full, errors=errors)))
    store(book, "1006", outcome=Result("ungradable", "It is a PDF."))
    rule(book, student(book, 7).member.id, "zero")
    rule(book, student(book, 8).member.id, "excuse")
    page = open_page(url)
    text = " ".join(page.locator("main").inner_text().split())
    for expected in (
        "5 of 9 students graded, in 4 submissions; 3 with no work; 1 excused",
        "3 median 2.8 mean",
        "Vote 0.8 / 2 0%",
        f"5 Vote {HINT}",
        "Why 2 to mark",
        "Could not be graded 1 Student 006 It is a PDF.",
        "Suspicious 1 Student 004 Patches numpy.",
        "Nothing handed in 1 Student 009",
    ):
        assert expected in text
    page.get_by_role("link", name=HINT).click()
    expect(page.locator("#filters")).to_contain_text("5 students")


def test_each_attempt_shows_what_is_known_of_its_time(client, book):
    enrol(book, [1])
    for answer, listed in {"a": "Friday, 15 January 2027, 9:05 AM", "b": "2", "c": ""}.items():
        entry = store(book, "1001", answer, at="")
        book.database.run("UPDATE submissions SET listed_arrival = ? WHERE id = ?", listed, entry)
    store(book, "1001", "d")
    text = words(client.get("/students/1"))
    assert "dates it Friday, 15 January 2027, 9:05 AM" in text and "its days late as 2" in text
    assert text.count("No time of hand-in") == text.count("Handed in 2027-01-15T12") == 1
