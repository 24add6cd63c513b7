"""Let a test function change the notebook's own names, as its cell did.

del squares        becomes        del env["squares"]
"""

import ast
import copy
from typing import Any

from pengrade.grading.homework import BUILTINS
from pengrade.notebooks.names import Names, names_in
from pengrade.release.convert.nbgrader.statements import Step


def through_namespace(steps: list[Step], shared: set[str], namespace: str) -> list[Step]:
    """`shared` are the names to keep in the notebook's globals, which `namespace` names."""
    rewritten = []
    for step in steps:
        module = _Rewriter(shared, namespace).visit(ast.Module([copy.deepcopy(step.node)], []))
        first, *added = module.body
        rewritten += [step.rewritten(first), *(Step(node, ast.unparse(node)) for node in added)]
    return rewritten


def declared_global(steps: list[Step]) -> set[str]:
    nodes = (node for step in steps for node in ast.walk(step.node))
    return {name for node in nodes if isinstance(node, ast.Global) for name in node.names}


class _Rewriter(ast.NodeTransformer):
    def __init__(self, shared: set[str], namespace: str, is_top: bool = True) -> None:
        self._shared, self._namespace, self._is_top = shared, namespace, is_top

    def visit(self, node: ast.AST) -> Any:
        """A definition or an import can only bind a plain name, which is then passed on."""
        visited = super().visit(node)
        if not isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom):
            return visited
        names = sorted(names_in(node).binds & self._shared)
        return [visited, *(ast.parse(f"{self._namespace}[{n!r}] = {n}").body[0] for n in names)]

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node.id not in self._shared:
            return node
        if node.id in BUILTINS and isinstance(node.ctx, ast.Load):
            text = f"{self._namespace}.get({node.id!r}, builtins.{node.id})"
            return ast.parse(text, mode="eval").body
        return ast.Subscript(ast.Name(self._namespace, ast.Load()), ast.Constant(node.id), node.ctx)

    def visit_Global(self, node: ast.Global) -> ast.stmt:
        return ast.Pass()

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        namespace = ast.Name(self._namespace, ast.Load())
        match node:
            case ast.Call(ast.Name(id=name), []) if name == "globals" or (
                self._is_top and name in ("locals", "vars", "dir")
            ):
                return namespace
            case ast.Call(ast.Name(id="eval" | "exec"), [_]):
                # The text may name the test's own variables too.
                node.args.append(
                    ast.parse(f"{{**{self._namespace}, **locals()}}", mode="eval").body
                )
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        own = Names.of_sequence(map(names_in, node.body)).binds - declared_global([Step(node, "")])
        return self._inside(node, own)

    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        return self._inside(node, set())

    def _inside(self, node: ast.FunctionDef | ast.Lambda, own: set[str]) -> ast.AST:
        own |= {each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg)}
        return _Rewriter(self._shared - own, self._namespace, is_top=False).generic_visit(node)
