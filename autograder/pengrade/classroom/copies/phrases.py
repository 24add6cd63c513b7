"""Turn code or prose into *phrases*: short runs of tokens, which a disguise leaves as they were.

    def f(rows):                 is read as one line, in which p0 is the first parameter:
        n = len(rows)  # size
        print(n)                     return sum ( p0 / len ( p0
        return (sum(rows) / n)

It needs no parser, so code with a syntax error or a magic is read like any other.
"""

import keyword
import math
import re
from collections import Counter
from collections.abc import Container, Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

# A string that is never closed ends with its line, or each of its quotes would start a new search.
_CODE = re.compile(
    r"\n[ \t]*|\\\n|#[^\n]*"
    r'''|[rbfuRBFU]{0,2}(?:"""(?s:.*?)"""|"(?:\\.|[^"\\\n])*"?'''
    r"""|'''(?s:.*?)'''|'(?:\\.|[^'\\\n])*'?)"""
    r"|\.?[^\W\d]\w*|\.?\d[\w.]*|\.\.\.|[-+*/<>=!%&|^@]=|\*\*|//|\S"
)
# Chinese and Japanese have no spaces, so each of their characters is a word.
_WORD = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]|[^\W_\u3040-\u30ff\u4e00-\u9fff]+")
_OPENING, _CLOSING = frozenset("([{"), frozenset(")]}")
_KEYWORDS = frozenset(keyword.kwlist)
_HEADERS = {"def", "class", "for", "while", "if", "elif", "else", "try", "except", "with"}
# These start a statement, even where a bracket above was never closed.
_RESTART = {"def", "class", "return", "while"}
_IDLE = {"print", "display", "assert", "import", "from", "pass", "del", "..."}
_NEVER = [[word, value] for word in ("if", "while") for value in ("False", "0")]
_CODE_LENGTHS, _PROSE_LENGTHS = (2, 4, 6), (1, 2)
_LONGEST_WRITTEN_OUT = 80
_MOST_SWEEPS = 6
_STEM = 6


class Reading(NamedTuple):
    text: str
    is_code: bool
    # What each token counts as, and the indexes of those that count, line by line.
    tokens: list[str]
    lines: list[list[int]]
    # How many tokens are the writer's own.
    size: int

    def phrases(self) -> set[int]:
        found: set[int] = set()
        for line in self.lines:
            words = [self.tokens[index] for index in line]
            found.add(hash(tuple(words)))
            for length in _CODE_LENGTHS if self.is_code else _PROSE_LENGTHS:
                found.update(_runs(words, length))
        return found

    def words(self) -> set[int]:
        """The phrases of one token."""
        return set(_runs(self.tokens, 1))

    def spans(self, shared: Container[int]) -> list[tuple[int, int]]:
        """Where in the text the longer of these phrases lie."""
        matches = (_CODE if self.is_code else _WORD).finditer(self.text)
        places, found = [match.span() for match in matches], set[int]()
        for line in self.lines:
            words = [self.tokens[index] for index in line]
            found.update(line if hash(tuple(words)) in shared else ())
            # Two words in a row are shared by chance, so prose needs two such phrases together.
            length, together = (4, 1) if self.is_code else (2, 2)
            held = [run in shared for run in _runs(words, length)]
            for start in range(len(held) - together + 1):
                if all(held[start : start + together]):
                    found.update(line[start : start + length + together - 1])
        return [places[index] for index in sorted(found)]


def bare(line: str) -> str:
    return "".join(line.split()).replace("'", '"')


def read_prose(text: str, supplied: Container[str] = ()) -> Reading:
    tokens: list[str] = []
    own: list[int] = []
    for line in text.split("\n"):
        words = [word.casefold()[:_STEM] for word in _WORD.findall(line)]
        own += () if bare(line) in supplied else range(len(tokens), len(tokens) + len(words))
        tokens += words
    return Reading(text, False, tokens, [own] if own else [], len(own))


