from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class ExportFormat(StrEnum):
    CANVAS = "canvas"
    MOODLE = "moodle"
    CSV = "csv"


def export(
    grades: Annotated[Path, typer.Argument(help="The folder that `pengrade grade` wrote to.")],
    to: Annotated[ExportFormat, typer.Option(case_sensitive=False, help="The format to write.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The CSV file to write.")
    ],
    roster: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Canvas's gradebook export, Moodle's worksheet, or a class list."
        ),
    ] = None,
    assignment: Annotated[
        str | None, typer.Option(metavar="TITLE", help="The assignment's title in Canvas.")
    ] = None,
    late: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The late policy. Default: GRADES/late.toml, if any."),
    ] = None,
    allow_unmarked: Annotated[
        bool, typer.Option("--allow-unmarked", help="Count unmarked written answers as 0.")
    ] = False,
    feedback: Annotated[
        Path | None,
        typer.Option(metavar="ZIP", help="Also write feedback, zipped as the LMS takes it back."),
    ] = None,
    show_hidden: Annotated[
        bool,
        typer.Option("--show-hidden", help="Publish hidden tests, marks and totals in feedback."),
    ] = False,
) -> None:
    """Write grades and feedback to upload."""
    from pengrade.classroom.lms.export import ExportOptions, export_grades

    options = ExportOptions(
        to.value, output, roster, assignment, late, allow_unmarked, feedback, show_hidden
    )
    print(export_grades(grades, options))
