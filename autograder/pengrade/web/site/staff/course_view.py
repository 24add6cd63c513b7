"""The course at a glance, and the term's grades."""

import shutil
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path
from typing import NamedTuple

from flask import Blueprint

from pengrade.classroom.export.run import ExportOptions
from pengrade.classroom.export.term_export import export_term
from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.site import receipts, regrade_requests, tasks
from pengrade.classroom.site.publishing import publication
from pengrade.classroom.site.window import has_passed
from pengrade.classroom.standing.course_file import Homework
from pengrade.classroom.standing.lateness import LateClock
from pengrade.records import Record
from pengrade.web.download_view import exported
from pengrade.web.overview import HeadCount, head_count, marking_left
from pengrade.web.site.staff.visit import course_page, state_of
from pengrade.web.site.visit import book_of, course, moment, store
from pengrade.web.todo_view import read_queue
from pengrade.web.visit import sent

routes = Blueprint("course", __name__, url_prefix="/staff")

_LITTLE_ROOM_BYTES = 200 * 2**20


class Tally(NamedTuple):
    counts: HeadCount
    # What needs a person: those with no work, and all else.
    missing: int
    other_concerns: int
    unmarked: int


class _Line(NamedTuple):
    homework: Homework
    state: str
    problem: str
    tally: Tally | None
    needs_a_person: int


class _Sent(Record, frozen=True):
    allow_unmarked: bool = False


@routes.get("/")
def show() -> str:
    # On a full disk, the grader cannot even write down its problem.
    free = shutil.disk_usage(store().path.parent).free
    return course_page(
        "site/staff/course.html",
        lines=[_line(each) for each in course().homeworks.values()],
        queued=Counter(each.homework for each in receipts.queued(store())),
        free_bytes=free if free < _LITTLE_ROOM_BYTES else None,
        asked=regrade_requests.open_counts(store()),
    )


@routes.post("/")
def term() -> dict[str, object]:
    wanted = sent(_Sent)
    with tempfile.TemporaryDirectory(prefix="pengrade-") as folder:
        output = Path(folder, "term.csv")
        options = ExportOptions("csv", output, allow_unmarked=wanted.allow_unmarked)
        return exported(partial(export_term, course().path.parent), options)


def tally_of(book: Gradebook) -> Tally:
    """Worked out again only for a homework in which something has happened."""

    def count() -> Tally:
        queue = read_queue(book)
        waiting = Counter(item.concern == "missing" for item in queue.items if item.waiting)
        unmarked = sum(each.left for each in marking_left(book.release, queue.rows))
        return Tally(head_count(queue.rows), waiting[True], waiting[False], unmarked)

    clock = LateClock.of(book)
    basis = clock.policy, clock.times, book.database.run("SELECT max(id) FROM verdicts")
    return book.database.kept("tally", count, "work", "review", basis=basis)


def _line(homework: Homework) -> _Line:
    book = book_of(homework)
    tally = tally_of(book) if book else None
    waiting = tally.other_concerns + tally.missing * (not _is_early(homework)) if tally else 0
    problem = tasks.problem(store(), homework.name)
    return _Line(homework, state_of(homework), problem, tally, waiting)


def _is_early(homework: Homework) -> bool:
    """Until the deadline, nobody has to act on a student with no work."""
    if publication(store(), homework.name).level:
        return False
    last = homework.policy.due or homework.closes
    return last is not None and not has_passed(last, moment())
