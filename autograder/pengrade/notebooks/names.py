"""Which global names a statement binds, changes and reads, as far as its text shows."""

import ast
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

_MUTATING_PREFIXES = ("add", "append", "fit", "partial_fit", "set", "update", "seed", "for_each")
_MUTATING_METHODS = {
    *("extend", "insert", "remove", "pop", "popitem", "clear", "sort", "reverse", "discard"),
    *("fill", "resize", "shuffle", "use", "filterwarnings", "simplefilter"),
}
# `np.sort(a)` gives a new array, and changes nothing in `np`.
_NUMPY = {"np", "numpy"}
_COPYING_FUNCTIONS = {"add", "append", "insert", "resize", "sort", "setdiff1d", "setxor1d"}
_LOOKING_CALLS = {
    *("print", "display", "len", "type", "head", "tail", "info", "describe", "show", "check"),
    *("sample", "value_counts", "round", "sum", "mean", "unique"),
}
# Code that uses these reaches names or files that its text does not show.
_OPAQUE_NAMES = {"exec", "eval", "globals", "locals", "vars", "__import__"}
_FILE_CALLS = {
    *("open", "mkdir", "dump", "save", "savez", "savetxt", "write_text", "write_bytes"),
    *("to_csv", "to_json", "to_pickle", "to_parquet", "to_excel", "write_csv", "system"),
}
_READING_PREFIXES = ("open", "read_", "load", "genfromtxt")
_VIEW_PREFIXES = ("as", "to_numpy", "reshape", "ravel", "view", "transpose", "squeeze", "get")
_OWN_GENERATORS = {"default_rng", "RandomState", "Random"}
_OPAQUE_MAGICS = {"run", "writefile", "file", "env"}


@dataclass
class Names:
    binds: set[str] = field(default_factory=set)
    # Bound on every path, so whatever they held before is gone.
    replaces: set[str] = field(default_factory=set)
    # Plainly changed in place.
    mutates: set[str] = field(default_factory=set)
    # Given to a call whose result is thrown away, so presumably changed by it.
    may_mutate: set[str] = field(default_factory=set)
    # Read when the statement runs, and later, when a function that it defines is called.
    reads: set[str] = field(default_factory=set)
    reads_later: set[str] = field(default_factory=set)
    calls: set[str] = field(default_factory=set)
    # Functions that it defines, which change an argument in place.
    mutators: set[str] = field(default_factory=set)
    # For each function that it defines, what a call does with global names.
    effects: "dict[str, Names]" = field(default_factory=dict)
    opaque: bool = False
    # It may write a file, and it may read one.
    uses_files: bool = False
    reads_files: bool = False
    # Draws from a global random generator, and so changes what later draws give.
    draws: bool = False

    @property
    def uses(self) -> set[str]:
        return self.reads | self.reads_later

    @property
    def changes(self) -> set[str]:
        return self.binds | self.mutates

    @property
    def touches(self) -> set[str]:
        return self.binds | self.mutates | self.may_mutate

    @staticmethod
    def of_sequence(parts: "Iterable[Names]") -> "Names":
        total = Names()
        for part in parts:
            total.reads |= part.reads - total.replaces
            total.binds |= part.binds
            total.replaces |= part.replaces
            total.mutates |= part.mutates
            total.may_mutate |= part.may_mutate
            total.reads_later |= part.reads_later
            total.calls |= part.calls
            total.mutators |= part.mutators
            total.effects |= part.effects
            total.opaque |= part.opaque
            total.uses_files |= part.uses_files
            total.reads_files |= part.reads_files
            total.draws |= part.draws
        return total


def names_in(statement: ast.stmt) -> Names:
    if isinstance(statement, ast.With):
        header = _scan([*statement.items])
        return Names.of_sequence([header, *map(names_in, statement.body)])
    names = _scan([statement])
    if not isinstance(
        statement, ast.If | ast.For | ast.While | ast.Try | ast.Match | ast.AugAssign
    ):
        names.replaces = set(names.binds)
    elif isinstance(statement, ast.For):
        names.reads -= _scan([statement.target]).binds - _scan([statement.iter]).reads
    return names


