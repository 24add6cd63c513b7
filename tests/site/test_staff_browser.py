"""The staff in real Chromium, and one homework from its hand-in to a regrade."""

import base64
import io
import json
import shutil
import zipfile
from contextlib import closing

import pytest
from playwright.sync_api import expect, sync_playwright
from werkzeug.exceptions import NotFound
from werkzeug.middleware.dispatcher import DispatcherMiddleware

from pengrade.classroom.site import links, regrade_requests
from pengrade.classroom.site.accounts import accounts
from pengrade.classroom.site.publishing import publication
from pengrade.classroom.site.store import open_store
from pengrade.classroom.standing.course_file import read_course
from tests.helpers.browser import cut_off, in_a_thread, press
from tests.helpers.classes import master_of, mistakes_of, notebook_with
from tests.helpers.gradebooks import TQDM, notebook, result
from tests.helpers.live_site import make_course, serving

pytestmark = pytest.mark.slow

FIGURE = {
    "output_type": "display_data",
    "data": {"application/vnd.plotly.v1+json": {"data": [{"type": "bar", "y": [1, 2]}]}},
}
DROP = """([name, content]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([Uint8Array.from(atob(content), (c) => c.charCodeAt())], name));
  document.querySelector("h1").dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
}"""


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser):
    errors = []
    with browser.new_context() as context:
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        yield page
    assert errors == []


@pytest.fixture
def root(site):
    app = DispatcherMiddleware(NotFound(), {"/course": site.app})
    with in_a_thread(app) as port:
        yield f"http://127.0.0.1:{port}/course"


def test_marking_outlasts_a_lapsed_sign_in_and_keeps_its_marker(site, root, page):
    def sign_in_elsewhere(who):
        page.context.clear_cookies()
        with page.context.new_page() as tab:
            tab.goto(f"{root}/sign-in/{site.token(who)}")

    site.send("s1", content=notebook(outputs=[FIGURE]))
    site.grade_queue(result(vote=1, holds=(TQDM,)))
    sign_in_elsewhere("ta1")
    page.goto(f"{root}/staff/hw1/mark/why")
    expect(page.get_by_alt_text("The student's figure")).to_be_visible()
    page.context.clear_cookies()
    page.get_by_label("Comment", exact=True).fill("Say which unit.")
    press(page, "Escape", "1")
    expect(page.locator("#problem")).to_contain_text("no longer signed in")
    sign_in_elsewhere("lead")
    press(page, "Enter")
    expect(page.locator("#problem")).to_contain_text("Somebody else")
    sign_in_elsewhere("ta1")
    press(page, "Enter")
    expect(page.locator("#left")).to_have_text("All marked")
    [answer] = site.standing(1, 1).written
    assert (answer.points, answer.mark.comment) == (2, "Say which unit.")
    assert answer.mark.who == "TA 1 (ta1)"
    page.goto(f"{root}/staff/hw1/held")
    press(page, "Shift+F")
    assert site.standing(1, 1).total == 6


def test_on_a_phone_from_an_extension_to_an_answered_request(site, root, page):
    def go(name):
        page.get_by_role("link", name=name).first.click()
        page.wait_for_load_state()
        assert cut_off(page, ":is(a, button, input, select, td, p):not(.line)") == []

    site.send("s1")
    site.grade_queue(result(vote=1))
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(f"{root}/sign-in/{site.token('lead')}")
    go("hw1")
    go("Extensions")
    page.get_by_label("Student").first.select_option(label="Student 002 (s2)")
    page.get_by_label("Or a new deadline").fill("2099-01-01")
    page.get_by_role("button", name="Give the extension").click()
    expect(page.locator("#given")).to_contain_text("running")
    go("Publish")
    page.get_by_label("I have read the warnings").check()
    page.get_by_role("button", name="Publish").click()
    expect(page.locator("#state")).to_have_text("Published")
    assert publication(site.store, "hw1").level == "results"

    regrade_requests.ask(site.store, "hw1", "student:s1", "vote", "Ties.", site.standing(1, 1))
    go("Regrade requests")
    go("Student 001")
    page.get_by_label("Your answer").fill("You are right.")
    page.get_by_text("Override a score").click()
    page.get_by_label("Score", exact=True).fill("2")
    page.get_by_label("Reason").fill("Either tie is fine")
    expect(page.locator("output")).to_contain_text("1 → 2")
    page.get_by_role("button", name="Save override").click()
    expect(page.locator("#outcome")).to_contain_text("went from 1 to 2")
    page.get_by_role("button", name="Send the answer").click()
    expect(page.locator("#answered")).to_contain_text("You are right.")
    expect(page.locator("#open-requests")).to_have_count(0)


