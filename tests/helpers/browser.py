"""Driving the review pages in Chromium."""

from playwright.sync_api import expect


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
