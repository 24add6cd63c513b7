"""The pages about the whole class: the overview, and the list of students."""

import math
from collections.abc import Callable
from typing import Any

from flask import Blueprint, request

from pengrade.classroom.standing.totals import Standing, standings, total_possible
from pengrade.web import overview
from pengrade.web.visit import gradebook, page

routes = Blueprint("class", __name__)

PAGE_ROWS = 100
_ORDERS: dict[str, Callable[[Standing], Any]] = {
    "name": lambda row: row.entry.handin.display_name.casefold(),
    "total": lambda row: -1 if row.total is None else row.total,
}


@routes.get("/")
def summary() -> bytes:
    book = gradebook()
    rows = standings(book)
    graded = [row for row in rows if row.entry.summary.status == "graded"]
    waiting = [
        (question.name, sum(row.written[place].waiting for row in graded))
        for place, question in enumerate(book.release.written)
    ]
    return page(
        "class.html",
        count=len(rows),
        graded=len(graded),
        waiting=waiting,
        held=any(row.held for row in rows),
        distribution=overview.distribution(book.release, rows),
        difficulties=overview.difficulties(book.release, rows),
        mistakes=overview.common_mistakes(rows),
        concerns=[
            (key, concern.title, found)
            for key, concern in overview.CONCERNS.items()
            if (found := overview.concerning(concern, rows))
        ],
        gaps={},
    )


@routes.get("/students")
def students() -> bytes:
    book, asked = gradebook(), request.args
    rows = standings(book)
    if words := asked.get("search", "").casefold().split():
        rows = [row for row in rows if _matches(row, words)]
    if "hint" in asked:
        mistake = (asked.get("question"), asked["hint"])
        rows = [row for row in rows if mistake in row.entry.summary.mistakes]
    rows.sort(key=_ORDERS.get(asked.get("order", ""), _ORDERS["name"]))
    concern = overview.CONCERNS.get(asked.get("show", ""))
    listed = overview.concerning(concern, rows) if concern else [(row, "") for row in rows]
    pages = max(1, math.ceil(len(listed) / PAGE_ROWS))
    number = min(max(asked.get("page", 1, type=int), 1), pages)
    return page(
        "students.html",
        count=len(listed),
        rows=listed[(number - 1) * PAGE_ROWS : number * PAGE_ROWS],
        number=number,
        pages=pages,
        filters={
            key: asked[key]
            for key in ("search", "show", "order", "question", "hint")
            if key in asked
        },
        concerns=overview.CONCERNS,
        possible=total_possible(book.release),
    )


def _matches(row: Standing, words: list[str]) -> bool:
    handin = row.entry.handin
    people = (f"{student.name} {student.id} {student.email}" for student in handin.students)
    known = " ".join([handin.file, handin.roster_name, *people]).casefold()
    return all(word in known for word in words)
