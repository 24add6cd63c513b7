"""An nbgrader course on disk: its settings, read and never run, and an assignment's files."""

import ast
import re
import tokenize
from collections.abc import Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from pengrade.errors import PengradeError
from pengrade.release.master.yaml_config import fits

CONFIG_FILE = "nbgrader_config.py"
# From an assignment's folder up to the course's root.
_MOST_LEVELS = 4
# nbgrader's own spelling, its defaults, and the type of each.
_SETTINGS: dict[str, tuple[Any, Any]] = {
    "begin_solution_delimeter": ("BEGIN SOLUTION", str),
    "end_solution_delimeter": ("END SOLUTION", str),
    "begin_test_delimeter": ("BEGIN HIDDEN TESTS", str),
    "end_test_delimeter": ("END HIDDEN TESTS", str),
    "begin_mark_scheme_delimeter": ("BEGIN MARK SCHEME", str),
    "end_mark_scheme_delimeter": ("END MARK SCHEME", str),
    "code_stub": ("# YOUR CODE HERE\nraise NotImplementedError()", str | dict[str, str]),
    "text_stub": ("YOUR ANSWER HERE", str),
    "header": ("", str),
    "footer": ("", str),
    "autotest_filename": ("autotests.yml", str),
    "autotest_delimiter": ("AUTOTEST", str),
    "hashed_delimiter": ("HASHED", str),
    "source_directory": ("source", str),
    "ignore": ([".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback"], list[str]),
    "include": (["*"], list[str]),
    "timeout": (30, float | None),
}
# Other classes have settings of the same names, for other purposes.
_OWNERS = re.compile(
    r"Clear\w+|IncludeHeaderFooter|InstantiateTests|CourseDirectory|NbGrader|Execute\w*"
)


@dataclass
class Course:
    # None for a notebook that lies in no course.
    root: Path | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def __getitem__(self, name: str) -> Any:
        return self.settings.get(name, _SETTINGS[name][0])

    @property
    def code_stub(self) -> str:
        stub = self["code_stub"]
        return str(
            stub.get("python", _SETTINGS["code_stub"][0]) if isinstance(stub, dict) else stub
        )

    def files_in(self, folder: Path, only: set[str] | None = None) -> Iterator[Path]:
        """Those that nbgrader would hand out, but for hidden ones."""
        for path in sorted(folder.iterdir()):
            if only is not None and path.name not in only:
                continue
            if path.name.startswith((".", "__pycache__")) or self._lists("ignore", path):
                continue
            if path.is_file() and (self._lists("include", path) or path.suffix == ".ipynb"):
                yield path
            elif path.is_dir() and not folder.resolve().is_relative_to(path.resolve()):
                yield from self.files_in(path)

    def _lists(self, setting: str, path: Path) -> bool:
        return any(fnmatch(path.name, pattern) for pattern in self[setting])


def course_of(folder: Path) -> Course:
    """The course that this folder is, or lies in."""
    nearby = [folder.resolve(), *folder.resolve().parents][:_MOST_LEVELS]
    for root in nearby:
        if (root / CONFIG_FILE).is_file():
            return _read_config(root)
    sources = (path.parent for path in nearby[:2] if path.name == "source")
    return Course(next(sources, nearby[0] if (folder / "source").is_dir() else None))


def sources_in(folder: Path) -> Path:
    """A course's root also holds students' notebooks, which are no sources."""
    course = course_of(folder)
    sources: Path = folder / course["source_directory"]
    return sources if course.root == folder.resolve() and sources.is_dir() else folder


def _read_config(root: Path) -> Course:
    path, course = root / CONFIG_FILE, Course(root)
    try:
        with tokenize.open(path) as file:
            tree = ast.parse(file.read())
    except (SyntaxError, ValueError) as error:
        raise PengradeError(f"{path} is not valid Python: {error}.") from error
    variables: dict[str, Any] = {}
    for statement in tree.body:
        match statement:
            case ast.Assign([ast.Name(id=name)], value):
                try:
                    variables[name] = _value(value, variables)
                except (ValueError, TypeError):
                    variables.pop(name, None)
                continue
        names = [name for node in ast.walk(statement) if (name := _setting_named(node))]
        if not names:
            continue
        try:
            value = _new_value(statement, course[names[0]], variables)
            if not fits(value, _SETTINGS[names[0]][1]):
                raise TypeError
            course.settings[names[0]] = value
        except (ValueError, TypeError):
            cause = (
                f"Line {statement.lineno} of {path} sets `{names[0]}` by code, "
                "and pengrade does not run that file."
            )
            # To guess at one of these would be to hand out what it withholds.
            if names[0].endswith(("delimeter", "ignore", "include")):
                raise PengradeError(f"{cause} Write the value out there.") from None
            course.notes.append(f"{cause} The line was passed over.")
    return course


def _setting_named(node: ast.AST) -> str:
    match node:
        case ast.Attribute(ast.Attribute(attr=owner), name) if _OWNERS.fullmatch(owner):
            return name if name in _SETTINGS else ""
    return ""


def _new_value(statement: ast.stmt, old: Any, variables: dict[str, Any]) -> Any:
    match statement:
        case ast.Assign([target], value) if _setting_named(target):
            return _value(value, variables)
        case ast.AugAssign(_, ast.Add(), value) | ast.Expr(
            ast.Call(ast.Attribute(attr="extend"), [value])
        ):
            return old + _value(value, variables)
        case ast.Expr(ast.Call(ast.Attribute(attr="append"), [value])):
            return [*old, _value(value, variables)]
    raise ValueError


def _value(node: ast.expr, variables: dict[str, Any]) -> Any:
    """A literal, or what a config commonly makes of literals."""
    match node:
        case ast.Name(id=name) if name in variables:
            return variables[name]
        case ast.BinOp(left, ast.Add(), right):
            return _value(left, variables) + _value(right, variables)
        case ast.List(items) | ast.Tuple(items):
            return [_value(item, variables) for item in items]
        case ast.Dict(keys, values):
            pairs = zip(keys, values, strict=True)
            return {_value(k, variables): _value(v, variables) for k, v in pairs if k}
        case ast.Call(ast.Name(id="dict"), [], keywords):
            return {each.arg: _value(each.value, variables) for each in keywords}
        case ast.Call(function, parts) if ast.unparse(function) == "os.path.join":
            return "/".join(_value(part, variables) for part in parts)
    return ast.literal_eval(node)
