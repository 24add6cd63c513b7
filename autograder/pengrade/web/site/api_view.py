"""Handing in, and asking what came of it. The students' pages use this too."""

from flask import Blueprint, abort, current_app, request

from pengrade.classroom.site import receipts
from pengrade.errors import PengradeError
from pengrade.web.site.access import MEMBERS, STUDENTS, open_to
from pengrade.web.site.limits import HAND_IN_BYTES, takes_up_to
from pengrade.web.site.visit import account, book_of, homework_called, moment, own_window, store
from pengrade.web.visit import Id

routes = Blueprint("api", __name__, url_prefix="/api")


@routes.post("/homeworks/<name>/attempts")
@open_to(STUDENTS)
@takes_up_to(HAND_IN_BYTES)
def hand_in(name: str) -> dict[str, object]:
    if not own_window(homework_called(name)).takes_work:
        abort(403, "This homework takes no work now.")
    file = f"{name}.ipynb"
    try:
        receipt = receipts.add(store(), name, account(), file, request.get_data(), moment())
    except PengradeError as error:
        current_app.logger.error("A hand-in could not be saved: %s", error)
        abort(
            503,
            "The site could not save your file, so it has not been handed in. "
            "Try again, and tell the course staff if this goes on.",
        )
    return {"id": receipt.id}


@routes.get("/attempts/<int(max=2147483647):number>")
@open_to(MEMBERS)
def attempt(number: Id) -> dict[str, object]:
    receipt = receipts.find(store(), number)
    if not receipt or not (account().is_staff or receipt.account == account().key):
        abort(404, "There is no such attempt.")
    book = book_of(homework_called(receipt.homework))
    entry = book.entry(receipt.attempt) if book and receipt.attempt else None
    return {"id": number, "status": entry.summary.status if entry else "queued"}
