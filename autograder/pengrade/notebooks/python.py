"""The Python in a cell: IPython's syntax translated, and split into top-level statements."""

import ast
import re
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate
from textwrap import dedent

from pengrade.notebooks.names import Names, changes_what_it_did_not_make, children_of, names_in
from pengrade.notebooks.newer_python import older_form

MAX_CELL_CHARACTERS = 2_000_000
# More than the largest notebook needs, with its repairs.
_CACHED_CELLS = 2**14
# Bounds on the search for what is readable in a cell with a syntax error.
_MAX_SALVAGED_CHARACTERS = 200_000
_MAX_BLOCKS = 1000
_MAX_JOINED_BLOCKS = 40
_MAX_JOINS = 400

# Magics that only wrap Python. The Python is kept where it stands, so its names can be seen.
_WRAPPING_CELL_MAGIC = re.compile(r"^[ \t]*%%(?:time|timeit|capture|prun)\b.*$", re.MULTILINE)
_WRAPPING_LINE_MAGIC = re.compile(r"^([ \t]*(?:[\w, ]+=[ \t]*)?)%time[ \t]+", re.MULTILINE)
_BARE_INSTALL = re.compile(r"^(?=(?:pip3?|conda) install )", re.MULTILINE)
_BLOCK_START = re.compile(r"^(?=[^\s#)\]}])(?!(?:else|elif|except|finally)\b)", re.MULTILINE)


@dataclass(frozen=True, eq=False)
class Statement:
    node: ast.stmt
    # All the lines of its cell, as the bytes that the node's columns count.
    lines: Sequence[bytes] = ()

    @cached_property
    def names(self) -> Names:
        try:
            return names_in(self.node)
        except RecursionError:
            return Names(opaque=True)

    @cached_property
    def nodes(self) -> list[ast.AST]:
        """Its own and all those inside it, outermost first."""
        nodes: list[ast.AST] = [self.node]
        for node in nodes:
            if node._fields:
                nodes += children_of(node)
        return nodes

    @cached_property
    def modules(self) -> list[str]:
        """Every one that an import anywhere inside may name: `from a import b` gives a and a.b."""
        modules = []
        for node in self.nodes:
            if type(node) is ast.Import:
                modules += [alias.name for alias in node.names]
            elif type(node) is ast.ImportFrom and node.module and not node.level:
                modules += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
        return modules

    @property
    def first_line(self) -> int:
        decorators = getattr(self.node, "decorator_list", [])
        return min([self.node.lineno, *(decorator.lineno for decorator in decorators)])

    @property
    def last_line(self) -> int:
        return self.node.end_lineno or self.node.lineno

    @cached_property
    def text(self) -> str:
        lines = list(self.lines[self.first_line - 1 : self.last_line])
        lines[-1] = lines[-1][: self.node.end_col_offset]
        lines[0] = lines[0][self.node.col_offset :]
        return b"\n".join(lines).decode()

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, ast.Import | ast.ImportFrom)

    @property
    def is_definition(self) -> bool:
        return isinstance(self.node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)


