"""Run the solution and its tests once: which code runs, what it calls, and with which inputs."""

import ast
import builtins
import functools
import inspect
import io
import pickle
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout, suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .findings import Callee, Task, place_of
from .inputs import Call, Input
from .loading import run_code, spelled
from .outcomes import is_own

_SPY = "audit_spy"
_MOST_CALLS = 12
_MOST_STEPS = 8
_MOST_KEPT_BYTES = 2**23
_DOCUMENTED_DEFAULT = re.compile(
    r"""(?m)^(\w+) ?: .*\bdefault[ :=]+(True|False|None|'\w+'|"\w+"|0|[1-9]\d*)$"""
)
_PLAIN_DEFAULTS = (type(None), bool, int, float, str, tuple)


class Watch:
    def __init__(self, names: dict[str, Any]) -> None:
        self.callees: dict[str, list[Callee]] = {}
        self.unreached: set[str] = set()
        # By function: the calls that came from outside the answer's own functions.
        self.calls: dict[str, list[tuple[Call, ...]]] = {}
        # The variables that the code names outside its functions, as a test would write them.
        self.variables: list[str] = []
        # The inputs that cannot be written out, pickled, by the names that stand for them.
        self.kept: dict[str, bytes] = {}
        # The CPU seconds of the slowest of those calls.
        self.slowest = 0.0
        self._names, self._depth = names, 0
        self._seen: set[tuple[str, str, type]] = set()
        # By `id`: each of the answer's objects, and the calls that have made it what it is.
        self._histories: dict[int, tuple[object, tuple[Call, ...]]] = {}

    def run(self, task: Task) -> None:
        vars(builtins)[_SPY] = self
        variables: list[str] = []

        def run_watched(cell: int, names: dict[str, Any]) -> None:
            tree = ast.parse(task.cells[cell])
            defined = [getattr(statement, "name", "") for statement in tree.body]
            variables.extend(f"{names['__name__']}.{name}" for name in _globals_named(tree))
            spied = ast.fix_missing_locations(_Spies(cell, self.unreached).visit(tree))
            exec(compile(spied, "<answer>", "exec"), names)
            for name in filter(None, defined):
                self._record_calls_of(name, names)

        @functools.cache
        def as_tested(name: str) -> str:
            module, _, own = name.rpartition(".")
            return spelled(module, own, task, seen)

        with redirect_stdout(io.StringIO()):
            seen = run_code(task, self._names, run_watched)
            self.variables = [*dict.fromkeys(map(as_tested, variables))]
            for examples in task.doctests:
                scope = dict(self._names)
                for example in examples:
                    with suppress(Exception):
                        exec(example, scope)
            for source in task.functions:
                with suppress(Exception):
                    self._run_test_function(source)
        for calls in self.calls.values():
            calls[:] = [(replace(one, name=as_tested(one.name)), *rest) for one, *rest in calls]

    def reach(self, place: str) -> None:
        self.unreached.discard(place)

    def callee(self, place: str, function: Any) -> Any:
        owner = type(getattr(function, "__self__", function))
        if (key := (place, getattr(function, "__qualname__", ""), owner)) not in self._seen:
            self._seen.add(key)
            self.callees.setdefault(place, []).append(_described(function))
        return function

    def _run_test_function(self, source: str) -> None:
        scope = dict(self._names)
        exec(source, scope)
        test = scope[getattr(ast.parse(source).body[-1], "name", "")]
        given = self._names | {"env": self._names}
        test(**{name: given.get(name) for name in inspect.signature(test).parameters})

    def _record_calls_of(self, name: str, names: dict[str, Any]) -> None:
        defined = names.get(name)
        if inspect.isclass(defined):
            for kind in filter(is_own, defined.__mro__):
                for method, member in list(vars(kind).items()):
                    if inspect.isfunction(member):
                        setattr(kind, method, self._recording(method, member, is_method=True))
        elif inspect.isfunction(defined):
            names[name] = self._recording(f"{names['__name__']}.{name}", defined, is_method=False)

    def _recording(self, name: str, function: Callable[..., Any], *, is_method: bool) -> Any:
        @functools.wraps(function)
        def recorded(*arguments: Any, **keywords: Any) -> Any:
            self._depth += 1
            start = time.process_time()
            label = _name_of_class(arguments[0]) if name == "__init__" else name
            try:
                if self._depth == 1 and len(self.calls.get(label, ())) < _MOST_CALLS:
                    given = [*(("", value) for value in arguments[is_method:]), *keywords.items()]
                    code = function.__code__
                    parameters = iter(code.co_varnames[is_method : code.co_argcount])
                    inputs = (self._input(k, v, k or next(parameters, "input")) for k, v in given)
                    call = Call(label, tuple(inputs))
                    self._note(call, arguments[0] if is_method else None, name)
                elif self._depth == 1 and is_method:
                    self._histories.pop(id(arguments[0]), None)
                return function(*arguments, **keywords)
            finally:
                self._depth -= 1
                self.slowest = max(self.slowest, time.process_time() - start)

        return recorded

    def _input(self, keyword: str, value: Any, parameter: str) -> Input:
        given = Input.of(keyword, value, self._names)
        if not given.is_brief:
            with suppress(Exception):
                if len(pickled := pickle.dumps(value)) <= _MOST_KEPT_BYTES:
                    name = f"{parameter}_as_tested"
                    if self.kept.setdefault(name, pickled) != pickled:
                        self.kept[name := f"{name}_{len(self.kept)}"] = pickled
                    return Input(keyword, given.value, name)
        return given

    def _note(self, call: Call, owner: object, method: str) -> None:
        steps: tuple[Call, ...] = (call,)
        if owner is not None:
            if method != "__init__":
                if id(owner) in self._histories:
                    steps = (*self._histories[id(owner)][1], call)
                elif type(owner).__init__ is object.__init__:
                    steps = (Call(_name_of_class(owner), ()), call)
                else:
                    return
            self._histories[id(owner)] = owner, steps
        if len(steps) <= _MOST_STEPS:
            self.calls.setdefault(call.name, []).append(steps)


