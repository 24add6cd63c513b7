"""Whether code may leave a library other than it found it, as far as its text shows.

`np.set_printoptions(precision=2)` and `np.mean = max` do. `np.mean(masses)` does not.
"""

import ast
import re
from collections.abc import Iterable, Mapping

from pengrade.notebooks.python import Statement, modules_imported_by, parse_cell

# Such as `set_option`, but not the methods that set something in an object.
LIBRARY_SETTING = re.compile(r"options$|set_(?!index|axis|params|output|description|postfix)")
# These change how the whole process behaves.
SETTINGS = {
    *("errstate", "seterr", "simplefilter", "filterwarnings", "catch_warnings", "option_context"),
    *("patch", "setrecursionlimit", "settrace", "setprofile", "tracemalloc", "redirect_stderr"),
    *("Popen", "multiprocessing"),
}
_SETTERS = ("set_", "setattr", "getcontext", "reset_option", "register_", "use_")
# These act on their arguments, on the worker, or on generators that are reset for each submission.
_HARMLESS = ("assert", "seed", "manual_seed", "shuffle", "fill_diagonal", "close", "sleep")


def may_set_in_a_library(node: ast.AST) -> bool:
    """Any name but `self` may be a library's, under an alias or as an argument."""
    match node:
        case ast.Attribute(owner, ctx=ast.Store() | ast.Del()):
            return ast.unparse(owner).partition(".")[0] != "self"
        case ast.Attribute(attr=name) | ast.Name(name):
            return name in ("setattr", "seterr") or bool(LIBRARY_SETTING.match(name))
    return False


def name_acted_on(node: ast.AST) -> str:
    """The name that this node sets something in, or calls for an effect. It may be a library's."""
    match node:
        case (
            ast.Attribute(ctx=ast.Store() | ast.Del()) | ast.Subscript(ctx=ast.Store() | ast.Del())
        ):
            return re.split(r"\W", ast.unparse(node))[0]
        # A call whose value is thrown away is made for its effect.
        case ast.Expr(ast.Call(called)):
            path = ast.unparse(called).split(".")
            return "" if path[-1].startswith(_HARMLESS) else path[0].partition("(")[0]
        case ast.Call(ast.Attribute(attr=name) | ast.Name(name) as called) if (
            name.startswith(_SETTERS) or name in SETTINGS
        ) and "(" not in (text := ast.unparse(called)):
            return text.partition(".")[0]
    return ""


def words_of(node: ast.AST) -> list[str]:
    """The names in this very node, with or without a dot before them."""
    fields = (getattr(node, field, None) for field in ("id", "attr", "name", "module"))
    return [word for text in fields if isinstance(text, str) for word in text.split(".")]


def modules_reached(files: Mapping[str, str], statements: Iterable[Statement]) -> dict[str, str]:
    """By name, the sources of the files that these import, and that those import at once."""
    sources = {
        file.removesuffix(".py").removesuffix("/__init__").replace("/", "."): source
        for file, source in files.items()
    }
    reached: dict[str, str] = {}
    waiting = list(statements)
    for statement in waiting:
        packages = {module.partition(".")[0] for module in modules_imported_by(statement.node)}
        for module in sources.keys() - reached.keys():
            if module.partition(".")[0] in packages:
                reached[module] = sources[module]
                waiting += [
                    s for s in parse_cell(sources[module]).statements if not s.is_definition
                ]
    return reached
