"""A written answer, quoted back to its student. Its Markdown is shown, and its HTML stays text."""

import re
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from markupsafe import Markup, escape

from pengrade.classroom.feedback.markup import lines
from pengrade.notebooks.maths import formulas
from pengrade.records import Cell, WrittenAnswer

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

# Longer text is shown as typed, which bounds the time that a page can take.
_MOST_FORMATTED = 20_000
_PICTURE = re.compile(r"!\[[^\]\n]{0,200}\]\([^()]*+(?:\([^()]*+\)[^()]*+)*+\)|<img\s[^<>]*+>")
# Brackets a formula's number. It is for private use, so it means nothing in an answer.
_HELD = "\ue000"


def quoted(answer: WrittenAnswer, cells: Sequence[Cell]) -> Markup:
    """`cells` are the submission's, where they are known."""
    if any(cells[index].kind == "code" for index in answer.cells if index < len(cells)):
        return Markup("<pre>{}</pre>").format(answer.text)
    text = _PICTURE.sub("(your picture)", answer.text.replace(_HELD, ""))
    if len(text) > _MOST_FORMATTED:
        return lines(text)
    # Markdown would take a formula's stars and backslashes for its own.
    held: list[str] = []
    parts, position = [], 0
    for start, end, _, _ in formulas(text):
        parts.append(f"{text[position:start]}{_HELD}{len(held)}{_HELD}")
        held.append(f"<code>{escape(text[start:end])}</code>")
        position = end
    html = _markdown().render("".join([*parts, text[position:]]))
    return Markup(re.sub(rf"{_HELD}(\d+){_HELD}", lambda each: held[int(each[1])], html))


@cache
def _markdown() -> "MarkdownIt":
    # Only publishing needs it, so grading does not wait for the import.
    from markdown_it import MarkdownIt

    # Without these, no address and no other text of the student's reaches an attribute.
    markdown = MarkdownIt("js-default", {"breaks": True})
    markdown.disable(["link", "image", "autolink", "reference", "entity"])
    markdown.add_render_rule("heading_open", lambda *_: "<p><b>")
    markdown.add_render_rule("heading_close", lambda *_: "</b></p>")
    markdown.add_render_rule(
        "fence", lambda _, tokens, at, *__: f"<pre>{escape(tokens[at].content)}</pre>"
    )
    return markdown