@dataclass(frozen=True, eq=False)
class Code:
    source: str
    statements: tuple[Statement, ...] = ()
    error: SyntaxError | None = None

    @cached_property
    def names(self) -> Names:
        return Names.of_sequence(statement.names for statement in self.readable_statements)

    @property
    def readable_statements(self) -> tuple[Statement, ...]:
        """Its statements or, after a syntax error, those that make sense on their own."""
        return self._salvaged[0] if self.error else self.statements

    @property
    def unreadable(self) -> dict[int, str]:
        """The text of the other statements, by first line."""
        return self._salvaged[1] if self.error else {}

    @cached_property
    def too_new(self) -> dict[int, Names]:
        """Those of them that a newer Python would read, with the names that they use."""
        bad = {line: text for line, text in self.unreadable.items() if _parse(text).error}
        older = {line: _parse(older_form(text)) for line, text in bad.items()}
        found = {line: code.names for line, code in older.items() if code.error is None}
        for line, names in found.items():
            # A method is part of the class above it.
            above = [s for s in self.readable_statements if s.first_line < line][-1:]
            if above and self.source.split("\n")[line - 1][:1].isspace():
                names.binds |= above[0].names.binds
        return found

    @cached_property
    def _salvaged(self) -> tuple[tuple[Statement, ...], dict[int, str]]:
        blocks = _BLOCK_START.split(self.source)[:_MAX_BLOCKS]
        found: list[Statement] = []
        unreadable: dict[int, str] = {}
        start = line = 0
        joins = _MAX_JOINS
        while start < len(blocks) and len(self.source) <= _MAX_SALVAGED_CHARACTERS:
            # A decorator, a long string or a bracket can tie the next blocks to this one.
            longer = accumulate(blocks[start : start + max(1, joins)][:_MAX_JOINED_BLOCKS])
            whole = ((n, text) for n, text in enumerate(longer, 1) if _is_whole(text))
            count, text = next(whole, (1, blocks[start]))
            if (code := _parse("\n" * line + text)).error and text.startswith("class "):
                code, members = _without_bad_members(code, line)
                unreadable |= members
            if code.error:
                joins -= _MAX_JOINED_BLOCKS
                code = _finished_part(code)
                kept = code.statements[-1].last_line - line if code.statements else 0
                unreadable[line + kept + 1] = dedent(text.split("\n", kept)[-1])
            found += code.statements
            start, line = start + count, line + text.count("\n")
        return tuple(found), unreadable

    @cached_property
    def may_change_shared_values(self) -> bool:
        return self.names.opaque or changes_what_it_did_not_make(
            node for s in self.readable_statements for node in s.nodes
        )

    @cached_property
    def readable_source(self) -> str:
        return self.only(self.readable_statements) if self.error else self.source

    def only(self, statements: Iterable[Statement]) -> str:
        """The source of just these statements, on the lines that they have in the cell."""
        parts: list[str] = []
        line = 1
        for statement in statements:
            gap = "\n" * (statement.first_line - line)
            parts += [gap or ("; " if parts else ""), statement.text]
            line = statement.last_line
        return "".join(parts)


@lru_cache(_CACHED_CELLS)
def parse_cell(source: str) -> Code:
    if len(source) > MAX_CELL_CHARACTERS:
        return Code(source, error=SyntaxError(f"over {MAX_CELL_CHARACTERS:,} characters in a cell"))
    source = re.sub("\r\n?", "\n", source.encode(errors="replace").decode())
    code = _parse(source)
    return code if code.error is None else _parse(_translate(source))


def _without_bad_members(broken: Code, header: int) -> tuple[Code, dict[int, str]]:
    """A class keeps the methods that can be read. Also gives the others, by first line."""
    lines = broken.source.split("\n")
    body = _parse(dedent("\n" * (header + 1) + "\n".join(lines[header + 1 :])))
    kept = {n for s in body.readable_statements for n in range(s.first_line - 1, s.last_line)}
    code = _parse("\n".join(t if n == header or n in kept else "" for n, t in enumerate(lines)))
    return (broken, {}) if code.error else (code, body.unreadable)


def _finished_part(broken: Code) -> Code:
    """What stands above the error, unless the bad line may have been meant to go on with it."""
    lines = broken.source.split("\n")
    number = min(getattr(broken.error, "lineno", None) or 1, len(lines)) - 1
    above = _parse("\n".join(lines[:number]))
    body = getattr(above.statements[-1].node, "body", None) if above.statements else None
    is_closed = body is None or isinstance(body[-1], ast.Return) or lines[number][:1].strip()
    return above if is_closed else Code("")


def _is_whole(source: str) -> bool:
    return _parse(source).error is None or _parse(older_form(source)).error is None


def _parse(source: str) -> Code:
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(source)
    except SyntaxError as error:
        return Code(source, error=error)
    except (ValueError, RecursionError, MemoryError) as error:
        return Code(source, error=SyntaxError(str(error) or "the cell is too complex to read"))
    lines = source.encode().split(b"\n")
    return Code(source, tuple(Statement(node, lines) for node in module.body))


def _translate(source: str) -> str:
    from IPython.core.inputtransformer2 import TransformerManager

    source = _WRAPPING_LINE_MAGIC.sub(r"\1", _WRAPPING_CELL_MAGIC.sub("", source))
    source = _BARE_INSTALL.sub("%", source)
    # IPython drops leading blank lines, and errors must be reported on the student's own lines.
    leading = source[: len(source) - len(source.lstrip())].count("\n")
    try:
        with warnings.catch_warnings(action="ignore"):
            return "\n" * leading + str(TransformerManager().transform_cell(source))
    except Exception:
        return source
