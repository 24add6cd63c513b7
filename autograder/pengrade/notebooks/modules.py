"""A .py file as a list of named definitions, any of which can be exchanged for another.

import numpy as np          np
class KNN:                  KNN
    def fit(self): ...      KNN.fit
print(KNN())                line 4
"""

import ast
import codecs
import io
import re
import tokenize
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import pairwise
from pathlib import PurePosixPath
from textwrap import dedent, indent
from typing import NamedTuple

from pengrade.notebooks.python import Statement, parse_cell
from pengrade.records import Definition

# Before the name of a helper that only the solution has.
HIDING_PREFIX = "_solution_"
_WORD = re.compile(r"[^\W\d]\w*")
# Comments, the names of a `from` import, and docstrings.
_UNUSED = re.compile(
    r"(?m)^[ \t]*(#.*|from [\w.]+ import (?P<import>\([^()]*\)|[^;\n]*))"
    r'|:\n[ \t]+r?"""[^"]*"""'
)
# A method that has lost its indentation, and so takes in the methods below it.
_STRAY_METHOD = re.compile(
    r"(?m)^def \w+\(self\b.*\n(?:(?:[ \t].*)?\n)*?(?=(?:[ \t]+@.*\n){0,5}[ \t]+def \w+\(self\b)"
)
_CODING = re.compile(r"\A((?:[ \t]*(?:#.*)?\n)?[ \t]*#.*?coding[:=][ \t]*)[-\w.]+")


class Member(NamedTuple):
    """A statement at the top of a file or of a class. For a class itself, only its header."""

    name: str
    first_line: int
    last_line: int
    statement: Statement
    # As it was typed, and without its comments, layout or indentation.
    text: str
    code: str

    @property
    def is_named(self) -> bool:
        return " " not in self.name

    @property
    def is_header(self) -> bool:
        return self.last_line < self.statement.last_line


def source_of(content: bytes) -> str:
    """Decoded as Python would, and ready to be saved as UTF-8."""
    encoding = "utf-16"
    if not content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        try:
            encoding, _ = tokenize.detect_encoding(io.BytesIO(content).readline)
            content.decode(encoding, errors="replace")
        except (SyntaxError, LookupError, UnicodeError):
            encoding = "utf-8-sig"
    text = re.sub("\r\n?", "\n", content.decode(encoding, errors="replace"))
    return _CODING.sub(r"\1utf-8", text.encode(errors="replace").decode())


def module_name(file: str) -> str:
    return ".".join(PurePosixPath(re.sub(r"(/__init__)?\.(py|ipynb)$", "", file)).parts)


@lru_cache(2**8)
def members_of(source: str) -> tuple[Member, ...]:
    """Those that can be read, in order."""
    return tuple(_members(parse_cell(source).readable_statements, ""))


def codes_in(source: str) -> dict[str, str]:
    """By name. A property and its setter make one definition."""
    codes: dict[str, str] = {}
    for member in members_of(source):
        if member.is_named:
            codes[member.name] = "\n".join(filter(None, [codes.get(member.name), member.code]))
    return codes


def placeholder(name: str) -> str:
    """A definition that answers nothing, but lets the name be imported."""
    return f"{name.rpartition('.')[2].replace(',', ' = ')} = None"


@lru_cache(2**12)
def words_used(source: str) -> frozenset[str]:
    """Every word by which this code may call on a definition. To import a name is not to use it."""
    used = _UNUSED.sub(lambda found: found[0] if " as " in (found["import"] or "") else " ", source)
    return frozenset(_WORD.findall(used))


