"""Take out of an answer the statements that undo it, or that repeat a failed answer.

total = sum(revenue)
total = ...                 the blank, left below the answer
"""

import ast
from collections.abc import Collection, Sequence

from pengrade.grading.homework import HandoutQuestion
from pengrade.grading.locate.answers import Layout
from pengrade.notebooks.modules import module_name
from pengrade.notebooks.python import Code
from pengrade.records import Part


def without_overwrites(code: Code, names: Collection[str]) -> str:
    """Less what replaces an answer's function with a value, or its value with a blank."""
    functions: set[str] = set()
    bound: set[str] = set()
    kept = []
    for statement in code.statements:
        binds = statement.names.binds.intersection(names)
        protected = bound if statement.text.endswith("...") else functions
        if statement.is_definition or binds.isdisjoint(protected):
            kept.append(statement)
            bound |= binds
            functions |= binds if statement.is_definition else set()
    return code.source if len(kept) == len(code.statements) else code.only(kept)


def without_copies(
    code: Code, layout: Layout, failed: Sequence[HandoutQuestion], redo: bool
) -> str:
    """Less its copies, at any depth, of failed answers. With `redo`, solutions take their place."""
    instead: dict[str, str] = {}
    for question in failed:
        for part in question.parts:
            members = (m for m in layout.copies[part.file].members if m.name == part.name)
            copied = (ast.dump(member.statement.node) for member in members)
            instead |= dict.fromkeys(copied, _solution_of(part) if redo else "pass")
        reading = next(iter(layout.answers[question.name].readings), ())
        answer = [
            ast.dump(statement.node)
            for cell in reading
            for statement in cell.code.readable_statements
            if statement.names.changes & question.answer_names
        ]
        instead |= dict.fromkeys(answer, "pass")
        instead |= dict.fromkeys(answer[-1:] if redo else (), "\n".join(question.stand_in))
    if not instead or code.error:
        return code.source
    replacer = _Replacer(instead)
    tree = replacer.visit(ast.parse(code.source))
    return ast.unparse(tree) if replacer.replaced else code.source


def _solution_of(part: Part) -> str:
    """Its stand-in is in the file already, beside the helpers that it needs."""
    owner, _, own = part.name.rpartition(".")
    module = module_name(part.file)
    if owner:
        return f"{own} = __import__('importlib').import_module({module!r}).{part.name}"
    return f"from {module} import {own}" if all(map(str.isidentifier, module.split("."))) else ""


class _Replacer(ast.NodeTransformer):
    def __init__(self, instead: dict[str, str]) -> None:
        self._instead, self.replaced = instead, False

    def visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, ast.stmt) and (source := self._instead.get(ast.dump(node))):
            self.replaced = True
            return ast.If(ast.Constant(True), ast.parse(source).body, [])
        return node if isinstance(node, ast.expr) else self.generic_visit(node)
