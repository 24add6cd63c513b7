"""Write the master's cells: each question with its prompt, its solution and its tests."""

import re
from itertools import groupby
from typing import Any
from urllib.parse import quote

from pengrade.points import add_points
from pengrade.release.convert.nbgrader.cells import SourceCell
from pengrade.release.convert.nbgrader.course import Course
from pengrade.release.convert.nbgrader.grouping import HEADING, Group
from pengrade.release.convert.nbgrader.regions import handed_out, text_of, with_otters_markers
from pengrade.release.convert.parts import Node, block, new_cell

_POINTS = re.compile(r"(?i)[(\[]?\+?(\d+(?:\.\d+)?|\.\d+) *(?:points?|pts?|marks?)\b[)\]]?")
_MOST_NAME_CHARACTERS = 40


def master_cells(cells: list[SourceCell], groups: list[Group], course: Course) -> list[Node]:
    written, done, names = [], 0, dict[str, list[SourceCell]]()
    for number, group in enumerate(groups, start=1):
        written += [node for cell in cells[done : group.start] for node in _supplied(cell)]
        own = cells[group.start : group.end + 1]
        name = _slug(_title(group, own))
        if not re.match(r"q\d", name) or name in names:
            name = f"q{number}_{name}".rstrip("_")
        while name in names:
            name += "_again"
        also_tests = [other for other, held in names.items() if group.also_tests & {*held}]
        names[name] = own
        written += _question(name, group, own, also_tests, course)
        done = group.end + 1
    return written + [node for cell in cells[done:] for node in _supplied(cell)]


def _question(
    name: str, group: Group, cells: list[SourceCell], also_tests: list[str], course: Course
) -> list[Node]:
    config: dict[str, Any] = {"name": name}
    if group.marked:
        config |= {"manual": True, "points": group.marked.points}
    if group.marked and (rubric := _rubric(group.marked)):
        config["rubric"] = rubric
    if also_tests:
        config["also_tests"] = also_tests
    if any(test.whole.in_process for test in group.tests):
        config["in_process"] = True
    if group.marked and group.marked.role == "task":
        inside = _task(group.marked, cells[1:], name, course)
    else:
        inside = _answers(cells, course)
    tests, taken = [], set[str]()
    for count, test in enumerate(group.tests, start=1):
        stem = _slug(test.cell.own_name).removeprefix("test_") or name
        # Otter's test files have a `test_case` of their own.
        is_taken = stem in taken or stem == "case" or f"test_{stem}" in test.whole.parameters
        stem += f"_{count}" * (is_taken or (stem == name and len(group.tests) > 1))
        taken.add(stem)
        tests += test.cells(f"test_{stem}")
    return block("QUESTION", inside + (block("TESTS", tests) if tests else []), config)


def _title(group: Group, cells: list[SourceCell]) -> str:
    """The author's id for the answer, or else what it defines, or else its heading."""
    answers = [cell for cell in cells if cell.role not in ("supplied", "test")]
    tests = [test.cell for test in group.tests]
    tested = {name for test in group.tests for name in test.whole.parameters}
    sources = answers or sorted(group.also_tests, key=lambda cell: cell.place)
    defined = sorted(
        (s for cell in sources for s in cell.code.statements if not s.is_import),
        key=lambda statement: not statement.is_definition,
    )
    prose = "\n".join(cell.shown for cell in cells if cell.node["cell_type"] == "markdown")
    titles = [
        *(cell.own_name for cell in answers or [cell for cell in tests if cell.points]),
        *(name for statement in defined for name in sorted(statement.names.binds & tested)),
        *(re.sub(r"\(.*?\)|\[.*?]|<.*?>", "", heading) for heading in HEADING.findall(prose)),
        *(cell.own_name for cell in tests),
    ]
    return next(filter(_slug, titles), "")


def _slug(text: str) -> str:
    slug = "_".join(re.findall(r"[^\W_]+", text.lower()))
    slug = "".join(letter for letter in slug if f"a{letter}".isidentifier())
    return (
        slug
        if len(slug) <= _MOST_NAME_CHARACTERS
        else slug[:_MOST_NAME_CHARACTERS].rsplit("_", 1)[0]
    )


