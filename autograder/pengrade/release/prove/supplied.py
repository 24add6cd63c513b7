"""Find the supplied helpers and constants that depend on no answer, for the judge to own."""

from collections.abc import Collection

from pengrade.grading.homework import HandoutQuestion, Homework
from pengrade.grading.locate.students_modules import students_modules, takes_from
from pengrade.grading.replays.slicing import needed
from pengrade.notebooks.names import Names
from pengrade.notebooks.python import Statement, parse_cell


def trusted_for(
    homework: Homework, question: HandoutQuestion, unlike: Collection[str] = ()
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The statements to run and the names to take from them, leaving out those in `unlike`."""
    statements: list[Statement] = []
    tainted, imported = set(unlike), set()
    theirs = students_modules(homework.release)
    # `%run` and `import *` bring these in without naming them.
    tainted |= {
        p.name.partition(".")[0] for file in homework.release.answer_files for p in file.parts
    }
    for slot, cell in enumerate(homework.cells[: question.block[-1] + 1]):
        if cell.handout.kind != "code" or cell.role == "otter":
            continue
        for statement in parse_cell(cell.solved_source).statements:
            if statement.is_import and takes_from(statement, theirs):
                tainted |= statement.names.binds
            elif statement.is_import:
                imported |= statement.names.binds
            elif cell.role == "answer" or not homework.is_supplied_code(slot):
                tainted |= statement.names.binds | (statement.names.mutates - imported)
            else:
                statements.append(statement)
    for other in homework.questions.values():
        if other.block[0] <= question.block[0]:
            tainted |= other.blank.binds - imported

    def names_of(statement: Statement) -> Names:
        names = statement.names
        return Names(names.binds, names.replaces, names.mutates - imported, reads=names.uses)

    while spoiled := {
        name
        for statement in statements
        if statement.names.uses & tainted or statement.names.opaque or _is_class(statement)
        for name in names_of(statement).changes - tainted
    }:
        tainted |= spoiled
    clean = [s for s in statements if names_of(s).changes and not names_of(s).changes & tainted]
    wanted = question.tested - tainted
    # Twice over, since a helper may call one that is defined below it.
    kept = set(needed(clean * 2, names_of, lambda s: bool(names_of(s).changes & wanted)))
    kept |= {s for s in clean if any(s.names.binds & k.names.reads_later for k in kept)}
    ordered = [statement for statement in clean if statement in kept]
    read_by_helpers = {name for statement in ordered for name in statement.names.reads_later}
    bound = {name for statement in ordered for name in statement.names.binds}
    return tuple(s.text for s in ordered), tuple(sorted(bound & (wanted | read_by_helpers)))


def _is_class(statement: Statement) -> bool:
    """The student's objects are instances of the worker's class, so tests need that one."""
    return statement.text.lstrip().startswith(("class ", "@")) and statement.is_definition
