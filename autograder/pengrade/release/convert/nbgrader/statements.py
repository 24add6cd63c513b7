"""A test cell as plain Python statements, with its comments and without IPython's commands."""

import ast
import io
import re
import tokenize
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from pengrade.notebooks.names import Names, names_in
from pengrade.notebooks.python import parse_cell

_SETTING_MAGIC = re.compile(
    r"(?m)^([ \t]*)(?:%(?:matplotlib|(?:re)?load_ext|autoreload|config|precision|xmode|whos?)"
    r"|[%!](?:pip3?|conda))\b.*"
)
_TIMEIT = re.compile(r"(?m)^([ \t]*)%(?:timeit|prun|memit)(?: +-[nrpl] *\d+| +-[qtc])* +(?!-)")
_NAMED_CAPTURE = re.compile(r"\A\s*%%capture(?: +--[\w-]+)* +(\w+) *\n")
_SHELL = re.compile(r"(?m)^([ \t]*)(\w+ *= *)?!(?!=)(.*)")
# Otter and pengrade would take such a comment for an instruction.
_LIKE_A_MARKER = re.compile(r"(?i)\bhid|(BEGIN|END)\s*(TESTS?\s*)?CONFIG")
_SCOPES = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.Lambda


@dataclass(frozen=True, eq=False)
class Step:
    """A top-level statement."""

    node: ast.stmt
    text: str
    # The comments and blank lines above it.
    lead: str = ""
    # It runs an earlier test's lines, and goes on if they fail.
    is_repeat: bool = False

    @cached_property
    def names(self) -> Names:
        return _names_in_order(self.node)

    def rewritten(self, node: ast.stmt) -> "Step":
        if ast.dump(node) == ast.dump(self.node):
            return self
        return replace(self, node=node, text=ast.unparse(ast.fix_missing_locations(node)))


def steps_of(source: str) -> list[Step]:
    """Raises `SyntaxError`."""
    code = parse_cell(_without_markers(_without_magics(source)))
    if code.error:
        raise code.error
    steps, done = [], 0
    for statement in code.statements:
        above = statement.lines[done : statement.first_line - 1]
        rest = statement.lines[statement.last_line - 1][statement.node.end_col_offset :].decode()
        comment = rest if rest.lstrip().startswith("#") else ""
        lead = "".join(f"{line.decode().strip()}\n" for line in above)
        steps.append(Step(statement.node, statement.text + comment, lead))
        done = statement.last_line
    return steps


def names_of(steps: list[Step]) -> Names:
    return Names.of_sequence(step.names for step in steps)


def free_names(steps: list[Step]) -> set[str]:
    names = names_of(steps)
    return names.reads | (names.reads_later - names.binds)


def run_now(node: ast.AST) -> Iterator[ast.AST]:
    """The node and those inside it, but for the bodies of functions and classes."""
    yield node
    if not isinstance(node, _SCOPES):
        for child in ast.iter_child_nodes(node):
            yield from run_now(child)


def called(call: ast.Call) -> str:
    return str(getattr(call.func, "attr", None) or getattr(call.func, "id", ""))


