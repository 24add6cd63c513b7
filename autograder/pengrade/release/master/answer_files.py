"""The files that students edit or write: blank each one, and find the parts that answer questions.

A support file with a solution marker is one, whichever list names it. A file in `student_files`
with no marker is all solution, so students are given none of it, unless `files` has it too.
Then it is a *starter*, which they get as it is.
"""

import ast
import re
from collections.abc import Iterator

import nbformat

from pengrade.notebooks.modules import (
    HIDING_PREFIX,
    codes_in,
    members_of,
    placeholder,
    source_of,
    words_used,
)
from pengrade.records import AnswerFile, Definition, Part
from pengrade.release.master import otter_adapter
from pengrade.release.master.markers import SOLUTION_MARKER, check_answer, looks_marked
from pengrade.release.master.parts import Piece, SupportFiles
from pengrade.release.master.problems import Problems, how_to_allow

_EDGE = re.compile(r"# (BEGIN|END) (SOLUTION|PROMPT|IGNORE)\b")


def with_answer_files(
    support: SupportFiles, pieces: list[Piece], problems: Problems
) -> SupportFiles:
    """The same files, with each blank in the place of its solved copy."""
    listed = support.handout | support.student
    marked = {n: source_of(data) for n, data in listed.items() if _is_marked(n, data)}
    blanks = {name: _blank(name, source, problems) for name, source in marked.items()}
    shown = [_as_shown(piece) for piece in pieces]
    public = set(re.findall(r"\w+", "\n".join([*shown, *blanks.values()])))
    files = []
    for name in sorted({*marked, *support.student}):
        blank, solved = blanks.get(name), listed[name]
        handout = None if blank is None else _saved_like(solved, blank)
        source = source_of(solved) if name.endswith(".py") else ""
        if blank is None and name in support.handout:
            blank, handout = source, solved
        files.append(AnswerFile(name, solved, handout, (*_parts(name, source, blank, public),)))
    return SupportFiles(
        support.handout | {file.name: file.handout for file in files if file.handout is not None},
        {name: data for name, data in support.secret.items() if name not in marked},
        {file.name: file.solution for file in files},
        support.environment,
        tuple(files),
    )


def _is_marked(name: str, content: bytes) -> bool:
    if not name.lower().endswith(".py"):
        return False
    lines = source_of(content).split("\n")
    # A marker's misspelling counts, but not the heading `# Solution` of some other program.
    return any(
        SOLUTION_MARKER.search(line)
        or (looks_marked(line) and re.search(r"SOL|(?i:begin|end)", line.partition("#")[2]))
        for line in lines
    )


def _as_shown(piece: Piece) -> str:
    """Tests count, since they name what students are to write."""
    if piece.block != "solution":
        return piece.source
    return "\n".join(re.findall(r".*\bimport .*", piece.source)) + _blanked(piece.source)


def _blanked(source: str) -> str:
    try:
        return otter_adapter.without_solutions(otter_adapter.without_ignored_lines(source))
    except AssertionError:
        return ""


def _saved_like(original: bytes, text: str) -> bytes:
    return text.replace("\n", "\r\n" if b"\r\n" in original else "\n").encode()


def _blank(name: str, source: str, problems: Problems) -> str:
    def report(line: int, cause: str, fix: str) -> str:
        problems.block(None, f"{name}, line {line}: {cause}", fix)
        return ""

    lines, blank = source.split("\n"), _blanked(source)
    if line := _unpaired(lines):
        return report(
            line,
            f"`{lines[line - 1].strip()}` has no marker to pair with.",
            "Give each a line of its own, spelt exactly so, with no note after it and no nesting.",
        )
    if error := _syntax_error(source):
        return report(error.lineno or 1, f"This is not valid Python: {error.msg}.", "Correct it.")
    found, kept = Problems(problems.master), otter_adapter.without_ignored_lines(source)
    as_cell = Piece(0, nbformat.v4.new_code_cell(kept))
    check_answer(as_cell, kept, found)
    for problem in found.errors:
        quoted = re.findall(r"`(.+?)(?: \.\.\.)?`", problem.cause)[:1] or [""]
        places = [n for n, line in enumerate(lines, 1) if quoted[0] in line and "#" in line]
        exact = [n for n in places if lines[n - 1].strip() == quoted[0]]
        fix = problem.fix.removesuffix(f" {how_to_allow(as_cell)}")
        return report((exact or places or [1])[0], problem.cause, fix)
    if _syntax_error(blank):
        broken = (first for first, text in _gaps(lines) if _syntax_error(text))
        return report(
            next(broken, 1),
            "Without this answer the file is not valid Python, so students could not import it.",
            "Mark whole statements, and leave `...` where a body would be empty.",
        )
    return blank


