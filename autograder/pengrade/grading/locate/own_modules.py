"""The student's own .py files, made visible in the notebook that uses them.

%run answers.py         is read as the file's text
from lib import *       is followed by `from lib import vote`, since lib.py defines `vote`
"""

import ast
import re
from collections.abc import Collection, Iterator, Mapping
from posixpath import normpath
from typing import NamedTuple

from msgspec.structs import replace

from pengrade.grading.homework import Homework
from pengrade.notebooks.modules import module_name, source_of, with_definitions
from pengrade.notebooks.python import Code, Statement, parse_cell
from pengrade.records import Cell, Submission

_LOADING = re.compile(r"(?m)^.*(?:import|run|exec).*")
_WORD = re.compile(r"[\w-]+")
# Tracebacks and `inspect` still find the module's own lines.
_TRYING = """
def _try_each(source, names):
    import ast, builtins, linecache
    file, flags = names["__file__"], 0
    linecache.cache[file] = (builtins.len(source), None, source.splitlines(True), file)
    for node in ast.parse(source).body:
        try:
            code = builtins.compile(ast.Module([node], []), file, "exec", flags)
            flags |= code.co_flags
            builtins.exec(code, names)
        except MemoryError:
            raise
        except (Exception, SystemExit):
            pass

__file__ = _try_each.__code__.co_filename
globals().pop("_try_each")({source}, globals())
"""


class Write(NamedTuple):
    file: str
    text: str
    appends: bool


def file_writes(cell: Cell) -> Iterator[Write]:
    """The .py file that a `%%writefile` cell writes."""
    if cell.kind == "code" and "%%" in cell.source:
        for statement in parse_cell(cell.source).statements:
            match _magic(statement):
                case ["writefile" | "file", line, text]:
                    words = [word.strip("'\"") for word in line.split()]
                    for file in [word for word in words if word.endswith(".py")][:1]:
                        yield Write(normpath(file), text, bool({"-a", "--append"} & {*words}))


def own_modules(homework: Homework, submission: Submission) -> dict[str, Code]:
    """By importable name: those asked for, and those that the notebook uses or writes."""
    release = homework.release
    texts = {
        name: source_of(data) for name, data in submission.files.items() if name.endswith(".py")
    }
    for cell in submission.cells:
        if not cell.ignored:
            texts |= {write.file: write.text for write in file_writes(cell)}
    unused = {
        module_name(name): text
        for name, text in texts.items()
        if name not in release.files or name in release.student_files
    }
    asked_for = unused.keys() & map(module_name, release.student_files)
    modules = {name: parse_cell(unused.pop(name)) for name in sorted(asked_for)}
    users = [cell.source for cell in submission.cells if cell.kind == "code"]
    users += [code.source for code in modules.values()]
    while unused and users:
        mentioned = {word for line in _LOADING.findall(users.pop()) for word in _WORD.findall(line)}
        for name in [name for name in unused if name.rpartition(".")[2] in mentioned]:
            users.append(unused.pop(name))
            modules[name] = parse_cell(users[-1])
    return modules


def spelled_out(homework: Homework, cell: Cell, modules: Mapping[str, Code]) -> Cell:
    """The cell, rewritten if it takes an answer from a module without naming it."""
    if not modules or cell.kind != "code":
        return cell
    code = parse_cell(cell.source)
    lines = code.source.split("\n")
    for statement in reversed(code.readable_statements):
        if text := _spelling(homework, statement, modules):
            span = slice(statement.first_line - 1, statement.last_line)
            lines[span] = ["\n".join(lines[span]).replace(statement.text, text, 1)]
    source = "\n".join(lines)
    return cell if source == code.source else replace(cell, source=source)


def _spelling(homework: Homework, statement: Statement, modules: Mapping[str, Code]) -> str:
    node = statement.node
    if isinstance(node, ast.ImportFrom) and node.module in modules and node.names[0].name == "*":
        names = sorted(modules[str(node.module)].names.replaces & homework.asked_by.keys())
        return "; ".join([statement.text, *(f"from {node.module} import {n}" for n in names)])
    magic = _magic(statement)
    words = " ".join(magic[1:]).split() if magic[:1] == ["run"] else []
    if "exec" in statement.names.calls and isinstance(node, ast.Expr):
        words = [str(part.value) for part in ast.walk(node) if isinstance(part, ast.Constant)]
    for word in words:
        module = modules.get(module_name(word.strip("'\"")))
        if module and not module.names.binds.isdisjoint(homework.asked_by):
            return module.source
    return ""


def with_every_statement_tried(
    files: Mapping[str, bytes], modules: Collection[str]
) -> dict[str, bytes]:
    """The files, with each module rewritten so that a bad statement costs only itself."""
    mended = dict(files)
    for name in (name for name in files if name.endswith(".py") and module_name(name) in modules):
        source = with_definitions(source_of(files[name]), {})
        mended[name] = _TRYING.format(source=ascii(source)).encode()
    return mended


def _magic(statement: Statement) -> list[str]:
    """The name and arguments of the IPython magic that this statement is, if it is one."""
    match statement.node:
        case ast.Expr(ast.Call(ast.Attribute(attr="run_line_magic" | "run_cell_magic"), given)):
            return [str(getattr(argument, "value", "")) for argument in given]
    return []