def through_calls(
    sequence: Sequence[Names], is_skipped: Callable[[str], bool] = lambda _name: False
) -> Sequence[Names]:
    """Each with the changes that are made by the functions that it calls or passes on.

    A name means its last definition so far, or else its first, since cells run in any order.
    """
    if not any(effect.touches for each in sequence for effect in each.effects.values()):
        return sequence
    functions = {name: e for each in reversed(sequence) for name, e in each.effects.items()}
    followed = []
    for each in sequence:
        functions |= each.effects
        reached: dict[str, Names] = {}
        waiting = [*each.reads, *each.calls]
        while waiting:
            if (name := waiting.pop()) in functions and not (name in reached or is_skipped(name)):
                reached[name] = functions[name]
                waiting += reached[name].reads
        done = Names.of_sequence(reached.values())
        done.reads &= done.touches
        followed.append(Names.of_sequence([each, done]) if done.touches else each)
        for name in each.replaces - each.effects.keys():
            functions.pop(name, None)
    return followed


def children_of(node: ast.AST) -> list[ast.AST]:
    """As `ast.iter_child_nodes` gives them, in half the time."""
    children = []
    for name in node._fields:
        if type(value := getattr(node, name, None)) is list:
            children += [each for each in value if isinstance(each, ast.AST)]
        elif isinstance(value, ast.AST):
            children.append(value)
    return children


def changes_what_it_did_not_make(nodes: Iterable[ast.AST]) -> bool:
    """At any depth: `mine = COLUMNS; mine.sort()`, but not `found = []; found.sort()`."""
    made, borrowed, names = set[str](), set[str](), Names()
    for node in nodes:
        if isinstance(node, ast.Assign):
            value = node.value
            is_view = isinstance(value, ast.Call) and _called(value).startswith(_VIEW_PREFIXES)
            shares = is_view or isinstance(
                value, ast.Name | ast.Attribute | ast.Subscript | ast.Tuple
            )
            targets = (part for target in node.targets for part in ast.walk(target))
            bound = {t.id for t in targets if isinstance(t, ast.Name) and type(t.ctx) is ast.Store}
            (borrowed if shares else made).update(bound)
        elif isinstance(node, ast.AugAssign):
            names.mutates.update(_root(node.target))
        elif isinstance(node, ast.Attribute | ast.Subscript | ast.Call | ast.Expr):
            _visit(node, names, None)
    return not (names.mutates | names.may_mutate) <= made - borrowed


def _scan(nodes: list[ast.AST], declared_global: set[str] | None = None) -> Names:
    names = Names()
    while nodes:
        node = nodes.pop()
        if type(node) is ast.Name:
            if type(node.ctx) is ast.Load:
                names.reads.add(node.id)
                names.opaque |= node.id in _OPAQUE_NAMES
            else:
                names.binds.add(node.id)
        elif node._fields and type(node) is not ast.Constant:
            nodes.extend(_visit(node, names, declared_global))
    return names


def _visit(node: ast.AST, names: Names, declared_global: set[str] | None) -> Iterable[ast.AST]:
    """Note what this node does, and return the children that are in the same scope."""
    match node:
        case ast.Attribute() | ast.Subscript():
            if type(node.ctx) is not ast.Load:
                names.mutates.update(_root(node))
        case ast.Call():
            _note_call(node, names)
        case ast.Expr(value=ast.Call() as call) if _called(call) not in _LOOKING_CALLS:
            operands = [*call.args, *(keyword.value for keyword in call.keywords)]
            if isinstance(call.func, ast.Attribute):
                operands.append(call.func)
            names.may_mutate.update(name for operand in operands for name in _root(operand))
        case ast.AugAssign():
            names.reads.update(_root(node.target))
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.Lambda():
            return _visit_function(node, names)
        case ast.ClassDef():
            names.binds.add(node.name)
            _merge_scope(names, members := _scan([*node.body]), names.reads)
            names.effects[node.name] = Names.of_sequence(members.effects.values())
            return [*node.bases, *node.keywords, *node.decorator_list]
        case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
            _merge_scope(names, _scan(children_of(node)), names.reads)
            return [node.generators[0].iter]
        case ast.alias():
            names.opaque |= node.name == "*"
            names.binds.add(node.asname or node.name.partition(".")[0])
        case ast.Global() if declared_global is not None:
            declared_global.update(node.names)
        case ast.ExceptHandler(name=str(name)) | ast.MatchAs(name=str(name)):
            names.binds.add(name)
    return children_of(node)


