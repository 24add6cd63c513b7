"""The TA's commands, which take a class from its submissions to its grades."""

from pathlib import Path
from typing import Annotated, Literal

import typer

Jobs = Annotated[
    int | None,
    typer.Option("--jobs", "-j", min=1, help="How many to grade at once. Default: one a core."),
]
Container = Annotated[
    bool, typer.Option("--container", help="Grade in Docker or Podman (macOS and Windows).")
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Grade on this Dask cluster.")
]
Grades = Annotated[
    Path, typer.Argument(metavar="GRADES", help="The folder that `pengrade grade` wrote.")
]


def grade(
    release: Annotated[
        Path, typer.Argument(help="A folder from `pengrade release`, or an Otter autograder zip.")
    ],
    submissions: Annotated[Path, typer.Argument(help="A folder, an LMS's download, or one file.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="GRADES", help="The folder for the grades.")
    ],
    jobs: Jobs = None,
    container: Container = False,
    scheduler: Scheduler = None,
    roster: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A class list. It is remembered. Default: the course's."),
    ] = None,
    kind: Annotated[
        Literal["canvas", "moodle", "gradescope", "blackboard", "brightspace", "folder"] | None,
        typer.Option("--from", case_sensitive=False, help="Where the submissions are from."),
    ] = None,
) -> None:
    """Grade a class. Run it again to go on, or to regrade what has changed."""
    from pengrade.backends.choose import make_grader, refuse_both, usable_cores
    from pengrade.classroom.batch.run import run_batch
    from pengrade.classroom.batch.summary import summary_text
    from pengrade.classroom.gradebook.entries import GradedWith
    from pengrade.release_files import load_release

    refuse_both(container, scheduler)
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
            kind=kind,
            graded_with=GradedWith(str(release.resolve()), container),
        )
    except KeyboardInterrupt:
        typer.echo("Stopped. Finished work is saved: run the same command to go on.", err=True)
        raise typer.Exit(130) from None
    print(summary_text(outcome))
    _say_if_outside_course(output)


def review(
    grades: Grades,
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="The port on 127.0.0.1; 0 picks a free one.")
    ] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page in your browser.")] = True,
) -> None:
    """Open the TA's page: see the class, mark written answers, override scores."""
    from pengrade.classroom.standing.grades_folders import before_review
    from pengrade.web.server import serve

    before_review(grades)
    _say_if_outside_course(grades)
    serve(grades, port, open_browser=browser)


def export(
    grades: Annotated[
        Path,
        typer.Argument(
            metavar="GRADES",
            help="The folder that `pengrade grade` wrote, or a course folder for the whole term.",
        ),
    ],
    to: Annotated[
        Literal["canvas", "moodle", "blackboard", "brightspace", "csv"],
        typer.Option(case_sensitive=False, help="The format to write."),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The CSV file to write.")
    ],
    roster: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="The LMS's grade sheet, or a class list. It is remembered."
        ),
    ] = None,
    assignment: Annotated[
        str | None, typer.Option(metavar="TITLE", help="The assignment's title in the LMS.")
    ] = None,
    late: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The late policy. Default: GRADES/late.toml, if any."),
    ] = None,
    allow_unmarked: Annotated[
        bool,
        typer.Option(
            "--allow-unmarked", help="Count unmarked answers as 0, and held work as it stands."
        ),
    ] = False,
    feedback: Annotated[
        Path | None,
        typer.Option(metavar="ZIP", help="Also write feedback, zipped as the LMS takes it back."),
    ] = None,
    show_hidden: Annotated[
        bool,
        typer.Option("--show-hidden", help="Publish hidden results, marks and totals in feedback."),
    ] = False,
    show_tests: Annotated[
        bool,
        typer.Option("--show-tests", help="Also print failed hidden tests, with their answers."),
    ] = False,
) -> None:
    """Write grades and feedback to upload."""
    from pengrade.classroom.export.run import ExportOptions, export_grades
    from pengrade.classroom.export.term_export import export_term
    from pengrade.classroom.standing.grades_folders import is_course

    options = ExportOptions(
        to, output, roster, assignment, late, allow_unmarked, feedback, show_hidden, show_tests
    )
    if is_course(grades):
        print(export_term(grades, options))
    else:
        print(export_grades(grades, options))
        _say_if_outside_course(grades)


def _say_if_outside_course(grades: Path) -> None:
    from pengrade.classroom.standing.grades_folders import outside_course_note

    if note := outside_course_note(grades):
        print(f"\n{note}")
