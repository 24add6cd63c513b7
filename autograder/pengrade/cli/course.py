"""The instructor's commands, which make homeworks."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from pengrade.cli.classroom import Jobs
from pengrade.errors import PengradeError

Master = Annotated[
    Path | None,
    typer.Argument(help="The master: .ipynb, .py or .md. Default: every solutions/<hw>/<hw>.*."),
]


def demo(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to work in.")
    ] = Path("pengrade-demo"),
) -> None:
    """Release a homework, and grade a synthetic class of right, wrong and broken work."""
    from pengrade.classroom.batch.summary import summary_text
    from pengrade.course.demo import run_demo
    from pengrade.course.demo_site import invitation

    typer.echo(summary_text(run_demo(output, typer.echo)))
    typer.echo(f"\n{invitation(output)}")


def init(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="The folder. A new course needs an empty one.")
    ],
    homework: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Add a small working homework to the course in DIR."),
    ] = None,
    checks: Annotated[
        bool, typer.Option("--checks", help="Only copy checks.py to DIR, beside your own master.")
    ] = False,
) -> None:
    """Make a course folder with the penguin homeworks, or start a new homework in one."""
    from pengrade.course.folders import add_checks, add_homework, make_course

    if checks and homework is None:
        add_checks(folder)
        typer.echo(
            f"Wrote {folder / 'checks.py'} and {folder / 'checking'}. In your master's config, add "
            "both to `files`, and set `ok_format: false` under `tests`."
        )
        return
    if homework is None:
        make_course(folder)
        done, master = f"Made a course in {folder}. Its README.md says how to change it.", ""
    else:
        path = add_homework(folder, homework)
        done = f"Added {path}, with answers.toml beside it. It works as it is: edit it in Jupyter."
        master = f" {path.relative_to(folder).as_posix()}"
    steps = [] if folder.samefile(Path()) else [f"cd {shlex.quote(folder.as_posix())}"]
    steps += [f"pengrade release{master}", f"pengrade audit{master}"]
    typer.echo("\n  ".join([f"{done}\nNext:", *steps]))


def refresh() -> None:
    """Copy the course's shared files into each homework whose copies.txt lists them."""
    from pengrade.course.folders import refresh_copy, stale_copies

    for copy, content in stale_copies(Path()).items():
        refresh_copy(copy, content)
        typer.echo(f"Refreshed {copy}. Any earlier version is beside it, as .{copy.name}.bak.")
    typer.echo("The copies are up to date. `pengrade release` puts them in the handouts.")


def release(
    master: Master = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="The release's folder. Default: dist/<hw>."),
    ] = None,
) -> None:
    """Turn a master into a student handout and an autograder, once its solution earns every point.

    With no master, release every homework to dist/ and refresh the handouts in assignments/.
    """
    from pengrade.release.commands import (
        Destination,
        course_destination,
        course_masters,
        release_all,
        summary,
    )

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


def audit(
    master: Master = None,
    question: Annotated[
        list[str] | None,
        typer.Option("--question", "-q", metavar="NAME", help="Only this question. Repeatable."),
    ] = None,
    jobs: Jobs = None,
    container: Annotated[
        bool,
        typer.Option("--container", help="Check just the solution and blanks, in the image."),
    ] = False,
    min_public: Annotated[
        int,
        typer.Option(
            min=0,
            max=100,
            metavar="PERCENT",
            help="Fail unless public checks catch this share of the wrong answers.",
        ),
    ] = 0,
    stanzas: Annotated[
        bool,
        typer.Option("--stanzas", help="Print only the TOML that sets the survivors aside."),
    ] = False,
) -> None:
    """Do the tests catch wrong answers and accept right ones?

    Grades the solution, blanks, mutants, and the answers/ or answers.toml beside the master.
    """
    from pengrade.release.audit.commands import audit_masters
    from pengrade.release.audit.report import report_text
    from pengrade.release.audit.survivor_report import all_stanzas
    from pengrade.release.commands import course_masters

    if stanzas and not master:
        raise PengradeError("Each homework has its own catalogue, so --stanzas needs a MASTER.")
    masters = [master] if master else course_masters(Path())
    failed = False
    for outcome in audit_masters(masters, question or (), jobs=jobs, container=container):
        if isinstance(outcome, PengradeError):
            failed = True
            typer.echo(f"Error: {outcome}\n", err=True)
        elif stanzas:
            # As bytes, since a catalogue is UTF-8 whatever the terminal is.
            typer.echo(all_stanzas(outcome).encode())
        else:
            outcome.require_public_share(min_public)
            failed |= outcome.problem_count > 0
            typer.echo(f"{report_text(outcome)}\n")
    raise typer.Exit(int(failed))
