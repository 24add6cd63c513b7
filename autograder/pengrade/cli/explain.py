"""The command that shows how one notebook is graded."""

from pathlib import Path
from typing import Annotated

import typer


def explain(
    release: Annotated[
        Path, typer.Argument(help="A folder from `pengrade release`, or an Otter autograder zip.")
    ],
    notebook: Annotated[
        Path, typer.Argument(help="One student's notebook, or their zip or folder.", exists=True)
    ],
    question: Annotated[
        str, typer.Option("--question", "-q", metavar="NAME", help="Only this one, with its code.")
    ] = "",
    container: Annotated[
        bool, typer.Option("--container", help="Grade in Docker or Podman (macOS and Windows).")
    ] = False,
) -> None:
    """Show how one notebook is graded: what ran, what stood in, and what each test said.

    It quotes hidden tests and solutions, so it is for staff. It saves nothing.
    """
    from pengrade.backends.choose import make_grader
    from pengrade.classroom.feedback.explanation import explanation_text
    from pengrade.classroom.intake.contents import read_one
    from pengrade.errors import PengradeError
    from pengrade.records import Job
    from pengrade.release_files import load_release

    loaded = load_release(release)
    names = [each.name for each in loaded.autograded]
    meant = [name for name in names if name == question or name.startswith(f"{question}_")]
    if question and question not in names and len(meant) != 1:
        raise PengradeError(
            f"No autograded question is called {question!r}. There are: {', '.join(names)}."
        )
    only = question if question in ("", *names) else meant[0]
    job = Job("", read_one(notebook, loaded).submission, explain=True)
    with make_grader(loaded, 1, container=container, scheduler=None) as grader:
        ((_, result),) = grader.grade([job])
    if result.explanation is None:
        raise PengradeError(f"{notebook} was not graded. {result.cause}")
    print(explanation_text(result, result.explanation, only))
