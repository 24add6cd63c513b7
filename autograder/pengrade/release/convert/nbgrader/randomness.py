"""Which random generators a statement seeds or draws from. Each draw changes the next."""

import ast
import re

from pengrade.release.convert.nbgrader.statements import (
    called,
    real_name,
    real_names,
    root_of,
    run_now,
)

# The global generators have no variable, so these stand for them among the names.
_GLOBAL = {
    "<random>": re.compile(r"random\.\w+"),
    "<numpy>": re.compile(r"numpy\.random\.\w+|.*\.(sample|rvs)"),
    "<torch>": re.compile(r"torch\.(manual_seed|rand\w*|normal|bernoulli|multinomial)"),
}
GLOBAL_GENERATORS = frozenset(_GLOBAL)
_MAKERS = ("default_rng", "RandomState", "Random", "Generator")


class Randomness:
    def __init__(self, nodes: list[ast.AST]) -> None:
        """`nodes` are all those of the notebook and its tests."""
        self._real_names = real_names(nodes)
        self._own: set[str] = set()
        for node in nodes:
            match node:
                case ast.Assign([ast.Name(id=name)], ast.Call() as call) if called(call) in _MAKERS:
                    self._own.add(name)

    def drawn_by(self, call: ast.Call) -> set[str]:
        """By this call itself, and not by its arguments or a function of the notebook's."""
        given = [call.func, *call.args, *(keyword.value for keyword in call.keywords)]
        if own := set(map(root_of, given)) & self._own:
            return own
        if called(call) in _MAKERS or any(each.arg == "random_state" for each in call.keywords):
            return set()
        name = real_name(call, self._real_names)
        return set([each for each, spelling in _GLOBAL.items() if spelling.fullmatch(name)][:1])

    def seeded_by(self, statement: ast.AST) -> set[str]:
        calls = (node for node in run_now(statement) if isinstance(node, ast.Call))
        seeds = (call for call in calls if called(call) in ("seed", "manual_seed"))
        return set().union(*map(self.drawn_by, seeds)) & GLOBAL_GENERATORS
