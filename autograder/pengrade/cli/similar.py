"""The command that looks for copied work."""

from pathlib import Path
from typing import Annotated

import typer

from pengrade.cli.classroom import Grades

_COLUMNS = ("file_a", "file_b", "score", "flagged", "group", "name_a", "name_b", "reasons")
_REASONS = 5


def similar(
    grades: Grades,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="The CSV file to write the pairs to."),
    ] = None,
    against: Annotated[
        list[Path] | None,
        typer.Option(metavar="OLD_GRADES", help="An earlier class's grades. It may be repeated."),
    ] = None,
) -> None:
    """Find work that is like another student's, the solution or an earlier class's.

    A match is a reason to look, and no proof. It changes no score.
    """
    import shlex

    from pengrade.classroom.copies.classes import name_earlier_classes
    from pengrade.classroom.copies.compare import comparison
    from pengrade.classroom.copies.pairs import FEW_STUDENTS, groups, members
    from pengrade.classroom.copies.verdicts import cases
    from pengrade.classroom.gradebook.book import Gradebook
    from pengrade.errors import PengradeError
    from pengrade.notebooks.titles import question_titles
    from pengrade.system.files import replacing
    from pengrade.system.sheets import Cells, write_csv
    from pengrade.system.terminal import counted, listing

    if output and output.suffix.lower() != ".csv":
        raise PengradeError(f"-o {output} must be a file whose name ends in .csv.")
    with Gradebook.open(grades) as book:
        name_earlier_classes(book, against or [])
        found = comparison(book)
        listed, titles = cases(book.database, found), question_titles(book.release)
    gathered = groups(case.pair for case in listed.values() if case.stands)
    if output:
        numbers = {pair.key: number for number, each in enumerate(gathered, 1) for pair in each}
        rows: list[Cells] = [(*_COLUMNS, "verdict", "note")]
        for case in listed.values():
            pair, verdict = case.pair, case.verdict
            row = pair.first.file, pair.second.file, pair.score, str(pair.flagged).lower()
            who = numbers.get(pair.key), pair.first.name, pair.second.name
            reasons = " ".join(pair.reasons(titles, _REASONS))
            rows.append((*row, *who, reasons, case.state, verdict and verdict.note))
        with replacing(output) as partial:
            write_csv(partial, rows)
    lines = [", ".join(side.file for side in members(each)) for each in gathered]
    print(f"{book.release.name}: compared {counted(found.students, 'submission')}.")
    if found.students:
        print(f"A pair is flagged from a score of {found.bar:.1f}.")
    if any(pair.in_small_class for pair in found.pairs):
        print(FEW_STUDENTS)
    print()
    print(
        listing("Alike enough to look at, a pair or a group to a line", lines)
        or "Nothing stands out."
    )
    print(f"\nPairs     {output}" if output else "")
    print(f"Next      pengrade review {shlex.quote(grades.as_posix())}  (to see the evidence)")
