"""The statements of an answer file that undo a definition above them.

K = 3
def vote(labels): return max(labels)
def vote(labels): ...                   a leftover stub
for K in (1, 5): print(vote([K]))       a trial run that overwrites K
"""

import ast
from collections.abc import Collection, Iterator, Sequence
from itertools import islice

from pengrade.grading.homework import BUILTINS
from pengrade.notebooks.modules import Member


def leftover_stubs(members: Sequence[Member], blanks: Collection[str]) -> Iterator[Member]:
    """Those below an answer of the same name. `blanks` has the handout's code for the parts."""
    answered: set[str] = set()
    for member in members:
        if member.code not in blanks and not _is_empty(member.statement.node):
            answered.add(member.name)
        elif member.name in answered and not member.is_header:
            yield member


def later_values(members: Sequence[Member], name: str) -> Iterator[Member]:
    """The statements that change a constant once the student has given it a value."""
    owner, _, own = name.rpartition(".")
    changing = (
        member
        for member in members
        if member.name.rpartition(".")[0] == owner and not _is_empty(member.statement.node)
        if not (member.is_header or member.statement.names.changes.isdisjoint(own.split(",")))
    )
    return islice(changing, 1, None)


def overwrites(members: Sequence[Member], given: Collection[str]) -> Iterator[Member]:
    """Without these, each name stays as the student first defined it. `given` is handout code.

    A value counts as overwritten only by a trial run. Otherwise the later one is the last word.
    """
    defined, finished = set[str](), set(BUILTINS)
    last_trial = max((m.first_line for m in members if _is_trial(m)), default=0)
    functions, methods = set[str](), set[str]()
    for member in members:
        node, names = member.statement.node, member.statement.names
        is_given = member.code in given and not member.is_header
        if is_given or _is_empty(node) or member.statement.is_import:
            continue
        if "." in member.name:
            # A property's setter has its name, and reads it.
            if member.name in methods and names.reads.isdisjoint(names.binds):
                yield member
            methods.add(member.name)
        elif member.statement.is_definition:
            if member.name in functions:
                yield member
            methods.clear()
            functions.add(member.name)
            finished |= defined
        elif names.binds & (functions | BUILTINS) or (
            names.changes & finished and member.first_line <= last_trial
        ):
            yield member
        else:
            defined |= names.changes


def _is_trial(member: Member) -> bool:
    calls = any(isinstance(node, ast.Call) for node in member.statement.nodes)
    statement = member.statement
    return calls and "." not in member.name and not statement.is_definition


def _is_empty(node: ast.stmt) -> bool:
    match node:
        case ast.FunctionDef(body=body):
            return all(
                isinstance(each, ast.Pass | ast.Raise)
                or (isinstance(each, ast.Expr) and isinstance(each.value, ast.Constant))
                for each in body
            )
        case ast.Assign(value=ast.Constant(value=value)):
            return value is ...
    return False
