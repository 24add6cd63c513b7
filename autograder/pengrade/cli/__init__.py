"""The command line. Each command imports its work when it runs, so that `--help` stays quick."""

import sys
from typing import Annotated

import typer

from pengrade import __version__
from pengrade.cli.classroom import export, grade, review
from pengrade.cli.course import audit, demo, init, refresh, release
from pengrade.cli.explain import explain
from pengrade.cli.importing import import_
from pengrade.cli.similar import similar
from pengrade.cli.site import links, serve
from pengrade.errors import PengradeError

app = typer.Typer(
    help="Release, grade and review Otter notebook homeworks. New here? Try `pengrade demo`.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
_FOR_INSTRUCTORS = demo, init, import_, refresh, release, audit
for command in (*_FOR_INSTRUCTORS, grade, explain, similar, review, export, links, serve):
    app.command(command.__name__.rstrip("_"))(command)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"pengrade {__version__}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    # The output's encoding may lack a letter of someone's name.
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        app(prog_name="pengrade")
    except (PengradeError, OSError) as error:
        sys.exit(f"Error: {error}")
    except ModuleNotFoundError as error:
        sys.exit(
            f"Error: this command needs {error.name}, which an install for grading alone leaves "
            "out. Install pengrade with its dependencies: `pip install .` in its folder."
        )
