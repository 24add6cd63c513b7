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
