"""The pages about the whole class: the overview, and the list of students."""

import math
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from flask import Blueprint, request

from pengrade.classroom.standing.concerns import CONCERNS
from pengrade.classroom.standing.lateness import LateClock
from pengrade.classroom.standing.totals import Standing, standings, total_possible
from pengrade.web import overview, search
from pengrade.web.todo import Item, open_concerns, policy_problems
from pengrade.web.todo_view import read_queue
from pengrade.web.visit import gradebook, page

routes = Blueprint("class", __name__)

PAGE_ROWS = 100
_ORDERS: dict[str, Callable[[Standing], Any]] = {
    "name": lambda row: search.plain(row.member.name),
    "total": lambda row: -1 if row.total is None else row.total,
}


@routes.get("/")
def summary() -> bytes:
    book = gradebook()
    queue = read_queue(book)
    waiting: dict[str, list[Item]] = defaultdict(list)
    for group in queue.groups:
        waiting[group.concern] += group.waiting
    return page(
        "class.html",
        counts=overview.head_count(queue.rows),
        marking=overview.marking_left(book.release, queue.rows),
        distribution=overview.distribution(book.release, queue.rows),
        difficulties=overview.difficulties(book.release, queue.rows),
        mistakes=overview.common_mistakes(queue.rows),
        problems=queue.problems,
        concerns=CONCERNS,
        waiting={key: items for key, items in waiting.items() if items},
    )


@routes.get("/students")
def students() -> bytes:
    book, asked = gradebook(), request.args
    clock, has_roster = LateClock.of(book), book.has_roster
    rows = standings(book, clock=clock)
    problems = policy_problems(rows, clock)

    def concerns(row: Standing, *keys: str) -> dict[str, str]:
        return open_concerns(row, keys or CONCERNS, problems, has_roster=has_roster)

    found = search.found(book, rows, asked.get("search", ""))
    rows, distances = [row for _, row in found], {row.member.id: far for far, row in found}
    if "hint" in asked:
        mistake = (asked.get("question"), asked["hint"])
        rows = [row for row in rows if row.entry and mistake in row.entry.summary.mistakes]
    if (show := asked.get("show", "")) in CONCERNS:
        rows = [row for row in rows if concerns(row, show)]
    rows.sort(key=_ORDERS.get(asked.get("order", ""), _ORDERS["name"]))
    if "order" not in asked:
        rows.sort(key=lambda row: distances[row.member.id])
    pages = max(1, math.ceil(len(rows) / PAGE_ROWS))
    number = min(max(asked.get("page", 1, type=int), 1), pages)
    return page(
        "students.html",
        count=len(rows),
        rows=[(row, concerns(row)) for row in rows[(number - 1) * PAGE_ROWS : number * PAGE_ROWS]],
        number=number,
        pages=pages,
        filters={
            key: asked[key]
            for key in ("search", "show", "order", "question", "hint")
            if key in asked
        },
        concerns=CONCERNS,
        problems=problems,
        possible=total_possible(book.release),
    )
