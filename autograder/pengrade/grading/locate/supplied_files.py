"""The release's copy of a supplied file wins. Say so where the student's work leans on their own.

A copy from an older handout differs too, so a difference alone is not worth a word.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import PurePosixPath

from pengrade.grading.homework import Homework
from pengrade.notebooks.modules import source_of
from pengrade.notebooks.python import Statement, parse_cell
from pengrade.records import Release, Submission, handout_cells
from pengrade.release_files import content_of, size_of

_MOST_NAMES = 5
_WORD = re.compile(r"\w+")


def lost_edits(
    submission: Submission, release: Release, indexed: Callable[[], Homework]
) -> dict[str, list[str]]:
    """The changed files that their code uses, and for a module, the changed names that it uses."""
    files = submission.files
    supplied = (files.keys() & release.files.keys()) - set(release.student_files)
    differing = sorted(name for name in supplied if _differs(name, files[name], release))
    if not differing:
        return {}
    sources = [cell.source for cell in submission.cells if cell.kind == "code"]
    sources += [_text(files[n]) for n in files if n.endswith(".py") and n not in supplied]
    code = _statements(sources)
    found: dict[str, list[str]] = {}
    for name in differing:
        if not name.endswith(".py"):
            if any(PurePosixPath(name).name in each.text for each in code):
                found[name] = []
        elif names := _lost_names(name, files[name], code, indexed()):
            found[name] = names
    return found


def notes_on(edits: dict[str, list[str]]) -> list[str]:
    notes = []
    for name, names in edits.items():
        unused = f"Changes to {name} were not used, since grading takes the course's copy."
        if not names:
            notes.append(
                f"{unused} The copy that was handed in differs. If that is on purpose, make "
                "the changes in the notebook's code, and hand in again."
            )
        else:
            notes.append(
                f"{unused} The copy that was handed in differs in {', '.join(names[:_MOST_NAMES])}"
                ", which the notebook uses. Move any code of your own into the notebook, or into "
                "a file with a new name, and hand in again."
            )
    return notes


def _differs(name: str, theirs: bytes, release: Release) -> bool:
    """By more than line endings, which can at most double a file."""
    if size_of({name: release.files[name]}) > 2 * len(theirs) + 8:
        return True
    first, second = (
        each.removeprefix(b"\xef\xbb\xbf").rstrip().splitlines()
        for each in (content_of(release.files[name]), theirs)
    )
    return first != second


def _lost_names(file: str, content: bytes, code: list[Statement], homework: Homework) -> list[str]:
    """What their own code takes from the module, and the release's copy lacks or has otherwise."""
    release = homework.release
    theirs, ours = _definitions(content), _definitions(content_of(release.files[file]))
    changed = {name for name in theirs if _shapes(theirs[name]) != _shapes(ours.get(name, []))}
    only_adds = ours.keys() <= theirs.keys() - changed
    while more := {
        name
        for name in theirs.keys() - changed
        if any(each.names.uses & changed for each in theirs[name])
    }:
        changed |= more
    handouts = {each.text for each in _statements(c.handout.source for c in handout_cells(release))}
    module = PurePosixPath(file.removesuffix("/__init__.py")).stem
    # An older handout's own cells call what its module had, but no answer is made from those.
    feeding = _feeding_answers(code, homework)
    used = {
        name
        for statement, name in _uses(module, code)
        if statement.text not in handouts and (only_adds or statement in feeding)
    }
    # A value that the solution sets in the module is an answer, which may be typed in the file.
    asked = (each.split(".") for q in release.questions for each in q.changed_attributes)
    return sorted(changed & (used | {name for *_, owner, name in asked if owner == module}))


def _feeding_answers(code: list[Statement], homework: Homework) -> set[Statement]:
    questions = homework.questions.values()
    wanted = {name for each in questions for name in (*each.tested, *each.answer_names)}
    wanted |= {part.name.partition(".")[0] for part in homework.parts}
    found: set[Statement] = set()
    while more := {each for each in code if each.names.changes & wanted} - found:
        found |= more
        wanted.update(*(each.names.uses for each in more))
    return found


def _uses(module: str, code: list[Statement]) -> Iterator[tuple[Statement, str]]:
    """Each name that a statement may take from the module, however that was imported."""
    aliases, takes_all = {module}, False
    imported: dict[str, str] = {}
    for statement in code:
        words = _WORD.findall(statement.text)
        takes_all |= statement.names.opaque and module in words
        for node in statement.nodes:
            if isinstance(node, ast.ImportFrom) and (node.module or "").split(".")[-1] == module:
                imported |= {each.asname or each.name: each.name for each in node.names}
                yield from ((statement, each.name) for each in node.names)
            elif isinstance(node, ast.alias) and node.name.split(".")[-1] == module:
                aliases.add(node.asname or module)
    takes_all |= "*" in imported
    rebound = {name for each in code if not each.is_import for name in each.names.binds}
    for statement in code:
        for name in statement.names.uses:
            if name in imported or (takes_all and name not in rebound):
                yield statement, imported.get(name, name)
        for node in statement.nodes:
            match node:
                case ast.Attribute(ast.Name(owner) | ast.Attribute(attr=owner)) if owner in aliases:
                    yield statement, node.attr


def _definitions(module: bytes) -> dict[str, list[Statement]]:
    found = defaultdict(list)
    for statement in _statements([_text(module)]):
        for name in statement.names.changes:
            found[name].append(statement)
    return dict(found)


def _shapes(statements: list[Statement]) -> list[tuple[object, ...]]:
    """What they do, whatever their layout, comments and docstrings."""
    nodes = [node for each in statements for node in each.nodes]
    prose = {
        part
        for node in nodes
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        for part in (node, node.value)
    }
    return [
        (type(node), *(v for _, v in ast.iter_fields(node) if not isinstance(v, ast.AST | list)))
        for node in nodes
        if node not in prose
    ]


def _statements(sources: Iterable[str]) -> list[Statement]:
    return [each for source in sources for each in parse_cell(source).readable_statements]


def _text(content: bytes) -> str:
    return source_of(content)
