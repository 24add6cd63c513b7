"""Follow a value through a cell, to see whether every use of it is of one kind."""

import ast
from collections.abc import Callable, Collection, Iterator, Sequence

from pengrade.release.audit.slips import called

# Asked of a node and its parent.
Link = Callable[[ast.AST, ast.AST], bool]

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_SCOPES = (*_FUNCTIONS, ast.ClassDef, ast.Module)
# Functions and methods that only compute. Any other call may change something.
_PURE = {
    *("abs", "all", "any", "argmax", "argmin", "array", "copy", "count", "describe", "dict"),
    *("exp", "float", "format", "head", "int", "join", "len", "list", "log", "lower", "max"),
    *("mean", "median", "min", "nunique", "ones", "range", "repr", "round", "sorted"),
    *(
        "sqrt",
        "std",
        "str",
        "sum",
        "tail",
        "tuple",
        "unique",
        "upper",
        "value_counts",
        "var",
        "zeros",
    ),
}


def only_computes(node: ast.AST) -> bool:
    """Of this node alone, whatever lies within it."""
    if isinstance(node, ast.Call):
        return called(node) in _PURE and all(k.arg not in ("out", "inplace") for k in node.keywords)
    return not isinstance(node, ast.Yield | ast.YieldFrom | ast.Await | ast.NamedExpr)


def is_pure(code: ast.AST) -> bool:
    return all(map(only_computes, ast.walk(code)))


def is_literal(node: ast.expr) -> bool:
    try:
        ast.literal_eval(node)
    except (ValueError, TypeError):
        return False
    return True


class Flow:
    """`visible` has the globals that count as results, wherever else they flow."""

    def __init__(self, tree: ast.AST, visible: Collection[str]) -> None:
        self._visible = visible
        self.parents = {c: node for node in ast.walk(tree) for c in ast.iter_child_nodes(node)}

    def above(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            node = self.parents[node]
            yield node

    def scope_of(self, node: ast.AST) -> ast.AST:
        return next(outer for outer in self.above(node) if isinstance(outer, _SCOPES))

    def statement_of(self, node: ast.AST) -> ast.stmt:
        return next(outer for outer in (node, *self.above(node)) if isinstance(outer, ast.stmt))

    def is_in_function(self, node: ast.AST) -> bool:
        return any(isinstance(outer, _FUNCTIONS) for outer in self.above(node))

    def mentions(self, name: ast.Name) -> list[ast.Name] | None:
        """All those of one variable, or None if other code may reach it."""
        scope = self.scope_of(name)
        if isinstance(scope, ast.ClassDef) or (
            isinstance(scope, ast.Module) and name.id in self._visible
        ):
            return None
        nodes = list(ast.walk(scope))
        for node in nodes:
            if (
                (isinstance(node, ast.Global | ast.Nonlocal) and name.id in node.names)
                or called(node) in ("eval", "exec", "locals", "globals", "vars")
                # As in `table.query("mass > @limit")`.
                or (isinstance(node, ast.Constant) and f"@{name.id}" in str(node.value))
            ):
                return None
        return [node for node in nodes if isinstance(node, ast.Name) and node.id == name.id]

    def only_reaches(self, node: ast.AST, end: Link, through: Link) -> bool:
        """Whether each path from the node passes `through` its parents until it meets an `end`."""
        waiting = [node]
        for value in waiting:
            parent = self.parents.get(value)
            if parent is None:
                return False
            if end(value, parent):
                continue
            if isinstance(parent, ast.Assign) and value is parent.value:
                onward = self.reads_of(parent)
            else:
                onward = [parent] if through(value, parent) else None
            if onward is None:
                return False
            waiting += [use for use in onward if use not in waiting]
        return True

    def reads_of(self, store: ast.Assign | ast.AugAssign) -> list[ast.AST] | None:
        """Where a stored value may be read, or None if that cannot be told."""
        targets = store.targets if isinstance(store, ast.Assign) else [store.target]
        # In a `try`, an assignment may be there for what it raises.
        if any(isinstance(outer, ast.Try) for outer in self.above(store)):
            return None
        reads: list[ast.AST] = []
        for target in targets:
            if not isinstance(target, ast.Name):
                return None
            if isinstance(store, ast.Assign) and self._is_overwritten(store, target):
                continue
            mentions = self.mentions(target)
            if mentions is None:
                return None
            stores = [self.parents[m] for m in mentions if not isinstance(m.ctx, ast.Load)]
            if any(isinstance(s, ast.AugAssign) for s in stores) and not _is_counter(stores):
                return None
            reads += [m for m in mentions if isinstance(m.ctx, ast.Load)]
        return reads

    def _is_overwritten(self, store: ast.stmt, name: ast.Name) -> bool:
        scope = self.scope_of(store)
        namesakes = (n for n in ast.walk(scope) if isinstance(n, ast.Name) and n.id == name.id)
        fields = (value for _, value in ast.iter_fields(self.parents[store]))
        block = next(value for value in fields if isinstance(value, list) and store in value)
        rest = block[block.index(store) + 1 :]
        # Any call may read a global, so only a local can be followed past one.
        is_shared = self.mentions(name) is None
        return all(self.scope_of(n) is scope for n in namesakes) and _overwrites(
            rest, name.id, is_shared
        )


def _is_counter(stores: Sequence[ast.AST]) -> bool:
    """Otherwise `+=` may change an array or a list that has another name too."""
    starts = [store for store in stores if not isinstance(store, ast.AugAssign)]
    return bool(starts) and all(
        isinstance(start, ast.Assign) and isinstance(start.value, ast.Constant) for start in starts
    )


def _overwrites(block: Sequence[ast.stmt], name: str, is_shared: bool) -> bool:
    def may_read(code: ast.AST) -> bool:
        return (is_shared and not is_pure(code)) or any(
            getattr(node, "id", "") == name
            or isinstance(node, ast.Break | ast.Continue | ast.Return | ast.Raise)
            for node in ast.walk(code)
        )

    for statement in block:
        match statement:
            case ast.Assign([ast.Name(target)], value) if target == name:
                return not may_read(value)
            case ast.If(test, body, orelse) if may_read(statement):
                return not may_read(test) and all(
                    _overwrites(branch, name, is_shared) for branch in (body, orelse)
                )
        if may_read(statement):
            return False
    return False
