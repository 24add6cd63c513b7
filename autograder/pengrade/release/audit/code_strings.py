"""Slips inside a string of code: SQL, a condition for `query`, or a regular expression."""

import ast
import re
import warnings
from collections.abc import Iterator

# By pattern, what may stand in its place.
_Swaps = dict[str, tuple[str, ...]]

_NUMBER = r"(?<![\w.])\d+(?:\.\d+)?(?![\w.])"
_CONDITION: _Swaps = {
    "<=": ("<", ">="),
    ">=": (">", "<="),
    "<>": ("=",),
    "!=": ("==",),
    "==": ("!=",),
    "<": ("<=", ">"),
    ">": (">=", "<"),
    "&": ("|",),
    r"\|": ("&",),
    r"\band\b": ("or",),
    r"\bor\b": ("and",),
    r"\bnot\b": ("",),
    _NUMBER: (),
}
_SQL: _Swaps = {
    r"\|\|": (),
    **_CONDITION,
    "!=": ("=",),
    "=": ("<>",),
    r"\basc\b": ("desc",),
    r"\bdesc\b": ("asc",),
    r"\bmin\b": ("max",),
    r"\bmax\b": ("min",),
    r"\bsum\b": ("avg",),
    r"\bavg\b": ("sum",),
    r"\bdistinct\b": ("",),
    r"\bleft(?: outer)?(?=\s+join\b)": ("inner",),
}
_REGEX: _Swaps = {
    r"\+": ("*", ""),
    r"\*": ("+",),
    r"(?<![(*+?}])\?": ("",),
    r"\^": ("",),
    r"\$": ("",),
    r"\\b": ("",),
    r"\\d": (r"\w",),
    r"(?<=[{,])\d+(?=(?:,\d*)?\})": (),
}
# What is stepped over: quoted text and comments, or escapes and sets of characters.
_QUOTED = r"""'[^']*'|"[^"]*"|`[^`]*`|--.*"""
_ESCAPED = r"\\.|\[(?:\\.|[^\]])*\]"

_IS_SQL = re.compile(r"(?is)\s*(--[^\n]*\s*)*(with|create|insert|select)\b.*\bfrom\b")
_IS_REGEX = re.compile(r"\\[dwsb](?![a-z])|\[\^?\w-\w|\][+*{]|\.[+*]|^\^")


def string_slips(text: str, whole: str) -> Iterator[tuple[str, str]]:
    """Each label and changed text. In an f-string, `text` is one piece of the `whole`."""
    if _IS_SQL.match(whole):
        swaps, skipped, flags = _SQL, _QUOTED, re.IGNORECASE
    elif _is_condition(whole):
        swaps, skipped, flags = _CONDITION, _QUOTED, re.NOFLAG
    elif _IS_REGEX.search(whole):
        swaps, skipped, flags = _REGEX, _ESCAPED, re.NOFLAG
    else:
        return
    tokens = "|".join([*(f"({pattern})" for pattern in swaps), skipped])
    for found in re.finditer(tokens, text, flags):
        if not found.lastindex:
            continue
        old, before, after = found[0], text[: found.start()], text[found.end() :]
        near = " ".join((_last_word(before) + old + _last_word(after[::-1])[::-1]).split())
        for new in _near_numbers(old) or [*swaps.values()][found.lastindex - 1]:
            spelled = new.upper() if old.isupper() else new
            label = f"{old} to {spelled}" if new else f"drop {old}"
            yield f"{label} in `{near}`", before + spelled + after


def _last_word(text: str) -> str:
    return re.split(r"\s(?=\S+\s*$)", text)[-1][-20:]


def _near_numbers(token: str) -> list[str]:
    if not token[0].isdecimal():
        return []
    if "." in token:
        return [str(float(token) * 2 or 1.0)]
    return [str(number) for number in (int(token) + 1, int(token) - 1) if number >= 0]


def _is_condition(text: str) -> bool:
    """Words such as "this or that" parse too, so it takes a comparison by a symbol."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(re.sub(r"`[^`]*`|@", "_", text).strip(), mode="eval")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    symbols = ast.Lt | ast.LtE | ast.Gt | ast.GtE | ast.Eq | ast.NotEq
    return any(isinstance(node, symbols) for node in ast.walk(tree))
