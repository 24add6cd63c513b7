"""Needs a person: one item at a time with its evidence, or a whole group at once."""

from collections.abc import Sequence
from typing import Literal, TypeVar

from flask import Blueprint, request
from msgspec.structs import replace

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.decisions import OWNER
from pengrade.classroom.gradebook.marks import ConflictError
from pengrade.classroom.standing.deciding import decide_each
from pengrade.classroom.standing.lateness import LateClock
from pengrade.classroom.standing.totals import standings, total_possible
from pengrade.errors import PengradeError
from pengrade.records import Record
from pengrade.web import choices, matches
from pengrade.web.decision_view import refresh_files
from pengrade.web.todo import Item, Queue, work_of
from pengrade.web.visit import Words, gradebook, marker, page, sent
from pengrade.web.work import shown_work

routes = Blueprint("todo", __name__)

_GROUPS_LISTED, _ITEMS_LISTED = 30, 21
Listed = TypeVar("Listed")


class _SentForGroup(Record, frozen=True):
    concern: str
    cause: Words
    # The group's, as the page showed it, so that nothing that has come since is decided unseen.
    version: str
    kind: Literal["accept", "award", "zero", "undo"]
    reason: Words = ""


def read_queue(book: Gradebook, keep: tuple[str, int] = ("", 0)) -> Queue:
    clock = LateClock.of(book)
    return Queue(standings(book, clock=clock), clock, has_roster=book.has_roster, keep=keep)


@routes.get("/held", endpoint="held")
@routes.get("/todo")
def show() -> bytes:
    """The item of ?concern=&student=&hold=, or with ?onward the next that waits, or the first."""
    book = gradebook()
    concern = request.args.get("concern", "held" if request.endpoint == "todo.held" else "")
    student = request.args.get("student", 0, type=int)
    with book.database.transaction(write=False):
        queue = read_queue(book, (concern, student))
        if not queue.items:
            return page("nothing_to_do.html", problems=queue.problems)
        place = _place(queue, concern, student)
        item = queue.items[place]
        row, group, team = item.row, queue.group_of(item), queue.team(item.row)
        offers_match = item.concern in ("unmatched", "missing")
        return page(
            "todo.html",
            problems=queue.problems,
            groups=_around(queue.groups, group, _GROUPS_LISTED),
            nearby=_around(group.items, item, _ITEMS_LISTED),
            count=len(queue.items),
            left=sum(bool(each.waiting) for each in queue.items),
            previous=queue.items[place - 1],
            following=queue.items[(place + 1) % len(queue.items)],
            item=item,
            group=group,
            team=team,
            possible=total_possible(book.release),
            shown=work_of(row),
            choices=choices.choices(item, team),
            sharing=choices.sharing(item, team),
            reach={kind: len(items) for kind, items in choices.whole_group(group).items()},
            candidates=matches.candidates(book, queue.rows, row) if offers_match else None,
            attempts=book.attempts(row.member.id) if item.concern == "attempts" else [],
            **shown_work(book, row.entry),
        )


@routes.post("/todo/group")
def decide_group() -> dict[str, object]:
    book, wanted = gradebook(), sent(_SentForGroup)
    with book.database.transaction():
        groups = {(each.concern, each.cause): each for each in read_queue(book).groups}
        group = groups.get((wanted.concern, wanted.cause))
        if group is None or group.version != wanted.version:
            raise ConflictError(
                "This group changed while you were reading: somebody decided, or work came in."
            )
        items = choices.whole_group(group).get(wanted.kind)
        if items is None:
            raise PengradeError("That decision is for one student at a time.")
        rulings = [(item.row, choices.ruling_for(item, wanted.kind)) for item in items]
        if wanted.reason.strip():
            rulings = [(row, replace(each, reason=wanted.reason)) for row, each in rulings]
        decide_each(book, rulings, marker())
        refresh_files(book, rulings)
    return {}


def _place(queue: Queue, concern: str, student: int) -> int:
    items, here = queue.items, _asked_for(queue, concern, student)
    if here is not None and "onward" not in request.args:
        return here
    first = next((place for place, item in enumerate(items) if item.concern == concern), 0)
    start = first if here is None else here + 1
    onward = (*range(start, len(items)), *range(start))
    waiting = (place for place in onward if items[place].waiting)
    if here is None and items[first].concern == concern:
        waiting = (place for place in waiting if items[place].concern == concern)
    return next(waiting, first if here is None else here)


def _asked_for(queue: Queue, concern: str, student: int) -> int | None:
    """With no concern, it is the item that says whose the student's work is, or their first."""
    team = {
        each.member.id for row in queue.rows if row.member.id == student for each in queue.team(row)
    }
    theirs: dict[int, Item] = {
        place: item
        for place, item in enumerate(queue.items)
        if item.row.member.id in team and concern in ("", item.concern)
    }

    def is_meant(item: Item) -> bool:
        if item.is_personal and item.row.member.id != student:
            return False
        if concern:
            return item.subject == request.args.get("hold", "")
        return bool(item.decision and item.decision.subject == OWNER)

    return next((place for place in theirs if is_meant(theirs[place])), next(iter(theirs), None))


def _around(listed: Sequence[Listed], one: Listed, most: int) -> Sequence[Listed]:
    place = next(place for place, each in enumerate(listed) if each is one)
    start = max(0, min(place - most // 2, len(listed) - most))
    return listed[start : start + most]
