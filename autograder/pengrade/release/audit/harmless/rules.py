"""Say why a mutant alters no result. That the tests' inputs show no difference is never a why."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from pengrade.notebooks.python import parse_cell
from pengrade.release.audit.harmless import algebra, libraries
from pengrade.release.audit.harmless.flow import Flow, called, is_pure
from pengrade.release.audit.harmless.normal_form import constants_of, normal_form
from pengrade.release.audit.mutants import Mutant
from pengrade.release.audit.study.findings import Callee, place_of
from pengrade.release.audit.wording import Wording

HOW_IT_RUNS = "how the work is run (such as n_jobs or verbose)"
LOOKS = "a plot's looks, which the prompt does not ask for"
DEFAULT = "an argument equal to its default"
UNUSED = "a value that is never used"
WORDING = "the wording of a printout or an exception"
SAME_ARITHMETIC = "arithmetic that comes to the same"
SYMMETRY = "a swap or a sign that makes no difference"
# A model's settings and a figure do differ in these. Any other reason yields to a difference seen.
SUPERFICIAL = (HOW_IT_RUNS, LOOKS)

_GLANCES = {"head", "tail", "describe", "value_counts"}
_LOGGING = {"debug", "info", "warning", "error"}


class Rules:
    """`callees` has what each call of the solution really called, by the call's place."""

    def __init__(
        self, mutant: Mutant, wording: Wording, callees: Mapping[str, Sequence[Callee]]
    ) -> None:
        self._mutant, self._wording, self._callees = mutant, wording, callees
        self._old, self._new = mutant.change.node, mutant.change.replacement
        self._flow = Flow(mutant.change.tree, wording.visible)

    def why_harmless(self) -> str:
        """Empty if a test could and should catch it, or if that cannot be told."""
        return next(self._reasons(), "")

    def _reasons(self) -> Iterator[str]:
        yield from self._keyword_reasons()
        if self._is_a_look():
            yield LOOKS
        if self._only_feeds(printing=False):
            yield UNUSED
        if self._only_feeds(printing=True):
            yield WORDING
        if self._is_symmetric():
            yield SYMMETRY
        constants = constants_of(self._wording.code, self._mutant.original)
        before, after = (
            normal_form(constants + source, self._wording.visible)
            for source in (self._mutant.original, self._mutant.source)
        )
        drops_root = called(self._old) == "sqrt" and [self._new] == getattr(self._old, "args", [])
        if before == after or (drops_root and algebra.is_only_ranked(self._old, self._flow)):
            yield SAME_ARITHMETIC

    def _called_by(self, call: ast.AST) -> Sequence[Callee]:
        """A call that never ran has one callee, of which nothing is known."""
        return self._callees.get(place_of(self._mutant.cell, call)) or [Callee()]

    def _keyword_reasons(self) -> Iterator[str]:
        old, new = self._old, self._new
        dropped = (
            [keyword for keyword in old.keywords if keyword not in new.keywords]
            if isinstance(old, ast.Call) and isinstance(new, ast.Call) and old.func is new.func
            else []
        )
        around = [node for node in self._flow.above(old) if isinstance(node, ast.keyword)]
        for keyword in dropped or around[:1]:
            callees, name = self._called_by(self._flow.parents[keyword]), keyword.arg or ""
            constants = _constants([keyword.value])
            is_setting = all(libraries.sets_how_it_runs(c, name) for c in callees)
            if is_setting and is_pure(keyword) and not self._wording.asks_for(name):
                yield HOW_IT_RUNS
            if not constants:
                continue
            if dropped and all(c.defaults.get(name) == repr(constants[0]) for c in callees):
                yield DEFAULT
            is_cap = all(libraries.is_generous_cap(c, name, constants[0]) for c in callees)
            if is_cap and old is keyword.value and not self._wording.asks_for(str(constants[0])):
                yield HOW_IT_RUNS
            prompt = self._wording.prompt
            if all(libraries.is_unasked_look(c, name, constants, prompt) for c in callees):
                yield LOOKS

    def _is_a_look(self) -> bool:
        """It lies in a statement that only styles a figure."""
        for node in (self._old, *self._flow.above(self._old)):
            match node:
                case ast.Expr(ast.Call() as call) if is_pure(ast.Tuple(call.args, ast.Load())):
                    values, prompt = _constants(call.args), self._wording.prompt
                    # Without a chain's first link, such as `table.plot()`, there is no figure.
                    return not any(map(called, ast.walk(call.func))) and all(
                        libraries.is_unasked_look(callee, called(call), values, prompt)
                        for callee in self._called_by(call)
                    )
        return False

    def _only_feeds(self, *, printing: bool) -> bool:
        """Nothing comes of the changed value, or with `printing`, nothing but words."""
        flow = self._flow

        def is_end(value: ast.AST, parent: ast.AST) -> bool:
            if isinstance(parent, ast.If) and value is parent.test:
                return printing and all(map(self._is_chatter, parent.body + parent.orelse))
            if isinstance(parent, ast.Call) and isinstance(flow.parents[parent], ast.Raise):
                is_wording = value in parent.args and not self._wording.asks_for("messages?")
                return printing and is_wording
            return printing and self._is_chatter(parent)

        def carries(value: ast.AST, parent: ast.AST) -> bool:
            is_part = isinstance(parent, ast.expr | ast.keyword | ast.comprehension)
            return is_part and is_pure(parent)

        if printing and any(map(self._is_chatter, (self._old, *flow.above(self._old)))):
            return True
        if not is_pure(self._old):
            return False
        steps = (self._old, *flow.above(self._old))
        statement = next(node for node in steps if isinstance(node, ast.stmt))
        if isinstance(statement, ast.Expr):
            is_global = isinstance(flow.scope_of(statement), ast.Module)
            return is_global and called(statement.value) in _GLANCES and is_pure(statement)
        # `number = int(text)` may be there only to refuse a bad input.
        may_check = any(isinstance(n, ast.Call | ast.Subscript) for n in ast.walk(statement))
        if may_check and self._wording.asks_for(r"rais\w+|\w+Error|exceptions?"):
            return False
        if isinstance(statement, ast.AugAssign) or isinstance(self._old, ast.Assign):
            assert isinstance(statement, ast.AugAssign | ast.Assign)
            reads = flow.reads_of(statement) if is_pure(statement) else None
            # Without its assignment, even a `print` of a variable raises.
            if reads is None or (reads and isinstance(statement, ast.Assign)):
                return False
            return all(flow.only_reaches(read, is_end, carries) for read in reads)
        return isinstance(self._old, ast.expr | ast.keyword) and flow.only_reaches(
            self._old, is_end, carries
        )

    def _is_chatter(self, node: ast.AST) -> bool:
        """Printing or logging on the side, and not as what the question is about."""
        if isinstance(node, ast.If):
            return is_pure(node.test) and all(map(self._is_chatter, node.body + node.orelse))
        call = node.value if isinstance(node, ast.Expr) else node
        if not isinstance(call, ast.Call) or self._wording.asks_for_printing:
            return False
        logs = called(call) in _LOGGING and ast.unparse(call.func).lower().startswith("log")
        scope = self._flow.scope_of(call)
        has_other_result = isinstance(scope, ast.Module) or any(
            isinstance(inner, ast.Return) and inner.value for inner in ast.walk(scope)
        )
        return (
            (logs or ast.unparse(call.func) in ("print", "display"))
            and has_other_result
            and all(map(is_pure, [*call.args, *call.keywords]))
        )

    def _is_symmetric(self) -> bool:
        match self._old, self._new:
            case ast.BinOp(left, ast.Sub()), ast.BinOp(_, ast.Sub(), right) if left is right:
                return algebra.loses_its_sign(self._old, self._flow)
            case ast.UnaryOp(ast.USub(), operand), new if operand is new:
                return algebra.loses_its_sign(self._old, self._flow)
            case ast.Call(args=[argument]), new if called(self._old) == "abs" and argument is new:
                # Not so for a complex number, which the study of inputs would show.
                return algebra.loses_its_sign(self._old, self._flow)
            case ast.Call(function, before), ast.Call(same, after) if function is same:
                moved = [at for at, argument in enumerate(before) if argument is not after[at]]
                if len(moved) == 2 and not any(isinstance(a, ast.Starred) for a in before):
                    return self._takes_either_way(function, *moved)
        return algebra.ties_agree(self._old, self._new, self._flow)

    def _takes_either_way(self, function: ast.expr, first: int, second: int) -> bool:
        callees = self._called_by(self._old)
        if first == 0 and all(map(libraries.is_symmetric_score, callees)):
            return True
        definitions = [
            statement.node
            for source in self._wording.code
            for statement in parse_cell(source).statements
            if isinstance(statement.node, ast.FunctionDef)
            and statement.node.name == getattr(function, "id", "")
        ]
        is_own = all(c.name == called(self._old) and not c.is_library for c in callees)
        return (
            is_own
            and bool(definitions)
            and all(algebra.is_symmetric(found, first, second) for found in definitions)
        )


def _constants(nodes: Sequence[ast.expr]) -> list[object]:
    values = []
    for node in nodes:
        with suppress(ValueError, TypeError):
            values.append(ast.literal_eval(node))
    return values
