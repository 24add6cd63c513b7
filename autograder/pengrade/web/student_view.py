"""One student: their results, notebook and feedback, and overrides."""

from flask import Blueprint, Response, request

from pengrade.classroom.feedback.pages import PublishedPages, unpublished_page
from pengrade.classroom.gradebook.marks import ConflictError, mark_history
from pengrade.classroom.standing.final_grades import refresh_if_held
from pengrade.classroom.standing.totals import standings, total_possible
from pengrade.errors import PengradeError
from pengrade.points import points_text
from pengrade.records import Record
from pengrade.web.saved_notebook import SavedNotebook
from pengrade.web.visit import SignedPoints, Words, entry_id, gradebook, marker, page, sent

routes = Blueprint("student", __name__, url_prefix="/students/<int:number>")


class _SentOverride(Record, frozen=True):
    question: str
    points: SignedPoints | None
    reason: Words
    # How many overrides the page showed in its history.
    seen: int


@routes.get("")
def show(number: int) -> bytes:
    book = gradebook()
    with book.database.transaction(write=False):
        [standing] = standings(book, entry_id(number))
        result = book.result(number)
        notebook = SavedNotebook(book.notebook(number))
        return page(
            "student.html",
            standing=standing,
            result=result,
            possible=total_possible(book.release),
            notebook=notebook,
            labels=notebook.labels(book.release),
            settlements=settlement_history(book.database, number)[number],
            marks=mark_history(book.database, number),
            overrides=override_history(book.database, number).get(number, []),
        )


@routes.get("/feedback")
def feedback(number: int) -> Response:
    book = gradebook()
    [standing] = standings(book, entry_id(number))
    if "published" in request.args:
        html = PublishedPages(book).page(standing)
    else:
        html = unpublished_page(book.release, standing.entry.handin, book.result(number))
    policy = "sandbox; default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"
    return Response(html, headers={"Content-Security-Policy": policy})


@routes.post("/override")
def override(number: int) -> dict[str, object]:
    book, wanted = gradebook(), sent(_SentOverride)
    limits = {question.name: question.points for question in book.release.autograded}
    limits[""] = total_possible(book.release)
    if wanted.question not in limits:
        raise PengradeError(f"There is no autograded question called {wanted.question}.")
    if (wanted.points or 0) > limits[wanted.question]:
        raise PengradeError(f"The most that it can be is {points_text(limits[wanted.question])}.")
    with book.database.transaction():
        history = override_history(book.database, entry_id(number)).get(number, [])
        if len(history) > wanted.seen:
            raise ConflictError(
                f"{history[-1].who} changed this student's overrides while you were reading. "
                "Yours was not saved: reload the page to see theirs."
            )
        save_override(
            book.database,
            number,
            wanted.points,
            reason=wanted.reason,
            who=marker(),
            question=wanted.question,
        )
        refresh_if_held(book, [number])
    return {}
