"""Mutants of a solution: one slip each, in a line that the student writes, under a stable name."""

import ast
import copy
import re
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from pengrade.notebooks.modules import HIDING_PREFIX, members_of, source_of
from pengrade.notebooks.python import parse_cell
from pengrade.records import AnswerFile, Part, ProvedRelease
from pengrade.release.audit.hard_coding import calls_in, hard_codings
from pengrade.release.audit.slips import Slip, early_returns, is_printing, slips_of

_LONGEST_QUOTE = 60
_SEED_LINE = re.compile(r"#\s*SEED\s*$")


@dataclass(frozen=True)
class Change:
    """One node of a cell's tree, replaced."""

    # The slip and the code around it.
    name: str
    # The cell's text afterwards.
    source: str
    tree: ast.Module
    node: ast.AST
    replacement: ast.AST
    # The statement that holds the node, or its first line.
    line: str

    @property
    def dropped_keyword(self) -> ast.keyword | None:
        old, new = self.node, self.replacement
        if isinstance(old, ast.Call) and isinstance(new, ast.Call) and old.func is new.func:
            return next((keyword for keyword in old.keywords if keyword not in new.keywords), None)
        return None

    @property
    def dropped(self) -> ast.AST | None:
        """The statement or keyword that it takes away, if it does."""
        return self.node if isinstance(self.replacement, ast.Pass) else self.dropped_keyword


@dataclass(frozen=True)
class Mutant:
    # The change's name, numbered among its repeats in the question.
    name: str
    # Numbered among its repeats in the same statement alone, so that it outlasts edits elsewhere.
    name_in_line: str
    # Which of the release's cells is changed, and its text before and after. A file counts from -1.
    cell: int
    original: str
    change: Change
    # For a change to an answer file: that file, and all the questions that its part answers.
    file: str = ""
    questions: tuple[str, ...] = ()

    @property
    def source(self) -> str:
        return self.change.source

    def is_called(self, name: str, line: str) -> bool:
        return (name, line) in ((self.name, ""), (self.name_in_line, self.change.line))


def mutants_of(release: ProvedRelease, question: str) -> list[Mutant]:
    mutants = []
    names: Counter[tuple[str, str]] = Counter()

    def numbered(name: str, line: str) -> str:
        names[name, line] += 1
        return f"{name} #{names[name, line]}" if names[name, line] > 1 else name

    def calls(*questions: str) -> list[ast.Call]:
        return calls_in(c for q in release.questions if q.name in questions for c in q.cases)

    for index, cell in enumerate(release.cells):
        if (cell.role, cell.handout.kind, cell.question) == ("answer", "code", question):
            original = parse_cell(cell.solution).source
            for change in mutate(original, parse_cell(cell.handout.source).source, calls(question)):
                name, in_line = (numbered(change.name, line) for line in ("", change.line))
                mutants.append(Mutant(name, in_line, index, original, change))
    for number, file in enumerate(release.answer_files, start=1):
        original, blank = source_of(file.solution), source_of(file.handout or b"")
        for part, lines in _lines_by_part(file):
            if part.questions[0] != question:
                continue
            for change in mutate(original, blank, calls(*part.questions), lines):
                name, in_line = (numbered(change.name, line) for line in ("", change.line))
                mutants.append(
                    Mutant(name, in_line, -number, original, change, file.name, part.questions)
                )
    return mutants


def _lines_by_part(file: AnswerFile) -> Iterator[tuple[Part, set[int]]]:
    """A helper of the solution's goes with the first tested part that uses it."""
    members = [*members_of(source_of(file.solution))] if file.parts else []
    for part in (part for part in file.parts if part.questions):
        names = {each.name.replace(HIDING_PREFIX, "", 1) for each in part.stand_in}
        own = [member for member in members if member.name in names]
        members = [member for member in members if member.name not in names]
        yield part, {n for each in own for n in range(each.first_line, each.last_line + 1)}


def mutate(
    solution: str, handout: str, calls: Sequence[ast.Call] = (), within: set[int] | None = None
) -> Iterator[Change]:
    """Each distinct change, in the lines that the handout lacks. `calls` are those of the tests."""
    tree = _parsed(solution)
    if tree is None:
        return
    written = _lines_written(solution, handout)
    written &= written if within is None else within
    seen = {ast.dump(tree)}
    # Inner statements come later, and so win.
    statements = {n: s for s in ast.walk(tree) if isinstance(s, ast.stmt) for n in ast.walk(s)}
    # Before Python 3.12, the places within an f-string cannot be relied on. The outermost wins.
    texts = [node for node in ast.walk(tree) if isinstance(node, ast.JoinedStr)]
    within_text = {node: text for text in reversed(texts) for node in ast.walk(text)}
    # These slips depend on more than the node that they replace.
    wider: dict[ast.AST, list[Slip]] = {}
    for node, slip in (*early_returns(tree), *hard_codings(tree, calls)):
        wider.setdefault(node, []).append(slip)
    for node, context in _nodes(tree, tree):
        whole = within_text.get(node, node)
        if getattr(whole, "lineno", None) not in written:
            continue
        for label, replacement in (*slips_of(node), *wider.get(node, ())):
            source = _substituted(solution, whole, _replaced(whole, node, replacement))
            mutated = _parsed(source)
            if mutated is not None and (shape := ast.dump(mutated)) not in seen:
                seen.add(shape)
                name, line = f"{label}: {quoted(context)}", quoted(statements[node])
                yield Change(name, source, tree, node, replacement, line)


