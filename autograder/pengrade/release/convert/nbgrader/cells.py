"""An nbgrader source's cells, each with its role, under any version of the metadata."""

import math
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from pengrade.errors import PengradeError
from pengrade.notebooks.python import Code, parse_cell
from pengrade.release.convert.nbgrader.course import Course
from pengrade.release.convert.nbgrader.regions import Region, as_one_solution, regions_of, text_of
from pengrade.release.convert.parts import Node, Source, read_source
from pengrade.release.master.formats import nbgrader_fields

# "answer" is code that tests mark. A person marks a "manual" answer, and the work on a "task".
Role = Literal["supplied", "answer", "manual", "task", "test"]

_LOOKS_HIDDEN = re.compile(
    r"(?im)^[ \t]*#\W*(begin|start)\W+(?P<word>hid|secret|private).*\n"
    r"(?P<lines>(.*\n)*?)[ \t]*#\W*end\W+(?P=word).*"
)


@dataclass(eq=False)
class SourceCell:
    node: Node
    # For messages: "cell 7".
    place: str
    role: Role
    regions: list[Region]
    grade_id: str = ""
    points: float = 0

    @property
    def origin(self) -> str:
        """The header or footer that it comes from, if any."""
        return self.place.partition(" of ")[2]

    @property
    def is_code(self) -> bool:
        return bool(self.node["cell_type"] == "code")

    @property
    def is_answer_code(self) -> bool:
        return self.is_code and self.role in ("answer", "manual")

    @property
    def is_locked(self) -> bool:
        return self.role in ("supplied", "task") and bool(nbgrader_fields(self.node).get("locked"))

    @property
    def shown(self) -> str:
        return text_of(self.regions, "shown")

    @property
    def solved(self) -> str:
        return text_of(self.regions, "shown", "solution", "test")

    @cached_property
    def code(self) -> Code:
        """What it runs in the master. A test's code is no part of that."""
        if not self.is_code or self.role == "test":
            return parse_cell("")
        return parse_cell(self.solved if self.is_answer_code else self.shown)

    @property
    def own_name(self) -> str:
        """Its id, unless nbgrader's toolbar made that up."""
        made_up = re.fullmatch(r"(cell[-_]?)?[0-9a-f-]{8,}\w{0,3}|[\d_-]*", self.grade_id)
        return "" if made_up else self.grade_id


def placed_nodes(source: Source, course: Course, notes: list[str]) -> list[tuple[str, Node]]:
    """The notebook's cells between those of the course's header and footer."""
    own = [(f"cell {number}", node) for number, node in enumerate(source.cells, start=1)]
    return [*_included("header", course, notes), *own, *_included("footer", course, notes)]


def read_cell(place: str, node: Node, course: Course) -> SourceCell:
    fields = nbgrader_fields(node)
    try:
        regions = regions_of(_with_known_delimiters(node, course), course)
    except ValueError as error:
        raise PengradeError(f"In {place}, {error}.") from None
    role = _role(node, has_solution=any(region.kind == "solution" for region in regions))
    if role in ("answer", "manual"):
        regions = as_one_solution(regions)
    is_marked = fields.get("grade") or role == "task"
    points = _points(fields.get("points"), place) if is_marked else 0
    return SourceCell(node, place, role, regions, str(fields.get("grade_id") or ""), points)


def _with_known_delimiters(node: Node, course: Course) -> str:
    """The delimiters may be set in a config that is not here. To hide a test changes no mark."""
    source: str = node["source"]
    if not nbgrader_fields(node).get("grade") or course["begin_test_delimeter"] in source:
        return source
    begin, end = course["begin_test_delimeter"], course["end_test_delimeter"]
    return _LOOKS_HIDDEN.sub(lambda found: f"{begin}\n{found['lines']}{end}", source)


def _role(node: Node, has_solution: bool) -> Role:
    fields, is_code = nbgrader_fields(node), node["cell_type"] == "code"
    if fields.get("task"):
        return "task"
    if fields.get("grade"):
        return "manual" if fields.get("solution") else "test" if is_code else "task"
    if is_code:
        return "answer" if fields.get("solution") or has_solution else "supplied"
    return "manual" if fields.get("solution") else "supplied"


def _points(stated: object, place: str) -> float:
    """The oldest schema has them as text, which may be empty."""
    try:
        points = float(str(stated or 0).strip() or 0)
    except ValueError:
        points = math.nan
    if not math.isfinite(points):
        raise PengradeError(f"The points of {place} are {stated!r}. Give it a number.")
    return max(int(points) if points.is_integer() else points, 0)


def _included(setting: str, course: Course, notes: list[str]) -> list[tuple[str, Node]]:
    if not (course[setting] and course.root):
        return []
    # A path from the root of another machine still ends as it does here.
    parts = Path(course[setting].replace("\\", "/")).parts
    for path in (course.root.joinpath(*parts[start:]) for start in range(len(parts))):
        if path.is_file():
            cells = read_source(path).cells
            return [(f"cell {n} of {path.name}", node) for n, node in enumerate(cells, start=1)]
    notes.append(f"The course's {setting}, {course[setting]}, was not found and is left out.")
    return []
