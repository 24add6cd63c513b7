"""Marking one written question, answer by answer."""

import time
from collections import Counter
from dataclasses import replace

from flask import Blueprint, abort, current_app, request

from pengrade.classroom.gradebook.marks import save_mark
from pengrade.classroom.gradebook.rubric import add_item, edit_item, rubric
from pengrade.classroom.standing.final_grades import refresh_if_held
from pengrade.classroom.standing.written import written_standings
from pengrade.points import points_text
from pengrade.records import Question, Record, WrittenAnswer
from pengrade.web.groups import Group, answer_groups
from pengrade.web.saved_notebook import SavedNotebook
from pengrade.web.visit import Id, SignedPoints, Words, gradebook, marker, page, sent

routes = Blueprint("marking", __name__, url_prefix="/mark/<name>")

_LISTED_AROUND = 40
_NAMES_SHOWN = 12
_COMMENTS_OFFERED = 15
# For how long an answer on one marker's screen is passed over for the others.
_READING_SECONDS = 180


class _SentMark(Record, frozen=True):
    digest: str
    seen: dict[Id, Id | None]
    items: list[int] | None
    adjustment: SignedPoints = 0
    comment: Words = ""


class _SentItem(Record, frozen=True):
    """A new item has no id. An old one carries only what was changed."""

    id: Id | None = None
    text: Words | None = None
    points: SignedPoints | None = None


@routes.get("")
def show(name: str) -> bytes:
    """Show the answer of ?entry=, or the next one waiting after ?after=, or the first waiting."""
    book, question = gradebook(), _question(name)
    with book.database.transaction(write=False):
        groups = answer_groups(book, question)
        if not groups:
            return page("no_answers.html", question=question)
        place = _place_of(groups, request.args.get("entry", type=int))
        if place is None:
            place = _next_waiting(name, groups, request.args.get("after", type=int))
        group = groups[place]
        alone = request.args.get("entry", type=int) if "alone" in request.args else None
        if alone is not None and alone in group.members:
            group = replace(group, entry=alone, members={alone: group.members[alone]})
        _readers()[marker()] = (name, group.answer.digest, time.monotonic())
        located = {answer.question: answer for answer in book.result(group.entry).written}
        comments = Counter(each.answer.mark.comment for each in groups if each.answer.mark)
        del comments[""]
        start = max(0, place - _LISTED_AROUND)
        return page(
            "marking.html",
            question=question,
            rubric=rubric(book.database, name),
            groups=groups,
            place=place,
            listed=groups[start : place + _LISTED_AROUND],
            waiting=sum(each.answer.waiting for each in groups),
            group=group,
            alone=alone,
            whole="whole" in request.args,
            members=[book.entries(entry)[0] for entry in list(group.members)[:_NAMES_SHOWN]],
            written=located.get(name, WrittenAnswer(name, "unlocated")),
            notebook=SavedNotebook(book.notebook(group.entry)),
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
            items=mark.items,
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
    return {
        "seen": {entry: answer.mark and answer.mark.id for entry, answer in saved.items()},
        "points": points_text(next(iter(saved.values())).points or 0),
        "who": marker(),
    }


@routes.post("/rubric")
def save_rubric(name: str) -> dict[str, object]:
    database, question = gradebook().database, _question(name)
    with database.transaction():
        known = {item.id for item in rubric(database, question.name)}
        for item in sent(list[_SentItem]):
            if item.id is None:
                add_item(database, name, item.text or "", item.points or 0, marker())
            elif item.id in known:
                edit_item(database, item.id, marker(), text=item.text, points=item.points)
            else:
                abort(409, "The rubric has changed since this page was loaded. Reload it.")
    return {}


def _question(name: str) -> Question:
    for question in gradebook().release.written:
        if question.name == name:
            return question
    abort(404, "There is no such written question.")


def _place_of(groups: list[Group], entry: int | None) -> int | None:
    return next((place for place, group in enumerate(groups) if entry in group.members), None)


def _next_waiting(name: str, groups: list[Group], after: int | None) -> int:
    here = _place_of(groups, after)
    start = 0 if here is None else here + 1
    waiting = [
        place
        for place in (*range(start, len(groups)), *range(start))
        if groups[place].answer.waiting
    ]
    taken = {
        digest
        for who, (question, digest, since) in _readers().copy().items()
        if who != marker() and question == name and time.monotonic() - since < _READING_SECONDS
    }
    free = [place for place in waiting if groups[place].answer.digest not in taken]
    return next(iter(free or waiting), here or 0)


def _readers() -> dict[str, tuple[str, str, float]]:
    """The question and answer that each marker last opened, and when."""
    readers: dict[str, tuple[str, str, float]] = current_app.extensions["readers"]
    return readers
