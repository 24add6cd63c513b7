"""The course site's commands, which run in a course folder."""

from pathlib import Path
from typing import Annotated

import typer


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8000,
) -> None:
    """Serve the course site: students hand in and get feedback, and the staff review."""
    from pengrade.web.site.server import serve_course

    serve_course(Path.cwd(), port)
