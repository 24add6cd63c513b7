"""Catch the line markers, such as `# SOLUTION`, with which an answer would reach students."""

import ast
import difflib
import io
import re
import tokenize
from contextlib import suppress
from itertools import pairwise

from pengrade.notebooks.python import parse_cell
from pengrade.release.master import otter_adapter
from pengrade.release.master.case_cells import CONFIG_START
from pengrade.release.master.parts import Piece, QuestionBlock, Settings
from pengrade.release.master.problems import Problems

SOLUTION_MARKER = re.compile(r"#[# ]*(?:(?:BEGIN|END) +)?SOLUTION\b")

_ONE_LINE = re.compile(r"# ?SOLUTION")
_IN_PROSE = re.compile(SOLUTION_MARKER.pattern + r"|(BEGIN|END) SOLUTION|\*\*SOLUTION:?\*\*")
_TEST_HEADER = re.compile(
    rf"(?im){CONFIG_START}|\A\s*(?-i:#[# ]*HIDDEN( TEST)?)[# ]*$|\A\s*## *(hidden )?test *## *$"
)
_WRAP = "Put `# BEGIN SOLUTION` and `# END SOLUTION` lines around the whole statement instead."


def check_markers(
    pieces: list[Piece], questions: list[QuestionBlock], settings: Settings, problems: Problems
) -> None:
    everywhere = settings.get("strip_solutions_from_all_cells", False)
    for piece in pieces:
        if piece.marker or piece.block == "tests":
            continue
        try:
            source = otter_adapter.without_ignored_lines(piece.source)
        except AssertionError:
            _unpaired(piece, "IGNORE", problems)
            continue
        if piece.kind == "code" and _is_test(source):
            problems.leak(
                piece,
                "This test is outside a tests block, so students would get it.",
                "Move it between `# BEGIN TESTS` and `# END TESTS` cells.",
            )
        elif piece.kind == "code" and (everywhere or piece.block == "solution"):
            check_answer(piece, source, problems)
        elif piece.kind == "code":
            _check_supplied(piece, source, problems)
        else:
            _check_prose(piece, source, problems)
    for question in questions:
        _check_something_is_withheld(question, problems)


def parses(source: str) -> bool:
    return parse_cell(source).error is None


def _is_test(source: str) -> bool:
    """`# HIDDEN` also heads cells of imports, which other tools then fold away."""
    if not _TEST_HEADER.search(source):
        return False
    code = parse_cell(source)
    nodes = [node for statement in code.statements for node in statement.nodes]
    sets_up = any(statement.is_import for statement in code.statements)
    return bool(
        not sets_up
        or re.search(f"(?im){CONFIG_START}", source)
        or any(isinstance(node, ast.Assert | ast.Compare) for node in nodes)
    )


def _check_supplied(piece: Piece, source: str, problems: Problems) -> None:
    if found := SOLUTION_MARKER.search(source):
        problems.leak(
            piece,
            f"`{found[0]}` is outside a solution block, so students would get the answer.",
            "Put raw cells `# BEGIN SOLUTION` and `# END SOLUTION` around it, in a question.",
        )


def _check_prose(piece: Piece, source: str, problems: Problems) -> None:
    included = otter_adapter.INCLUDE_TAG in piece.tags
    # Prose may quote a marker, between backticks.
    found = _IN_PROSE.search(re.sub(r"(?<!`)`[^`\n]+`", "", source))
    if piece.block == "solution" and piece.kind == "raw" and source.strip():
        problems.leak(
            piece,
            "Otter hands students a raw cell as it is, even in a solution block.",
            "Make it a Markdown or a code cell.",
        )
    elif found and (piece.block != "solution" or included):
        problems.leak(
            piece,
            f"`{found[0]}` hides nothing in a {piece.kind} cell, so students would read it.",
            "Move the answer to a cell of its own, in the question's solution block.",
        )


def check_answer(piece: Piece, source: str, problems: Problems) -> None:
    try:
        handout = otter_adapter.without_solutions(source)
    except AssertionError:
        _unpaired(piece, "SOLUTION", problems)
        return
    missed = [line.strip() for line in handout.split("\n") if looks_marked(line)]
    lines = source.split("\n")
    kept = set(handout.split("\n"))
    missed += [
        line.strip()
        for line, following in pairwise(lines)
        if re.match(r"\s*# ?SOLUTION\b(?! NO PROMPT)", line)
        and following in kept
        and following.partition("#")[0].strip()
    ]
    if missed:
        problems.leak(
            piece,
            f"`{missed[0]}` does not hide the answer, so students would get it.",
            "End each answer line with exactly `# SOLUTION`, or put lines that are exactly "
            "`# BEGIN SOLUTION` and `# END SOLUTION` around them.",
        )
    elif parses(source):
        _check_blanks(piece, lines, handout, problems)


