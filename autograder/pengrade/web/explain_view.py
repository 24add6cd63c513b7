"""How one attempt was graded, as `pengrade explain` tells it. Nothing is saved."""

import threading
from pathlib import Path

from flask import Blueprint, abort, current_app, g, request
from msgspec.structs import replace

from pengrade.classroom.feedback.explanation import explanation_text
from pengrade.classroom.gradebook.book import Gradebook
from pengrade.errors import PengradeError
from pengrade.records import Job, Release
from pengrade.release_files import load_release, release_digest
from pengrade.service.graders import Backend
from pengrade.system.advice import GRADE_AGAIN
from pengrade.web.visit import attempt, gradebook, page

routes = Blueprint("explain", __name__, url_prefix="/attempts/<int:number>/explain")

# One at a time, so that the server's other threads stay free for marking.
_grading = threading.Lock()


@routes.get("")
def show(number: int) -> bytes:
    """The page comes at once, and then asks for the grading with its key."""
    return page("explain.html", entry=attempt(number), only=_question())


@routes.post("")
def run(number: int) -> dict[str, str]:
    book, only = gradebook(), _question()
    submission = book.submission(attempt(number).id)
    means = _means(book) if submission else None
    if submission is None or means is None:
        raise PengradeError(
            "The gradebook has no copy of this work to run: an older pengrade stored it, or its "
            f"file could not be read. {GRADE_AGAIN}, and then reload this page."
        )
    if not _grading.acquire(blocking=False):
        abort(429, "Another explanation is being made.")
    try:
        path, backend = means
        # Graders start clean processes and never fork this one, so its threads are no risk.
        with backend.open(_release(book, path)) as one:
            ((_, result),) = one.grade([Job("", submission, explain=True)])
    finally:
        _grading.release()
    if result.explanation is None:
        raise PengradeError(f"This work was not graded. {result.cause}")
    return {"text": explanation_text(result, result.explanation, only)}


def _means(book: Gradebook) -> tuple[Path, Backend] | None:
    """The release, and where the code may run. On the course site, that is where it grades."""
    if "homework" in g:
        return g.release_path, replace(current_app.config["BACKEND"], jobs=1)
    last = book.graded_with
    return (Path(last.release), Backend(1, last.container)) if last else None


def _question() -> str:
    name = request.args.get("question", "")
    if name and all(name != each.name for each in gradebook().release.autograded):
        abort(404, "There is no such autograded question.")
    return name


def _release(book: Gradebook, path: Path) -> Release:
    advice = f"{GRADE_AGAIN}, and then reload this page."
    if not path.exists():
        raise PengradeError(f"The release is no longer at {path}. Put it back, or: {advice}")
    release = load_release(path)
    if release_digest(release) != book.release_digest:
        raise PengradeError(
            f"The release at {path}, or pengrade itself, has changed since this work was graded, "
            f"so a run now might not explain its score. {advice}"
        )
    return release
