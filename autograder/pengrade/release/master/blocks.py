"""Split a master into pieces, and find the block and the question that each belongs to."""

import re
from collections.abc import Iterator
from typing import Any, cast

from nbformat.v4 import new_markdown_cell, new_raw_cell

from pengrade.release.master import otter_adapter
from pengrade.release.master.parts import Block, Piece, QuestionBlock
from pengrade.release.master.problems import Problems, nearest

_MARKERS = [
    "assignment_config",
    *(
        f"{edge}_{block}"
        for edge in ("begin", "end")
        for block in ("question", "prompt", "solution", "tests")
    ),
]
# These also mark lines inside a cell, and `markers` checks those.
_LINE_MARKERS = ("SOLUTION", "PROMPT")


def read_blocks(cells: list[Any], problems: Problems) -> tuple[list[Piece], list[QuestionBlock]]:
    pieces = list(_pieces(cells, problems))
    questions: list[QuestionBlock] = []
    opened: list[Piece] = []
    for piece in pieces:
        edge, _, block = piece.marker.partition(" ")
        if edge == "begin":
            _begin(piece, block, opened, problems)
            if block == "question":
                questions.append(QuestionBlock(piece))
        if opened:
            piece.block = _block_of(opened[-1])
            if _block_of(opened[0]) == "question":
                questions[-1].pieces.append(piece)
        if edge == "end":
            _end(piece, block, opened, problems)
    for opening in reversed(opened):
        block = _block_of(opening)
        problems.warn(
            opening,
            f"`# BEGIN {block.upper()}` is never closed, so the block runs to the notebook's end.",
            f"Add a raw cell `# END {block.upper()}` after the block's last cell.",
        )
        closing = new_raw_cell(f"# END {block.upper()}")
        closing.id = ""
        pieces.append(Piece(len(cells), closing, f"end {block}", block))
    return pieces, questions


def ensure_a_cell(question: QuestionBlock, pieces: list[Piece]) -> None:
    """A question is found and tested by its cells, so one that has none gets an unseen one."""
    shown = [
        piece
        for piece in question.pieces
        if not piece.marker
        and piece.block != "tests"
        and (question.manual or (piece.block, piece.kind) != ("solution", "markdown"))
    ]
    public = any(not case.hidden for case in question.cases)
    if shown or (public and question.otter_config.get("check_cell", True)):
        return
    node = new_markdown_cell(f"<!-- This is the place of {question.name}. -->")
    node.id = ""
    anchor = Piece(question.opening.number, node, block="question", question=question.name)
    for listed in (pieces, question.pieces):
        listed.insert(listed.index(question.opening) + 1, anchor)


def _pieces(cells: list[Any], problems: Problems) -> Iterator[Piece]:
    for number, cell in enumerate(cells, start=1):
        try:
            nodes = otter_adapter.split_fences(cell)
        except ValueError:
            problems.block(
                Piece(number, cell), "A ```otter fence is never closed.", "End it with a ``` line."
            )
            continue
        for index, node in enumerate(nodes):
            if node is not cell:
                node.id = f"{cell.id[:58]}-{index}" if cell.id else ""
                if node.cell_type == "markdown" and "attachments" in cell:
                    node.attachments = cell.attachments
            piece = Piece(number, node)
            if otter_adapter.is_ignored(node):
                _check_ignored(piece, problems)
            else:
                piece.marker = otter_adapter.marker_of(node) or _intended_marker(piece, problems)
                _check_one_marker(piece, problems)
                yield piece


def _check_ignored(piece: Piece, problems: Problems) -> None:
    line = piece.source.partition("\n")[0]
    if not re.fullmatch(r"(?i)[#\s]*ignore[#\s]*", line):
        problems.warn(
            piece,
            f"Otter leaves this cell out of the release, as its first line starts `{line}`.",
            "If students should get it, reword that line.",
        )


def _intended_marker(piece: Piece, problems: Problems) -> str:
    """Report a marker that Otter would miss, and read on as if it were right."""
    line = piece.source.strip().partition("\n")[0]
    spelt = _spelt(line)
    if not spelt:
        return ""
    if piece.kind != "raw" and spelt.endswith(_LINE_MARKERS) and "\n" in piece.source.strip():
        return ""
    # A Markdown heading, or a comment such as "# Begin testing", is just what it looks like.
    if piece.kind != "raw" and not line.isupper() and line.lower() != f"# {spelt.lower()}":
        return ""
    problems.block(
        piece,
        f"Otter does not read `{line}` in this {piece.kind} cell as a marker.",
        f"Make it a raw cell whose very first line is `# {spelt}`.",
    )
    return spelt.lower()


def _spelt(line: str) -> str:
    return nearest(line.strip("# \t:"), _MARKERS, 0.88).replace("_", " ").upper()


def _check_one_marker(piece: Piece, problems: Problems) -> None:
    if piece.marker and piece.kind == "raw":
        for line in piece.source.strip().split("\n")[1:]:
            if line.startswith("#") and _spelt(line):
                problems.block(
                    piece,
                    f"Otter reads one marker a cell, so it misses `{line}`.",
                    "Move that line to a raw cell of its own.",
                )


def _begin(piece: Piece, block: str, opened: list[Piece], problems: Problems) -> None:
    in_question = bool(opened) and _block_of(opened[0]) == "question"
    if block != "question" and not in_question:
        problems.block(
            piece,
            f"`# BEGIN {block.upper()}` is outside any question.",
            "Put the block between `# BEGIN QUESTION` and `# END QUESTION` cells.",
        )
    _close(opened, int(in_question and block != "question"), problems)
    opened.append(piece)


def _end(piece: Piece, block: str, opened: list[Piece], problems: Problems) -> None:
    blocks: list[str] = [_block_of(opening) for opening in opened]
    if block not in blocks:
        problems.block(
            piece,
            f"`# END {block.upper()}` closes nothing.",
            f"Add a raw cell `# BEGIN {block.upper()}` above it, or delete it.",
        )
        return
    _close(opened, blocks.index(block) + 1, problems)
    opened.pop()


def _close(opened: list[Piece], depth: int, problems: Problems) -> None:
    while len(opened) > depth:
        opening = opened.pop()
        block = _block_of(opening).upper()
        problems.block(
            opening,
            f"`# BEGIN {block}` is never closed.",
            f"Add a raw cell `# END {block}` after the block's last cell.",
        )


def check_order(question: QuestionBlock, problems: Problems) -> None:
    # Otter gives a written solution its own placeholder, which then counts as the prompt.
    has_prompt = False
    for piece in question.pieces:
        if piece.marker == "begin prompt" and has_prompt:
            problems.block(
                piece,
                "A question has one prompt block, before its solution.",
                "Move this block above `# BEGIN SOLUTION`, or merge it with the first.",
            )
        written = question.manual and (piece.block, piece.kind) == ("solution", "markdown")
        has_prompt = has_prompt or written or piece.marker == "begin prompt"


def _block_of(opening: Piece) -> Block:
    return cast(Block, opening.marker.removeprefix("begin "))
