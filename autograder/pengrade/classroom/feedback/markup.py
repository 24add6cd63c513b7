"""The templates' environment. Whatever a student, a TA or a master wrote stays text."""

import re

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from pengrade.classroom.feedback import text
from pengrade.points import points_text


def lines(plain: str) -> Markup:
    return Markup("<br>").join(plain.split("\n"))


def words(plain: str) -> Markup:
    """Hints and comments put code in backticks."""
    marked = re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(plain)))
    return Markup(marked.replace("\n", "<br>"))


templates = Environment(
    loader=PackageLoader("pengrade.classroom.feedback"),
    autoescape=True,
    auto_reload=False,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.filters |= {"points": points_text, "lines": lines, "words": words}
templates.globals["text"] = text
