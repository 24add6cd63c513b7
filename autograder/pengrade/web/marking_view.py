"""Marking one written question, answer by answer."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from flask import Blueprint, abort, current_app, request

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.entries import FULL_MARKS
from pengrade.classroom.gradebook.marks import marked_attempt, save_mark, successor
from pengrade.classroom.gradebook.rubric import (
    add_item,
    delete_item,
    deleted_items,
    edit_item,
    rubric,
)
from pengrade.classroom.standing.final_grades import refresh_if_held
from pengrade.classroom.standing.written import written_standings
from pengrade.errors import PengradeError
from pengrade.points import points_text
from pengrade.records import Cell, Question, Record, WrittenAnswer
from pengrade.web.groups import Group, answer_groups
from pengrade.web.readers import Readers
from pengrade.web.saved_notebook import SavedNotebook
from pengrade.web.visit import Id, SignedPoints, Words, browser, gradebook, marker, page, sent
from pengrade.web.work import answer_cells

routes = Blueprint("marking", __name__, url_prefix="/mark/<name>")

_LISTED_AROUND = 40
_NAMES_SHOWN = 12
_COMMENTS_OFFERED = 15


class _SentMark(Record, frozen=True):
    digest: str
    seen: dict[Id, Id | None]
    items: list[int] | None
    full: bool = False
    adjustment: SignedPoints = 0
    comment: Words = ""


class _SentItem(Record, frozen=True):
    """A new item has no id. An old one carries only what was changed."""

    id: Id | None = None
    text: Words | None = None
    points: SignedPoints | None = None
    deleted: bool | None = None


class _Shown(NamedTuple):
    entry: int
    written: WrittenAnswer
    notebook: SavedNotebook
    cells: list[tuple[int, Cell]]


@routes.get("")
def show(name: str) -> bytes:
    """Show the answer of ?entry=, or the next one waiting after ?after=, or the first waiting."""
    book, question = gradebook(), _question(name)
    with book.database.transaction(write=False):
        groups = answer_groups(book, question)
        if not groups:
            return page("no_answers.html", question=question)
        readers: Readers = current_app.extensions["readers"].setdefault(book.folder, Readers())
        asked = _counted(book, "entry")
        with readers.choosing:
            taken = readers.others(browser(), name)
            place = _place_of(groups, asked)
            if place is None:
                place = _next_free(groups, _counted(book, "after"), taken)
            group = groups[place]
            if group.answer.digest not in taken:
                readers.note(browser(), marker(), name, group.answer.digest)
            else:
                readers.forget(browser())
        alone = asked if "alone" in request.args and asked in group.members else None
        if alone is not None:
            group = replace(group, entry=alone, members={alone: group.members[alone]})
        waiting = [each.answer.digest for each in groups if each.answer.waiting]
        marks = [(each.answer.mark, len(each.members)) for each in groups if each.answer.mark]
        comments = Counter(mark.comment for mark, _ in marks if mark.comment)
        given: Counter[int] = Counter()
        for mark, students in marks:
            for item in mark.items:
                given[item] += students
        earlier = group.answer.stale and marked_attempt(book.database, group.entry, name)
        code = "code" in request.args
        return page(
            "marking.html",
            question=question,
            rubric=rubric(book.database, name),
            deleted=deleted_items(book.database, name),
            given=given,
            groups=groups,
            place=place,
            listed=groups[max(0, place - _LISTED_AROUND) : place + _LISTED_AROUND],
            waiting=len(waiting),
            reader=taken.get(group.answer.digest),
            rest_taken=sorted({taken[each] for each in waiting}) if {*waiting} <= {*taken} else [],
            group=group,
            alone=alone,
            whole="whole" in request.args,
            code=code,
            scores=book.entries(group.entry)[0].summary.scores,
            members=[book.entries(entry)[0] for entry in list(group.members)[:_NAMES_SHOWN]],
            shown=_shown(book, group.entry, name),
            earlier=earlier and _shown(book, earlier, name),
            submission=book.submission(group.entry),
            comments=[comment for comment, _ in comments.most_common(_COMMENTS_OFFERED)],
        )


@routes.post("")
def save(name: str) -> dict[str, object]:
    book, question, mark = gradebook(), _question(name), sent(_SentMark)
    if not mark.seen:
        abort(400, "The mark names no answer.")
    with book.database.transaction():
        save_mark(
            book.database,
            name,
            mark.seen,
            mark.digest,
            who=marker(),
            items=mark.items if mark.items is None else mark.items + [FULL_MARKS] * mark.full,
            adjustment=mark.adjustment,
            comment=mark.comment.strip(),
        )
        saved = {
            entry: answer
            for entry, answer in written_standings(book, question)
            if entry in mark.seen
        }
        if not saved:
            abort(409, "This submission was replaced while you were reading it.")
        refresh_if_held(book, saved)
    first = next(iter(saved.values()))
    return {
        "seen": {entry: answer.mark and answer.mark.id for entry, answer in saved.items()},
        "points": None if first.points is None else points_text(first.points),
        "waiting": first.waiting,
        "who": first.mark and first.mark.who,
    }


@routes.post("/rubric")
def save_rubric(name: str) -> dict[str, object]:
    database, question = gradebook().database, _question(name)
    with database.transaction():
        known = {item.id for item in rubric(database, name) + deleted_items(database, name)}
        for item in sent(list[_SentItem]):
            if item.id is None:
                if item.text and item.points is None:
                    raise PengradeError("Give the new item its points. They can be 0.")
                add_item(database, question.name, item.text or "", item.points or 0, marker())
                continue
            if item.id not in known:
                abort(409, "The rubric has changed since this page was loaded. Reload it.")
            if item.text is not None or item.points is not None:
                edit_item(database, item.id, marker(), text=item.text, points=item.points)
            if item.deleted is not None:
                delete_item(database, item.id, marker(), deleted=item.deleted)
    return {}


def _question(name: str) -> Question:
    for question in gradebook().release.written:
        if question.name == name:
            return question
    abort(404, "There is no such written question.")


def _place_of(groups: list[Group], entry: int | None) -> int | None:
    return next((place for place, group in enumerate(groups) if entry in group.members), None)


def _counted(book: Gradebook, argument: str) -> int | None:
    """The attempt that the address names, or the one that has since taken its place."""
    entry = request.args.get(argument, 0, type=int)
    return successor(book.database, entry) if 0 < entry < 2**31 else None


def _next_free(groups: list[Group], after: int | None, taken: dict[str, str]) -> int:
    """The next answer that waits and that nobody else has open. With none, stay."""
    here = _place_of(groups, after)
    start = 0 if here is None else here + 1
    onward = (*range(start, len(groups)), *range(start))
    free = [place for place in onward if groups[place].answer.digest not in taken]
    otherwise = next(iter(free), 0) if here is None else here
    return next((place for place in free if groups[place].answer.waiting), otherwise)


def _shown(book: Gradebook, entry: int, name: str) -> _Shown:
    located = {answer.question: answer for answer in book.result(entry).written}
    written = located.get(name, WrittenAnswer(name, "unlocated"))
    notebook = SavedNotebook(book.notebook(entry))
    return _Shown(entry, written, notebook, answer_cells(written, notebook, book.release))
