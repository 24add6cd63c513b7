"""The course site's commands, which run in a course folder."""

from pathlib import Path
from typing import Annotated

import typer

from pengrade.cli.classroom import Container, Jobs, Scheduler

_JOBS_ON_A_CLUSTER = 32


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8000,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    jobs: Jobs = None,
    container: Container = False,
    scheduler: Scheduler = None,
) -> None:
    """Serve the course site: students hand in and get feedback, and the staff review."""
    from pengrade.backends.choose import refuse_both, usable_cores
    from pengrade.service.graders import Backend
    from pengrade.web.site.server import serve_course

    refuse_both(container, scheduler)
    jobs = jobs or (_JOBS_ON_A_CLUSTER if scheduler else usable_cores())
    serve_course(Path.cwd(), host, port, Backend(jobs, container, scheduler))


def links(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="Links that it has are kept.")
    ] = Path("links.csv"),
    revoke: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="End this person's links, and make a new one. Repeatable."),
    ] = None,
    revoke_all: Annotated[bool, typer.Option("--revoke-all", help="Do so for everyone.")] = False,
) -> None:
    """Write a personal link to the course site for each student and each of the staff."""
    from pengrade.classroom.site.links_file import write_links
    from pengrade.classroom.standing.course_file import read_course

    _, words = write_links(read_course(Path.cwd()), output, revoke or (), revoke_all=revoke_all)
    typer.echo(words)
