"""Say why a mutant alters no result. That the tests' inputs show no difference is never a why."""

import ast
from collections.abc import Iterator, Mapping, Sequence

from pengrade.notebooks.python import parse_cell
from pengrade.release.audit.harmless import algebra, libraries
from pengrade.release.audit.harmless.flow import Flow, is_literal, is_pure
from pengrade.release.audit.harmless.normal_form import constants_of, normal_form
from pengrade.release.audit.mutants import Mutant
from pengrade.release.audit.slips import called
from pengrade.release.audit.study.findings import Callee, callees_of

# A model's settings do differ in this. Any other reason yields to a difference seen.
HOW_IT_RUNS = "how the work is run (such as n_jobs or verbose)"
DEFAULT = "an argument equal to its default"
UNUSED = "a value that is never used"
SAME_ARITHMETIC = "arithmetic that comes to the same"
SYMMETRY = "a swap or a sign that makes no difference"


class Rules:
    """`callees` has what each call of the solution really called, by the call's place."""

    def __init__(
        self, mutant: Mutant, code: Sequence[str], callees: Mapping[str, Sequence[Callee]]
    ) -> None:
        self._mutant, self._code, self._callees = mutant, code, callees
        self._old, self._new = mutant.change.node, mutant.change.replacement
        # The question may ask for any global.
        self._globals = {n.id for n in ast.walk(mutant.change.tree) if isinstance(n, ast.Name)}
        self._flow = Flow(mutant.change.tree, self._globals)

    def why_harmless(self) -> str:
        """Empty if a test could and should catch it, or if that cannot be told."""
        return next(self._reasons(), "")

    def _reasons(self) -> Iterator[str]:
        yield from self._keyword_reasons()
        if self._is_unused():
            yield UNUSED
        if self._is_symmetric():
            yield SYMMETRY
        constants = constants_of(self._code, self._mutant.original)
        before, after = (
            normal_form(constants + source, self._globals)
            for source in (self._mutant.original, self._mutant.source)
        )
        drops_root = called(self._old) == "sqrt" and [self._new] == getattr(self._old, "args", [])
        if before == after or (drops_root and algebra.is_only_ranked(self._old, self._flow)):
            yield SAME_ARITHMETIC

    def _called_by(self, call: ast.AST) -> Sequence[Callee]:
        return callees_of(self._callees, self._mutant.cell, call)

    def _keyword_reasons(self) -> Iterator[str]:
        dropped = self._mutant.change.dropped_keyword
        around = (node for node in self._flow.above(self._old) if isinstance(node, ast.keyword))
        if not (keyword := dropped or next(around, None)):
            return
        callees, name = self._called_by(self._flow.parents[keyword]), keyword.arg or ""
        if is_pure(keyword) and all(libraries.sets_how_it_runs(c, name) for c in callees):
            yield HOW_IT_RUNS
        # A function may be given another type than the tests give it.
        varies = self._flow.is_in_function(keyword) and any(name in c.by_type for c in callees)
        if dropped and is_literal(keyword.value) and not varies:
            value = repr(ast.literal_eval(keyword.value))
            if all(callee.defaults.get(name) == value for callee in callees):
                yield DEFAULT

    def _is_unused(self) -> bool:
        flow, statement = self._flow, self._flow.statement_of(self._old)
        takes_inputs = flow.is_in_function(self._old)

        def is_discarded(value: ast.AST, parent: ast.AST) -> bool:
            # A notebook shows the last value of a cell.
            return isinstance(parent, ast.Expr) and parent is not self._mutant.change.tree.body[-1]

        def carries(value: ast.AST, parent: ast.AST) -> bool:
            is_part = isinstance(parent, ast.expr | ast.keyword | ast.comprehension)
            may_refuse = takes_inputs and isinstance(parent, ast.Call | ast.Subscript)
            return is_part and is_pure(parent) and not may_refuse

        if not is_pure(self._old) or (takes_inputs and _checks(self._old) != _checks(self._new)):
            return False
        if isinstance(self._old, ast.Expr):
            return is_discarded(self._old.value, self._old)
        if isinstance(statement, ast.AugAssign) or isinstance(self._old, ast.Assign):
            assert isinstance(statement, ast.AugAssign | ast.Assign)
            return is_pure(statement) and flow.reads_of(statement) == []
        return isinstance(self._old, ast.expr | ast.keyword) and flow.only_reaches(
            self._old, is_discarded, carries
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
            for source in self._code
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


def _checks(code: ast.AST) -> set[str]:
    """`number = int(text)` may be there only to refuse a bad input."""
    return {ast.dump(node) for node in ast.walk(code) if isinstance(node, ast.Call | ast.Subscript)}
