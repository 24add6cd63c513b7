"""Explain an exception: the error itself, the student's line, and a cause if the code shows one."""

import ast
import inspect
import linecache
import re
import traceback
from difflib import get_close_matches
from textwrap import dedent
from types import FrameType, ModuleType
from typing import Any

import pandas as pd

from checking import slips
from checking.lookups import missing_attribute, missing_column
from checking.report import Report
from checking.source import is_students, is_students_function, own_nodes, tree_of
from checking.values import outline

# These change their object, and return None.
_IN_PLACE = {"append", "extend", "insert", "remove", "reverse", "shuffle", "sort", "fill"}
# What some messages that would puzzle a beginner always mean.
_MEANINGS = {
    "'ellipsis'": "A `...` is still standing in for a value.",
    r"bitwise_xor|type\(s\) for \^": "In Python a power is written `**`. `^` means something else.",
    r"truth value of an? \w+ .*is ambiguous": (
        "`if`, `while`, `and`, `or` and `not` need one True or False, and got many. `&` and `|` "
        "work item by item, and `.all()` and `.any()` make one answer of many."
    ),
}
_MAX_FRAMES = 3


def named(error: BaseException) -> str:
    text = error.msg if isinstance(error, SyntaxError) else str(error)
    # Libraries follow the first line with a page of general advice.
    first, _, rest = text.strip().partition("\n")
    if first.endswith(":"):
        first += " " + rest.strip().partition("\n")[0]
    return f"{type(error).__name__}: {first[:300]}".removesuffix(": ")


def students_frames(error: BaseException) -> list[tuple[FrameType, int]]:
    frames = [entry for entry in traceback.walk_tb(error.__traceback__) if is_students(entry[0])]
    # A recursion, or a comprehension, shows the same line again.
    return list(
        {(frame.f_code.co_filename, line): (frame, line) for frame, line in frames}.values()
    )


def explained(error: BaseException, opening: str) -> Report:
    report = Report(f"{opening} {named(error)}")
    if isinstance(error, SyntaxError) and error.text:
        return report.add([(f"Line {error.lineno} of the cell", error.text.strip())])
    frames = students_frames(error)[-_MAX_FRAMES:]
    for frame, line in reversed(frames):
        function = getattr(tree_of(frame.f_code), "name", "")
        place = f"line {line} of its cell, in `{function}`" if function else f"line {line}"
        label = "It stopped at" if frame is frames[-1][0] else "That was called from"
        report.add([(f"{label} {place}", _statement_text(frame, line))])
    if frames:
        report.add(_values_on(*frames[-1]), _cause(error, *frames[-1]))
        report.add(*slips.on_the_way(students_frames(error)))
    return report


def _statement(frame: FrameType, line: int) -> list[ast.expr]:
    """The expressions of the statement on this line, without any statements under it."""
    around = [
        node
        for node in ast.walk(tree_of(frame.f_code))
        if isinstance(node, ast.stmt) and node.lineno <= line <= (node.end_lineno or 0)
    ]
    parts = ast.iter_child_nodes(around[-1]) if around else ()
    nodes = [node for part in parts if isinstance(part, ast.expr) for node in ast.walk(part)]
    return [node for node in nodes if isinstance(node, ast.expr)]


def first_line(frame: FrameType, line: int) -> int:
    """Of the statement that this line is part of."""
    return min([line, *(node.lineno for node in _statement(frame, line))])


def _statement_text(frame: FrameType, line: int) -> str:
    last = max([line, *(node.end_lineno or 0 for node in _statement(frame, line))])
    text = linecache.getlines(frame.f_code.co_filename)[first_line(frame, line) - 1 : last]
    return dedent("".join(text)).strip()


def _read_on(frame: FrameType, line: int) -> dict[str, Any]:
    known = {**frame.f_globals, **frame.f_locals}
    names = [node for node in _statement(frame, line) if isinstance(node, ast.Name)]
    return {
        node.id: known[node.id]
        for node in sorted(names, key=lambda node: (node.lineno, node.col_offset))
        if isinstance(node.ctx, ast.Load) and node.id in known
    }


