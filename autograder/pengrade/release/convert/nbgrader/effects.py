"""What a test's statements leave behind, for later cells to find."""

import ast
import copy
from collections.abc import Iterable, Iterator

from pengrade.notebooks.names import Names, names_in
from pengrade.release.convert.nbgrader.namespace import declared_global
from pengrade.release.convert.nbgrader.randomness import Randomness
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
        self.stateful = {each.name for each in functions if self._globals_changed_by(each)}
        for function in functions:
            calls = {called(node) for node in ast.walk(function) if isinstance(node, ast.Call)}
            for known in (self._changers, self.stateful):
                if calls & known:
                    known.add(function.name)
        self.randomness = Randomness(nodes)
        self._draws: dict[ast.AST, set[str]] = {}
        # By a function's name, the generators that it draws from and the globals that it changes.
        self._drawn_in: dict[str, set[str]] = {}
        self._changed_in: dict[str, set[str]] = {}
        classes = [node for node in nodes if isinstance(node, ast.ClassDef)]
        makers = [
            (c.name, f) for c in classes for f in functions if f in c.body and f.name == "__init__"
        ]
        # Twice, for a function that calls one below it.
        for name, function in 2 * [*((each.name, each) for each in functions), *makers]:
            drawn = self._drawn_in.setdefault(name, set())
            changed = self._changed_in.setdefault(name, self._globals_changed_by(function))
            for call in (node for node in ast.walk(function) if isinstance(node, ast.Call)):
                drawn |= self._drawn_by(call)
                changed |= self._changed_in.get(called(call), set())

    def draws(self, node: ast.AST) -> set[str]:
        """The random generators that it seeds or moves on."""
        if node not in self._draws:
            calls = (part for part in run_now(node) if isinstance(part, ast.Call))
            self._draws[node] = set().union(*map(self._drawn_by, calls))
        return self._draws[node]

    def _drawn_by(self, call: ast.Call) -> set[str]:
        return self.randomness.drawn_by(call) | self._drawn_in.get(called(call), set())

    def changed_by(self, node: ast.AST) -> set[str]:
        """The names whose values it surely changes in place."""
        changed = set()
        for part in run_now(node):
            if isinstance(part, ast.Call) and called(part) in self._changers:
                owner = [part.func] if isinstance(part.func, ast.Attribute) else part.args
                changed |= {root_of(each) for each in owner if not isinstance(each, ast.Call)}
        statement = node if isinstance(node, ast.stmt) else ast.Expr(node)  # type: ignore[arg-type]
        return (changed | names_in(statement).mutates | self.draws(node)) - self.imported - {""}

    def maybe_changed_by(self, node: ast.AST) -> set[str]:
        """Also an iterator that it advances, and what it calls a method of only for the effect."""
        changed = self.changed_by(node)
        for part in run_now(node):
            match part:
                case ast.Call(ast.Name(id="next"), [iterator, *_]):
                    changed.add(root_of(iterator))
                case ast.Expr(ast.Call(ast.Attribute() as method)) if not is_assertion(part):
                    changed.add(root_of(method))
                case ast.Call():
                    changed |= self._changed_in.get(called(part), set())
        return changed - self.imported - {"globals"}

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

    def _changing_calls(self, node: ast.AST) -> Iterator[ast.expr]:
        """`stack.pop()`, of `assert stack.pop() == 3`."""
        for child in ast.iter_child_nodes(node):
            if not isinstance(child, ast.expr) or not self.maybe_changed_by(child):
                continue
            inner = [*self._changing_calls(child)]
            is_itself = isinstance(child, ast.Call) and (not inner or self._drawn_by(child))
            if is_itself or isinstance(child, ast.ListComp | ast.SetComp | ast.DictComp):
                yield child
            elif isinstance(child, ast.GeneratorExp):
                yield ast.ListComp(child.elt, child.generators)
            else:
                yield from inner

    def _globals_changed_by(self, function: ast.FunctionDef) -> set[str]:
        inside = Names.of_sequence(map(names_in, function.body))
        mutated = inside.mutates & names_in(function).reads_later - self.imported
        return mutated | declared_global([Step(function, "")])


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
