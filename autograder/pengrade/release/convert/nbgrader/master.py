"""Put an Otter master together from an nbgrader source."""

import re
from typing import Any

import msgspec

from pengrade.errors import PengradeError
from pengrade.records import FormerCell, FormerHandout
from pengrade.release.convert.nbgrader.autotests import has_autotest, with_autotests_written
from pengrade.release.convert.nbgrader.cells import SourceCell, placed_nodes, read_cell
from pengrade.release.convert.nbgrader.course import Course, course_of
from pengrade.release.convert.nbgrader.files import Files, files_for
from pengrade.release.convert.nbgrader.flow import Flow
from pengrade.release.convert.nbgrader.grouping import Grouping
from pengrade.release.convert.nbgrader.nose import Nose
from pengrade.release.convert.nbgrader.questions import master_cells
from pengrade.release.convert.nbgrader.regions import handed_out
from pengrade.release.convert.nbgrader.tests import TestWriter
from pengrade.release.convert.parts import Converted, Node, Source, marker
from pengrade.release.master.cell_ids import CellIds
from pengrade.release.master.formats import FORMER_HANDOUT, nbgrader_fields
from pengrade.release.master.settings import SETTINGS_FILE

_KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
# pengrade needs a limit where nbgrader was given none.
_LONGEST_SECONDS = 600


def convert_nbgrader(source: Source) -> Converted:
    course = course_of(source.path.parent)
    try:
        return _convert(source, course, list(course.notes))
    except PengradeError as error:
        raise PengradeError(f"{source.path} was not imported. {error}") from error


def _convert(source: Source, course: Course, notes: list[str]) -> Converted:
    _refuse_other_languages(source)
    files = files_for(source, course, notes)
    nodes = _with_ids(placed_nodes(source, course, notes))
    code = {place: node["source"] for place, node in nodes if node["cell_type"] == "code"}
    nose = Nose(code.values())
    notes += [
        f"nose's `{name}` has no match in unittest. Rewrite its uses." for name in nose.unknown
    ]
    typed = [read_cell(place, node, course) for place, node in nodes]
    _refuse_a_handout(typed, course)
    if any(has_autotest(text, course["autotest_delimiter"]) for text in code.values()):
        runnable = {
            cell.place: nose.without_imports(cell.node["source"]) for cell in typed if cell.is_code
        }
        folder, all_files = source.path.parent, files.handout | files.secret
        written = with_autotests_written(runnable, folder, all_files, course)
        typed = [
            _with_source(cell, written[cell.place], course)
            if cell.is_code and has_autotest(code[cell.place], course["autotest_delimiter"])
            else cell
            for cell in typed
        ]
        notes.append(
            "The autotests are now assertions, with the values that the solution gave here."
        )
    cells = [
        _with_source(c, nose.without_imports(c.node["source"]), course) if c.is_code else c
        for c in typed
    ]
    flow = Flow(cells, notes, {re.split(r"[/.]", name)[0] for name in files.secret})
    tests = {
        cell: TestWriter(cell, flow, notes).test()
        for cell in flow.cells
        if cell.role == "test" and not flow.is_setup(cell)
    }
    groups = Grouping(flow, tests).groups
    config = _config(files)
    former = _former_handout(source, typed, cells, files, course)
    config["metadata"] = {FORMER_HANDOUT: msgspec.to_builtins(former)}
    return Converted(
        [config, *master_cells(flow.cells, groups, course)],
        {"kernelspec": _KERNEL, "language_info": {"name": "python"}},
        files.handout | files.secret | {SETTINGS_FILE: _limits(course)},
        notes,
    )


def _refuse_other_languages(source: Source) -> None:
    match source.metadata:
        case {"kernelspec": {"language": str(name)}} | {"language_info": {"name": str(name)}}:
            if not name.lower().startswith("python"):
                raise PengradeError(f"Its language is {name}, and pengrade grades Python.")


def _refuse_a_handout(cells: list[SourceCell], course: Course) -> None:
    answers = [cell.node for cell in cells if cell.role in ("answer", "manual")]
    stubs = (course.code_stub.strip().partition("\n")[0], course["text_stub"])
    # nbgrader adds the checksum as it takes the solution out.
    if answers and all(
        "checksum" in nbgrader_fields(node)
        and course["begin_solution_delimeter"] not in node["source"]
        and any(stub in node["source"] for stub in stubs)
        for node in answers
    ):
        raise PengradeError(
            "It is the students' version, with no solutions. Import the one under source/."
        )


def _with_ids(nodes: list[tuple[str, Node]]) -> list[tuple[str, Node]]:
    """A cell keeps its id, since students' notebooks have it. nbgrader's own is the next best."""
    ids = CellIds()
    named = []
    for place, node in nodes:
        grade_id = str(nbgrader_fields(node).get("grade_id") or "")
        words = "-".join(re.findall(r"[A-Za-z0-9]+", node["source"][:200])[:4]).lower()
        named.append((place, node | {"id": ids.new(node["id"] or grade_id or words or "empty")}))
    return named


def _with_source(cell: SourceCell, source: str, course: Course) -> SourceCell:
    return read_cell(cell.place, cell.node | {"source": source}, course)


def _config(files: Files) -> Node:
    settings: dict[str, Any] = {"tests": {"ok_format": False}, "export_cell": False}
    for key, names in (("files", files.handout), ("autograder_files", files.secret)):
        if names:
            settings[key] = files.listed(names)
    return marker("ASSIGNMENT CONFIG", settings) | {"id": "assignment-config"}


def _limits(course: Course) -> bytes:
    timeout = course["timeout"]
    seconds = timeout if timeout and timeout > 0 else _LONGEST_SECONDS
    return (
        "[limits]\n"
        "# As long as nbgrader allowed. A shorter limit ends a slow answer sooner.\n"
        f"step_seconds = {seconds:g}\n"
        f"submission_seconds = {10 * seconds:g}\n"
    ).encode()


def _former_handout(
    source: Source, typed: list[SourceCell], cells: list[SourceCell], files: Files, course: Course
) -> FormerHandout:
    """What the grader needs to read a notebook that was begun from nbgrader's handout."""
    former = []
    for before, after in zip(typed, cells, strict=True):
        stub = course.code_stub if before.is_code else course["text_stub"]
        text = handed_out(before.regions, stub)
        differs = before.role != "supplied" or text != after.shown
        role: Any = (
            before.role if before.role in ("test", "task") else "read-only" * before.is_locked
        )
        if before.grade_id or differs or role:
            former.append(FormerCell(before.node["id"], before.grade_id, text * differs, role))
    assignment = source.path.resolve().parent.name
    return FormerHandout(assignment, source.path.name, tuple(files.siblings), tuple(former))