def root_of(node: ast.AST) -> str:
    """The `a` of `a.b[c].d()`."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""


def is_import(step: Step) -> bool:
    return isinstance(step.node, ast.Import | ast.ImportFrom)


def is_assertion(node: ast.AST) -> bool:
    match node:
        case ast.Expr(ast.Call() as call):
            return bool(re.match(r"_?assert|(ok|eq)_$", called(call)))
    return isinstance(node, ast.Assert)


def checks(node: ast.AST) -> bool:
    return any(is_assertion(part) or isinstance(part, ast.Raise) for part in run_now(node))


def real_names(nodes: list[ast.AST]) -> dict[str, str]:
    """What each name that these import stands for, as `np` does for `numpy`."""
    names: dict[str, str] = {}
    for node in nodes:
        match node:
            case ast.Import(aliases):
                names |= {each.asname: each.name for each in aliases if each.asname}
            case ast.ImportFrom(module, aliases):
                names |= {each.asname or each.name: f"{module}.{each.name}" for each in aliases}
    return names


def real_name(call: ast.Call, imported: dict[str, str]) -> str:
    root, dot, rest = ast.unparse(call.func).partition(".")
    return imported.get(root, root) + dot + rest


def indented(code: str) -> str:
    """The lines inside a string stay as they are."""
    inside = {
        number
        for node in ast.walk(ast.parse(code))
        if isinstance(node, ast.Constant | ast.JoinedStr) and _has_line_break(node)
        for number in range(node.lineno, node.end_lineno or 0)
    }
    return "\n".join(
        line if number in inside or not line.strip() else f"    {line}"
        for number, line in enumerate(code.split("\n"))
    )


def _has_line_break(node: ast.Constant | ast.JoinedStr) -> bool:
    return node.end_lineno != node.lineno


def _names_in_order(node: ast.stmt) -> Names:
    """A branch's reads of what it has just set are its own."""
    match node:
        case ast.For(target, values, body, orelse):
            return _one_of([ast.Assign([target], values), *body], orelse)
        case ast.If(test, body, orelse) | ast.While(test, body, orelse):
            return _one_of([ast.Expr(test), *body], [ast.Expr(test), *orelse])
        case ast.Try(body, handlers, orelse, finalbody):
            caught = (
                [
                    ast.Assign([ast.Name(h.name or "_", ast.Store())], h.type or ast.Constant(0)),
                    *h.body,
                ]
                for h in handlers
            )
            return Names.of_sequence([_one_of(body + orelse, *caught), _one_of(finalbody)])
        case ast.With(items, body):
            opened = [ast.Assign([*filter(None, [i.optional_vars])], i.context_expr) for i in items]
            return _one_of([*opened, *body])
    names = names_in(node)
    if isinstance(node, ast.Delete):
        names.reads |= names.binds
    return names


def _one_of(*branches: list[ast.stmt]) -> Names:
    """A name's old value is gone only if every branch that gets to its end replaces it."""
    each = [Names.of_sequence(map(_names_in_order, branch)) for branch in branches]
    names = Names.of_sequence(replace(one, replaces=set()) for one in each)
    ending = (one for one, branch in zip(each, branches, strict=True) if not _gives_up(branch))
    names.replaces = names.binds.intersection(*(one.replaces for one in ending))
    return names


def _gives_up(branch: list[ast.stmt]) -> bool:
    match branch:
        case [*_, ast.Raise() | ast.Assert(ast.Constant(False))]:
            return True
    return False


def _without_magics(source: str) -> str:
    if _is_python(source):
        return source
    source = _SETTING_MAGIC.sub(lambda found: found[1] and f"{found[1]}pass", source)
    source = _SHELL.sub(_as_subprocess, _TIMEIT.sub(r"\1", source))
    if (found := _NAMED_CAPTURE.match(source)) and _is_python(source[found.end() :]):
        return (
            "from IPython.utils.capture import capture_output\n"
            f"with capture_output() as {found[1]}:\n{indented(source[found.end() :])}"
        )
    return source


def _as_subprocess(found: re.Match[str]) -> str:
    indent, target, command = found[1], found[2] or "", found[3].strip()
    filled = re.sub(r"\$([a-z_]\w*)", r"{\1}", command)
    text = f"f{filled!r}" if re.search(r"\{\w+}", filled) else repr(command)
    call = f"subprocess.getoutput({text}){'.splitlines()' if target else ''}"
    return f"{indent}import subprocess\n{indent}{target}{call}"


def _is_python(source: str) -> bool:
    try:
        ast.parse(source)
    except (SyntaxError, ValueError):
        return False
    return True


def _without_markers(source: str) -> str:
    lines = source.split("\n")
    with suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(io.StringIO(source).readline):
            if token.type == tokenize.COMMENT and _LIKE_A_MARKER.search(token.string):
                row, column = token.start
                lines[row - 1] = lines[row - 1][:column].rstrip()
    return "\n".join(lines)
