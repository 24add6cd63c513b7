from pathlib import Path
from typing import Annotated

import typer


def grade(
    release: Annotated[
        Path, typer.Argument(help="A folder from `pengrade release`, or an Otter autograder zip.")
    ],
    submissions: Annotated[
        Path, typer.Argument(help="A folder, a Canvas, Moodle or Gradescope zip, or one file.")
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="GRADES", help="The folder for the grades.")
    ],
    jobs: Annotated[
        int | None,
        typer.Option("--jobs", "-j", min=1, help="How many to grade at once. Default: one a core."),
    ] = None,
    container: Annotated[
        bool, typer.Option("--container", help="Grade in Docker or Podman (macOS and Windows).")
    ] = False,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Grade on this Dask cluster.")
    ] = None,
    roster: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A class list, to show who is missing or unknown."),
    ] = None,
) -> None:
    """Grade a class. Run it again to go on, or to regrade what has changed."""
    from pengrade.backends.choose import make_grader, usable_cores
    from pengrade.classroom.batch.run import run_batch
    from pengrade.classroom.batch.summary import summary_text
    from pengrade.errors import PengradeError
    from pengrade.release_files import load_release

    if container and scheduler:
        raise PengradeError("Choose --container or --scheduler, not both.")
    try:
        loaded, cores = load_release(release), jobs or usable_cores()
        outcome = run_batch(
            loaded,
            submissions,
            output,
            lambda most: make_grader(
                loaded, min(cores, most), container=container, scheduler=scheduler
            ),
            roster=roster,
            inputs=(release,),
        )
    except KeyboardInterrupt:
        typer.echo("Stopped. Finished work is saved: run the same command to go on.", err=True)
        raise typer.Exit(130) from None
    print(summary_text(outcome))
