"""Regrade requests: each beside the work that it is about, and answering it."""

from collections.abc import Mapping

from flask import Blueprint, abort, request

from pengrade.classroom.site import regrade_requests
from pengrade.classroom.site.accounts import Account, accounts, member_of
from pengrade.classroom.site.publishing import publication
from pengrade.classroom.site.regrade_requests import Request, Score
from pengrade.classroom.standing.totals import Standing, standing_of, standings, total_possible
from pengrade.records import Record
from pengrade.web.site.staff.visit import PREFIX, homework
from pengrade.web.site.visit import course, store
from pengrade.web.visit import Words, gradebook, marker, page, sent
from pengrade.web.work import answer_cells, shown_work

routes = Blueprint("requests", __name__, url_prefix=f"{PREFIX}/requests")

_MOST_LISTED = 300


class _Sent(Record, frozen=True):
    answer: Words


@routes.get("")
def show() -> bytes:
    """Those that are open, oldest first, or with ?answered the others, newest first."""
    every, answered = _every(), "answered" in request.args
    chosen = [each for each in every if bool(each.answered_at) == answered]
    if answered:
        chosen.sort(key=lambda each: each.answered_at, reverse=True)
    people = accounts(course())
    return page(
        "site/staff/requests.html",
        answered=answered,
        count=len(chosen),
        listed=[(each, _asker(each, people)) for each in chosen[:_MOST_LISTED]],
        published=publication(store(), homework().name).level,
    )


@routes.get("/<int:number>")
def one(number: int) -> bytes:
    book, asked = gradebook(), _numbered(number)
    with book.database.transaction(write=False):
        row = _standing(asked)
        entry = row.entry if row else None
        shown = shown_work(book, entry)
        result, notebook = shown["result"], shown["notebook"]
        located = (a for a in (result.written if result else ()) if a.question == asked.question)
        written = next(located, None)
        return page(
            "site/staff/request.html",
            asked=asked,
            asker=_asker(asked, accounts(course())),
            earlier=[
                each
                for each in regrade_requests.requests(store(), asked.homework, asked.account)
                if each.question == asked.question and each.id < asked.id
            ],
            about=next((q for q in book.release.questions if q.name == asked.question), None),
            now=Score.of(row, asked.question),
            row=row,
            team=standings(book, entry.id) if entry else [row],
            possible=total_possible(book.release),
            **shown,
            cells=answer_cells(written, notebook, book.release) if written and notebook else [],
        )


@routes.post("/<int:number>")
def answer(number: int) -> dict[str, str]:
    asked = _numbered(number)
    regrade_requests.answer(store(), asked, sent(_Sent).answer, marker(), _standing(asked))
    return {}


def _every() -> list[Request]:
    return regrade_requests.requests(store(), homework().name)


def _numbered(number: int) -> Request:
    for each in _every():
        if each.id == number:
            return each
    abort(404, "This homework has no such request.")


def _asker(asked: Request, people: Mapping[str, Account]) -> Account:
    """They may have left the roster, or have come by a hub's group."""
    key = asked.account.removeprefix("student:")
    return people.get(asked.account) or Account(key, key, "student")


def _standing(asked: Request) -> Standing | None:
    number = member_of(gradebook(), course(), _asker(asked, accounts(course())))
    return standing_of(gradebook(), number) if number else None