def _syntax_error(source: str) -> SyntaxError | None:
    try:
        ast.parse(source)
    except SyntaxError as error:
        return error
    return None


def _unpaired(lines: list[str]) -> int:
    opened: dict[str, int] = {}
    for number, line in enumerate(lines, 1):
        edge = _EDGE.search(line)
        if not edge or edge[2] == "PROMPT":
            continue
        if edge[1] == "BEGIN" and edge[2] in opened:
            return opened[edge[2]]
        if edge[1] == "BEGIN" and line.lstrip().startswith(edge[0]):
            opened[edge[2]] = number
        elif edge[1] == "END" and not (line.rstrip().endswith(edge[0]) and opened.pop(edge[2], 0)):
            return number
    return min(opened.values(), default=0)


def _gaps(lines: list[str]) -> Iterator[tuple[int, str]]:
    """Each run of marked lines, by its first line, as the whole file with that run blanked."""
    start, depth = None, 0
    for index, line in enumerate([*lines, ""]):
        edge = _EDGE.search(line)
        if edge or depth > 0 or _blanked(line) != line:
            start = index if start is None else start
            depth += 0 if edge is None else 1 if edge[1] == "BEGIN" else -1
        elif start is not None:
            gap = _blanked("\n".join(lines[start:index]))
            yield start + 1, "\n".join([*lines[:start], gap, *lines[index:]])
            start = None


def _parts(file: str, source: str, blank: str | None, public: set[str]) -> Iterator[Part]:
    solved, given = codes_in(source), codes_in(blank or "")
    imports = {member.name for member in members_of(source) if member.statement.is_import}
    withheld = [name for name in solved if solved[name] != given.get(name)]
    # What students are never told of is the solution's own, and goes wherever its users do.
    private = {name for name in withheld if name not in given and _is_private(name, public)}
    private = (private - imports) | (imports - given.keys())
    # A class of the solution's own keeps its name, and so do its methods.
    classes = {member.name for member in members_of(source) if member.is_header} & private
    helpers = (name for name in private - imports if name.partition(".")[0] not in classes)
    renamed = {name.rpartition(".")[2] for name in helpers if "," not in name}
    gapped = [codes_in(text) for _, text in _gaps(source.split("\n")) if not _syntax_error(text)]
    for name in (name for name in withheld if name not in private | imports):
        needed = {name}
        while more := {
            other
            for other in private - needed
            if other.partition(".")[0] in needed & classes
            or any(words_used(solved[n]) & {*other.rpartition(".")[2].split(",")} for n in needed)
        }:
            needed |= more
        gaps = [codes.get(name, "") for codes in gapped if codes.get(name) != solved[name]]
        yield Part(
            file,
            name,
            stand_in=tuple(
                _hidden(Definition(file, each, solved[each]), renamed)
                for each in solved
                if each in needed
            ),
            gaps=tuple(dict.fromkeys(gap or placeholder(name) for gap in gaps or [""])),
        )


def _is_private(name: str, public: set[str]) -> bool:
    owner, _, own = name.rpartition(".")
    if owner and not _is_private(owner, public):
        # A library may call a method that nothing names, such as `forward`.
        return own.startswith("_") and not own.endswith("__") and own not in public
    return public.isdisjoint((owner or own).split(",")) and not name.startswith("__")


def _hidden(definition: Definition, renamed: set[str]) -> Definition:
    """With the solution's helpers renamed, so that they and the student's cannot clash."""
    if not renamed or definition.text.endswith(":"):
        return definition
    tree = ast.parse(definition.text)
    kept = {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}

    def new(name: str) -> str:
        return HIDING_PREFIX + name if name in renamed else name

    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and node.id not in kept:
            node.id = new(node.id)
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            node.name = new(node.name)
        elif isinstance(node, ast.Attribute) and node.attr.startswith("_"):
            node.attr = new(node.attr)
    owner, dot, own = definition.name.rpartition(".")
    return Definition(definition.file, owner + dot + new(own), ast.unparse(tree))
