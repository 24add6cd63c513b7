from pathlib import Path
from typing import Annotated

import typer


def demo(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to work in.")
    ] = Path("pengrade-demo"),
) -> None:
    """Release a homework, and grade a synthetic class of right, wrong and broken work."""
    from pengrade.classroom.batch.summary import summary_text
    from pengrade.course.demo import run_demo

    typer.echo(summary_text(run_demo(output, typer.echo)))
