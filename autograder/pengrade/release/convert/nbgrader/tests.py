"""Write an nbgrader test cell as Otter test functions.

A cell is all or nothing. So one with hidden lines becomes a hidden test of the whole cell, with its
points, and a public test of the visible lines, with none.
"""

import ast
import re
from copy import copy
from dataclasses import dataclass

from pengrade.grading.homework import BUILTINS
from pengrade.notebooks.cases import ALL_GLOBALS
from pengrade.release.convert.nbgrader.cells import SourceCell
from pengrade.release.convert.nbgrader.effects import restored_names
from pengrade.release.convert.nbgrader.flow import Flow
from pengrade.release.convert.nbgrader.namespace import declared_global, through_namespace
from pengrade.release.convert.nbgrader.nose import own_definitions
from pengrade.release.convert.nbgrader.statements import (
    Step,
    called,
    free_names,
    indented,
    is_import,
    names_of,
    real_name,
    real_names,
    root_of,
    run_now,
    steps_of,
)
from pengrade.release.convert.nbgrader.verdicts import (
    failing_on_stderr,
    last_value,
    with_partial_credit,
    without_idle_checks,
)
from pengrade.release.convert.parts import REPEAT, Node, new_cell

# Across the boundary a patch has no effect, and a test that something is not called would pass.
_PATCHES = re.compile(r"\b(patch|mock|Mock|MagicMock|setattr|get_ipython|__builtins__|settrace)\b")
_IMPORTS = {
    "builtins": "import builtins",
    "display": "from IPython.display import display",
    "get_ipython": "from IPython import get_ipython",
}
_SHADOWED_BY_STARS = {
    "numpy": {"all", "any", "sum"},
    "pylab": {"all", "any", "sum"},
    "math": {"pow"},
}
_TAKES_NONE = re.compile(r"(?i).*(none|false|not|print|display).*|str|repr|bool|type|id")


@dataclass(frozen=True)
class Function:
    body: str
    parameters: frozenset[str]
    # What it calls the notebook's globals, if it uses them.
    namespace: str = ""
    in_process: bool = False


@dataclass(frozen=True, eq=False)
class Test:
    cell: SourceCell
    # The statements that it runs, as they were in the source.
    steps: list[Step]
    whole: Function
    is_hidden: bool
    # The visible lines of a hidden test.
    public: Function | None = None
    gives_partial_credit: bool = False

    def cells(self, name: str) -> list[Node]:
        config = f"points: {self.cell.points}" + "\nhidden: true" * self.is_hidden
        cells = (
            [_cell(f"{name}_visible", self.public, "points: 0") | {REPEAT: True}]
            if self.public
            else []
        )
        return [*cells, _cell(name, self.whole, config)]


