"""Draw the blocks that the old format left to the order of its cells.

Markdown with a BEGIN QUESTION fence      opens a question
more Markdown                             its text; before a written solution, the placeholder
one cell, and any further solved ones     its solution
cells that start `# TEST`                 its tests, after which it is over
"""

import re
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby

from pengrade.errors import PengradeError
from pengrade.release.convert.old_otter.config import convert_config, parsed
from pengrade.release.convert.parts import Converted, Node, Source, block, marker, new_cell

_FENCE = r"(?ms)^[ \t]*```[ \t]*\n[ \t]*BEGIN {}[ \t]*\n(.*?)^[ \t]*```[ \t]*$\n?"
_QUESTION = re.compile(_FENCE.format("QUESTION"))
_ASSIGNMENT = re.compile(_FENCE.format("ASSIGNMENT"))
_UNCLOSED = re.compile(r"(?m)^[ \t]*```[ \t]*\n[ \t]*BEGIN (QUESTION|ASSIGNMENT)[ \t]*$")
_CONFIG_BLOCK = r'"""\s*#\s*BEGIN\s*TEST\s*CONFIG'
# After an answer, Otter took any comment that starts so for a test's header.
_TEST = re.compile(rf"(?i)##?\s*(hidden\s*)?test|{_CONFIG_BLOCK}")
_SURELY_A_TEST = re.compile(rf"(?i)##?\s*(hidden\s*)?test[# \t]*(\n|$)|{_CONFIG_BLOCK}")
_WRITTEN_SOLUTION = re.compile(r"(?im)^(<strong>|\*\*)solution:?(</strong>|\*\*):?\s*")
_SOLVED_CODE = re.compile(r"# ?(BEGIN )?SOLUTION|# BEGIN PROMPT|# SEED\s*$", re.MULTILINE)
_IGNORED = re.compile(r"(?i)##?\s*ignore")


@dataclass
class _Question:
    # Its YAML, as it was typed.
    settings: str
    text: list[Node]
    prompt: list[Node]
    answer: list[Node]
    tests: list[Node]


def convert_old_otter(source: Source) -> Converted:
    configs, cells = _split_config(source)
    config, files, notes = convert_config(configs, source.path.parent)
    converted: list[Node] = []
    ungraded = 0
    while cells:
        cell = cells.popleft()
        if _opens_question(cell):
            converted += _cells_of(_question(cell, cells, source))
        elif _is_written_solution(cell):
            ungraded += 1
            settings = f"name: ungraded_{ungraded}"
            converted += _cells_of(_Question(settings, [], [_placeholder()], [cell], []))
            notes.append(
                f"The written solution in cell {cell['number']} is in no question. It is now "
                f"question ungraded_{ungraded}, which hides it and has no points."
            )
        elif cell["cell_type"] == "code" and _SURELY_A_TEST.match(cell["source"]):
            raise PengradeError(
                f"{source.path}, cell {cell['number']}: this test is in no question. Move it to "
                "just below a question's solution, or below that question's other tests."
            )
        else:
            if _is_solved(cell):
                config["strip_solutions_from_all_cells"] = True
            converted.append(cell | {"outputs": []})
    return Converted(
        [marker("ASSIGNMENT CONFIG", config), *converted], source.metadata, files, notes
    )


def _split_config(source: Source) -> tuple[list[dict[str, object]], deque[Node]]:
    """The assignment's settings, and the other cells, each with its number in the source."""
    configs, cells = [], deque[Node]()
    for number, cell in enumerate(source.cells, start=1):
        is_prose = cell["cell_type"] == "markdown" and not _is_ignored(cell)
        if is_prose and (found := _ASSIGNMENT.search(cell["source"])):
            # Students never saw the rest of this cell.
            configs.append(parsed(found[1], f"{source.path}, cell {number}"))
        elif is_prose and _UNCLOSED.search(_QUESTION.sub("", cell["source"], count=1)):
            raise PengradeError(
                f"{source.path}, cell {number}: give the cell one fence, closed by a ``` line."
            )
        else:
            cells.append(cell | {"number": number})
    return configs, cells