def _answers(cells: list[SourceCell], course: Course) -> list[Node]:
    written = []
    kept = (cell for cell in cells if cell.role != "test")
    for is_answer, run in groupby(kept, key=lambda cell: cell.role != "supplied"):
        answers = list(run)
        if not is_answer:
            written += [node for cell in answers for node in _supplied(cell)]
        elif answers[0].is_code:
            written += block("SOLUTION", [_solved_code(cell, course) for cell in answers])
            written += [node for cell in answers for node in _for_staff(cell, "mark_scheme")]
        else:
            (cell,) = answers
            blank = _node(cell, handed_out(cell.regions, course["text_stub"]), "markdown")
            model = text_of(cell.regions, "shown", "solution", "test", "mark_scheme")
            is_blank = model.strip() == blank["source"].strip()
            written += block("PROMPT", [blank]) + _model_answer(cell, "" if is_blank else model)
    return written


def _task(task: SourceCell, below: list[SourceCell], name: str, course: Course) -> list[Node]:
    """The work goes in the cells that the source has for it, or else in a new one."""
    scheme = _model_answer(task, text_of(task.regions, "solution", "test", "mark_scheme"))
    if any(cell.role == "answer" for cell in below):
        written = [_node(task, task.shown), *_answers(below, course)]
        return written + _for_staff(task, "solution", "test", "mark_scheme")
    spaces = [_node(cell, cell.shown) for cell in below[-1:]]
    above = [node for cell in below[:-1] for node in _supplied(cell)]
    spaces = spaces or [new_cell("markdown", course["text_stub"], f"{name}-answer")]
    return [_node(task, task.shown), *above, *block("PROMPT", spaces), *scheme]


def _solved_code(cell: SourceCell, course: Course) -> Node:
    return _node(cell, with_otters_markers(cell.regions, course.code_stub))


def _model_answer(cell: SourceCell, text: str) -> list[Node]:
    model = _node(cell, text.strip(), "markdown") | {"id": f"{cell.node['id'][:57]}-model"}
    return block("SOLUTION", [model]) if text.strip() else []


def _rubric(cell: SourceCell) -> list[dict[str, Any]]:
    """A mark scheme whose lines each state their points, and add up. Any other stays as text."""
    items = []
    for line in text_of(cell.regions, "mark_scheme").split("\n"):
        if len(stated := _POINTS.findall(line)) == 1:
            text = re.sub(r"^\W*(for )?", "", " ".join(_POINTS.sub("", line).split())).rstrip(" :-")
            points = float(stated[0])
            items.append({"points": int(points) if points.is_integer() else points, "text": text})
    adds_up = add_points(item["points"] for item in items) == cell.points  # type: ignore[misc]
    return items if adds_up and all(item["text"] for item in items) else []


def _supplied(cell: SourceCell) -> list[Node]:
    if cell.role == "test":
        return []
    return [_node(cell, cell.shown), *_for_staff(cell, "solution", "test", "mark_scheme")]


def _for_staff(cell: SourceCell, *kinds: Any) -> list[Node]:
    """What nbgrader withheld, where no question has a place for it. Otter leaves this cell out."""
    if not (text := text_of(cell.regions, *kinds).strip("\n")):
        return []
    node = _node(cell, f"## Ignore ##\n{text}", "raw" if cell.is_code else "", for_staff=True)
    return [node | {"id": f"{cell.node['id'][:57]}-staff"}]


def _node(cell: SourceCell, source: str, kind: str = "", for_staff: bool = False) -> Node:
    """With none of nbgrader's metadata, no outputs, and no picture that this text does not show."""
    if not for_staff and re.match(r"(?i)##? *ignore", source):
        # Otter would leave the cell out.
        source = f"\n{source}"
    node = new_cell(kind or cell.node["cell_type"], source, cell.node["id"])
    node["metadata"] = {
        k: v for k, v in cell.node["metadata"].items() if k in ("tags", "slideshow")
    }
    if cell.is_locked and not for_staff:
        node["metadata"] |= {"deletable": False, "editable": False}
    attached = cell.node.get("attachments")
    node["attachments"] = {
        name: content
        for name, content in (attached.items() if isinstance(attached, dict) else ())
        if f"attachment:{name}" in source or f"attachment:{quote(name)}" in source
    }
    return node