class TestWriter:
    def __init__(self, cell: SourceCell, flow: Flow, notes: list[str]) -> None:
        self._cell, self._flow, self._notes = cell, flow, notes
        self._lines = flow.lines_before(cell)
        self._above = [line.step for line in self._lines]
        self._notebook = names_of(self._above)
        self._answered = names_of([n.step for n in self._lines if n.cell.is_answer_code]).binds
        self._answered -= flow.effects.imported

    def test(self) -> Test:
        cell, flow = self._cell, self._flow
        source, visible = flow.whole_test(cell, hidden=True), flow.whole_test(cell, hidden=False)
        steps, idle = without_idle_checks(source)
        if idle:
            self._note(f"cannot fail at `{idle[0]}`, here or in nbgrader. Write `assert a == b`")
        value = self._points_given(steps)
        whole = self._function(
            with_partial_credit(steps, value, cell.points) if value else steps, value
        )
        is_hidden = [step.text for step in visible] != [step.text for step in source]
        public = None
        if is_hidden and self._is_worth_showing(visible, source):
            public = self._function(without_idle_checks(visible)[0], None)
        elif is_hidden and value:
            self._note(
                "gives partial credit and is partly hidden, so students get no public check of it. "
                "For one, add an `assert` to its visible lines"
            )
        return Test(cell, source, whole, is_hidden, public, value is not None)

    def _note(self, text: str) -> None:
        if (note := f"The test in {self._cell.place} {text}.") not in self._notes:
            self._notes.append(note)

    def _points_given(self, steps: list[Step]) -> ast.expr | None:
        value = last_value(steps, self._cell.solved, self._above + steps)
        if value is None or not self._cell.points:
            return None
        if root_of(value) in self._answered - names_of(steps).binds:
            self._note(
                f"ends by showing `{ast.unparse(value)}`. If that is a number, nbgrader gave it as "
                "the mark. Here an answer cannot name its own mark"
            )
            return None
        return value

    def _is_worth_showing(self, visible: list[Step], whole: list[Step]) -> bool:
        read = free_names(visible)
        if (
            not self._flow.own_steps(self._cell, hidden=False)
            or read - free_names(whole) - BUILTINS
        ):
            return False
        nodes = [node for step in visible for node in run_now(step.node)]
        if not any(_may_fail(step.node) for step in visible):
            return False
        changed = set().union(*(self._flow.effects.changed_by(step.node) for step in visible))
        calls = [node for node in nodes if isinstance(node, ast.Call)]
        advanced = {root_of(call.args[0]) for call in calls if called(call) == "next" and call.args}
        stateful = set(map(called, calls)) & self._flow.effects.stateful
        if (stateful | advanced | (changed & self._notebook.reads_later)) & read:
            self._note("changes the notebook's state and cannot run twice, so all of it is hidden")
            return False
        return True

    def _function(self, steps: list[Step], partial: ast.expr | None) -> Function:
        steps = failing_on_stderr(_without_unused_definitions(steps, self._notebook.reads_later))
        used = names_of(steps)
        # A test function's `env` is the globals, so a variable of that name has to come from them.
        namespace = "notebook" if ALL_GLOBALS in used.uses | used.binds else ALL_GLOBALS
        shared = self._shared_names(steps)
        body = through_namespace(steps, shared, namespace)
        free = free_names(body) - {namespace}
        opening = own_definitions(free, self._above)
        # In a function, `max = max(values)` would hide the builtin from its own line.
        shadowed = free & names_of(body).binds & BUILTINS - self._notebook.binds
        opening += [f"from builtins import {name}" for name in sorted(shadowed)]
        opening += [
            _IMPORTS[name] for name in sorted(free & _IMPORTS.keys() - self._notebook.binds)
        ]
        free -= names_of(steps_of("\n".join(opening))).binds
        parameters = self._parameters_among(free, used.binds)
        changed = set().union(*(self._flow.effects.changed_by(step.node) for step in steps))
        # With partial credit, one missing answer may cost only its share.
        if not partial:
            own = [step for step in body if not step.is_repeat]
            opening += self._demands(own, parameters - used.binds, namespace).values()
        body = [self._demanding(s, parameters - used.binds, namespace) for s in body]
        if ALL_GLOBALS in parameters:
            parameters.remove(ALL_GLOBALS)
            opening.append(f'{ALL_GLOBALS} = {namespace}["{ALL_GLOBALS}"]')
        if copied := sorted((changed & free & self._notebook.binds) - self._notebook.reads_later):
            opening += ["from copy import deepcopy", *(f"{n} = deepcopy({n})" for n in copied)]
        lines = [step.lead + step.text for step in body]
        start = int(bool(body) and _is_docstring(body[0].node))
        text = "\n".join([*lines[:start], *opening, *lines[start:]]).strip() or "pass"
        uses_namespace = namespace in free_names(steps_of(text))
        in_process = self._needs_the_notebooks_process(steps, shared)
        return Function(text, frozenset(parameters), namespace * uses_namespace, in_process)

    def _shared_names(self, steps: list[Step]) -> set[str]:
        """Those that the notebook's functions would see the test change, or would change for it."""
        used, notebook = names_of(steps), self._notebook
        imported = names_of(list(filter(is_import, steps)))
        rebound = used.binds - (imported.binds & notebook.binds)
        deleted = {
            node.id
            for step in steps
            for node in run_now(step.node)
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Del)
        }
        common_builtins = BUILTINS - {"input", "print", "open"} - notebook.binds
        return (
            (rebound & notebook.reads_later - common_builtins)
            | (deleted & (notebook.binds | BUILTINS))
            | (rebound & notebook.binds & self._flow.effects.imported)
            | restored_names(steps)
            | declared_global(steps)
            | (declared_global(self._above) & (used.uses | used.binds))
        )

    def _demands(self, steps: list[Step], parameters: set[str], namespace: str) -> dict[str, str]:
        names = sorted(self._may_pass_undefined(steps, parameters & names_of(steps).uses))
        return {n: f'assert "{n}" in {namespace}, "The notebook does not set {n}."' for n in names}

    def _demanding(self, step: Step, parameters: set[str], namespace: str) -> Step:
        """A missing answer stops a repeated test at the line that first reads it."""
        if not (step.is_repeat and isinstance(step.node, ast.Try)):
            return step
        steps = [Step(node, "") for node in step.node.body]
        demands, node = self._demands(steps, parameters, namespace), copy(step.node)
        node.body = []
        for each in steps:
            for name in () if isinstance(each.node, ast.Try) else sorted(each.names.reads):
                node.body += ast.parse(demands.pop(name, "")).body
            node.body.append(each.node)
        return step.rewritten(node)

    def _parameters_among(self, free: set[str], maybe_set: set[str]) -> set[str]:
        stars = {getattr(s.node, "module", "") for s in self._above if "*" in s.names.binds}
        known = self._notebook.binds.union(*(_SHADOWED_BY_STARS.get(each, ()) for each in stars))
        unknown = free - known - maybe_set - BUILTINS - {"__builtins__"}
        is_expected = re.search(r"(except|[rR]aises)\b.*\bNameError", self._cell.solved)
        if outputs := unknown & {"_", "__", "Out", "In"}:
            self._note(f"reads Jupyter's `{min(outputs)}`. Have the answer set a variable instead")
        elif unknown and not (self._notebook.opaque or is_expected) and self._cell.points:
            self._note(f"reads `{min(unknown)}`, which no cell above it sets")
        return (free & known) | (unknown if self._notebook.opaque else set())

    def _may_pass_undefined(self, steps: list[Step], parameters: set[str]) -> set[str]:
        """Otter passes None for a missing name, and `assert not found` would accept that."""
        given = {name for n in self._lines for name in _given_names(n.cell) & n.step.names.binds}
        nodes = (
            node
            for s in steps
            if not isinstance(s.node, ast.Try | ast.With)
            for node in run_now(s.node)
        )
        demanded = {
            each.id for node in nodes for each in _needs_a_value(node) if isinstance(each, ast.Name)
        }
        # The grader has the master's imports, even where to import is the whole task.
        answers = {line.cell for line in self._lines if line.cell.is_answer_code}
        imports = [c.code for c in answers if all(s.is_import for s in c.code.statements)]
        asked_for = set[str]().union(*(code.names.binds for code in imports))
        return ((parameters & self._answered) - given - demanded) | (parameters & asked_for)

    def _needs_the_notebooks_process(self, steps: list[Step], shared: set[str]) -> bool:
        """Such a test has a worker of its own, so nothing that it changes reaches the next."""
        nodes = [node for step in steps for node in ast.walk(step.node)]
        endings = [
            Step(s, "") for node in nodes if isinstance(node, ast.Try) for s in node.finalbody
        ]
        put_back = restored_names(steps) & names_of(endings).binds & self._answered
        patched = {
            root_of(node)
            for node in nodes
            if isinstance(node, ast.Attribute | ast.Subscript)
            and not isinstance(node.ctx, ast.Load)
        }
        imported = real_names([step.node for step in self._above] + nodes)
        calls = (node for node in nodes if isinstance(node, ast.Call))
        rebinds = (shared - declared_global(self._above)) & names_of(steps).binds
        return bool(
            rebinds - put_back
            or any(real_name(call, imported).startswith("doctest.") for call in calls)
            or patched & (self._flow.effects.imported | {"globals"})
            or any(
                _PATCHES.fullmatch(getattr(n, "id", "") or getattr(n, "attr", "")) for n in nodes
            )
        )


