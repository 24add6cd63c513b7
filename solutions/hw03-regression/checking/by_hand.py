"""Notice when an answer uses a library's tool that its question bars.

Only lines that ran are read, and a line that merely checks the student's own result is let be.
"""

import ast
import inspect
import linecache
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from types import CodeType, FrameType, ModuleType
from typing import Any

from checking.source import is_students, own_nodes, tree_of

_REPORTING = ("print", "display", "warn", "assert", "debug", "info")
# A line of the student's, and the lines of theirs that it was called from, innermost first.
_Chain = tuple[tuple[CodeType, int], ...]


@contextmanager
def watching(entries: Sequence[str]) -> Iterator[list[tuple[str, str]]]:
    """Gives a list that ends up with each barred name that was used, and its line."""
    uses: list[tuple[str, str]] = []
    ran: dict[tuple[CodeType, _Chain], set[int]] = defaultdict(set)
    scopes: dict[CodeType, dict[str, Any]] = {}

    def on_call(frame: FrameType, *_: Any) -> Any:
        if not is_students(frame):
            return None
        lines = ran[frame.f_code, _callers(frame)]

        def on_line(frame: FrameType, event: str, _: Any) -> Any:
            lines.add(frame.f_lineno)
            if event == "return":
                scopes[frame.f_code] = {**frame.f_globals, **frame.f_locals}
            return on_line

        return on_line

    previous = sys.gettrace()
    sys.settrace(on_call if entries else previous)
    try:
        yield uses
    finally:
        sys.settrace(previous)
    barred = [target for entry in entries for target in _targets(entry)]
    for (code, callers), lines in ran.items():
        for node in _mentions(code, lines, scopes.get(code, {}), barred):
            if not _only_checks(((code, node.lineno), *callers)):
                text = linecache.getline(code.co_filename, node.lineno).strip()
                uses.append((ast.unparse(node), text))


def _callers(frame: FrameType | None) -> _Chain:
    chain = []
    while frame and (frame := frame.f_back) and frame.f_code.co_name != "<module>":
        if is_students(frame):
            chain.append((frame.f_code, frame.f_lineno))
    return tuple(dict.fromkeys(chain))


def _targets(entry: str) -> list[Any]:
    """Nothing is imported: a module that is not loaded has not been used."""
    if module := sys.modules.get(entry):
        public = getattr(module, "__all__", None)
        home = entry.partition(".")[0] if public else entry
        return [
            member
            for name, member in vars(module).items()
            if (name in public if public else name[0] != "_")
            and callable(member)
            and str(getattr(member, "__module__", None) or home).lstrip("_").startswith(home)
        ]
    owner, _, name = entry.rpartition(".")
    target = getattr(sys.modules.get(owner or "builtins"), name, None)
    return [target] if callable(target) else []


def _mentions(
    code: CodeType, lines: set[int], scope: dict[str, Any], barred: list[Any]
) -> Iterator[ast.expr]:
    def value_of(node: ast.AST) -> Any:
        if isinstance(node, ast.Name):
            return scope.get(node.id, vars(sys.modules["builtins"]).get(node.id))
        owner = value_of(node.value) if isinstance(node, ast.Attribute) else None
        return vars(owner).get(node.attr) if isinstance(owner, ModuleType) else None

    identities = set(map(id, barred))
    for node in own_nodes(tree_of(code)):
        is_read = isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load)
        if is_read and node.lineno in lines and id(value_of(node)) in identities:
            yield node
        # A method of a barred class, called on an object that was made elsewhere.
        elif isinstance(node, ast.Attribute) and node.lineno in lines:
            cls = type(value_of(node.value))
            if id(cls) in identities and inspect.isfunction(getattr(cls, node.attr, None)):
                yield node


def _only_checks(chain: _Chain) -> bool:
    """Follow the line's value out through the functions that return it."""
    for code, line in chain:
        statements = [node for node in own_nodes(tree_of(code)) if isinstance(node, ast.stmt)]
        around = [s for s in statements if s.lineno <= line <= (s.end_lineno or 0)]
        if not around or any(isinstance(statement, ast.Try) for statement in around):
            return False
        ends = _ends(around[-1], statements, frozenset())
        if not all(isinstance(end, ast.Return) for end in ends):
            return False
        if not ends:
            return True
    return False


def _ends(statement: ast.stmt, others: list[ast.stmt], seen: frozenset[str]) -> list[ast.stmt]:
    """The statements that its value reaches, other than assignments and reports."""
    if _is_report(statement):
        return []
    targets = statement.targets if isinstance(statement, ast.Assign) else []
    stored = [node for target in targets for node in ast.walk(target)]
    if not stored or any(isinstance(node, ast.Subscript | ast.Attribute) for node in stored):
        return [statement]
    names = {node.id for node in stored if isinstance(node, ast.Name)} - seen
    readers = [other for other in others if names & _names_read(other)]
    return [end for reader in readers for end in _ends(reader, others, seen | names)]


def _names_read(statement: ast.stmt) -> set[str]:
    parts = [part for part in ast.iter_child_nodes(statement) if not isinstance(part, ast.stmt)]
    names = [node for part in parts for node in ast.walk(part) if isinstance(node, ast.Name)]
    return {node.id for node in names if isinstance(node.ctx, ast.Load)}


def _is_report(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.If):
        return all(map(_is_report, [*statement.body, *statement.orelse]))
    if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call):
        return ast.unparse(statement.value.func).rpartition(".")[2].startswith(_REPORTING)
    return isinstance(statement, ast.Assert | ast.Raise | ast.Pass)