def looks_marked(line: str) -> bool:
    code, _, comment = line.partition("#")
    if re.search(r"(BEGIN|END) +SOLUTION", comment) or SOLUTION_MARKER.search(line):
        return True
    last = comment.rpartition("#")[2].strip(" :.!")
    if code.strip() and last.endswith("SOLUTION") and not code.rstrip().endswith("..."):
        return True
    markers = ["begin solution", "end solution"]
    if code.strip():
        markers += ["solution", "solution no prompt"]
        last = re.split(r" *[-:(,]", last)[0]
    close = difflib.get_close_matches(last.lower(), markers, 1, 0.85)
    return bool(close) and close[0][0] == last[0].lower()


def _check_blanks(piece: Piece, lines: list[str], handout: str, problems: Problems) -> None:
    """Otter blanks a marked line without regard to the statement that it is part of."""
    whole = parses(handout)
    inside_block = False
    for index, line in enumerate(lines):
        inside_block = "# BEGIN SOLUTION" in line or (inside_block and "# END SOLUTION" not in line)
        if inside_block or not _ONE_LINE.search(line):
            continue
        blank = otter_adapter.without_solutions(line.replace("SOLUTION NO PROMPT", "SOLUTION"))
        shown = blank.removesuffix(" ...")
        # Otter may take a later `=`, as in `==` or a keyword, for the assignment's.
        splits_equality = shown.count("=") > 1 and line[len(shown) :].startswith("=")
        if splits_equality or (parses(line.strip()) and not parses(blank.strip())):
            cause = f"Otter would hand out part of this answer, as `{blank.strip()}`."
        elif _leaves_part(index, lines, handout) and (
            (index and lines[index - 1].endswith("\\"))
            or not (whole or parses("\n".join([*lines[:index], blank, *lines[index + 1 :]])))
        ):
            cause = f"`{line.strip()}` marks one line of a statement of several lines."
        else:
            continue
        problems.leak(piece, cause, _WRAP)
        return
    if not whole:
        problems.warn(
            piece,
            "In the handout, this cell is not valid Python until it is filled in.",
            "If that is not meant, leave `...` where the answer goes.",
        )


def _leaves_part(index: int, lines: list[str], handout: str) -> bool:
    """Whether students get code from another line of the statement that this line is in."""
    first, last = 0, len(lines)
    with suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(io.StringIO("\n".join(lines)).readline):
            if token.type == tokenize.NEWLINE:
                if token.start[0] > index:
                    last = token.start[0]
                    break
                first = token.start[0]
    shown = handout.split("\n")
    return any(line in shown and re.search(r"^[^#]*\w", line) for line in lines[first:last])


def _check_something_is_withheld(question: QuestionBlock, problems: Problems) -> None:
    cells = [
        piece
        for piece in question.inside("solution", "code")
        if re.sub(r"(?m)#.*|^.*\.\.\..*|\bpass\b", "", piece.source).strip()
    ]
    unmarked = [piece for piece in cells if not re.search(r"#.*SOLUTION", piece.source)]
    reported = {problem.cell for problem in problems.errors}
    cause = "No line of this solution cell is marked, so students would get all of it."
    fix = (
        "Mark the answer with `# SOLUTION`, or `# BEGIN SOLUTION` and `# END SOLUTION`. "
        "If it is supplied code, move it out of the solution block."
    )
    nothing_withheld = cells == unmarked and not question.inside("solution", "markdown")
    marked = [parse_cell(piece.source).names for piece in cells if piece not in unmarked]
    for piece in (piece for piece in unmarked if piece.number not in reported):
        code = parse_cell(piece.source)
        # Supplied code prepares for the answer or uses it. Tested code that does neither is one.
        linked = any(code.names.binds & n.uses or code.names.uses & n.binds for n in marked)
        own = {name for s in code.statements if not s.is_import for name in s.names.binds}
        if nothing_withheld or code.error or (own & question.tested_words and not linked):
            problems.leak(piece, cause, fix)
        elif own and not piece.is_shown_on_purpose:
            problems.warn(piece, cause, fix)


def _unpaired(piece: Piece, word: str, problems: Problems) -> None:
    problems.block(
        piece,
        f"`# BEGIN {word}` and `# END {word}` do not pair up in this cell.",
        "Give each a line of its own, spelt exactly so, with no note after it and no nesting.",
    )
