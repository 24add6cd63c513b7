"""Settling held work: one submission at a time, or a whole cause at once."""

from flask import Blueprint, abort, request

from pengrade.classroom.standing.causes import by_cause
from pengrade.classroom.standing.final_grades import write_final_grades
from pengrade.classroom.standing.holds import HoldStanding
from pengrade.classroom.standing.totals import Standing, standings
from pengrade.records import Record
from pengrade.web.saved_notebook import SavedNotebook
from pengrade.web.visit import Id, gradebook, marker, page, sent

routes = Blueprint("held", __name__, url_prefix="/held")

_Held = tuple[Standing, HoldStanding]


class _Seen(Record, frozen=True):
    entry: Id
    digest: str
    settlement: Id | None


class _SentDecision(Record, frozen=True):
    decision: str | None
    # The holds that the page showed, so that one which arrived since is not settled unseen.
    holds: list[_Seen]


@routes.get("")
def show() -> bytes:
    """Show the hold of ?entry=&hold=, or with ?onward the next that waits, or the first."""
    book = gradebook()
    with book.database.transaction(write=False):
        causes = by_cause(standings(book))
        holds = [held for cause in causes.values() for held in cause]
        if not holds:
            return page("nothing_held.html")
        place = _place(holds)
        standing, current = holds[place]
        cause = causes[current.hold.reason]
        return page(
            "held.html",
            causes=causes,
            holds=holds,
            place=place,
            waiting=sum(not each.settled_by for _, each in holds),
            standing=standing,
            current=current,
            this=_seen([holds[place]]),
            cause_waiting=_seen([held for held in cause if not held[1].settled_by]),
            cause_decided=_seen([held for held in cause if held[1].decision]),
            result=book.result(standing.entry.id),
            notebook=SavedNotebook(book.notebook(standing.entry.id)),
        )


@routes.post("")
def settle() -> dict[str, object]:
    book, wanted = gradebook(), sent(_SentDecision)
    with book.database.transaction():
        for seen in wanted.holds:
            entries = book.entries(seen.entry)
            if not entries:
                abort(409, "A submission was withdrawn while you were reading.")
            save_settlement(
                book.database,
                entries[0],
                seen.digest,
                wanted.decision,
                seen=seen.settlement,
                who=marker(),
            )
        write_final_grades(book)
    return {}


def _place(holds: list[_Held]) -> int:
    asked = request.args.get("entry", 0, type=int), request.args.get("hold", "")
    places = {(row.entry.id, each.digest): place for place, (row, each) in enumerate(holds)}
    here = places.get(asked)
    if here is not None and "onward" not in request.args:
        return here
    start = 0 if here is None else here + 1
    onward = (*range(start, len(holds)), *range(start))
    return next((place for place in onward if not holds[place][1].settled_by), here or 0)


def _seen(holds: list[_Held]) -> list[dict[str, object]]:
    return [
        {
            "entry": row.entry.id,
            "digest": each.digest,
            "settlement": each.settlement and each.settlement.id,
        }
        for row, each in holds
    ]