@lru_cache(2**12)
def words_needed(source: str) -> frozenset[str]:
    """The same, less the names that this code sets for its own use."""
    code = parse_cell(dedent(source))
    nodes = [node for statement in code.statements for node in statement.nodes]
    local = {node.id for node in nodes if isinstance(node, ast.Name)}
    local |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    local -= {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    return words_used(source) - (set() if code.names.opaque else local - code.names.uses)


def with_whole_classes(source: str, classes: Iterable[str]) -> str:
    """So that classes keep their methods: with no stray one, and bare `class` lines for these."""
    source = _STRAY_METHOD.sub(lambda found: "\n" * found[0].count("\n"), source)
    for name in classes if parse_cell(source).error else ():
        if name not in codes_in(source):
            header = rf"(?m)^[ \t]*(?i:cl\w*)[ \t]*{re.escape(name)}\b.*"
            source = re.sub(header, f"class {name}:", source, count=1)
    return source


def with_definitions(source: str, codes: Mapping[str, str]) -> str:
    """What can be read of the file, with these definitions put in. An empty one is taken out.

    To take out one of several statements that share a name, call it by its line, as `line 7`.
    """
    source = _readable(with_whole_classes(source, (n for n in codes if codes[n].endswith(":"))))
    lines = source.split("\n")
    # Taking out moves no line, so the statements that are named by their lines go first.
    for member in reversed(members_of(source)):
        if codes.get(member.name) == "":
            _exchange(lines, member, "")
        elif codes.get(f"line {member.first_line}") == "":
            _exchange(lines, member._replace(last_line=member.statement.last_line), "")
    source = "\n".join(lines)
    names = [name for name, code in codes.items() if code]
    for number, name in enumerate(names):
        source = _with_one(source, name, codes[name], names[number + 1 :])
    return source


def with_replaced(files: Mapping[str, bytes], instead: Iterable[Definition]) -> dict[str, bytes]:
    codes: dict[str, dict[str, str]] = {}
    for definition in instead:
        codes.setdefault(definition.file, {})[definition.name] = definition.text
    return dict(files) | {
        name: with_definitions(source_of(files.get(name, b"")), codes[name]).encode()
        for name in codes
    }


def _members(statements: Iterable[Statement], prefix: str) -> Iterator[Member]:
    defined: set[str] = set()
    lines: list[list[Statement]] = []
    for statement in statements:
        if lines and lines[-1][-1].last_line == statement.first_line:
            lines[-1].append(statement)
        else:
            lines.append([statement])
    value = ""
    for group in lines:
        statement, node = group[0], group[0].node
        first, last = statement.first_line, group[-1].last_line
        name = _name_of(statement, defined)
        if " " in name and value in statement.names.changes:
            # A value may be built in steps, as by a loop below `counts = {}`.
            name = value
        elif not isinstance(node, ast.Expr):
            value = name if isinstance(node, ast.Assign | ast.AnnAssign) else ""
        name = prefix + name
        defined |= statement.names.binds if statement.is_definition else set()
        try:
            code = "\n".join(ast.unparse(each.node) for each in group)
        except RecursionError:
            code = statement.text
        body = []
        if isinstance(node, ast.ClassDef) and not prefix and _has_own_lines(node, statement):
            body = [Statement(each, statement.lines) for each in node.body]
            last = body[0].first_line - 1
            code = "".join(re.split(r"(?m)(^class .*)", code)[:2]).strip()
        text = b"\n".join(statement.lines[first - 1 : last]).decode()
        yield Member(name, first, last, statement, text, code)
        yield from _members(body, f"{name}.")


def _has_own_lines(node: ast.ClassDef, statement: Statement) -> bool:
    first = node.body[0]
    return not statement.lines[first.lineno - 1][: first.col_offset].strip()


def _name_of(statement: Statement, defined: set[str]) -> str:
    """A trial run such as `vote = vote(labels)` is no definition of `vote`."""
    node, names = statement.node, statement.names
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return node.name
    is_plain = statement.is_import or isinstance(node, ast.Assign | ast.AnnAssign)
    if is_plain and names.binds and names.binds.isdisjoint({"*", *defined}):
        return ",".join(sorted(names.binds))
    return f"line {statement.first_line}"


def _readable(source: str) -> str:
    code = parse_cell(source)
    if not code.error:
        return code.source
    lines = [""] * (code.source.count("\n") + 1)
    for statement in code.readable_statements:
        span = slice(statement.first_line - 1, statement.last_line)
        lines[span] = [line.decode() for line in statement.lines[span]]
    return "\n".join(lines)


def _with_one(source: str, name: str, code: str, later: Iterable[str]) -> str:
    members, lines = members_of(source), source.split("\n")
    owner, is_header = name.rpartition(".")[0], code.endswith(":")
    same = [member for member in members if member.name == name]
    # What lies between two versions may use the first as the file loads.
    starts = [now for above, now in pairwise([None, *members]) if not above or above.name != name]
    for member in reversed(same):
        is_put = member is same[-1] if owner else member in starts
        _exchange(lines, member, code if is_put else "")
    if same:
        return "\n".join(lines)
    if siblings := [member for member in members if owner and member.name.startswith(f"{owner}.")]:
        lines.insert(siblings[-1].last_line, indent(code, _margin(siblings[-1])))
        return "\n".join(lines)
    if owner:
        code = f"class {owner}:\n{indent(code, '    ')}"
    # It goes above whatever may need it as the file loads.
    wanted = {each.partition(".")[0] for each in later} - {owner}
    below = [member.first_line - 1 for member in members if member.name in wanted]
    lines.insert(min(below, default=len(lines)), f"{code}\n    pass" if is_header else code)
    return "\n".join(lines)


def _exchange(lines: list[str], member: Member, code: str) -> None:
    if member.is_header and not code.endswith(":"):
        # A class stays, if only to hold its methods.
        code = f"class {member.name}:"
    elif code.endswith(":") and not member.is_header:
        code += " pass"
    put = indent(code or "pass", _margin(member)).split("\n")
    room = member.last_line - member.first_line + 1
    lines[member.first_line - 1 : member.last_line] = put + [""] * (room - len(put))


def _margin(member: Member) -> str:
    return member.text[: len(member.text) - len(member.text.lstrip(" \t"))]