def _cell(name: str, function: Function, config: str) -> Node:
    names = sorted(function.parameters)
    body, namespace = function.body, function.namespace
    if namespace not in ("", ALL_GLOBALS):
        body = f"{namespace} = {ALL_GLOBALS}\n{body}"
    parameters = ", ".join([*names, ALL_GLOBALS] if namespace else names)
    arguments = ", ".join([*names, "globals()"] if namespace else names)
    source = (
        f'""" # BEGIN TEST CONFIG\n{config}\n""" # END TEST CONFIG\n'
        f"def {name}({parameters}):\n{indented(body)}\n\n{name}({arguments})"
    )
    return new_cell("code", source, name.replace("_", "-")[:64])


def _without_unused_definitions(steps: list[Step], called_above: set[str]) -> list[Step]:
    """A helper for later tests is repeated in those. `from __future__` cannot be in a function."""
    used = names_of(steps)
    kept = [
        step
        for step in steps
        if getattr(step.node, "module", "") != "__future__"
        and not (
            isinstance(step.node, ast.FunctionDef)
            and not (step.node.decorator_list or step.node.name in called_above or used.opaque)
            and not any(step.node.name in other.names.uses for other in steps if other is not step)
            and (step.node.name.startswith("test") or "assert" in step.text)
        )
    ]
    return kept if len(kept) == len(steps) else _without_unused_definitions(kept, called_above)


def _given_names(cell: SourceCell) -> set[str]:
    """The functions and classes that an answer's blank already defines."""
    return set(re.findall(r"(?m)^(?:def|class) +(\w+)", cell.shown))


def _needs_a_value(node: ast.AST) -> list[ast.expr]:
    """Its parts that make a test fail if they are None."""
    match node:
        case ast.Call(function, arguments):
            return [function, *([] if _TAKES_NONE.fullmatch(called(node)) else arguments[:1])]
        case ast.Attribute(value) | ast.Subscript(value) | ast.Assert(value):
            return [value]
        case ast.BinOp(left, _, right):
            return [left, right]
        case ast.Compare(left, [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE(), *_], others):
            return [left, *others]
        case ast.Compare(left, [ast.Eq()], [other]):
            is_a_value = not isinstance(other, ast.Name) and getattr(other, "value", 0) is not None
            return [left] if is_a_value else []
    return []


def _may_fail(node: ast.AST) -> bool:
    """A check whose failure is caught tells a student nothing."""
    match node:
        case ast.Expr(ast.Call() as call):
            return called(call) not in ("print", "display") or "stderr" in ast.unparse(call)
        case ast.Try(_, [_, *_] as handlers, orelse, finalbody):
            return any(map(_may_fail, [*handlers, *orelse, *finalbody]))
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return False
    is_a_check = isinstance(node, ast.Assert | ast.Raise | ast.With)
    return is_a_check or any(map(_may_fail, ast.iter_child_nodes(node)))


def _is_docstring(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
