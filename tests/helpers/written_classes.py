"""The model-labelled classes in tests/bench/copies_corpus as notebooks, and disguises for them."""

import ast
import json
import re
from pathlib import Path
from typing import NamedTuple

from pengrade.release.master.file import without_markers

ROOT = Path(__file__).parents[2]
CORPUS = ROOT / "tests" / "bench" / "copies_corpus"
_LEVEL = re.compile("renamed|restructured|rewritten|partial")
_DOCSTRING = re.compile(r'(?ms)^def (\w+)\([^\n]*:\n( +""".*?"""\n)')


class Writer(NamedTuple):
    name: str
    # By the handout's cell id.
    cells: dict[str, str]
    # For a copy: whom it copies, and how it is disguised.
    source: str = ""
    level: str = ""


def read_class(homework):
    found = []
    for path in sorted((CORPUS / homework).glob("*.txt")):
        parts = re.split(r"(?m)^======== (.*)\n", path.read_text(encoding="utf-8"))
        for header, body in zip(parts[1::2], parts[2::2], strict=True):
            name, *about = (each.strip() for each in header.split("|"))
            cells = re.split(r"(?m)^-------- (\S+) *\n", body)
            texts = {
                key: text.strip("\n") for key, text in zip(cells[1::2], cells[2::2], strict=True)
            }
            copy = (about[0].split()[1], _LEVEL.search(header)[0]) if name.startswith("c") else ()
            found.append(Writer(name, texts, *copy))
    return found


def handout_of(homework):
    return (ROOT / "assignments" / homework / f"{homework}.ipynb").read_text(encoding="utf-8")


def solution_cells(release):
    """The solution's code as a student would have typed it, without the model answers."""
    solved = (cell for cell in release.cells if cell.solution and cell.handout.kind == "code")
    return {cell.handout.id: without_markers(cell.solution) for cell in solved}


def notebook_of(handout, cells):
    """The handout with these cells filled in. The writers left its docstrings out."""
    notebook = json.loads(handout)
    for cell in notebook["cells"]:
        if (text := cells.get(cell["id"])) is not None:
            for name, docstring in _DOCSTRING.findall("".join(cell["source"])):
                if docstring not in text:
                    heading = re.search(rf"(?m)^def {name}\(.*:\n(?=    \S)", text)
                    text = (
                        heading and text[: heading.end()] + docstring + text[heading.end() :]
                    ) or text
            cell["source"] = text
    return json.dumps(notebook)


def disguised(cells, *disguises):
    """Apply each disguise to the syntax tree of every code answer that has one."""
    found = dict(cells)
    for key, text in cells.items():
        try:
            tree = ast.parse(text if key.endswith("-answer") else ")")
        except SyntaxError:
            continue
        for function in [node for node in tree.body if isinstance(node, ast.FunctionDef)]:
            for disguise in disguises:
                disguise(function)
        found[key] = ast.unparse(ast.fix_missing_locations(tree))
    return found


def renamed(function):
    names = [node for node in ast.walk(function) if isinstance(node, ast.Name)]
    local = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    local -= {node.arg for node in ast.walk(function) if isinstance(node, ast.arg)}
    for name in names:
        name.id = f"my_{name.id[::-1]}" if name.id in local else name.id


def padded(function):
    """Twice as many lines again, which change nothing."""
    body = []
    for number, statement in enumerate(function.body):
        extra = f"spare{number} = [n * {number + 7} for n in range({len(function.name)})]"
        body += [statement, *ast.parse(f"{extra}\nprint('step', len(spare{number}))").body]
    function.body = body
