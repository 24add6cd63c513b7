import sys
from pathlib import Path
from typing import Annotated

import typer


def release(
    master: Annotated[
        Path | None,
        typer.Argument(help="The master notebook. Default: every solutions/<hw>/<hw>.ipynb."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="The release's folder. Default: dist/<hw>."),
    ] = None,
) -> None:
    """Turn a master into a student handout and an autograder, once its solution earns every point.

    With no master, release every homework to dist/ and refresh the handouts in assignments/.
    """
    from pengrade.errors import PengradeError
    from pengrade.release.commands import (
        Destination,
        course_destination,
        course_masters,
        release_all,
    )
    from pengrade.release.summary import summary

    if master and output:
        destinations = [Destination(master, output)]
    else:
        masters = [master] if master else course_masters(Path())
        destinations = [course_destination(Path(), path, output) for path in masters]
    failed = False
    for destination, outcome in zip(destinations, release_all(destinations), strict=True):
        if isinstance(outcome, PengradeError):
            failed = True
            print(f"Error: {outcome}\n", file=sys.stderr)
            continue
        for warning in outcome.warnings:
            print(f"Warning: {destination.master.name}: {warning}", file=sys.stderr)
        print(summary(destination, outcome.release), flush=True)
    raise typer.Exit(int(failed))