def test_a_dropped_download_is_graded_and_explained(page, tmp_path, release_folder, released):
    master, course = master_of("light", tmp_path / "master"), tmp_path / "course"
    *_, third = make_course(course, release_folder(master), "light")
    with closing(open_store(course)) as store:
        token = links.issue(store, accounts(read_course(course))["staff:instructor"])
    download = io.BytesIO()
    with zipfile.ZipFile(download, "w") as archive:
        for who in ("s1", "s2"):
            work = notebook_with(release_folder(master), released(master), {}, who)
            archive.writestr(f"{who}.ipynb", json.dumps(work))
    with serving(course, "--jobs=1") as server:
        root = f"http://127.0.0.1:{server.port}"
        server.outcome(token, server.hand_in(third, "light", json.dumps(work)))
        page.goto(f"{root}/sign-in/{token}")
        page.goto(f"{root}/staff/light/grading")
        page.evaluate(DROP, ["all.zip", base64.b64encode(download.getvalue()).decode()])
        page.get_by_role("button", name="Grade the download").click()
        expect(page.locator("#finished")).to_contain_text("graded 3 of 3 submissions")
        page.goto(f"{root}/staff/light/attempts/1/explain")
        expect(page.locator("#explanation")).to_contain_text("24 of 24 autograded points")


def test_a_homework_from_a_hint_to_an_answered_request(page, tmp_path, release_folder, released):
    name, course = "hw02-knn", tmp_path / "course"
    folder, release = release_folder(name), released(name)
    settings = 'feedback = "hints"\n[staff]\nta1 = "ta"\nlead = "instructor"\n'
    [student] = make_course(course, folder, name, students=1, settings=settings)
    with closing(open_store(course)) as store:
        people = accounts(read_course(course))
        ta, lead = (links.issue(store, people[f"staff:{who}"]) for who in ("ta1", "lead"))
    mistakes = mistakes_of(master_of(name, None))
    [tie] = (each for each in mistakes if each["name"] == "Counter keeps the first label seen")

    def visit(token, path):
        page.context.clear_cookies()
        page.goto(f"http://127.0.0.1:{server.port}/sign-in/{token}")
        page.goto(f"http://127.0.0.1:{server.port}{path}")

    def hand_in(number, answers):
        work = json.dumps(notebook_with(folder, release, answers, "The nearest point is itself."))
        page.evaluate(DROP, [f"{name}.ipynb", base64.b64encode(work.encode()).decode()])
        page.get_by_role("button", name=f"Show hints for attempt {number}").click()

    with serving(course, "--jobs=1") as server:
        visit(student, f"/homeworks/{name}")
        hand_in(1, {tie["question"]: tie["code"]})
        expect(page.locator("#hints")).to_contain_text(tie["hint"])
        hand_in(2, {})
        expect(page.locator("#hints")).to_contain_text("no hint for this attempt")

        first, *others = release.written
        for question, key in [(first, "0"), *((each, "f") for each in others)]:
            visit(ta, f"/staff/{name}/mark/{question.name}")
            press(page, key, "Enter")
            expect(page.locator("#left")).to_have_text("All marked")

        visit(lead, f"/staff/{name}/publish")
        page.get_by_label("I have read the warnings").check()
        page.get_by_role("button", name="Publish").click()
        expect(page.locator("#state")).to_have_text("Published")

        visit(student, f"/homeworks/{name}")
        expect(page.locator(".feedback")).to_contain_text(f"{100 - first.manual_points:g} / 100")
        page.get_by_label("Question", exact=True).select_option(first.name)
        page.get_by_label("What was marked wrongly").fill("I gave the reason.")
        page.get_by_role("button", name="Ask for a regrade").click()
        expect(page.locator("#regrades")).to_contain_text("have not answered yet")

        visit(ta, f"/staff/{name}/mark/{first.name}?entry=2")
        press(page, "f")
        expect(page.locator("#points")).to_have_text(f"{first.manual_points:g}")
        visit(ta, f"/staff/{name}/requests")
        page.get_by_role("link", name="Student 001").first.click()
        page.wait_for_url("**/requests/*")
        page.get_by_label("Your answer").fill("So you did.")
        page.get_by_role("button", name="Send the answer").click()
        expect(page.locator("#answered")).to_contain_text("So you did.")

        visit(student, f"/homeworks/{name}")
        expect(page.locator("#regrades")).to_contain_text("ta1 answered: So you did.")
        expect(page.locator(".feedback")).to_contain_text("100 / 100")
