"""Taking a decision from any page, and showing what it would change first."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated

import msgspec
from flask import Blueprint

from pengrade.classroom.batch.run import refresh_outputs
from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.counting import owners_of
from pengrade.classroom.gradebook.decisions import ATTEMPT, OWNER
from pengrade.classroom.gradebook.marks import ConflictError
from pengrade.classroom.standing.deciding import Ruling, decide
from pengrade.classroom.standing.final_grades import write_final_grades
from pengrade.classroom.standing.totals import Standing, standing_of
from pengrade.points import points_text
from pengrade.records import Record
from pengrade.web.visit import Id, gradebook, marker, sent, titled

routes = Blueprint("decisions", __name__, url_prefix="/decisions")


class _Sent(Record, frozen=True):
    # By student, the version of the standing that the page showed.
    seen: Annotated[dict[Id, str], msgspec.Meta(min_length=1, max_length=1000)]
    ruling: Ruling


class _OnlyLooking(Exception):  # noqa: N818
    """Leaves a transaction without saving it."""


@routes.post("")
def take() -> dict[str, object]:
    """If the work has changed hands, say whose it is now, as its old page may be gone."""
    book, wanted = gradebook(), sent(_Sent)
    ruling = wanted.ruling
    with book.database.transaction():
        row = _first(book, wanted)
        decide(book, wanted.seen, ruling, marker())
        refresh_files(book, [(row, ruling)])
        if ruling.kind == "match":
            return {"owner": owner_of(book, ruling.attempt or row.member.counted or 0)}
        if ruling.kind == "undo" and ruling.subject == OWNER:
            return {"owner": owner_of(book, row.decisions[OWNER].attempt or 0)}
    return {}


@routes.post("/preview")
def preview() -> dict[str, object]:
    """The decision is taken and rolled back, so what is shown is what saving it would do."""
    book, wanted = gradebook(), sent(_Sent)
    with suppress(_OnlyLooking), book.database.transaction():
        before = _first(book, wanted)
        reason = wanted.ruling.reason.strip() or "Not typed yet"
        decide(book, wanted.seen, msgspec.structs.replace(wanted.ruling, reason=reason), marker())
        after = _first(book, wanted)
        raise _OnlyLooking
    lines = []
    if (name := wanted.ruling.question) in after.scores:
        old, new = (points_text(each.scores[name]) for each in (before, after))
        lines.append(f"{titled(name)}: {old} → {new}")
    lines.append(f"Total: {_total_text(before)} → {_total_text(after)}")
    if after.late.penalty:
        lines.append(f"That is after a late penalty of {points_text(after.late.penalty)}.")
    if name and after.override:
        lines.append("The decision on the total counts instead, until it is taken back.")
    return {"lines": lines}


def refresh_files(book: Gradebook, decided: Sequence[tuple[Standing, Ruling]]) -> None:
    """Bring the files in GRADES up to date, if these decisions can have changed them."""
    if any(_moves_work(ruling) for _, ruling in decided):
        refresh_outputs(book)
    elif any(row.holds for row, _ in decided):
        write_final_grades(book)


def owner_of(book: Gradebook, attempt: int) -> int | None:
    """The first of the students whose attempt this is."""
    owners = owners_of(book.database, attempt)
    return next((each for each in owners if book.members(student=each)), None)


def _moves_work(ruling: Ruling) -> bool:
    picks = ruling.kind in ("pick", "match") or ruling.concern == "attempts"
    return picks or ruling.subject in (ATTEMPT, OWNER)


def _first(book: Gradebook, wanted: _Sent) -> Standing:
    student = next(iter(wanted.seen))
    if not student or not (row := standing_of(book, student)):
        raise ConflictError("This work was matched to somebody, or left, while you were reading.")
    return row


def _total_text(row: Standing) -> str:
    if row.total is None:
        return "excused" if row.excused else "no score"
    return points_text(row.total)
