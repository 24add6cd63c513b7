"""Build the report for each way in which a check can fail, with the call that led to it."""

import ast
import inspect
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from types import FrameType
from typing import Any

import numpy as np

from checking import errors, patience, slips
from checking.by_hand import watching
from checking.report import CheckError, Report, listed
from checking.source import (
    blank_helpers,
    is_blank,
    is_students_function,
    own_nodes,
    tree_of,
    unused_parameters,
)
from checking.values import first_difference, shown, shown_with_size

_RUN_IT = "If you have written your answer, run its cell (Shift+Enter), and then this one again."
_WANTED = {"expected": "Expected", "shape": "Expected shape", "labels": "Expected, in any order"}


@dataclass
class Call:
    test: FrameType | None
    function: Any
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    result: Any = None

    @property
    def name(self) -> str:
        return getattr(self.function, "__name__", "your function")

    def labelled(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
        with suppress(TypeError, ValueError):
            return dict(inspect.signature(self.function).bind(*args, **kwargs).arguments)
        return {f"argument {number}": value for number, value in enumerate(args, 1)} | kwargs

    def inputs(self) -> list[list[tuple[str, str]] | str]:
        given = self.labelled(self.args, self.kwargs)
        boxes = [(f"`{name}`", shown(value)) for name, value in given.items()]
        return [f"The check called `{self.name}`{' with:' if boxes else '.'}", boxes]

    def gave(self, value: Any) -> bool:
        pieces = [self.result, *(self.result if isinstance(self.result, tuple) else ())]
        return any(piece is value or shown(piece) == shown(value) for piece in pieces)


_calls: list[Call] = []


def run(
    call: Call, given: tuple[Any, ...], named: dict[str, Any], guess: Callable[..., str]
) -> Any:
    """Make the call on these copies of its arguments, and remember it for later failures."""
    _calls[:] = [*_calls_of_this_test(), call]
    barred = call.test.f_globals.get("by_hand", ()) if call.test else ()
    try:
        with watching(barred) as uses:
            call.result = call.function(*given, **named)
    except Exception as error:
        report = errors.explained(error, "Your code raised")
        if not errors.students_frames(error) and isinstance(error, TypeError):
            report.add("Keep the `def` line as the handout has it: the check relies on it.")
        report.add(
            _unfinished_helpers(call) or guess(error) or _unused_arguments(call), *call.inputs()
        )
        raise CheckError(report) from None
    for name, line in uses:
        sentence = f"This question is to be done by hand, but your answer uses `{name}`."
        report = Report(sentence).add([("Your line", line)], "As it stands, it earns no points.")
        raise CheckError(report)
    return call.result


def running_test() -> FrameType | None:
    """The frame of the test function. Otter starts each test file by setting `OK_FORMAT`."""
    found, frame = None, sys._getframe()
    while frame := frame.f_back:
        found = frame if "OK_FORMAT" in frame.f_globals else found
    return found


def mismatch(sentence: str, values: Mapping[str, Any], same: Callable[..., bool]) -> CheckError:
    """`values` may hold `yours`, and `expected` or the `shape` or `labels` it should have."""
    report, calls = Report(sentence), _calls_of_this_test()
    if calls:
        makers = [call for call in calls if "yours" in values and call.gave(values["yours"])]
        call = (makers or calls)[-1]
        if helpers := _unfinished_helpers(call):
            report = Report(helpers)
        report.add(_unused_arguments(call), slips.discarded_result(call.function), *call.inputs())
        values = {"yours": call.result, **values}
    values = dict(values)
    if isinstance(values.get("yours"), np.ndarray) and isinstance(values.get("expected"), list):
        with suppress(ValueError):
            values["expected"] = np.asarray(values["expected"])
    labels = {"yours": "Your labels" if "labels" in values else "Your result", **_WANTED}
    report.add([(labels[key], shown_with_size(values[key])) for key in labels if key in values])
    if values.keys() >= {"yours", "expected"}:
        report.add(first_difference(values["yours"], values["expected"], same))
    return CheckError(report)


def changed_argument(
    given: tuple[Any, ...], named: dict[str, Any], unchanged: Callable[..., bool]
) -> CheckError:
    call = _calls[-1]
    before, after = call.labelled(call.args, call.kwargs), call.labelled(given, named)
    name = next(name for name in before if not unchanged(before[name], after[name]))
    report = Report(f"`{call.name}` changes its argument `{name}`, which belongs to the caller.")
    report.add([("Before the call", shown(before[name])), ("After it", shown(after[name]))])
    advice = "Work on a copy, or build a new value."
    if _asks_for_in_place(call.function):
        advice = "Leave out `inplace=True`. The method then returns a new value, for you to use."
    return CheckError(report.add(advice, slips.discarded_result(call.function)))


def no_result() -> CheckError:
    call = _calls[-1]
    if is_blank(call.function):
        return CheckError(Report(f"`{call.name}` is not answered yet.", "waiting").add(_RUN_IT))
    if call.result is ...:
        return CheckError(Report(f"`{call.name}` is not finished: it returns a `...`."))
    report = Report(_unfinished_helpers(call) or f"`{call.name}` {_why_nothing(call.function)}")
    return CheckError(report.add(*call.inputs()))


def unanswered(blanks: Mapping[str, Any], value: Any) -> CheckError:
    """With no names given, they are those of the test's parameters that hold `value`."""
    if not blanks and (test := running_test()):
        parameters = test.f_code.co_varnames[: test.f_code.co_argcount]
        blanks = {name: value for name in parameters if test.f_locals.get(name, 0) is value}
    if not blanks:
        return mismatch(f"Part of your result is `{shown(value)}`.", {}, np.array_equal)
    notebook = vars(sys.modules["__main__"])
    if waiting := [f"`{name}`" for name in blanks if blanks[name] is ...]:
        sentence = f"{listed(waiting)} {'is' if len(waiting) == 1 else 'are'} not answered yet."
        return CheckError(Report(sentence, "waiting").add(_RUN_IT))
    name = next(iter(blanks))
    if name not in notebook:
        advice = "Run the cell that sets it (Shift+Enter), and check the spelling of the name."
        return CheckError(Report(f"`{name}` is not defined yet.", "waiting").add(advice))
    return CheckError(
        Report(f"`{name}` is None, so what you assigned to it returns nothing.").add(
            "That is so of `print(...)`, `.show()`, a method with `inplace=True`, "
            "and a function with no `return`."
        )
    )


def unforeseen(error: Exception, test: FrameType | None) -> Report:
    """For an exception that did not come through `checks.call`."""
    own = errors.students_frames(error)
    report = errors.explained(error, "Your code raised" if own else "Using your result raised")
    if is_stuck := isinstance(error, patience.TooSlowError):
        report.sentence = (
            f"Your code was stopped after {patience.SECONDS:g} seconds. Does a loop never end?"
        )
    for call in [call for call in _calls if call.test is test][-1:]:
        if is_stuck:
            report.add(*call.inputs())
        elif not own:
            report.add(*call.inputs(), [("Your result", shown_with_size(call.result))])
    return report


def _calls_of_this_test() -> list[Call]:
    test = running_test()
    return [call for call in _calls if test and call.test is test]


def _asks_for_in_place(function: Any) -> bool:
    nodes = own_nodes(tree_of(function.__code__)) if is_students_function(function) else ()
    return "inplace=True" in (ast.unparse(node) for node in nodes if isinstance(node, ast.keyword))


def _unfinished_helpers(call: Call) -> str:
    names = blank_helpers(call.function)
    return f"`{call.name}` needs `{names[0]}`, which is not answered yet." if names else ""


def _unused_arguments(call: Call) -> str:
    names = [f"`{name}`" for name in unused_parameters(call.function)]
    plural = "s" * (len(names) > 1)
    return f"`{call.name}` never uses its argument{plural} {listed(names)}." if names else ""


def _why_nothing(function: Any) -> str:
    tree = tree_of(function.__code__) if is_students_function(function) else None
    if not isinstance(tree, ast.FunctionDef):
        return "returns None."
    nodes = list(own_nodes(tree))
    returned = [node.value for node in nodes if isinstance(node, ast.Return) and node.value]
    if not returned:
        prints = any(isinstance(node, ast.Name) and node.id == "print" for node in nodes)
        advice = " `print` shows a value, but does not hand it back." if prints else ""
        return f"has no `return` with a value, so its result is None.{advice}"
    if not isinstance(tree.body[-1], ast.Return):
        return "returned None on this input. It can get to its end without reaching a `return`."
    last = tree.body[-1].value
    if isinstance(last, ast.Name):
        name = last.id
        assigned = [n for n in nodes if isinstance(n, ast.Assign)]
        sources = [n.value for n in assigned if ast.unparse(n.targets[0]) == name]
        if "None" in map(ast.unparse, sources):
            return f"returned `{name}`, which was None on this input."
        last = sources[-1] if sources else last
    cause = errors.changes_in_place(last) if isinstance(last, ast.Call) else ""
    return f"returned None on this input. {cause}".strip()
