from pathlib import Path
from typing import Annotated

import typer


def audit(
    master: Annotated[
        Path | None,
        typer.Argument(help="The master notebook. Default: every solutions/<hw>/<hw>.ipynb."),
    ] = None,
    question: Annotated[
        list[str] | None,
        typer.Option("--question", "-q", metavar="NAME", help="Only this question. Repeatable."),
    ] = None,
    jobs: Annotated[
        int | None,
        typer.Option("--jobs", "-j", min=1, help="How many to grade at once. Default: one a core."),
    ] = None,
    container: Annotated[
        bool,
        typer.Option("--container", help="Check just the solution and blanks, in the image."),
    ] = False,
) -> None:
    """Do the tests catch wrong answers and accept right ones?

    Grades the solution, blanks, the answers.toml beside the master, and mutants of the solution.
    """
    from pengrade.errors import PengradeError
    from pengrade.release.audit.commands import audit_masters
    from pengrade.release.audit.report import report_text
    from pengrade.release.commands import course_masters

    masters = [master] if master else course_masters(Path())
    failed = False
    for outcome in audit_masters(masters, question or (), jobs=jobs, container=container):
        if isinstance(outcome, PengradeError):
            failed = True
            typer.echo(f"Error: {outcome}\n", err=True)
        else:
            failed |= outcome.problem_count > 0
            typer.echo(f"{report_text(outcome)}\n")
    raise typer.Exit(int(failed))
