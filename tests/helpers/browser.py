"""Driving the review pages in Chromium."""

import html
import re
import threading
from contextlib import contextmanager

from playwright.sync_api import expect
from werkzeug.serving import make_server


@contextmanager
def in_a_thread(app, port=0, threaded=True):
    """Serve it on loopback, and give the port."""
    server = make_server("127.0.0.1", port, app, threaded=threaded)
    thread = threading.Thread(target=server.serve_forever, args=(0.01,))
    thread.start()
    try:
        yield server.port
    finally:
        server.shutdown()
        thread.join()


def press(page, *keys):
    """Type without waiting between keys, as a quick marker does, then let the page catch up."""
    for key in keys:
        page.keyboard.press(key)
    expect(page.locator("body")).not_to_have_attribute("aria-busy", "true")


def cut_off(page, selector):
    """The text of each visible match that lies partly outside the window, or a box that clips it.

    Scrolling down is allowed. Scrolling sideways is not.
    """
    return page.locator(selector).evaluate_all(
        """all => all.filter((each) => {
            const box = each.getBoundingClientRect();
            if (!each.checkVisibility()) return false;
            for (let outer = each.parentElement; outer; outer = outer.parentElement) {
                const edge = outer.getBoundingClientRect();
                const { overflowX } = getComputedStyle(outer);
                const clips = overflowX != "visible" || !outer.parentElement;
                if (clips && (box.left < edge.left - 1 || box.right > edge.right + 1)) return true;
            }
            return each.matches("a, button") && each.scrollWidth > each.clientWidth + 1;
        }).map((each) => each.textContent)"""
    )


def words(response):
    """The text of a page that Flask's test client fetched."""
    assert response.status_code == 200
    return " ".join(html.unescape(re.sub("<[^>]+>", " ", response.text)).split())


def hold_back_requests(page):
    """Until the page is told `openGate()`."""
    page.evaluate(
        "const send = fetch, gate = new Promise((open) => { window.openGate = open; });"
        "window.fetch = async (...sent) => { await gate; return send(...sent); }; null"
    )
