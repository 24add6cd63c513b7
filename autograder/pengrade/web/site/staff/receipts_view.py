"""What a student handed in on the site, as it came."""

from typing import NamedTuple

from flask import Blueprint, Response, abort

from pengrade.classroom.gradebook.entries import Entry, Member
from pengrade.classroom.site import receipts, regrade_requests
from pengrade.classroom.site.accounts import Account
from pengrade.classroom.standing.course_roster import course_roster
from pengrade.web.site.staff.visit import PREFIX, homework
from pengrade.web.site.visit import attachment, course, store
from pengrade.web.visit import gradebook

routes = Blueprint("receipts", __name__, url_prefix=f"{PREFIX}/receipts")


class Dealings(NamedTuple):
    # Newest first, each with its attempt unless it is still queued.
    receipts: list[tuple[receipts.Receipt, Entry | None]]
    requests: list[regrade_requests.Request]


@routes.get("/<int:number>/file")
def original(number: int) -> Response:
    receipt = receipts.find(store(), number)
    if not receipt or receipt.homework != homework().name:
        abort(404, "This homework has no such receipt.")
    name = "".join(filter(str.isprintable, receipt.handin.file))
    return attachment(name, receipts.content_of(store(), number))


@routes.app_template_global()
def dealings_of(member: Member, attempts: list[Entry]) -> Dealings:
    """For the student's page."""
    book, name, roster = gradebook(), homework().name, course_roster(course())
    keys = {each.handin.students[0].id for each in attempts if each.handin.is_receipt}
    if roster and (identity := roster.identities(book, book.members())[member.id]).known:
        keys.add(identity.key)
    theirs = [Account(key, key, "student") for key in keys]
    by_id = {each.id: each for each in attempts}
    found = [
        (each, by_id.get(each.attempt or 0))
        for who in theirs
        for each in receipts.of_student(store(), name, who)
        # A person may have matched an attempt to somebody else.
        if each.attempt is None or each.attempt in by_id
    ]
    asked = [each for who in theirs for each in regrade_requests.requests(store(), name, who.key)]
    return Dealings(sorted(found, key=lambda pair: -pair[0].id), asked)
