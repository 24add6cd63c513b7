"""A student's page for one homework: handing in, feedback, hints and regrade requests."""

from collections.abc import Callable
from functools import cache

from flask import Blueprint, abort, redirect, render_template, request, url_for
from markupsafe import Markup
from werkzeug import Response
from werkzeug.exceptions import HTTPException

from pengrade.classroom.feedback.markup import templates, words
from pengrade.classroom.feedback.pages import PublishedPages, unpublished_page
from pengrade.classroom.site import asking_for_hints, handing_in, receipts, regrade_requests
from pengrade.classroom.site.coursework import Attempt, Coursework
from pengrade.classroom.site.handouts import handout_zip, has_handout
from pengrade.classroom.site.slip_balance import slip_days_before
from pengrade.errors import PengradeError
from pengrade.notebooks.titles import question_titles
from pengrade.web.site import student_words
from pengrade.web.site.access import STUDENTS, open_to
from pengrade.web.site.handing_in import own_work, refusing, take_work, uploaded_file
from pengrade.web.site.limits import HAND_IN_BYTES, takes_up_to
from pengrade.web.site.visit import attachment, course, homework_called

routes = Blueprint("homework", __name__)


@routes.get("/homeworks/<name>")
@open_to(STUDENTS)
def show(name: str) -> Response:
    return _page(name, request.args.get("attempt"))


@routes.get("/homeworks/<name>/handout.zip")
@open_to(STUDENTS)
def handout(name: str) -> Response:
    work = _opened(name)
    if not has_handout(work.homework):
        abort(404, f"{name} has no handout here. Ask the course staff for it.")
    return attachment(f"{name}.zip", handout_zip(work.homework))


@routes.post("/homeworks/<name>")
@open_to(STUDENTS)
@takes_up_to(HAND_IN_BYTES)
def hand_in(name: str) -> Response:
    def take() -> str:
        agreed = request.form.get("agreed_days", 0, type=int)
        receipt = take_work(homework_called(name), *uploaded_file(), agreed)
        return url_for(".show", name=name, attempt=receipt.id, _anchor="attempt")

    return _answer(name, take)


@routes.get("/homeworks/<name>/attempts/<key>/file")
@open_to(STUDENTS)
def own_file(name: str, key: str) -> Response:
    work = _opened(name)
    attempt = _attempt(work, key)
    if attempt.receipt:
        return attachment(attempt.file, receipts.content_of(work.store, attempt.receipt.id))
    if work.book and attempt.entry and (notebook := work.book.notebook(attempt.entry.id)):
        return attachment(f"{name}.ipynb", notebook)
    abort(404, "No notebook could be read from this attempt, so none was kept.")


@routes.post("/homeworks/<name>/attempts/<key>/hints")
@open_to(STUDENTS)
def ask_for_hints(name: str, key: str) -> Response:
    work = _opened(name)
    attempt = _attempt(work, key)

    def ask() -> str:
        with refusing(work):
            asking_for_hints.ask_for_hints(work, attempt)
        return url_for(".show", name=name, attempt=key, _anchor="hints")

    return _answer(name, ask, key)


@routes.post("/homeworks/<name>/regrades")
@open_to(STUDENTS)
def ask_for_regrade(name: str) -> Response:
    work = _opened(name)

    def ask() -> str:
        if not (work.book and work.standing and work.standing.entry):
            abort(403, "You can ask for a regrade once your results are published.")
        question, reason = request.form.get("question", ""), request.form.get("reason", "")
        if question not in question_titles(work.book.release):
            abort(400, "Choose the question that you want looked at again.")
        # A browser counts a line break as one character, and sends it as two.
        reason = reason.replace("\r\n", "\n")
        regrade_requests.ask(work.store, name, work.account.key, question, reason, work.standing)
        return url_for(".show", name=name, _anchor="regrades")

    return _answer(name, ask)


@routes.get("/feedback.css")
@open_to(STUDENTS)
def feedback_style() -> Response:
    return Response(_feedback_style(), mimetype="text/css")


@cache
def _feedback_style() -> str:
    """The feedback page's own, kept to the part of this page that holds it."""
    return f".feedback {{\n{templates.get_template('page.css').render()}\n}}"


def _answer(name: str, act: Callable[[], str], key: str | None = None) -> Response:
    """On to the address that `act` gives, or the same page with why not."""
    try:
        return redirect(act(), 303)
    except HTTPException as error:
        return _page(name, key, str(error.description), error.code)
    except PengradeError as error:
        # One that SQLite caused names the server's files.
        words = "The site could not save that. Try again." if error.__cause__ else str(error)
        return _page(name, key, words, 503 if error.__cause__ else 400)


def _page(name: str, key: str | None, problem: str = "", status: int | None = 200) -> Response:
    work = own_work(homework_called(name))
    values = _contents(work, key) if work.is_visible else {}
    html = render_template(
        "site/homework.html",
        work=work,
        problem=problem,
        say=student_words,
        rules=handing_in,
        **values,
    )
    # A notebook can hold half of an emoji.
    return Response(html.encode(errors="replace"), status, mimetype="text/html")


def _contents(work: Coursework, key: str | None) -> dict[str, object]:
    latest = work.attempts[-1] if work.attempts else None
    usual = (work.counted or latest) if work.published else latest
    shown = _attempt(work, key) if key else usual
    name = work.homework.name
    return {
        "shown": shown,
        "feedback": Markup(_feedback(work, shown, is_usual=shown == usual)),
        "has_handout": has_handout(work.homework),
        "slip_days_before": _slip_days_before(work),
        "titles": question_titles(work.book.release) if work.book else {},
        "hinting": asking_for_hints,
        "words": words,
        "regrades": regrade_requests.requests(work.store, name, work.account.key),
        "most_characters": regrade_requests.MAX_CHARACTERS,
    }


def _feedback(work: Coursework, shown: Attempt | None, *, is_usual: bool) -> str:
    if work.book and work.standing and is_usual:
        pages = PublishedPages(work.book, show_tests=work.published == "tests")
        return pages.page(work.standing, embedded=True)
    if work.book and shown and shown.entry:
        result = work.book.result(shown.entry.id)
        return unpublished_page(work.book.release, shown.handin, result, embedded=True)
    return ""


def _slip_days_before(work: Coursework) -> int | None:
    """The other gradebooks are opened only if the page has a use for it."""
    if not (course().slip_days and (work.published or work.lateness_now.charged_days)):
        return 0
    return slip_days_before(work, own_work)


def _opened(name: str) -> Coursework:
    work = own_work(homework_called(name))
    if not work.is_visible:
        abort(403, handing_in.why_shut(work))
    return work


def _attempt(work: Coursework, key: str) -> Attempt:
    return work.attempt(key) or abort(404, "There is no such attempt.")
