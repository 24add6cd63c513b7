"""Compile cells for the worker and tests for the judge."""

import ast
import hashlib
import marshal
import warnings
from functools import cache
from types import CodeType
from typing import Literal, NamedTuple

from pengrade.notebooks.python import parse_cell
from pengrade.sandbox.wire.messages import CELL_FILE_PREFIX

APPARENT_TYPE = "__apparent_type__"


class CompiledCell(NamedTuple):
    file: str
    code: bytes


@cache
def compile_cell(source: str) -> CompiledCell:
    """One code object a statement, so that the worker can count how far it got."""
    file = f"{CELL_FILE_PREFIX}{hashlib.sha256(source.encode()).hexdigest()[:12]}>"
    flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    compiled: list[CodeType | str] = []
    with warnings.catch_warnings(action="ignore"):
        for statement in parse_cell(source).statements:
            node = statement.node
            try:
                if isinstance(node, ast.Expr):
                    code = compile(ast.Expression(node.value), file, "eval", flags, True)
                else:
                    code = compile(ast.Module([node], []), file, "exec", flags, True)
            except (SyntaxError, RecursionError, MemoryError, ValueError) as error:
                compiled.append(getattr(error, "msg", "the statement is too complex to run"))
                continue
            if isinstance(node, ast.ImportFrom) and node.module == "__future__":
                flags |= code.co_flags
            compiled.append(code)
    return CompiledCell(file, marshal.dumps(compiled))


@cache
def compile_test(source: str, name: str, mode: Literal["exec", "single"]) -> CodeType:
    """Calls to `type` are redirected, since a handle cannot change what the real one says."""
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(source, name, mode)
        for node in ast.walk(tree):
            if isinstance(node, ast.Call):
                is_mapping = getattr(node.func, "attr", getattr(node.func, "id", "")) in (
                    "map",
                    "apply",
                )
                for callee in [node.func, *(node.args[:1] if is_mapping else [])]:
                    if isinstance(callee, ast.Name) and callee.id == "type":
                        callee.id = APPARENT_TYPE
        code: CodeType = compile(tree, name, mode, dont_inherit=True)  # type: ignore[call-overload]
    return code
