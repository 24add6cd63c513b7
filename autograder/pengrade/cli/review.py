from pathlib import Path
from typing import Annotated

import typer


def review(
    grades: Annotated[
        Path, typer.Argument(metavar="GRADES", help="The folder that `pengrade grade` wrote.")
    ],
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="The port on 127.0.0.1; 0 picks a free one.")
    ] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page in your browser.")] = True,
) -> None:
    """Open the TA's page: see the class, mark written answers, override scores."""
    from pengrade.web.server import serve

    serve(grades, port, open_browser=browser)
