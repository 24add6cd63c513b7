"""Answers that do nothing but hand their work to a definition in an answer file.

def fast_distances(self, X):
    return Loops().distances(X)
"""

import ast
from collections.abc import Iterator

from pengrade.grading.replay import Run
from pengrade.notebooks.modules import module_name
from pengrade.notebooks.python import parse_cell
from pengrade.records import Definition, Part

# Nothing shows how to come by an object of the other class, so each way is tried in turn.
_BODY = """
    top, method = {top}, {method!r}
    def twin():
        other = object.__new__(top)
        vars(other).update(vars(self))
        return other
    def call(owner, *given):
        found = getattr(owner, method) if method else owner
        return found(*given, **named) if given or callable(found) else found
    ways = [lambda: call(top, *given), lambda: call(top, self, *given)]
    if method:
        ways = [lambda: call(twin(), *given), *ways[::-1]]
        ways += [lambda: call(top(*vars(self).values()), *given)]
        ways += [lambda n=n: call(top(*given[:n]), *given[n:]) for n in range(len(given) + 1)]
    for way in ways[:-1]:
        try:
            return way()
        except Exception:
            pass
    return ways[-1]()
"""


def from_a_cell(name: str, is_function: bool, offered: Part) -> Iterator[Run]:
    if is_function:
        yield Run(_function(name, offered, has_self=False), "grader")
    else:
        yield from (Run(f"{name} = {each}", "grader") for each in _spellings(offered))


def from_a_file(part: Part, offered: Part) -> Iterator[Run]:
    def put(name: str, text: str) -> Run:
        return Run("", "handout", definition=Definition(part.file, name, text))

    owner = part.name.rpartition(".")[0]
    if function := _function_of(part):
        decorators = [f"@{ast.unparse(each)}\n" for each in function.decorator_list]
        has_self = bool(owner) and "@staticmethod\n" not in decorators
        yield put(part.name, "".join(decorators) + _function(function.name, offered, has_self))
    else:
        yield put("last line", f"{part.name} = {_spellings(offered)[-1]}")
    if owner and "." in offered.name and not offered.name.startswith(f"{owner}."):
        # Several methods may hand their work on together, as by inheriting.
        yield put("last line", f"{owner} = {_spellings(offered)[0]}")


def _function(name: str, offered: Part, has_self: bool) -> str:
    arguments = "self, *given" if has_self else "*given, self=None"
    body = _BODY.format(top=_spellings(offered)[0], method=offered.name.partition(".")[2])
    return f"def {name}({arguments}, **named):{body}".rstrip()


def _spellings(part: Part) -> list[str]:
    """How any code can reach its class, if it has one, and then the part itself."""
    module = f"__import__('importlib').import_module({module_name(part.file)!r})"
    name = part.name.partition(",")[0]
    return [f"{module}.{each}" for each in dict.fromkeys([name.partition(".")[0], name])]


def _function_of(part: Part) -> ast.FunctionDef | None:
    texts = (each.text for each in part.stand_in if each.name == part.name)
    nodes = (statement.node for text in texts for statement in parse_cell(text).statements)
    return next((node for node in nodes if isinstance(node, ast.FunctionDef)), None)