def _name_of_class(owner: object) -> str:
    return f"{type(owner).__module__}.{type(owner).__name__}"


def _globals_named(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Name):
        yield node.id
    elif not isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Lambda):
        for child in ast.iter_child_nodes(node):
            yield from _globals_named(child)


def _described(function: Any) -> Callee:
    name, defaults = getattr(function, "__name__", ""), _defaults(function)
    owner = getattr(function, "__self__", None)
    namesakes = []
    if isinstance(owner, np.ndarray):
        namesakes = [getattr(kind, name, None) for kind in (pd.Series, pd.DataFrame)]
    elif isinstance(owner, pd.Series | pd.DataFrame) and hasattr(np.ndarray, name):
        # An array's methods may have no signature, but NumPy's functions of the same names do.
        namesakes = [getattr(np, name, None)]
    by_type = frozenset(
        parameter
        for other in filter(None, namesakes)
        for parameter, default in _defaults(other).items()
        if defaults.get(parameter) != default
    )
    return Callee(_module(function), name, _is_library(function), defaults, by_type)


def _module(function: Any) -> str:
    return getattr(function, "__module__", None) or type(function).__module__


def _is_library(function: Any) -> bool:
    return "-packages" in (getattr(sys.modules.get(_module(function)), "__file__", None) or "")


def _defaults(function: Any) -> dict[str, str]:
    # NumPy and pandas hide many a default behind a sentinel, and give it in the docstring.
    text = (inspect.getdoc(function) or "") if _is_library(function) else ""
    documented = _DOCUMENTED_DEFAULT.findall(text)
    defaults = {name: repr(ast.literal_eval(default)) for name, default in documented}
    with suppress(TypeError, ValueError):
        defaults |= {
            name: repr(parameter.default)
            for name, parameter in inspect.signature(function).parameters.items()
            if type(parameter.default) in _PLAIN_DEFAULTS
        }
    return defaults


class _Spies(ast.NodeTransformer):
    """Has each statement, branch and call report to the watch."""

    def __init__(self, cell: int, places: set[str]) -> None:
        self._cell, self._places = cell, places

    def visit(self, node: ast.AST) -> Any:
        self.generic_visit(node)
        if isinstance(node, ast.Call):
            node.func = self._spy("callee", node, node.func)
        if isinstance(node, ast.IfExp):
            node.body, node.orelse = (
                ast.BoolOp(ast.Or(), [self._reach(branch), branch])
                for branch in (node.body, node.orelse)
            )
        # A docstring and `from __future__` must stay first.
        if isinstance(node, ast.stmt) and not (
            isinstance(node, ast.ImportFrom)
            or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))
        ):
            return [ast.Expr(self._reach(node)), node]
        return node

    def _reach(self, node: ast.AST) -> ast.expr:
        self._places.add(place_of(self._cell, node))
        return self._spy("reach", node)

    def _spy(self, method: str, node: ast.AST, *more: ast.expr) -> ast.expr:
        function = ast.Attribute(ast.Name(_SPY, ast.Load()), method, ast.Load())
        return ast.Call(function, [ast.Constant(place_of(self._cell, node)), *more], [])
