"""A homework's extensions, and giving or taking back one."""

from typing import Annotated

import msgspec
from flask import Blueprint

from pengrade.classroom.gradebook.decisions import EXTENSION
from pengrade.classroom.site.extensions import clock_for, extended_until, extensions
from pengrade.classroom.site.publishing import publication
from pengrade.classroom.site.window import has_passed
from pengrade.classroom.standing.deciding import Ruling, decide
from pengrade.classroom.standing.totals import standing_of
from pengrade.errors import PengradeError
from pengrade.records import Record
from pengrade.web.site.staff.visit import PREFIX, homework
from pengrade.web.site.visit import moment, store
from pengrade.web.visit import Words, gradebook, marker, page, sent

routes = Blueprint("extensions", __name__, url_prefix=f"{PREFIX}/extensions")


class _Sent(Record, frozen=True):
    student: Annotated[int, msgspec.Meta(ge=1, lt=2**31)]
    days: int | None = None
    until: Words = ""
    reason: Words = ""
    take_back: bool = False


@routes.get("")
def show() -> bytes:
    book, here = gradebook(), homework()
    return page(
        "site/staff/extensions.html",
        homework=here,
        given=[(each, has_passed(each.until, moment())) for each in extensions(here, book)],
        members=sorted(book.members(), key=lambda each: each.name.casefold()),
        published=publication(store(), here.name).level,
    )


@routes.post("")
def save() -> dict[str, str]:
    book, here, wanted = gradebook(), homework(), sent(_Sent)
    if wanted.take_back:
        decide(book, {wanted.student: None}, Ruling("undo", subject=EXTENSION), marker())
        return {}
    if (wanted.days is None) == (not wanted.until.strip()):
        raise PengradeError("Give either a number of days or a new deadline.")
    ruling = Ruling("extend", wanted.reason, days=wanted.days, until=wanted.until)
    with book.database.transaction():
        decide(book, {wanted.student: None}, ruling, marker())
        row = standing_of(book, wanted.student)
        if not (row and extended_until(here, clock_for(here, book), row.member, row.decisions)):
            raise PengradeError("That is no later than the class's deadline, so it was not saved.")
    return {}
