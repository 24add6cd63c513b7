"""Describe a transformed master as a release, but for what only running it can show."""

import re
from typing import Any

import msgspec
from msgspec.structs import replace

from pengrade.notebooks.ipynb import UNGRADED_TAG
from pengrade.notebooks.otter_tests import read_test_file
from pengrade.records import Cell, DraftRelease, FormerHandout, MasterCell, Question
from pengrade.release.master import otter_adapter
from pengrade.release.master.cell_ids import CellIds
from pengrade.release.master.file import without_markers
from pengrade.release.master.formats import FORMER_HANDOUT
from pengrade.release.master.otter_adapter import Assigner, Tests
from pengrade.release.master.parts import Master, Piece, QuestionBlock
from pengrade.release.master.question_config import written_points
from pengrade.release.master.support_files import requirements
from pengrade.release.master.yaml_config import fits

_GENERATED_KINDS = {
    "# Initialize Otter": "otter-init",
    "%pip": "otter-install",
    "grader.check_all": "otter-check-all",
    "---": "otter-check-all-text",
    "## Submission": "otter-export-text",
}


def describe_cells(master: Master, assigner: Assigner) -> tuple[MasterCell, ...]:
    """Describe the handout's cells, and replace the random ids of those that Otter made."""
    pieces = {piece.node.id: piece for piece in master.pieces}
    blocks = {block.name: block for block in master.questions}
    handout = {node.id: node for node in assigner.handout.cells}
    ids = CellIds(pieces)
    cells, latest = [], ""
    owners = [pieces.get(node.id) for node in assigner.solution.cells]
    for index, (node, piece) in enumerate(zip(assigner.solution.cells, owners, strict=True)):
        shown = handout.get(node.id)
        if piece:
            latest = piece.question or latest
            if shown is not None:
                cells.append(_from_master(piece, shown, node.source, blocks))
            continue
        assert shown is not None
        upcoming = next((owner.question for owner in owners[index:] if owner), "")
        question, label = _generated(node, upcoming, latest)
        node.id = shown.id = ids.new(label)
        if otter_adapter.ANSWER_TAG in node.metadata.get("tags", []):
            cells.append(MasterCell(_cell(shown), "answer", question, _written(blocks[question])))
        else:
            cells.append(MasterCell(_cell(shown), "otter", question))
    return tuple(cells)


def draft_release(
    master: Master, assigner: Assigner, cells: tuple[MasterCell, ...], tests: Tests
) -> DraftRelease:
    settings = master.settings
    test_files = assigner.test_files(tests, hidden=True)
    return DraftRelease(
        name=settings.get("name") or master.path.stem,
        questions=tuple(
            _question(block, test_files, settings.in_process) for block in master.questions
        ),
        cells=cells,
        limits=settings.limits,
        assignment_name=settings.get("name") or settings.get("generate.assignment_name", ""),
        seed=settings.get("seed.autograder_value", settings.get("generate.seed")),
        seed_variable=settings.get("seed.variable") or settings.get("generate.seed_variable", ""),
        points_possible=settings.get("generate.points_possible"),
        score_threshold=settings.get("generate.score_threshold"),
        show_hidden=settings.get("generate.show_hidden", False),
        student_files=tuple(master.support.student),
        answer_files=master.support.answers,
        requirements=requirements(master.support),
        files=master.support.supplied,
        secret_files=master.support.secret,
        former_handout=_former_handout(master),
    )


def _former_handout(master: Master) -> FormerHandout | None:
    stored = (piece.node.metadata.get(FORMER_HANDOUT) for piece in master.pieces if piece.marker)
    return next(
        (msgspec.convert(each, FormerHandout) for each in stored if fits(each, FormerHandout)), None
    )


def _from_master(
    piece: Piece, shown: Any, solution: str, blocks: dict[str, QuestionBlock]
) -> MasterCell:
    cell = _cell(shown)
    if piece.kind != "code":
        if piece.block == "prompt":
            return MasterCell(cell, "answer", piece.question, _written(blocks[piece.question]))
        return MasterCell(cell, "supplied", piece.question)
    # `strip_solutions_from_all_cells` makes answers outside solution blocks.
    withheld = "SOLUTION" in solution and cell.source != solution
    if piece.block in ("solution", "prompt") or withheld:
        return MasterCell(cell, "answer", piece.question, solution)
    skipped = UNGRADED_TAG in piece.tags
    return MasterCell(cell, "otter" if skipped else "supplied", piece.question)


def _generated(node: Any, upcoming: str, latest: str) -> tuple[str, str]:
    """The question of a cell that Otter made, and a label for it."""
    if otter_adapter.ANSWER_TAG in node.metadata.get("tags", []):
        return upcoming, f"{upcoming}-response"
    if check := re.fullmatch(r'grader\.check\("(.*)"\)', node.source):
        return check[1], f"{check[1]}-check"
    if "<!-- BEGIN QUESTION -->" in node.source:
        return upcoming, f"{upcoming}-begin"
    if "<!-- END QUESTION -->" in node.source:
        return "", f"{latest}-end"
    for start, label in _GENERATED_KINDS.items():
        if node.source.startswith(start):
            return "", label
    return "", "otter-export" if node.cell_type == "code" else "otter-spacer"


def _question(block: QuestionBlock, test_files: dict[str, bytes], in_process: bool) -> Question:
    question, file = Question(block.name), f"tests/{block.name}.py"
    if file in test_files:
        question = read_test_file(file, test_files[file].decode())
    prompt = _joined(block.inside("question", "markdown"))
    in_process = bool(question.cases) and (
        in_process if block.in_process is None else block.in_process
    )
    question = replace(question, also_tests=block.also_tests)
    question = replace(question, by_hand=block.by_hand, in_process=in_process, prompt=prompt)
    if not block.manual:
        return question
    code = without_markers(_joined(block.inside("solution", "code"))).strip()
    answer = [_written(block), code and f"```python\n{code}\n```"]
    return replace(
        question,
        manual=True,
        manual_points=written_points(block, question.points),
        model_answer="\n\n".join(filter(None, answer)),
        rubric=block.rubric,
    )


def _written(block: QuestionBlock) -> str:
    pieces = block.inside("solution", "markdown")
    tag = otter_adapter.INCLUDE_TAG
    return _joined([piece for piece in pieces if tag not in piece.tags])


def _joined(pieces: list[Piece]) -> str:
    return "\n\n".join(otter_adapter.without_ignored_lines(p.source).strip() for p in pieces)


def _cell(node: Any) -> Cell:
    return Cell(node.cell_type, node.source, node.id)
