"""The manual's links lead somewhere."""

import re
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def tokens_of(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def anchors_of(page):
    """As GitHub makes them from the headings."""
    tokens = tokens_of(page)
    titles = (tokens[n + 1].content for n, t in enumerate(tokens) if t.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def broken_links(page):
    inline = (child for token in tokens_of(page) for child in token.children or ())
    for link in filter(None, (each.attrGet("href") or each.attrGet("src") for each in inline)):
        url = urlsplit(link)
        target = page.parent / url.path if url.path else page
        if not url.scheme and not (
            target.exists() and (not url.fragment or url.fragment in anchors_of(target))
        ):
            yield link


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_and_anchor_exists(page):
    assert [*broken_links(page)] == []


def test_a_missing_file_or_heading_is_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# 2. A `title`\n[a](#2-a-title) [b](page.md#gone) ![c](gone.png)")
    assert [*broken_links(page)] == ["page.md#gone", "gone.png"]
