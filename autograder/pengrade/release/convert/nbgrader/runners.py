"""Rewrite a test that hands over to `unittest` or `doctest`.

Both look for their cases in the notebook's module, where a test function puts nothing. And neither
raises an error for a failure: unittest reports to stderr, and doctest prints.
"""

import ast
import copy
import re
from collections.abc import Iterable

from pengrade.release.convert.nbgrader.statements import (
    Step,
    called,
    checks,
    names_of,
    real_name,
    real_names,
    root_of,
    run_now,
    steps_of,
)

_DOCTESTS = ("doctest.testmod", "doctest.run_docstring_examples")
_THIS_MODULE = re.compile(r"(sys\.modules\[|__import__\()?(__name__|'__main__')[])]?")
_HIDES_STDERR = re.compile(r"%%capture|redirect_stderr|capture_output")
_READS_BACK = re.compile(r"\.getvalue\(|(?<!sys)\.std(out|err)\b")
_IMPORTS = {"StringIO": "io", "SimpleNamespace": "types", "TextTestRunner": "unittest"}
_VERDICT = """\
_failed = [case.id().rpartition(".")[2] for case, _ in {0}.failures + {0}.errors]
assert {0}.wasSuccessful(), "These cases do not pass: " + ", ".join(_failed)
"""


