"""The command that brings a course over from another grader."""

from pathlib import Path
from typing import Annotated

import typer

from pengrade.errors import PengradeError


def import_(
    source: Annotated[
        Path,
        typer.Argument(help="A notebook, an assignment's folder, or a whole nbgrader course."),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FOLDER", help="Where the masters go.")
    ],
) -> None:
    """Convert nbgrader sources, or masters in Otter's old format, into masters.

    The source is left as it is, and no file that differs is ever replaced.
    """
    from pengrade.release.convert.commands import import_all, summary
    from pengrade.release.prove.prover import Prover

    with Prover() as prover:
        outcomes = import_all(source, output, prover)
    failed = False
    for outcome in outcomes:
        if isinstance(outcome, PengradeError):
            failed = True
            typer.echo(f"Error: {outcome}\n", err=True)
        else:
            typer.echo(summary(outcome, output))
    raise typer.Exit(int(failed))
