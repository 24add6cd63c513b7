import re
import shutil
from urllib.parse import urljoin

import pytest
from playwright.sync_api import expect, sync_playwright

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.web.app import create_app
from tests.helpers.browser import in_a_thread
from tests.helpers.gradebooks import RELEASE


@pytest.fixture
def release():
    return RELEASE


@pytest.fixture
def book(tmp_path, release):
    with Gradebook.for_grading(tmp_path, release) as book:
        yield book


@pytest.fixture
def app(book, compiled_templates):
    return create_app(book.folder, "the-token")


@pytest.fixture
def visitor(app):
    """Make a client that has come in by the printed address, under a marker's name."""

    def admit(name):
        client = app.test_client()
        client.set_cookie("pengrade-marker", name)
        html = client.get("/?token=the-token", follow_redirects=True).text
        client.environ_base["HTTP_X_PAGE_KEY"] = re.search('page-key" content="(.+)"', html)[1]
        return client

    return admit


@pytest.fixture
def client(visitor):
    return visitor("ta1")


@pytest.fixture
def url(app):
    """The printed address of a server in this process, which starts quicker than the command."""
    with in_a_thread(app) as port:
        yield f"http://127.0.0.1:{port}/?token=the-token"


@pytest.fixture(scope="module")
def browser():
    # The default five seconds are too few on a busy machine.
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture(scope="module")
def idle_pages():
    """A new browser profile costs more than most tests, so each is cleared and used again."""
    return []


@pytest.fixture
def open_page(browser, idle_pages):
    """Open a path in a browser profile of its own. A script's error fails the test."""
    pages, errors = [], []

    def note(error):
        errors.append(error)

    def at(url, marker="ta1", path="/"):
        page = idle_pages.pop() if idle_pages else browser.new_page()
        pages.append(page)
        page.set_viewport_size({"width": 1366, "height": 768})
        page.on("pageerror", note)
        # Loading a page is most of a test's cost, so the way in loads none.
        page.request.get(url, max_redirects=0)
        if marker:
            name = {"name": "pengrade-marker", "value": marker, "url": urljoin(url, "/")}
            page.context.add_cookies([name])
        page.goto(urljoin(url, path))
        return page

    yield at
    for page in pages:
        page.remove_listener("pageerror", note)
        page.context.set_offline(False)
        page.context.clear_cookies()
        idle_pages.append(page)
    assert errors == []