class Runners:
    def __init__(self, source: str, steps: list[Step], above: list[Step]) -> None:
        self._source, self._steps, self._above = source, steps, above
        self._nodes = [node for step in above + steps for node in ast.walk(step.node)]
        self._real_names = real_names(self._nodes)
        self._own = [node for step in steps for node in ast.walk(step.node)]
        # How many of its statements lie above the one that is being rewritten.
        self._done = 0
        # Each goes on from "The test in cell 7".
        self.remarks: list[str] = []

    def rewritten(self) -> list[Step]:
        if not any(
            self._runs(n) or self._is_doctests(n) or _takes_this_module(n) for n in self._own
        ):
            return self._steps
        steps = []
        for step in self._steps:
            first, *added = self._block([copy.deepcopy(step.node)])
            steps += [step.rewritten(first), *steps_of("\n".join(map(_text, added)))]
            self._done += 1
        missing = sorted(names_of(steps).reads & _IMPORTS.keys())
        return steps_of("\n".join(f"from {_IMPORTS[n]} import {n}" for n in missing)) + steps

    def _block(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        for statement in statements:
            for block in {"body", "orelse"} & vars(statement).keys():
                setattr(statement, block, self._block(getattr(statement, block)))
        return [new for s in statements for new in ([s] if hasattr(s, "body") else self._line(s))]

    def _line(self, statement: ast.stmt) -> list[ast.stmt]:
        calls = [node for node in run_now(statement) if isinstance(node, ast.Call)]
        run = next(filter(self._runs, calls), None)
        is_used = not run or self._is_used(statement, run)
        is_doctest = any(map(self._is_doctests, calls))
        before = [self._publishing()] if is_doctest else []
        for call in calls:
            self._adapt(call, self._cases(own_only=not is_used))
        if run and real_name(run, self._real_names) not in _DOCTESTS and self._reports_to_stderr():
            self.remarks.append(
                "has unittest report to stderr, for which nbgrader 0.9 gives everyone 0. "
                "Here its cases count"
            )
            if not is_used:
                targets = [*getattr(statement, "targets", []), ast.Name("_outcome", ast.Store())]
                result = "_outcome" if called(run) == "run" else "_outcome.result"
                return [*before, ast.Assign(targets, run), *ast.parse(_VERDICT.format(result)).body]
        elif not is_used:
            self.remarks.append(
                "only reports on its cases, so they cannot fail it, here or in nbgrader. "
                "Assert that they pass"
            )
            if run and is_doctest and isinstance(statement, ast.Expr):
                # It would have to run beside the student's code, and only a missing name fails it.
                return ast.parse(f"_ = {_text(run.args[0])}" if run.args else "pass").body
        return [*before, statement]

    def _is_doctests(self, node: ast.AST) -> bool:
        return isinstance(node, ast.Call) and real_name(node, self._real_names).startswith(
            "doctest."
        )

    def _runs(self, node: ast.AST) -> bool:
        if not isinstance(node, ast.Call):
            return False
        if called(node) != "run":
            return real_name(node, self._real_names) in ("unittest.main", *_DOCTESTS)
        assigned = (each for each in self._nodes if isinstance(each, ast.Assign))
        makers = [each.value for each in assigned if root_of(each.targets[0]) == root_of(node)]
        return any("TextTestRunner(" in _text(each) for each in [node, *makers])

    def _is_used(self, statement: ast.stmt, run: ast.Call) -> bool:
        """Whether the test goes on to judge the outcome, or what was printed."""
        checking = any(checks(step.node) for step in self._steps)
        if "raise_on_error" in _text(run) or (checking and _READS_BACK.search(self._source)):
            return True
        match statement:
            case ast.Assign([ast.Name(id=name)], value) if value is run:
                reads = sum(isinstance(n, ast.Name) and n.id == name for n in self._own) - 1
                shown = (n for each in self._own if _only_shows(each) for n in ast.walk(each))
                return reads > sum(isinstance(n, ast.Name) and n.id == name for n in shown)
            case ast.Expr(value):
                return not (value is run or _only_shows(statement))
        return True

    def _reports_to_stderr(self) -> bool:
        made = [n for n in self._nodes if isinstance(n, ast.Call) and called(n) == "TextTestRunner"]
        is_default = any(map(_is_main_with_no_runner, filter(self._runs, self._own)))
        return not _HIDES_STDERR.search(self._source) and (
            is_default or not made or _writes_to_stderr(made[-1])
        )

    def _adapt(self, call: ast.Call, cases: str) -> None:
        """Name the cases for unittest, and keep its report out of the grader's output."""
        is_quiet = not (_HIDES_STDERR.search(self._source) and _READS_BACK.search(self._source))
        given = {keyword.arg: _text(keyword.value) for keyword in call.keywords}
        if real_name(call, self._real_names) == "unittest.main":
            if call.args or not _THIS_MODULE.fullmatch(given.get("module", "__name__")):
                cases = given.get("module", "")
            given = (
                {"argv": "['']"} | given | {"exit": "False"} | ({"module": cases} if cases else {})
            )
            if is_quiet:
                given.setdefault("testRunner", "TextTestRunner(StringIO())")
        elif called(call) == "TextTestRunner" and is_quiet and _writes_to_stderr(call):
            given.pop("stream", None)
            call.args[:1] = [_expression("StringIO()")]
        elif _takes_this_module(call):
            call.args[0] = _expression(cases)
        call.keywords = [ast.keyword(name, _expression(text)) for name, text in given.items()]

    def _cases(self, own_only: bool) -> str:
        """unittest also runs every earlier cell's cases, which nbgrader has already marked."""
        names: dict[str, Step] = {}
        for step in self._above + self._steps:
            if isinstance(node := step.node, ast.ClassDef) and any(
                base.endswith("TestCase") or base in names for base in map(_text, node.bases)
            ):
                names[node.name] = step
        own = [name for name, step in names.items() if step in self._steps]
        return f"SimpleNamespace({_as_keywords(own if own and own_only else names)})"

    def _publishing(self) -> ast.stmt:
        """Put in the notebook what has examples, and what those name."""
        steps = self._above + self._steps[: self._done]
        documented = [step for step in steps if ">>>" in step.text]
        examples = (found for s in documented for found in re.findall(r"(?:>>>|\.\.\.) .*", s.text))
        names = names_of(documented).binds.union(*(re.findall(r"\w+", each) for each in examples))
        kept = sorted(names & names_of(steps).replaces)
        return ast.parse(f"globals().update({_as_keywords(kept)})").body[0]


def _as_keywords(names: Iterable[str]) -> str:
    return ", ".join(f"{name}={name}" for name in names)


def _takes_this_module(node: ast.AST) -> bool:
    match node:
        case ast.Call(ast.Attribute(attr="loadTestsFromModule" | "findTestCases"), [module]):
            return bool(_THIS_MODULE.fullmatch(_text(module)))
    return False


def _is_main_with_no_runner(node: ast.AST) -> bool:
    return (
        isinstance(node, ast.Call) and called(node) == "main" and "testRunner=" not in _text(node)
    )


def _writes_to_stderr(runner: ast.Call) -> bool:
    streams = [*runner.args[:1], *(each.value for each in runner.keywords if each.arg == "stream")]
    return all(_text(stream) in ("sys.stderr", "stderr", "None") for stream in streams)


def _only_shows(node: ast.AST) -> bool:
    match node:
        case ast.Expr(ast.Name() | ast.Call(ast.Name(id="print" | "display"))):
            return "stderr" not in _text(node)
    return False


def _expression(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


def _text(node: ast.AST) -> str:
    return ast.unparse(ast.fix_missing_locations(node))
