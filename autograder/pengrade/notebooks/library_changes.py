"""Whether code may leave a library other than it found it, as far as its text shows.

`np.set_printoptions(precision=2)` and `np.mean = max` do. `np.mean(masses)` does not.
"""

import ast
import re
import sys
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache

from pengrade.notebooks.python import Statement, parse_cell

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
# The libraries in which every way to a setting has one of the words below in its real name.
_NUMERIC = {"numpy", "pandas", "scipy", "sklearn", "torch"}
_SURVEYED = {*_NUMERIC, "tqdm", *sys.stdlib_module_names}
_WAY_TO_A_SETTING = re.compile(
    r"(^|[._])((re)?set(?!diff|xor)|use_|_|enable|disable|register|import|environ)"
    r"|config|option|context\b|errstate|patch|_mode\b|_grad|autocast|backend|builtins"
    r"|^warnings\.(?!warn$)"
)


def imports_in(statements: Iterable[Statement]) -> dict[str, set[str]]:
    """What each imported name may stand for: `fmt` for `numpy.set_printoptions`."""
    imports: dict[str, set[str]] = {}
    for name, path in (pair for each in statements for pair in _imported(each)):
        imports.setdefault(name, set()).add(path)
    return imports


def leaves_libraries_alone(
    statement: Statement, imports: Mapping[str, Collection[str]], trusted: Collection[str]
) -> bool:
    """Whether it uses only named members of surveyed libraries, none of them a setting.

    So `getattr(np, name)` and `m = np` do not pass. The `trusted` packages are not looked at.
    """
    packages = {path.partition(".")[0] for _, path in _imported(statement)}
    if not packages <= {*_SURVEYED, *trusted}:
        return False
    for name, rest, is_set_in, is_called_on in _paths_in(statement):
        for path in (start + rest for start in imports.get(name, ())):
            package, _, member = path.partition(".")
            if package not in trusted and (
                is_set_in
                or (is_called_on and package not in _NUMERIC)
                or not member
                or package not in _SURVEYED
                or _WAY_TO_A_SETTING.search(path)
            ):
                return False
    return True


@lru_cache(2**12)
def _imported(statement: Statement) -> list[tuple[str, str]]:
    found = []
    for node in statement.nodes:
        if isinstance(node, ast.ImportFrom) and not node.level:
            found += [
                (each.asname or each.name, f"{node.module}.{each.name}") for each in node.names
            ]
        elif isinstance(node, ast.Import):
            for each in node.names:
                package = each.name.partition(".")[0]
                found.append((each.asname, each.name) if each.asname else (package, package))
    return found


@lru_cache(2**12)
def _paths_in(statement: Statement) -> list[tuple[str, str, bool, bool]]:
    """Each name that it reads, the attributes after it, and whether it is set in or called on."""
    nodes, rests = statement.nodes, dict[ast.AST, str]()
    set_in = {name_acted_on(node) for node in nodes if not isinstance(node, ast.Expr)}
    called_on = {name_acted_on(node) for node in nodes if isinstance(node, ast.Expr)}
    for node in nodes:
        if isinstance(node, ast.Attribute):
            rests[node.value] = f".{node.attr}{rests.get(node, '')}"
    outer = statement.names.uses | {name for name, _ in _imported(statement)}
    names = (node for node in nodes if isinstance(node, ast.Name) and node.id in outer)
    return [(n.id, rests.get(n, ""), n.id in set_in, n.id in called_on) for n in names]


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


def words_in(nodes: Iterable[ast.AST]) -> set[str]:
    """The names in these very nodes, with or without a dot before them."""
    texts = {
        fields.get("id") or fields.get("attr") or fields.get("name") or fields.get("module")
        for fields in (vars(node) for node in nodes if node._fields)
    }
    return {word for text in texts if isinstance(text, str) for word in text.split(".")}


def modules_reached(files: Mapping[str, str], statements: Iterable[Statement]) -> dict[str, str]:
    """By name, the sources of the files that these import, and that those import at once."""
    sources = {
        file.removesuffix(".py").removesuffix("/__init__").replace("/", "."): source
        for file, source in files.items()
    }
    reached: dict[str, str] = {}
    waiting = list(statements)
    for statement in waiting:
        packages = {module.partition(".")[0] for module in statement.modules}
        for module in sources.keys() - reached.keys():
            if module.partition(".")[0] in packages:
                reached[module] = sources[module]
                waiting += [
                    s for s in parse_cell(sources[module]).statements if not s.is_definition
                ]
    return reached