def _visit_function(
    node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda, names: Names
) -> list[ast.AST]:
    declared_global: set[str] = set()
    inner = _scan([node.body] if isinstance(node, ast.Lambda) else [*node.body], declared_global)
    given = node.args
    listed = [*given.posonlyargs, *given.args, *given.kwonlyargs, given.vararg, given.kwarg]
    parameters = {parameter.arg for parameter in listed if parameter}
    changes_argument = not inner.mutates.isdisjoint(parameters - inner.binds)
    assigned = inner.binds & declared_global
    inner.binds |= parameters
    inner.binds -= declared_global
    inner.reads |= inner.reads_later
    inner.reads_later = set()
    effect = Names(
        binds=assigned,
        mutates=inner.mutates - inner.binds,
        may_mutate=inner.may_mutate - inner.binds,
        reads=inner.reads - inner.binds,
        calls=inner.calls - inner.binds,
    )
    inner.mutates = set()
    _merge_scope(names, inner, names.reads_later)
    names.opaque |= bool(declared_global)
    if isinstance(node, ast.Lambda):
        return [given]
    names.binds.add(node.name)
    if assigned:
        # What it reads only after setting it is not the caller's to provide.
        effect.reads -= assigned - Names.of_sequence(map(names_in, node.body)).reads
    names.effects[node.name] = effect
    if changes_argument:
        names.mutators.add(node.name)
    return [given, *node.decorator_list, *filter(None, [node.returns])]


def _merge_scope(outer: Names, inner: Names, reads: set[str]) -> None:
    reads |= inner.reads - inner.binds
    outer.reads_later |= inner.reads_later
    outer.mutates |= inner.mutates - inner.binds
    outer.calls |= inner.calls - inner.binds
    outer.opaque |= inner.opaque
    outer.uses_files |= inner.uses_files
    outer.reads_files |= inner.reads_files
    outer.draws |= inner.draws


def _note_call(call: ast.Call, names: Names) -> None:
    called = _called(call)
    names.uses_files |= called in _FILE_CALLS
    names.reads_files |= called.startswith(_READING_PREFIXES)
    if isinstance(call.func, ast.Attribute) and called not in _OWN_GENERATORS:
        seeded = any(keyword.arg == "random_state" for keyword in call.keywords)
        names.draws |= _last_name(call.func.value) == "random" or (
            called == "sample" and not seeded
        )
    if isinstance(call.func, ast.Name):
        names.calls.add(called)
    elif called in ("run_line_magic", "run_cell_magic"):
        magic = getattr(call.args[0], "value", "") if call.args else ""
        names.opaque |= magic in _OPAQUE_MAGICS
        names.uses_files |= magic in ("writefile", "file", "bash", "sh")
    elif called in _COPYING_FUNCTIONS and _last_name(getattr(call.func, "value", call)) in _NUMPY:
        return
    elif (
        called in _MUTATING_METHODS
        or called.startswith(_MUTATING_PREFIXES)
        or any(keyword.arg == "inplace" for keyword in call.keywords)
    ):
        names.mutates.update(_root(call.func))
        if called == "shuffle" and call.args:
            names.mutates.update(_root(call.args[0]))


def _called(call: ast.Call) -> str:
    return _last_name(call.func)


def _last_name(node: ast.AST) -> str:
    return str(getattr(node, "attr", None) or getattr(node, "id", ""))


def _root(node: ast.AST) -> Iterator[str]:
    """The `a` of `a.b[c].d`, where there is one."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Starred):
        node = node.value
    if isinstance(node, ast.Name):
        yield node.id