def read_code(
    text: str,
    supplied: Container[str] = (),
    wanted: Container[str] = (),
    renamed: Mapping[str, str] | None = None,
) -> Reading:
    """`supplied` has the handout's `bare` lines, and `wanted` the names that the answer must set.

    `renamed` says what the names that are set elsewhere count as.
    """
    raw = _CODE.findall(text)
    statements, given = _statements(raw, [bare(line) in supplied for line in text.split("\n")])
    names = {**(renamed or {}), **_own_names(raw, statements)}
    tokens = [names.get(token) or _plain(token) for token in raw]
    for _, line in statements:
        for place, index in enumerate(line):
            before = raw[index - 1] if place else "if"
            if raw[index] == "(" and (before in _KEYWORDS or not _ends_value(before)):
                tokens[index] = ""
            elif raw[index] == "=" and place > 1 and _is_argument(raw, line, place):
                tokens[index - 1], tokens[index], raw[index - 1] = before + "=", "", before + "="
    live = _live(raw, statements, wanted)
    tokens = ["" if index in given else token for index, token in enumerate(tokens)]
    size = sum(bool(tokens[index]) for line in live for index in line)
    lines = ([index for index in line if tokens[index]] for line in _written_out(raw, live))
    clauses = [clause for line in lines for clause in _clauses(tokens, line) if clause]
    return Reading(text, True, tokens, clauses, size)


def _clauses(tokens: list[str], line: list[int]) -> list[list[int]]:
    """Cut so that a comprehension reads like a loop that appends."""
    words = [tokens[index] for index in line]
    start = 2 if words[:2] == ["v", "="] else 3 if words[:3] == ["v", ".append", "("] else 0
    loops = [place for place, word in enumerate(words) if word == "for" and place > start]
    start += bool(loops) and words[start] == "["
    return [line[first:last] for first, last in pairwise([start, *loops, len(line)])]


def _runs(words: list[str], length: int) -> Iterator[int]:
    return map(hash, zip(*[words[start:] for start in range(length)], strict=False))


def _plain(token: str) -> str:
    """Closing brackets and commas do not count, and nor does the way that a literal is typed."""
    if token in _CLOSING or token == ",":
        return ""
    if token[-1] in "\"'":
        return '"' + token.lstrip("rbfuRBFU").strip("\"'")
    return token.rstrip("0").rstrip(".") if token[0].isdigit() and "." in token else token


def _ends_value(token: str) -> bool:
    return token in _CLOSING or token[-1].isalnum() or token[-1] == "_"


def _is_argument(raw: list[str], line: list[int], place: int) -> bool:
    before = [raw[index] for index in line[max(0, place - _LONGEST_WRITTEN_OUT) : place]]
    return before.count("(") > before.count(")")


def _statements(
    raw: list[str], is_supplied: list[bool]
) -> tuple[list[tuple[int, list[int]]], set[int]]:
    """Each statement's indentation and tokens, and the tokens that lie on supplied lines."""
    line: list[int] = []
    found, given = [(0, line)], set()
    depth = number = indent = 0
    for index, token in enumerate(raw):
        first, ends = token[0], False
        if first == "\n":
            if depth <= 0 or (index + 1 < len(raw) and raw[index + 1] in _RESTART):
                depth, indent, ends = 0, len(token) - 1, True
        elif depth <= 0 and (first == ";" or (token == ":" and line and raw[line[0]] in _HEADERS)):
            indent, ends = indent + (first == ":"), True
        elif first not in "#\\":
            depth += (token in _OPENING) - (token in _CLOSING)
            line.append(index)
            if is_supplied[number]:
                given.add(index)
        number += token.count("\n")
        if ends:
            line = []
            found.append((indent, line))
    for _, line in found:
        words = [raw[index] for index in line]
        # A magic's name, and an annotation.
        if words[:1] == ["%"]:
            del line[: 2 + (words[1:2] == ["%"])]
        elif words[1:2] == [":"] and "=" in words:
            del line[1 : words.index("=")]
    return [each for each in found if each[1]], given


