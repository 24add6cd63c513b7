"""Find formulas where JupyterLab does: before Markdown is read, so that it cannot alter them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_CODE = (
    r"^(?P<fence>`{3,}|~{3,})[^`\n]*\n(?s:.*?)(?:^(?P=fence)|\Z)"
    r"|(?<![\\`])(?P<ticks>`++)[^\n]*?[^`\n](?P=ticks)(?!`)"
)
_TOKEN = re.compile(
    rf"(?m){_CODE}|\$\$?|\\(?:begin|end)\{{[a-zA-Z]+\*?\}}|\\\\[()[\]]|\\[{{}}$]|[{{}}]|\n[ \t]*\n"
)
_CLOSER = {"$": "$", "$$": "$$", r"\\(": r"\\)", r"\\[": r"\\]"}
# From one amount's sign to the next one's digit: "$5 or $6", but not "$2 \times$3".
_AMOUNTS = re.compile(r"\$\d[^$\\^_{=]*\$\d")
# Each one costs a scan to the end of its paragraph.
_MAX_UNCLOSED = 20


class Formula(NamedTuple):
    start: int
    end: int
    tex: str
    display: bool


def formulas(text: str) -> Iterator[Formula]:
    position = unclosed = 0
    while unclosed < _MAX_UNCLOSED and (token := _TOKEN.search(text, position)):
        opener, position = token[0], token.end()
        is_environment = opener.startswith(r"\begin")
        closer = opener.replace("begin", "end", 1) if is_environment else _CLOSER.get(opener)
        if not closer or _AMOUNTS.match(text, token.start()):
            continue
        if (end := _end(text, position, closer)) is None:
            unclosed += 1
            continue
        tex = text[token.start() : end] if is_environment else text[position : end - len(closer)]
        yield Formula(token.start(), end, tex, display=opener not in ("$", r"\\("))
        position = end


def _end(text: str, start: int, closer: str) -> int | None:
    """Just past the closer, which must be in the same paragraph and outside any braces."""
    depth = 0
    for token in _TOKEN.finditer(text, start):
        if token[0].isspace():
            break
        # The first half of the `$$` in `$a$$b$` closes a formula too.
        if token[0].startswith(closer) and not depth:
            return token.start() + len(closer)
        depth = max(0, depth + (token[0] == "{") - (token[0] == "}"))
    return None
