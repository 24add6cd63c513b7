"""The definitions of an answer file that a student wrote in the notebook instead."""

import ast
from collections.abc import Iterable, Iterator
from itertools import groupby

from pengrade.grading.homework import Homework
from pengrade.grading.locate.cells import LocatedCell
from pengrade.grading.locate.students_modules import takes_from, with_packages
from pengrade.notebooks.modules import Member, members_of, module_name, words_used
from pengrade.notebooks.python import parse_cell
from pengrade.records import AnswerFile


def pasted_from(homework: Homework, file: AnswerFile, cells: list[LocatedCell]) -> list[Member]:
    """The last version of each, with the imports, values and helpers that it needs, in order."""
    wanted = {part.name.partition(".")[0] for part in file.parts}
    # The master's notebook may have a definition of its own by the same name.
    wanted -= {
        name
        for slot in range(len(homework.cells))
        for statement in homework.solved(slot)
        if not statement.is_import
        for name in statement.names.binds
    }
    if not wanted or not any(
        cell.code.names.binds & wanted for cell in cells if not cell.unchanged
    ):
        return []
    latest: dict[str, Member] = {}
    for name, run in groupby(_definitions(file, cells), key=lambda member: member.name):
        # A value that is built in steps, or a property with its setter, takes several statements.
        steps = list(run)
        steps = steps[-1:] if steps[-1].is_header else steps
        latest[name] = steps[-1]._replace(code="\n".join(step.code for step in steps))
    found: set[str] = set()
    while more := [
        member
        for name, member in latest.items()
        if name not in found and not wanted.isdisjoint(name.partition(".")[0].split(","))
    ]:
        found.update(member.name for member in more)
        for member in more:
            wanted |= member.statement.names.uses | parse_cell(member.code).names.uses
    return [member for name, member in latest.items() if name in found]


def _definitions(file: AnswerFile, cells: Iterable[LocatedCell]) -> Iterator[Member]:
    modules = with_packages([module_name(file.name)])
    for cell in cells:
        for member in members_of(cell.code.source):
            statement = member.statement
            if not member.is_named or (statement.is_import and takes_from(statement, modules)):
                continue
            # `vote = knn.vote` and `vote = vote(labels)` only use the file's.
            if not (
                isinstance(statement.node, ast.Assign)
                and member.name in words_used(ast.unparse(statement.node.value))
            ):
                yield member
