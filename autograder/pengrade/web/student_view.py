"""One student: their total, attempts, results, feedback and the decisions on them."""

from flask import Blueprint, Response, abort, redirect, request, url_for
from werkzeug import Response as Redirect

from pengrade.classroom.feedback.arithmetic import arithmetic
from pengrade.classroom.feedback.pages import PublishedPages, unpublished_page
from pengrade.classroom.gradebook.decisions import histories
from pengrade.classroom.gradebook.marks import mark_history
from pengrade.classroom.standing.lateness import LateClock
from pengrade.classroom.standing.totals import Standing, standing_of, standings, total_possible
from pengrade.web import choices, matches
from pengrade.web.decision_view import owner_of
from pengrade.web.todo import Queue
from pengrade.web.visit import gradebook, page
from pengrade.web.work import shown_work

routes = Blueprint("student", __name__)

_MOST_LISTED = 200


@routes.get("/students/<int:number>")
def show(number: int) -> bytes:
    """?attempt= shows one that does not count, and ?view=code the code answers alone."""
    book = gradebook()
    with book.database.transaction(write=False):
        row, clock = _standing(number), LateClock.of(book)
        attempts = book.attempts(number)
        wanted = request.args.get("attempt", row.member.counted, type=int)
        entry = next((each for each in attempts if each.id == wanted), row.entry)
        history: list[tuple[str, str, object]] = [
            (each.at, "decision", each) for each in histories(book.database, [number])[number]
        ]
        if attempts:
            history += [(m[1].at, "mark", m) for m in mark_history(book.database, attempts[-1].id)]
        arrivals = [(each.first_seen, "attempt", each) for each in attempts]
        return page(
            "student.html",
            row=row,
            team=standings(book, row.entry.id, clock) if row.entry else [row],
            lines=arithmetic(book, row),
            possible=total_possible(book.release),
            queue=Queue([row], clock, has_roster=book.has_roster),
            has_policy=bool(clock.penalises or clock.problem),
            attempts=attempts,
            **shown_work(book, entry),
            history=sorted([*arrivals, *history], key=lambda event: event[0])[-_MOST_LISTED:],
            reasons={"zero": choices.ZERO_REASON, "excuse": choices.EXCUSE_REASON},
        )


@routes.get("/attempts/<int:number>")
def of_attempt(number: int) -> Redirect:
    if not (student := owner_of(gradebook(), number)):
        abort(404, "There is no such attempt.")
    return redirect(url_for("student.show", number=student, attempt=number))


@routes.get("/students/<int:number>/feedback")
def feedback(number: int) -> Response:
    book = gradebook()
    with book.database.transaction(write=False):
        row = _standing(number)
        if "published" in request.args:
            html = PublishedPages(book).page(row)
        elif row.entry:
            html = unpublished_page(book.release, row.entry.handin, book.result(row.entry.id))
        else:
            abort(404, "Nothing was handed in, so there is no page until results are published.")
    policy = "sandbox; default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"
    return Response(html.encode(errors="replace"), headers={"Content-Security-Policy": policy})


@routes.get("/students/<int:number>/candidates")
def candidates(number: int) -> bytes:
    book = gradebook()
    with book.database.transaction(write=False):
        row, rows = _standing(number), standings(book, clock=LateClock(None))
        likely = matches.candidates(book, rows, row, request.args.get("search", ""))
        return page("candidates.html", row=row, candidates=likely)


def _standing(number: int) -> Standing:
    if not number or not (row := standing_of(gradebook(), number)):
        abort(404, "There is no such student. Their work may have been matched to another.")
    return row
