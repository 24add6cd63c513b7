"""Name the one thing that a mutant alters, where that can be seen but no test reads it."""

import ast
from collections.abc import Collection, Mapping, Sequence

from pengrade.release.audit.harmless import libraries
from pengrade.release.audit.harmless.flow import Flow, is_literal, only_computes
from pengrade.release.audit.mutants import Change, Mutant, quoted
from pengrade.release.audit.slips import called, is_printing
from pengrade.release.audit.study.findings import Callee, Difference, callees_of


class Effects:
    """`read` has the statements and keywords that some test would miss, were they dropped."""

    def __init__(
        self,
        mutant: Mutant,
        mentioned: Collection[str],
        callees: Mapping[str, Sequence[Callee]],
        read: Collection[ast.AST],
    ) -> None:
        self._mutant, self._mentioned, self._callees, self._read = mutant, mentioned, callees, read
        self._flow = Flow(mutant.change.tree, mentioned)
        self._statement = self._flow.statement_of(mutant.change.node)

    def may_be_read(self, difference: Difference) -> bool:
        is_unread = difference.variable and difference.variable not in self._mentioned
        return not (difference.is_output or is_unread)

    def thing(self, differences: Sequence[Difference]) -> str:
        """Empty if it may alter something that a test does read."""
        if setting := self._setting(self._mutant.change):
            return setting
        if any(map(self.may_be_read, differences)):
            return ""
        if things := self._things_fed():
            return things[0]
        # Outside a function the data are fixed, so what was seen to differ is all that does.
        if differences and not self._flow.is_in_function(self._mutant.change.node):
            if differences[0].variable:
                return _variable(differences[0].variable)
            if isinstance(self._statement, ast.Expr) and self._statement not in self._read:
                return _output(self._statement)
        return ""

    def _setting(self, change: Change) -> str:
        """A constant that styles a plot, or that caps a library's iterations."""
        steps = (change.node, *self._flow.above(change.node))
        keyword = change.dropped_keyword or next(
            (node for node in steps if isinstance(node, ast.keyword)), None
        )
        match self._statement:
            # Without a chain's first link, such as `table.plot()`, there is no figure.
            case ast.Expr(ast.Call(function, arguments, keywords) as call) if (
                not keyword
                and self._statement not in self._read
                and all(map(is_literal, [*arguments, *(each.value for each in keywords)]))
                and not any(map(called, ast.walk(function)))
                and all(map(libraries.draws, self._called_by(call)))
            ):
                if arguments or len(keywords) != 1:
                    return f"the plot's {called(call)}()"
                keyword = keywords[0]
        if not keyword or keyword in self._read or not is_literal(keyword.value):
            return ""
        owner, value = self._flow.parents[keyword], ast.literal_eval(keyword.value)
        callees, name = self._called_by(owner), f"{called(owner)}({keyword.arg}=)"
        if all(map(libraries.draws, callees)):
            return f"the plot's {name}"
        is_cap = all(libraries.is_generous_cap(c, keyword.arg or "", value) for c in callees)
        return f"the setting {name}" if is_cap else ""

    def _called_by(self, call: ast.AST) -> Sequence[Callee]:
        return callees_of(self._callees, self._mutant.cell, call)

    def _things_fed(self) -> list[str]:
        """All that the change flows into, the nearest first. Empty if a test may read any."""
        flow, things, waiting = self._flow, [], [self._mutant.change.node]
        for node in waiting:
            statement = flow.statement_of(node)
            onward: list[ast.AST] = []
            if isinstance(statement, ast.Raise) and node is not statement:
                things.append(f"the message of `{quoted(statement)}`")
            elif self._is_output(statement):
                if statement in self._read:
                    return []
                things.append(_output(statement))
            elif not (names := _changed_names(statement)) and not isinstance(statement, ast.If):
                return []
            else:
                for name in names:
                    mentions = flow.mentions(name) or []
                    if all(isinstance(mention.ctx, ast.Load) for mention in mentions):
                        return []
                    if isinstance(flow.scope_of(name), ast.Module):
                        things.append(_variable(name.id))
                    onward += [m for m in mentions if isinstance(m.ctx, ast.Load)]
                onward += [*getattr(statement, "body", ()), *getattr(statement, "orelse", ())]
            waiting += [use for use in onward if use not in waiting]
        return things

    def _is_output(self, statement: ast.stmt) -> bool:
        if not isinstance(statement, ast.Expr):
            return False
        is_shown = statement is self._mutant.change.tree.body[-1]
        return is_printing(statement.value) or (is_shown and only_computes(statement.value))


def _changed_names(statement: ast.stmt) -> list[ast.Name]:
    """The variables that it sets, or whose objects it may change. Empty if there may be others."""
    targets: list[ast.AST] = []
    match statement:
        case ast.Assign():
            targets += [each for t in statement.targets for each in getattr(t, "elts", [t])]
        case ast.AugAssign(target) | ast.AnnAssign(target) | ast.For(target):
            targets += getattr(target, "elts", [target])
        case ast.Expr(ast.Call(ast.Attribute(owner))):
            targets.append(owner)
    names = []
    for node in targets:
        while isinstance(node, ast.Attribute | ast.Subscript):
            node = node.value
        if not isinstance(node, ast.Name):
            return []
        names.append(node)
    return names


def _variable(name: str) -> str:
    return f"the variable `{name}`"


def _output(statement: ast.stmt) -> str:
    return f"the output of `{quoted(statement)}`"
