"""Markdown, code and HTML from a notebook, as HTML that can neither run nor load anything."""

import re
from functools import lru_cache
from html import escape
from typing import Any
from urllib.parse import unquote

import nh3
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from pengrade.records import Cell

Attachments = tuple[tuple[str, str], ...]

# Longer text is shown whole but unformatted, which bounds the time that a page can take.
MAX_FORMATTED = 20_000
_MAX_FORMULA = 2_000
_MATHML = {
    *("math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mstyle", "mpadded", "mfrac", "msqrt"),
    *("mroot", "msub", "msup", "msubsup", "munder", "mover", "munderover", "mtable", "mtr", "mtd"),
}
_TAGS = (nh3.ALLOWED_TAGS | _MATHML) - {"a", "area", "map", "nav", "header", "footer", "aside"}
_ATTRIBUTES = {
    "img": {"src", "alt"},
    "ol": {"start"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan"},
    "math": {"display"},
    "mo": {"stretchy"},
    "mspace": {"width"},
}
_OTTER_MARKER = re.compile(r"<!-- (BEGIN|END) QUESTION -->")
_LEXER, _FORMATTER = PythonLexer(stripnl=False), HtmlFormatter(nowrap=True)


def _formula(latex: str, options: dict[str, Any]) -> str:
    if len(latex) <= _MAX_FORMULA:
        try:
            return convert(latex, display="block" if options["display_mode"] else "inline")
        except Exception:
            # The converter's errors share no base class, and any of them means the same.
            pass
    return f"<code>{escape(latex)}</code>"


def _parser(**options: bool) -> MarkdownIt:
    parser = MarkdownIt("js-default", options)
    return parser.use(
        dollarmath_plugin,
        renderer=_formula,
        allow_labels=False,
        allow_digits=False,
        double_inline=True,
    )


_NOTEBOOK = _parser(html=True)
# A marker must see every word, so tags, links and their addresses show as they were typed.
_ANSWER = _parser(html=False, breaks=True).disable(["link", "reference", "autolink"])


def inert(html: str, attachments: Attachments = ()) -> Markup:
    """Keep text, tables, maths and embedded pictures. Drop scripts, styles, links and forms."""
    pasted = {f"attachment:{name}": url for name, url in attachments}

    def embedded_only(_tag: str, attribute: str, value: str) -> str | None:
        if attribute != "src":
            return value
        return value if value.startswith("data:image/") else pasted.get(unquote(value))

    return Markup(
        nh3.clean(
            html.encode(errors="replace").decode(),
            tags=_TAGS,
            attributes=_ATTRIBUTES,
            attribute_filter=embedded_only,
            url_schemes={"data", "attachment"},
        )
    )


def answer_html(text: str, attachments: Attachments = ()) -> Markup:
    return _markdown(_ANSWER, _OTTER_MARKER.sub("", text), attachments)


def prose_html(text: str, attachments: Attachments = ()) -> Markup:
    return _markdown(_NOTEBOOK, text, attachments)


def cell_html(cell: Cell, attachments: Attachments = ()) -> Markup:
    if attachments or len(cell.source) > MAX_FORMATTED:
        return _cell_html.__wrapped__(cell.kind, cell.source, attachments)
    return _cell_html(cell.kind, cell.source, ())


# Most cells are the handout's, and so the same for the whole class.
@lru_cache(maxsize=1024)
def _cell_html(kind: str, source: str, attachments: Attachments) -> Markup:
    if kind == "markdown":
        return prose_html(source, attachments)
    if kind == "raw" or len(source) > MAX_FORMATTED:
        return _plain(source)
    return Markup(f'<pre class="code">{highlight(source, _LEXER, _FORMATTER)}</pre>')


def _markdown(parser: MarkdownIt, text: str, attachments: Attachments) -> Markup:
    # Colab pastes a picture into the text itself, so it is set aside to keep the text short.
    pictures = dict(attachments)

    def set_aside(picture: re.Match[str]) -> str:
        name = f"pasted-{len(pictures)}"
        pictures[name] = picture[0]
        return f"attachment:{name}"

    text = re.sub(r"data:image/[\w+]{1,20};base64,[\w+/=]+", set_aside, text)
    if len(text) > MAX_FORMATTED:
        return _plain(text)
    return inert(parser.render(text), tuple(pictures.items()))


def _plain(text: str) -> Markup:
    return Markup("<pre>{}</pre>").format(text)
