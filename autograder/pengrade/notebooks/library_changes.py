"""Whether code may leave a library other than it found it, as far as its text shows.

`np.set_printoptions(precision=2)` and `np.mean = max` do. `np.mean(masses)` does not.
"""

import ast
import re
from collections.abc import Collection

# Such as `set_option`, but not the methods that set something in an object.
LIBRARY_SETTING = re.compile(r"options$|set_(?!index|axis|params|output|description|postfix)")
# These change how the whole process behaves.
SETTINGS = {
    *("errstate", "seterr", "simplefilter", "filterwarnings", "catch_warnings", "option_context"),
    *("patch", "setrecursionlimit", "settrace", "setprofile", "tracemalloc", "redirect_stderr"),
    *("Popen", "multiprocessing"),
}
_SETTERS = ("set_", "setattr", "getcontext")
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


def acts_on(node: ast.AST, libraries: Collection[str]) -> bool:
    """On one of these, under the name by which it was imported."""
    match node:
        case (
            ast.Attribute(ctx=ast.Store() | ast.Del()) | ast.Subscript(ctx=ast.Store() | ast.Del())
        ):
            return re.split(r"\W", ast.unparse(node))[0] in libraries
        # A call whose value is thrown away is made for its effect.
        case ast.Expr(ast.Call(called)):
            path = ast.unparse(called).split(".")
            return path[0].partition("(")[0] in libraries and not path[-1].startswith(_HARMLESS)
        case ast.Call(called) if "(" not in (text := ast.unparse(called)):
            path = text.split(".")
            is_setter = path[-1].startswith(_SETTERS) or path[-1] in SETTINGS
            return is_setter and path[0] in (*libraries, "setattr")
    return False


def words_of(node: ast.AST) -> list[str]:
    """The names in this very node, with or without a dot before them."""
    fields = (getattr(node, field, None) for field in ("id", "attr", "name", "module"))
    return [word for text in fields if isinstance(text, str) for word in text.split(".")]
