"""Markdown, code and HTML from a notebook, as HTML that can neither run nor load anything."""

import re
from functools import lru_cache
from html import escape, unescape
from urllib.parse import unquote

import nh3
from markdown_it import MarkdownIt
from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from pengrade.notebooks.maths import formulas
from pengrade.records import Cell

Attachments = tuple[tuple[str, str], ...]

# Longer text is shown whole but unformatted, which bounds the time that a page can take.
MAX_FORMATTED = 20_000
# What the page itself is built of.
_TAGS = nh3.ALLOWED_TAGS - {"area", "map", "nav", "header", "footer", "aside", "article", "time"}
_ATTRIBUTES = {
    "img": {"src", "width"},
    "ol": {"start"},
    "p": {"align"},
    "div": {"align"},
    "td": {"colspan", "rowspan", "align"},
    "th": {"colspan", "rowspan", "align"},
}
# In the sanitiser's output, every `<` outside an attribute starts a tag.
_TAG = re.compile(r'(<(?:[^>"]|"[^"]*")*>)')
_SOURCE = re.compile(r' src="([^"]*)"')
_PLACEHOLDER = re.compile(r"@@(\d{1,6})@@")
_PASTED = re.compile(r"data:image/[\w+]{1,20};base64,[\w+/=]+")
_MARKDOWN = MarkdownIt("js-default", {"html": True})
_LEXER, _FORMATTER = PythonLexer(stripnl=False), HtmlFormatter(nowrap=True)


def inert(html: str, attachments: Attachments = ()) -> Markup:
    """Keep text, tables and embedded pictures. Drop scripts, styles, addresses and forms."""
    clean = nh3.clean(
        html.encode(errors="replace").decode(),
        tags=_TAGS,
        attributes=_ATTRIBUTES,
        url_schemes={"data", "attachment", "http", "https", "file"},
        link_rel=None,
    )
    pasted = {f"attachment:{name}": url for name, url in attachments}
    return Markup(
        _TAG.sub(lambda tag: _picture(tag[0], pasted) if tag[0][:4] == "<img" else tag[0], clean)
    )


def prose_html(text: str, attachments: Attachments = ()) -> Markup:
    """Markdown as JupyterLab shows it. The page's script typesets each `<tex-math>`."""
    # Colab pastes a picture into the text itself, so it is set aside to keep the text short.
    pictures = dict(attachments)

    def set_aside(picture: re.Match[str]) -> str:
        name = f"pasted-{len(pictures)}"
        pictures[name] = picture[0]
        return f"attachment:{name}"

    text = _PASTED.sub(set_aside, text)
    if len(text) > MAX_FORMATTED:
        return _plain(text)
    text, held = _without_maths(text)
    html = _MARKDOWN.render(text).replace(' style="text-align:', ' align="')
    return _with_maths(inert(html, tuple(pictures.items())), held)


def typed_html(text: str) -> Markup:
    """Every character, for the words that rendering hides, such as those inside `<` and `>`."""
    return _plain(_PASTED.sub("(a pasted picture)", text))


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


def _picture(tag: str, pasted: dict[str, str]) -> str:
    """The tag if its picture is in the notebook, or else a sign that says which is missing."""
    source = _SOURCE.search(tag)
    address = unquote(unescape(source[1])) if source else ""
    url = address if address.startswith("data:image/") else pasted.get(address)
    if not url:
        name = address.removeprefix("attachment:")[:200] or "it has no usable address"
        return f'<span class="missing">Picture not in the notebook: {escape(name)}</span>'
    width = re.search(r' width="\d{1,4}(?:px|%)?"', tag)
    # A browser shows this text in place of a damaged picture.
    return f'<img src="{escape(url)}" alt="A pasted picture"{width[0] if width else ""}>'


def _without_maths(text: str) -> tuple[str, list[tuple[str, str]]]:
    """The text with a placeholder for each formula; and each one as typed, and as an element."""
    held: list[tuple[str, str]] = []

    def hold(typed: str, element: str = "") -> str:
        held.append((escape(typed), element or escape(typed)))
        return f"@@{len(held) - 1}@@"

    def prose(part: str) -> str:
        # Jupyter shows `\\$` as a dollar sign.
        return re.sub(
            r"@@\d+@@|\\\\\$", lambda each: hold(each[0], "$" * (each[0][-1] == "$")), part
        )

    parts, position = [], 0
    for start, end, tex, display in formulas(text):
        element = f"<tex-math{' display' * display}>{escape(tex)}</tex-math>"
        parts += [prose(text[position:start]), hold(text[start:end], element)]
        position = end
    return "".join([*parts, prose(text[position:])]), held


def _with_maths(html: str, held: list[tuple[str, str]]) -> Markup:
    def restored(piece: str, typeset: bool) -> str:
        return _PLACEHOLDER.sub(
            lambda each: held[int(each[1])][typeset] if int(each[1]) < len(held) else each[0], piece
        )

    pieces, in_code = [], 0
    for piece in _TAG.split(str(html)):
        in_code += (piece in ("<code>", "<pre>")) - (piece in ("</code>", "</pre>"))
        pieces.append(restored(piece, not in_code and not piece.startswith("<")))
    return Markup("".join(pieces))


def _plain(text: str) -> Markup:
    return Markup("<pre>{}</pre>").format(text)
