"""Prepare each solution to take the place of a failed answer in a student's notebook."""

import ast
import re

from pengrade.grading.homework import HandoutQuestion, Homework
from pengrade.grading.replays.slicing import needed
from pengrade.notebooks.modules import HIDING_PREFIX
from pengrade.notebooks.names import Names
from pengrade.notebooks.python import Statement, parse_cell


def public_names(homework: Homework) -> set[str]:
    """Names that a student is shown or tested on. The solution's others are its own business."""
    names = {name for question in homework.questions.values() for name in question.tested}
    for cell in homework.cells:
        if cell.handout.kind == "code":
            seen = parse_cell(cell.handout.source).names
            names |= seen.touches | seen.uses
        else:
            names |= set(re.findall(r"`([^\W\d]\w*)[`(]", cell.handout.source))
    return names


def stand_ins(homework: Homework, public: set[str]) -> dict[str, tuple[str, ...]]:
    """Each question's solution cells, able to run among any student's other answers.

    The solution's helpers are renamed, so that they and the student's cannot overwrite each other,
    and those that it takes from earlier solutions are brought along.
    """
    solved = {slot: homework.solved(slot) for slot in sorted(homework.question_at)}
    everything = [statement for statements in solved.values() for statement in statements]
    private = Names.of_sequence(statement.names for statement in everything).binds - public
    renamed = private - _not_renameable(everything)

    def prepared(question: HandoutQuestion, slot: int) -> str:
        own = solved[slot]
        earlier = [s for other in solved if other < question.slots[0] for s in solved[other]]

        def names_of(statement: Statement) -> Names:
            names = statement.names
            changed = names.changes if statement in own else names.changes & private
            return Names(binds=changed, replaces=names.replaces & changed, reads=names.uses)

        kept = needed([*earlier, *own], names_of, own.__contains__)
        return "\n".join(_with_names_hidden(statement, renamed) for statement in kept)

    return {
        name: tuple(prepared(question, slot) for slot in question.slots)
        for name, question in homework.questions.items()
    }


def _not_renameable(statements: list[Statement]) -> set[str]:
    """Names that also occur where renaming every use would change the meaning."""
    names: set[str] = set()
    for node in (node for statement in statements for node in statement.nodes):
        match node:
            case ast.ExceptHandler(name=str(name)) | ast.MatchAs(name=str(name)):
                names.add(name)
            case ast.alias():
                names.add(node.asname or node.name.partition(".")[0])
            case ast.Global() | ast.Nonlocal():
                names.update(node.names)
            case ast.ClassDef():
                names.add(node.name)
                names.update(*(Statement(member).names.binds for member in node.body))
            case ast.Constant(value=str(text)):
                # As in `DataFrame.query("mass > @limit")`.
                names.update(re.findall(r"@(\w+)", text))
    return names


def _with_names_hidden(statement: Statement, renamed: set[str]) -> str:
    if statement.names.opaque:
        return statement.text
    tree = ast.parse(statement.text)
    _hide(tree, renamed)
    return ast.unparse(tree)


def _hide(node: ast.AST, renamed: set[str]) -> None:
    if isinstance(node, ast.Name) and node.id in renamed:
        node.id = HIDING_PREFIX + node.id
    elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node.name in renamed:
        node.name = HIDING_PREFIX + node.name
    for field, value in ast.iter_fields(node):
        inner = renamed
        if field == "body" and (signature := getattr(node, "args", None)):
            # Parameters keep their names, since a caller may use them.
            inner = renamed - {a.arg for a in ast.walk(signature) if isinstance(a, ast.arg)}
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST):
                _hide(child, inner)
