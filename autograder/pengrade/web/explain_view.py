"""How one attempt was graded, as `pengrade explain` tells it. Nothing is saved."""

import threading
from pathlib import Path

from flask import Blueprint, abort, request

from pengrade.backends.choose import make_grader
from pengrade.classroom.feedback.explanation import explanation_text
from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.entries import Entry
from pengrade.errors import PengradeError
from pengrade.records import Job, Release
from pengrade.release_files import load_release, release_digest
from pengrade.web.visit import gradebook, page

routes = Blueprint("explain", __name__, url_prefix="/attempts/<int:number>/explain")

_GRADE_AGAIN = "Run `pengrade grade` on this gradebook again, and then reload this page."
# One at a time, so that the server's other threads stay free for marking.
_grading = threading.Lock()


@routes.get("")
def show(number: int) -> bytes:
    """The page comes at once, and then asks for the grading with its key."""
    return page("explain.html", entry=_attempt(number), only=_question())


@routes.post("")
def run(number: int) -> dict[str, str]:
    book, only = gradebook(), _question()
    submission = book.submission(_attempt(number).id)
    if submission is None or book.graded_with is None:
        raise PengradeError(
            "The gradebook has no copy of this work to run: an older pengrade stored it, or its "
            f"file could not be read. {_GRADE_AGAIN}"
        )
    if not _grading.acquire(blocking=False):
        abort(429, "Another explanation is being made.")
    try:
        release = _release(book, Path(book.graded_with.release))
        # Graders start clean processes and never fork this one, so its threads are no risk.
        with make_grader(release, 1, container=book.graded_with.container, scheduler=None) as one:
            ((_, result),) = one.grade([Job("", submission, explain=True)])
    finally:
        _grading.release()
    if result.explanation is None:
        raise PengradeError(f"This work was not graded. {result.cause}")
    return {"text": explanation_text(result, result.explanation, only)}


def _attempt(number: int) -> Entry:
    if number >= 2**31 or not (entry := gradebook().entry(number)):
        abort(404, "There is no such attempt.")
    return entry


def _question() -> str:
    name = request.args.get("question", "")
    if name and all(name != each.name for each in gradebook().release.autograded):
        abort(404, "There is no such autograded question.")
    return name


def _release(book: Gradebook, path: Path) -> Release:
    if not path.exists():
        raise PengradeError(f"The release is no longer at {path}. Put it back, or: {_GRADE_AGAIN}")
    release = load_release(path)
    if release_digest(release) != book.release_digest:
        raise PengradeError(
            f"The release at {path}, or pengrade itself, has changed since this work was graded, "
            f"so a run now might not explain its score. {_GRADE_AGAIN}"
        )
    return release
