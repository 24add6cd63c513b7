"""Driving the review pages in Chromium."""

from playwright.sync_api import expect


def press(page, *keys):
    """Type without waiting between keys, as a quick marker does, then let the page catch up."""
    for key in keys:
        page.keyboard.press(key)
    expect(page.locator("body")).not_to_have_attribute("aria-busy", "true")