def _question(opening: Node, cells: deque[Node], source: Source) -> _Question:
    """Take the rest of the question from the front of `cells`."""
    settings = _QUESTION.findall(opening["source"])[0].strip()
    place = f"{source.path}, cell {opening['number']}"
    manual = bool(parsed(settings, place).get("manual"))
    wording = _QUESTION.sub("", opening["source"]).strip()
    text, answer = _taken(cells, _is_text), []
    if cells and not _opens_question(cells[0]) and not _is_test(cells[0]):
        answer = [cells.popleft(), *_taken(cells, _is_solved)]
    tests, prompt = _taken(cells, _is_test), []
    if not tests and not (answer and _is_solved(answer[0])):
        # With nothing to hide or to test, only a written question's first cell is its own.
        cells.extendleft(reversed(text + answer))
        prompt, text, answer = [cells.popleft()] if manual and (text or answer) else [], [], []
    elif manual and answer and _is_written_solution(answer[0]):
        if text and not _is_ignored(text[-1]):
            prompt = [text.pop()]
    elif answer and _is_written_solution(answer[0]):
        prompt = [_placeholder()]
    text = [opening | {"source": wording}, *text] if wording else text
    return _Question(settings, text, prompt, answer, tests)


def _taken(cells: deque[Node], belongs: Callable[[Node], bool]) -> list[Node]:
    taken = []
    while cells and (belongs(cells[0]) or _is_ignored(cells[0])):
        taken.append(cells.popleft())
    return taken


def _cells_of(question: _Question) -> list[Node]:
    return [
        marker(f"BEGIN QUESTION\n{question.settings}"),
        *question.text,
        *(block("PROMPT", question.prompt) if question.prompt else []),
        *_solutions(question.answer),
        *(block("TESTS", [_as_test(cell) for cell in question.tests]) if question.tests else []),
        marker("END QUESTION"),
    ]


def _placeholder() -> Node:
    return new_cell("markdown", "_Type your answer here, replacing this text._")


def _solutions(answer: list[Node]) -> Iterator[Node]:
    """A block for each run of code or prose, since Otter puts its placeholder above a block."""
    for _, cells in groupby(answer, _is_written_solution):
        yield from block("SOLUTION", [_as_solution(cell) for cell in cells])


def _as_solution(cell: Node) -> Node:
    if cell["cell_type"] == "code":
        return cell | {"outputs": []}
    return cell | {"source": _WRITTEN_SOLUTION.sub("", cell["source"])}


def _as_test(cell: Node) -> Node:
    header, _, code = cell["source"].partition("\n")
    if _is_ignored(cell) or re.match(_CONFIG_BLOCK, header, re.IGNORECASE):
        return cell
    return cell | {"source": f"# HIDDEN\n{code}" if "hidden" in header.lower() else code}


def _is_ignored(cell: Node) -> bool:
    return bool(_IGNORED.match(cell["source"]))


def _opens_question(cell: Node) -> bool:
    is_prose = cell["cell_type"] == "markdown" and not _is_ignored(cell)
    return is_prose and bool(_QUESTION.search(cell["source"]))


def _is_written_solution(cell: Node) -> bool:
    is_prose = cell["cell_type"] == "markdown" and not _is_ignored(cell)
    return is_prose and not _opens_question(cell) and bool(_WRITTEN_SOLUTION.search(cell["source"]))


def _is_text(cell: Node) -> bool:
    return cell["cell_type"] != "code" and not (_opens_question(cell) or _is_written_solution(cell))


def _is_test(cell: Node) -> bool:
    return cell["cell_type"] == "code" and bool(_TEST.match(cell["source"]))


def _is_solved(cell: Node) -> bool:
    is_code = cell["cell_type"] == "code" and not _SURELY_A_TEST.match(cell["source"])
    return _is_written_solution(cell) or (is_code and bool(_SOLVED_CODE.search(cell["source"])))
