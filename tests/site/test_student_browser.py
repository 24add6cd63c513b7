"""A student in real Chromium, on a phone's screen, with the site under a prefix."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from werkzeug.exceptions import NotFound
from werkzeug.middleware.dispatcher import DispatcherMiddleware

from pengrade.classroom.site import receipts, regrade_requests
from pengrade.classroom.site.publishing import publish
from pengrade.records import Result
from pengrade.web.site.app import create_site
from tests.helpers.browser import in_a_thread
from tests.helpers.gradebooks import notebook, result
from tests.helpers.terms import LATE

pytestmark = pytest.mark.slow

DROP = """names => {
  const dataTransfer = new DataTransfer();
  for (const name of names) dataTransfer.items.add(new File(["{}"], name));
  document.querySelector("h1").dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
}"""
PICKED = {"name": f"{'long' * 20}.ipynb", "mimeType": "text/plain", "buffer": notebook()}


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


def serving(site, port=0):
    app = DispatcherMiddleware(NotFound(), {"/course": create_site(site.folder, site.store)})
    return in_a_thread(app, port, threaded=False)


@pytest.fixture
def visit(site, browser):
    """Opens hw1. A script's error, or anything that the page's policy refuses, fails the test."""
    site.edit("due = 2020-01-08", "due = 2099-01-08")
    pages, errors = [], []

    def as_student(port, **options):
        page = browser.new_page(viewport={"width": 360, "height": 740}, **options)
        pages.append(page)
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda each: "Policy" in each.text and errors.append(each.text))
        page.goto(f"http://127.0.0.1:{port}/course/sign-in/{site.token('s1')}")
        page.get_by_role("link", name="hw1").click()
        page.wait_for_url("**/hw1")
        return page

    yield as_student
    for page in pages:
        page.close()
    assert errors == []


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_feedback_comes_without_a_reload_and_through_a_restart(site, visit):
    with serving(site) as port:
        page = visit(port)
        page.evaluate(DROP, ["a.py", "a.py"])
        expect(page.get_by_role("alert")).to_contain_text("Each file needs a name of its own")
        page.evaluate("window.isSamePage = true")
        page.evaluate(DROP, ["mine.ipynb"])
        expect(page.get_by_role("region", name="Attempt 1")).to_be_focused()
        expect(page.get_by_role("status")).to_contain_text("Your file is saved")
    expect(page.get_by_text("This page keeps trying")).to_be_visible()
    page.evaluate(DROP, ["lost.ipynb"])
    expect(page.get_by_role("alert")).to_contain_text("you have no receipt")
    page.get_by_label("Your notebook").set_input_files(PICKED)
    page.get_by_role("button", name="Hand in", exact=True).focus()
    site.grade_queue()
    with serving(site, port):
        expect(page.get_by_role("status")).to_contain_text("2 of 2 public tests passed")
        page.keyboard.press("Enter")
        expect(page.get_by_role("link", name=PICKED["name"])).to_be_visible()
        site.grade_queue(Result("ungradable", "It is a PDF."))
        expect(page.get_by_role("status")).to_contain_text("Attempt 1 still counts")
        assert page.evaluate("window.isSamePage")
        assert fits(page)


def test_a_drop_on_a_page_from_before_the_deadline_stops_to_ask(site, visit):
    site.edit("[staff]", f"{LATE}max_percent = 30\n[staff]")
    site.hand_in(1, 1)
    with serving(site) as port:
        page = visit(port)
        site.edit("due = 2099-01-08", "due = 2020-01-08")
        page.evaluate(DROP, ["late.ipynb"])
        expect(page.get_by_role("alert")).to_contain_text("has not been handed in")
        expect(page.get_by_text("would cost 30% of the points possible")).to_be_visible()
        assert receipts.queued(site.store) == []
        page.get_by_label("Hand in late, and replace attempt 1").check()
        page.get_by_role("button", name="Hand in", exact=True).click()
        expect(page.get_by_role("link", name="late.ipynb")).to_be_visible()


def test_everything_works_with_no_script(site, visit):
    site.edit("[staff]", '[site]\nfeedback = "hints"\n[staff]')
    with serving(site) as port:
        page = visit(port, java_script_enabled=False)
        page.get_by_label("Your notebook").set_input_files(PICKED)
        page.get_by_role("button", name="Hand in", exact=True).click()
        expect(page.get_by_text("Being graded")).to_be_visible()
        site.grade_queue(result(vote=1.0))
        page.get_by_role("link", name="Look for the feedback").click()
        page.get_by_role("button", name="Show hints").click()
        expect(page.get_by_role("region", name="Hints")).to_be_focused()
        publish(site.store, "hw1", "results", "lead")
        page.reload()
        page.get_by_label("Question", exact=True).select_option("vote")
        page.get_by_label("What was marked wrongly").fill("Ties were\nnot defined.")
        page.get_by_role("button", name="Ask for a regrade").click()
        expect(page.get_by_text("have not answered yet")).to_be_visible()
        assert regrade_requests.requests(site.store, "hw1")[0].reason == "Ties were\nnot defined."
        assert fits(page)
