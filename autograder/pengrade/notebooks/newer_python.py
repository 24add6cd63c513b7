"""Tell a statement in a newer Python's syntax from one with a mistake in it.

`f"{row["mass"]}"` is a syntax error in Python 3.11 and fine from 3.12 on. Its *older form* has
the new parts taken out, so it shows what the statement sets, but it cannot be run in its place.
"""

import re

_TOKEN = re.compile(r"""#.*|(\b(?i:r?[ft]|[ft]r))?(\'\'\'|\"\"\"|'|")""")
_REWRITES = [
    (re.compile(r"(?m)^(\s*(?:async def|def|class|type) \w+)\[.*?\](?=\s*[(:=])"), r"\1"),
    (re.compile(r"(?m)^(\s*)type (\w+\s*=)"), r"\1\2"),
    (re.compile(r"(?m)^(\s*except\*? )([\w.]+(?:, *[\w.]+)+):"), r"\1(\2):"),
]


def older_form(source: str) -> str:
    """The same lines, followed by one for each expression that its f-strings held."""
    fields: list[str] = []
    try:
        older = _scan_code(source, 0, fields, "")[0]
    except (IndexError, RecursionError):
        return source
    for pattern, replacement in _REWRITES:
        older = pattern.sub(replacement, older)
    return "\n".join([older, *(f"({field})" for field in fields)])


def _scan_code(source: str, at: int, fields: list[str], enders: str) -> tuple[str, int]:
    """Code with its strings emptied, up to one of `enders` outside any bracket."""
    code, depth = "", 0
    while enders or at < len(source):
        char = source[at]
        if char in enders and not depth and not source.startswith("!=", at):
            break
        if token := _TOKEN.match(source, at):
            at = token.end()
            if token[2]:
                code += '""'
                at = _scan_text(source, at, fields if token[1] else None, token[2])
        else:
            depth += (char in "([{") - (char in ")]}")
            code += char
            at += 1
    return code, at


def _scan_text(source: str, at: int, fields: list[str] | None, quote: str) -> int:
    """The position after a string's closing quote. `fields` is None unless it is an f-string."""
    while not source.startswith(quote, at):
        if source[at] == "\n" and len(quote) == 1:
            raise IndexError("the string is never closed")
        if source.startswith("{{", at) or (source[at] == "\\" and source[at + 1] != "{"):
            at += 2
        elif source[at] == "{" and fields is not None:
            field, at = _scan_code(source, at + 1, fields, "}:!")
            fields.append(field.rstrip("= ") or ",")
            at = _scan_text(source, at, fields, "}")
        else:
            at += 1
    return at + len(quote)
