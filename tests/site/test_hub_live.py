"""A student's whole path through a real JupyterHub, in Chromium."""

import io
import shutil
import zipfile
from contextlib import suppress

import pytest
import requests
from playwright.sync_api import expect, sync_playwright

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.standing.totals import standings
from pengrade.errors import PengradeError
from tests.helpers.classes import master_of
from tests.helpers.live_hub import PATIENCE, live_hub, wait_until
from tests.helpers.live_site import make_course

pytestmark = pytest.mark.slow

STUDENT = "student007"
NOTEBOOK = "window.jupyterapp?.shell.currentWidget"
ANSWER = "from mine import complete\nmeasured = complete(penguins, FEATURES)"
MODULE = "def complete(table, columns):\n    return table.dropna(subset=columns)\n"


@pytest.fixture(scope="module")
def course(release_folder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    make_course(
        folder, release_folder(master_of("light", tmp_path_factory.mktemp("light"))), "light"
    )
    return folder


@pytest.fixture(scope="module")
def hub(course, tmp_path_factory):
    with live_hub(tmp_path_factory.mktemp("hub") / "hub", course) as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=1000 * PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(hub, browser):
    """Follow a link to the site in a new browser profile, and sign in to the hub on the way."""
    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        context.set_default_timeout(1000 * PATIENCE)

        def page_of(name, path):
            page = context.new_page()
            page.goto(hub.site + path)
            sign_in(page, name)
            return page

        yield page_of


@pytest.fixture
def gradebook(hub, course):
    """The grader makes it some time after the site has started."""

    def has_the_class():
        with suppress(PengradeError), Gradebook.open(course / "grades" / "light") as book:
            return book.members()

    wait_until(has_the_class)


def sign_in(page, name):
    page.get_by_label("Username").fill(name)
    page.get_by_role("button", name="Sign in").click()


def answer_and_save(lab):
    lab.wait_for_function(f"{NOTEBOOK}?.sessionContext?.kernelDisplayStatus == 'idle'")
    lab.evaluate(
        f"""async (answer) => {{
            const {{ context }} = {NOTEBOOK};
            const cells = [...context.model.cells].map((each) => each.sharedModel);
            cells.find((each) => each.source == "measured = ...").source = answer;
            await context.save();
        }}""",
        ANSWER,
    )


def test_a_student_opens_the_homework_by_its_link_and_hands_it_in(hub, course, visit):
    lab = visit(STUDENT, "/open/light")
    lab.wait_for_url("**/lab/**")
    answer_and_save(lab)
    folder = hub.homes / STUDENT / "pengrade" / "light"
    assert (folder / "penguins.csv").is_file()
    (folder / "mine.py").write_text(MODULE)
    with lab.context.expect_page() as opened:
        lab.get_by_role("link", name="its page on the course site").click()
    page = opened.value
    expect(page.locator("hub-hand-in")).to_contain_text("pengrade/light/light.ipynb, last saved")
    lab.close()

    # They come back later to a stopped server, with the notebook renamed and its folder moved.
    hub.stop_server(STUDENT)
    moved = folder.rename(hub.homes / STUDENT / "week 1")
    (moved / "light.ipynb").rename(moved / "my wörk #1.ipynb")
    page.reload()
    page.get_by_role("link", name="Start my server").click()
    expect(page.locator("hub-hand-in")).to_contain_text("week 1/my wörk #1.ipynb, last saved")
    expect(page.locator("hub-hand-in")).to_contain_text("go to the staff with it: mine.py.")
    page.get_by_role("button", name="Hand in from the hub").click()
    expect(page.locator("#attempt .feedback .headline")).to_be_visible()

    with page.expect_download() as download:
        page.locator("#own-file").click()
    with zipfile.ZipFile(io.BytesIO(download.value.path().read_bytes())) as handed_in:
        assert handed_in.namelist() == ["my wörk #1.ipynb", "mine.py"]
    with Gradebook.open(course / "grades" / "light") as book:
        [row] = (each for each in standings(book) if each.entry)
        first = book.result(row.entry.id).full.questions[0]
    assert (row.member.name, first.score) == (STUDENT, first.possible)

    saved = (moved / "my wörk #1.ipynb").read_bytes()
    (moved / "penguins.csv").unlink()
    page.route("**/lab/tree/**", lambda route: route.fulfill(body="JupyterLab"))
    page.get_by_role("link", name="Open in JupyterLab").click()
    page.wait_for_url("**/lab/tree/week%201/my%20w%C3%B6rk%20%231.ipynb")
    assert (moved / "my wörk #1.ipynb").read_bytes() == saved
    assert (moved / "penguins.csv").is_file()
    assert not folder.exists()


@pytest.mark.usefixtures("gradebook")
def test_an_admin_is_nobody_and_the_next_person_at_that_browser_is_themselves(hub, visit):
    page = visit("ta1", "/staff/light/")
    expect(page.get_by_role("link", name="Student 001")).to_be_visible()
    page.goto(f"{hub.url}/hub/logout")
    page.goto(f"{hub.site}/staff/light/")
    sign_in(page, "admin1")
    expect(page.locator("main")).to_contain_text("The hub knows you as admin1")


@pytest.mark.usefixtures("gradebook")
def test_a_script_elsewhere_on_the_hubs_domain_cannot_read_a_staff_page(hub, visit):
    page, address = visit("ta1", "/staff/light/"), f"{hub.site}/staff/light/"
    expect(page.get_by_role("link", name="Student 001")).to_be_visible()
    own = f"async (at) => (await (await import('{hub.site}/static/page.js')).request(at)).status"
    assert page.evaluate(own, address) == 200
    page.route("**/user/neighbour/", lambda route: route.fulfill(body="", content_type="text/html"))
    page.goto(f"{hub.url}/user/neighbour/")
    assert page.evaluate("async (at) => (await fetch(at)).status", address) == 403


@pytest.mark.usefixtures("gradebook")
def test_a_hub_token_is_a_bearer_token_if_it_may_use_the_service(hub):
    def status(*scopes):
        token = hub.call("POST", "users/ta1/tokens", json={"scopes": scopes}).json()["token"]
        headers = {"Authorization": f"Bearer {token}"}
        return requests.get(
            f"{hub.site}/staff/light/", headers=headers, timeout=PATIENCE
        ).status_code

    assert status("access:services!service=pengrade") == 200
    assert status("read:servers!user") == 403