def _values_on(frame: FrameType, line: int) -> str:
    facts = [
        f"`{name}` was {outline(value)}"
        for name, value in _read_on(frame, line).items()
        if not callable(value) and not isinstance(value, ModuleType)
    ]
    return f"At that moment, {'; '.join(facts[:6])}." if facts else ""


def _cause(error: BaseException, frame: FrameType, line: int) -> str:
    values = _read_on(frame, line)
    if misuse := slips.misused_name(error, _statement(frame, line), frame):
        return misuse
    if isinstance(error, NameError) and (name := getattr(error, "name", None)):
        known = [*frame.f_locals, *frame.f_globals]
        close = get_close_matches(name, [other for other in known if other[0] != "_"], 1, 0.8)
        if _is_label(name, frame):
            return f'If `{name}` is meant as text, it needs quotes: `"{name}"`.'
        unset = (
            f"Nothing has given `{name}` a value. If an earlier cell imports or defines it, run "
            "that cell first: after a restart, every cell has to be run again."
        )
        return f"Did you mean `{close[0]}`? {unset}" if close else unset
    if blanks := [name for name, value in values.items() if value is ...]:
        return f"`{blanks[0]}` is still `...`."
    if "is ambiguous" in str(error) and _tested_by_a_library(error):
        return "A function on this line was given many values where it expects one thing."
    for pattern, meaning in _MEANINGS.items():
        if re.search(pattern, str(error)):
            return meaning
    if "_or_method'" in str(error) or "'method'" in str(error):
        return _uncalled_method(frame, line)
    causes = (_why_none(name, frame) for name, value in values.items() if value is None)
    return (
        next(filter(None, causes), "") or missing_column(error, values) or missing_attribute(error)
    )


def _tested_by_a_library(error: BaseException) -> bool:
    """Whether the failed truth test is not the student's. pandas raises from its `__bool__`."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    testers = [frame for frame in frames if frame.f_code.co_name not in ("__bool__", "__nonzero__")]
    return not is_students(testers[-1])


def _uncalled_method(frame: FrameType, line: int) -> str:
    nodes, values = _statement(frame, line), _read_on(frame, line)
    called = [node.func for node in nodes if isinstance(node, ast.Call)]
    for node in (node for node in nodes if node not in called):
        match node:
            case ast.Name(name) if inspect.isroutine(values.get(name)):
                return f"`{name}` is the method `{values[name].__name__}` itself. Add `()`."
            case ast.Attribute(ast.Name(name), method) if inspect.isroutine(
                getattr(type(values.get(name)), method, None)
            ):
                return f"`{name}.{method}` is a method. To call it, add `()`."
            case ast.Attribute(ast.Call() | ast.Subscript(), method) if inspect.isroutine(
                getattr(pd.Series, method, None)
            ):
                return f"`.{method}` is a method. To call it, add `()`."
    return ""


def _is_label(name: str, frame: FrameType) -> bool:
    """Whether a table within reach has this word as a column's name, or in a column."""
    values = [*frame.f_locals.values(), *frame.f_globals.values()]
    tables = [value for value in values if isinstance(value, pd.DataFrame)]
    return any(name in table or table.head(1000).isin([name]).any(axis=None) for table in tables)


def _why_none(name: str, frame: FrameType) -> str:
    for node in own_nodes(tree_of(frame.f_code)):
        match node:
            case ast.Assign([ast.Name(target)], ast.Call() as call) if target == name:
                called = ast.unparse(call.func)
                if is_students_function(frame.f_globals.get(called)):
                    return f"`{name}` comes from `{called}`, which returned nothing."
                if cause := changes_in_place(call):
                    return cause
    return ""


def changes_in_place(call: ast.Call) -> str:
    if not isinstance(call.func, ast.Attribute) or ast.unparse(call.func).endswith(
        ("np.append", "np.insert", "np.sort")
    ):
        return ""
    if call.func.attr == "show":
        return "`.show()` draws a figure, but returns None."
    if call.func.attr in _IN_PLACE or "inplace=True" in map(ast.unparse, call.keywords):
        return (
            f"`{ast.unparse(call)}` makes its change in place and returns None, "
            "so its result is of no use."
        )
    return ""