def _own_names(raw: list[str], statements: list[tuple[int, list[int]]]) -> dict[str, str]:
    """What each name that the code sets counts as."""
    names: dict[str, str] = {}
    for _, line in statements:
        words = [raw[index] for index in line]
        if words[0] in ("def", "class"):
            names.update(dict.fromkeys(words[1:2], "v"))
            depth = position = 0
            for before, word in pairwise(words):
                depth += (before in _OPENING) - (before in _CLOSING)
                if depth == 1 and before in ("(", ",", "*", "**") and word.isidentifier():
                    names.setdefault(word, f"p{position}")
                    position += 1
            continue
        targets = words[: words.index("=")] if "=" in words else []
        is_plain = all(word.isidentifier() or word in (",", "(", ")") for word in targets)
        is_setting = is_plain and targets.count("(") == targets.count(")")
        found, binding = targets if is_setting else [], False
        for before, word in pairwise(words):
            binding = (binding or before in ("for", "lambda")) and word not in ("in", ":")
            if binding or before == "as":
                found.append(word)
        for word in found:
            if word.isidentifier() and word not in _KEYWORDS:
                names.setdefault(word, "v")
    return names


def _live(
    raw: list[str], statements: list[tuple[int, list[int]]], wanted: Container[str]
) -> list[list[int]]:
    """Without docstrings, printing, imports, and whatever has no bearing on the result."""
    lines = [
        (indent, line, _sets(raw, line) or _updates(raw, line))
        for indent, line in statements
        if raw[line[0]] not in _IDLE and not (len(line) == 1 and raw[line[0]][-1] in "\"'")
    ]
    # Where the answer's name is misspelt, or the question has none, nothing is known to be unused.
    is_named = any(name in wanted for _, _, name in lines)
    for _ in range(_MOST_SWEEPS * is_named):
        used = {word for _, line, name in lines for index in line if (word := raw[index]) != name}
        kept, dead_below = [], math.inf
        for (indent, line, name), (next_indent, *_) in pairwise([*lines, (0, [], "")]):
            if indent > dead_below:
                continue
            opener, is_empty = raw[line[0]], next_indent <= indent
            is_unused = name and name not in used and name not in wanted
            is_dead = (
                (is_unused and not (indent and opener == "def"))
                or (opener in ("for", "if", "else") and is_empty and _ends_block(raw, line))
                or [raw[index] for index in line[:3]] in _NEVER
            )
            dead_below = indent if is_dead and opener in _HEADERS else math.inf
            kept += [] if is_dead else [(indent, line, name)]
        if len(kept) == len(lines):
            break
        lines = kept
    return [line for _, line, _ in lines if raw[line[0]] not in ("def", "class")]


def _ends_block(raw: list[str], line: list[int]) -> bool:
    return raw[line[-1] + 1 : line[-1] + 2] == [":"]


def _updates(raw: list[str], line: list[int]) -> str:
    """`count` in `count += 1` and in `count.append(1)`."""
    return raw[line[0]] if line[1:] and raw[line[1]] in ("+=", "-=", "*=", ".append") else ""


def _sets(raw: list[str], line: list[int]) -> str:
    if len(line) < 2:
        return ""
    first, second = raw[line[0]], raw[line[1]]
    return second if first in ("def", "class") else first if second == "=" else ""


def _written_out(raw: list[str], lines: list[list[int]]) -> list[list[int]]:
    """The lines, with the value of each variable that is set only once in that variable's place."""
    settings = Counter(raw[line[0]] for line in lines)
    values: dict[str, list[int]] = {}
    found, used = [], set[str]()
    for line in lines:
        words = [raw[index] for index in line]
        used.update(values.keys() & words)
        whole = [each for index in line for each in values.get(raw[index], (index,))]
        name = _sets(raw, line)
        is_temporary = (
            settings[name] == words.count(name) == 1 and len(whole) <= _LONGEST_WRITTEN_OUT
        )
        if is_temporary:
            values[name] = whole[2:]
        found.append((name if is_temporary else "", whole))
    return [line for name, line in found if name not in used]