def _lines_written(solution: str, handout: str) -> set[int]:
    lines = solution.split("\n")
    matcher = SequenceMatcher(None, lines, handout.split("\n"), autojunk=False)
    supplied = {
        start + offset for start, _, size in matcher.get_matching_blocks() for offset in range(size)
    }
    # Otter also strips `# SEED` lines from the handout, though no student is asked for them.
    supplied |= {index for index, line in enumerate(lines) if _SEED_LINE.search(line)}
    return {index + 1 for index in range(len(lines)) if index not in supplied}


def _nodes(node: ast.AST, around: ast.AST) -> Iterator[tuple[ast.AST, ast.AST]]:
    """Each node that bears on a result, with the smallest piece of code that would identify it."""
    if _is_incidental(node):
        return
    fragment = ast.Constant | ast.keyword | ast.Slice | ast.Tuple | ast.UnaryOp | ast.arguments
    is_method = isinstance(around, ast.Call) and around.func is node
    context = around if isinstance(node, fragment | ast.Name) or is_method else node
    is_printed_text = isinstance(node, ast.Constant | ast.JoinedStr) and is_printing(around)
    if not is_printed_text:
        yield node, context
    for field, value in ast.iter_fields(node):
        is_axis = getattr(node, "arg", "") == "axis" and isinstance(value, ast.Constant)
        if field not in ("annotation", "returns", "format_spec") and not is_axis:
            for child in value if isinstance(value, list) else [value]:
                is_piece = isinstance(node, ast.JoinedStr) and isinstance(child, ast.Constant)
                if isinstance(child, ast.AST) and not is_piece:
                    yield from _nodes(child, context)


def _is_incidental(node: ast.AST) -> bool:
    """Fixed wording, self-checks, magics and `show()`."""
    match node:
        case ast.Assert() | ast.Raise() | ast.Expr(ast.Constant()):
            return True
        case ast.Expr(
            ast.Call(ast.Name("get_ipython") | ast.Attribute(attr="show"))
            | ast.Call(ast.Attribute(ast.Call(ast.Name("get_ipython"))))
        ):
            return True
        case ast.Expr(ast.Call(args=arguments) as call) if is_printing(call):
            return all(isinstance(argument, ast.Constant) for argument in arguments)
    return False


def _replaced(code: ast.AST, old: ast.AST, new: ast.AST) -> ast.AST:
    return copy.deepcopy(code, {id(old): new})


def _substituted(source: str, node: ast.AST, replacement: ast.AST) -> str:
    """The source with one node rewritten, keeping its comments and layout for the diff."""
    assert isinstance(node, ast.expr | ast.stmt | ast.keyword) and node.end_lineno
    lines = source.encode().split(b"\n")
    before = b"\n".join([*lines[: node.lineno - 1], lines[node.lineno - 1][: node.col_offset]])
    after = b"\n".join(
        [lines[node.end_lineno - 1][node.end_col_offset :], *lines[node.end_lineno :]]
    )
    try:
        text = ast.unparse(replacement)
    except ValueError:  # Some f-strings cannot be written before Python 3.12.
        return source
    if isinstance(node, ast.stmt):
        text = text.replace("\n", "\n" + lines[node.lineno - 1][: node.col_offset].decode())
    bare, bracketed = (before.decode() + new + after.decode() for new in (text, f"({text})"))
    if not isinstance(node, ast.expr) or (meant := _parsed(bracketed)) is None:
        return bare
    plain = _parsed(bare)
    return bare if plain is not None and ast.dump(plain) == ast.dump(meant) else bracketed


def _parsed(source: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except SyntaxError:
        return None


def quoted(node: ast.AST) -> str:
    text = ast.unparse(node).partition("\n")[0].removesuffix(":")
    if len(text) <= _LONGEST_QUOTE:
        return text
    # In a chain of methods, it is the end that tells one link from another.
    return f"{text[: _LONGEST_QUOTE // 3]}...{text[-2 * _LONGEST_QUOTE // 3 :]}"
