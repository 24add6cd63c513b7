"""The regions of a cell that nbgrader withholds: solutions, hidden tests and mark schemes."""

import ast
import re
from dataclasses import dataclass, field
from typing import Literal

from pengrade.notebooks.python import parse_cell
from pengrade.release.convert.nbgrader.course import Course

Kind = Literal["shown", "solution", "test", "mark_scheme"]
_PROMPT = " # BEGIN PROMPT"
_WITHHELD: tuple[Kind, ...] = ("solution", "test", "mark_scheme")


@dataclass
class Region:
    kind: Kind
    # Of the line that opens it.
    indent: str = ""
    lines: list[str] = field(default_factory=list)


def regions_of(source: str, course: Course) -> list[Region]:
    """As in nbgrader, any line that contains a delimiter is one. Raises `ValueError`."""
    regions = [Region("shown")]
    opened: list[Kind] = []
    for line in source.split("\n"):
        begun = [kind for kind in _WITHHELD if course[f"begin_{kind}_delimeter"] in line]
        ended = [kind for kind in _WITHHELD if course[f"end_{kind}_delimeter"] in line]
        if begun:
            if begun[0] in opened:
                raise ValueError(f"`{line.strip()}` is inside another region of its kind")
            opened.append(begun[0])
        elif ended:
            opened = [kind for kind in opened if kind not in ended]
        else:
            regions[-1].lines.append(line)
            continue
        kind = opened[0] if opened else "shown"
        if kind != regions[-1].kind:
            regions.append(Region(kind, _indent_of(line)))
    if opened:
        raise ValueError(f"`{course[f'begin_{opened[0]}_delimeter']}` is never closed")
    return regions


def as_one_solution(regions: list[Region]) -> list[Region]:
    """An answer cell that marks no solution is a solution from top to bottom."""
    if any(region.kind == "solution" for region in regions):
        return regions
    lines = [line for region in regions if region.kind != "mark_scheme" for line in region.lines]
    # A cell magic works only on the first line.
    magic = lines[:1] if lines and lines[0].startswith("%%") else []
    schemes = [region for region in regions if region.kind == "mark_scheme"]
    return [Region("shown", "", magic), Region("solution", "", lines[len(magic) :]), *schemes]


def text_of(regions: list[Region], *kinds: Kind) -> str:
    return "\n".join(line for region in regions if region.kind in kinds for line in region.lines)


def handed_out(regions: list[Region], stub: str) -> str:
    """The cell as nbgrader releases it."""
    lines = []
    for region in regions:
        if region.kind == "shown":
            lines += region.lines
        elif region.kind == "solution":
            lines += [region.indent + line for line in stub.split("\n")]
    return "\n".join(lines)


def with_otters_markers(regions: list[Region], stub: str) -> str:
    """An answer's code. Its blanks keep nbgrader's stub, which fails tests that `...` passes."""
    for as_typed in (True, False):
        source = _marked(regions, stub, as_typed)
        if _prompts_stand_alone(source):
            return source
    # The stub is quoted in a master, and a string cannot stand in the middle of an expression.
    return _marked(regions, "...", as_typed=False)


def _prompts_stand_alone(source: str) -> bool:
    if source.startswith("%%writefile") and source.partition("\n")[0].rstrip().endswith(".py"):
        source = source.partition("\n")[2]
    code = parse_cell(source)
    values = (n.value for s in code.statements for n in s.nodes if isinstance(n, ast.Expr))
    prompts = sum(str(getattr(value, "value", "")).startswith(_PROMPT) for value in values)
    return not code.error and prompts == source.count(_PROMPT)


def _marked(regions: list[Region], stub: str, as_typed: bool) -> str:
    lines = []
    for region in regions:
        if region.kind == "shown":
            lines += region.lines
        elif region.kind != "mark_scheme":
            code = [line for line in region.lines if line.strip()[:1] not in ("", "#")]
            indent = region.indent if as_typed or not code else _indent_of(code[0])
            prompt = stub if region.kind == "solution" else ""
            lines.append(f"{indent}# BEGIN SOLUTION{'' if prompt == '...' else ' NO PROMPT'}")
            lines += [*region.lines, f"{indent}# END SOLUTION"]
            if prompt not in ("", "..."):
                quotes = "'''" if '"""' in prompt else '"""'
                # The semicolon keeps Jupyter from showing the string as the cell's result.
                closing = f"{quotes}{'' if indent else ';'} # END PROMPT"
                quoted = [quotes + _PROMPT, *prompt.split("\n"), closing]
                lines += [indent + line for line in quoted]
    return "\n".join(lines)


def _indent_of(line: str) -> str:
    return re.split(r"\S", line, maxsplit=1)[0]
