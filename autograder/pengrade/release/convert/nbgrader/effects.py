"""What a test's statements leave behind, for later cells to find."""

import ast
import copy
from collections.abc import Iterable, Iterator

from pengrade.notebooks.names import Names, names_in
from pengrade.release.convert.nbgrader.statements import (
    Step,
    called,
    is_assertion,
    names_of,
    root_of,
    run_now,
)


class Effects:
    """Knows, from all of a notebook's code, which functions change something."""

    def __init__(self, steps: Iterable[Step]) -> None:
        nodes = [node for step in steps for node in ast.walk(step.node)]
        functions = [node for node in nodes if isinstance(node, ast.FunctionDef)]
        self.imported = {
            node.asname or node.name.partition(".")[0]
            for node in nodes
            if isinstance(node, ast.alias)
        }
        # Functions and methods that change what they are given, and those that change a global.
        self._changers = {each.name for each in functions if names_in(each).mutators}
        self.stateful = {each.name for each in functions if self._changes_a_global(each)}
        for function in functions:
            calls = {called(node) for node in ast.walk(function) if isinstance(node, ast.Call)}
            for known in (self._changers, self.stateful):
                if calls & known:
                    known.add(function.name)

    def changed_by(self, node: ast.AST) -> set[str]:
        """The names whose values it surely changes in place."""
        changed = set()
        for part in run_now(node):
            if isinstance(part, ast.Call) and called(part) in self._changers:
                owner = [part.func] if isinstance(part.func, ast.Attribute) else part.args
                changed |= {root_of(each) for each in owner if not isinstance(each, ast.Call)}
        statement = node if isinstance(node, ast.stmt) else ast.Expr(node)  # type: ignore[arg-type]
        return (changed | names_in(statement).mutates) - self.imported - {""}

    def maybe_changed_by(self, node: ast.AST) -> set[str]:
        """Also an iterator that it advances, and what it calls a method of only for the effect."""
        changed = self.changed_by(node)
        for part in run_now(node):
            match part:
                case ast.Call(ast.Name(id="next"), [iterator, *_]):
                    changed.add(root_of(iterator))
                case ast.Expr(ast.Call(ast.Attribute() as method)) if not is_assertion(part):
                    changed.add(root_of(method))
        return changed - self.imported

    def without_checks(self, steps: list[Step]) -> list[Step]:
        """A test's set-up alone. A name that it takes away and puts back has not changed."""
        restored = restored_names(steps)
        kept = (step for step in steps if not step.names.binds & restored)
        return [
            Step(node, step.rewritten(node).text)
            for step in kept
            for node in self._unchecked([copy.deepcopy(step.node)])
        ]

    def _unchecked(self, statements: list[ast.stmt]) -> Iterator[ast.stmt]:
        for statement in statements:
            if is_assertion(statement):
                yield from map(ast.Expr, self._changing_calls(statement))
                continue
            if not isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
                for block in ("body", "orelse"):
                    if inner := getattr(statement, block, None):
                        setattr(statement, block, [*self._unchecked(inner)] or [ast.Pass()])
            yield statement

    def _changing_calls(self, node: ast.AST) -> Iterator[ast.Call]:
        """`stack.pop()`, of `assert stack.pop() == 3`."""
        for child in ast.iter_child_nodes(node):
            if not isinstance(child, ast.expr) or not self.maybe_changed_by(child):
                continue
            inner = [*self._changing_calls(child)]
            yield from inner or ([child] if isinstance(child, ast.Call) else [])

    def _changes_a_global(self, function: ast.FunctionDef) -> bool:
        inside = Names.of_sequence(map(names_in, function.body))
        declares = any(isinstance(node, ast.Global) for node in ast.walk(function))
        return declares or bool(inside.mutates & names_in(function).reads_later - self.imported)


def restored_names(steps: list[Step]) -> set[str]:
    """`squares`, where a test has `kept = squares` and then `squares = kept`."""
    copies = [
        (node.targets[0].id, node.value.id)
        for step in steps
        for node in run_now(step.node)
        if isinstance(node, ast.Assign)
        and isinstance(node.targets[0], ast.Name)
        and isinstance(node.value, ast.Name)
    ]
    swapped = {name for at, (name, kept) in enumerate(copies) if (kept, name) in copies[:at]}
    return swapped & names_of(steps).reads
