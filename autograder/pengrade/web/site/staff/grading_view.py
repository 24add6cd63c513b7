"""What the site's grader is doing with a homework and has done, and giving it more to do."""

import zipfile
from collections import defaultdict
from collections.abc import Sequence

from flask import Blueprint, abort, request

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.lms.registry import LMS_BY_NAME
from pengrade.classroom.site import receipts, tasks
from pengrade.errors import PengradeError
from pengrade.web.site.limits import DOWNLOAD_BYTES, takes_up_to
from pengrade.web.site.staff.visit import PREFIX, homework
from pengrade.web.site.visit import store
from pengrade.web.visit import gradebook, marker, page

routes = Blueprint("grading", __name__, url_prefix=f"{PREFIX}/grading")

_KINDS = {name: lms.title for name, lms in sorted(LMS_BY_NAME.items())} | {
    "folder": "A plain folder, with a file for each student"
}


@routes.get("")
def show() -> bytes:
    book, name = gradebook(), homework().name
    listed, waiting = tasks.latest(store(), name), tasks.waiting(store(), name)
    return page(
        "site/staff/grading.html",
        kinds=_KINDS,
        problem=tasks.problem(store(), name),
        queued=[each for each in receipts.queued(store()) if each.homework == name],
        waiting=waiting,
        graded=_graded_since(book, waiting[0]) if waiting else 0,
        outdated=book.outdated_count,
        finished=[each for each in listed if each.outcome.status != "waiting"],
        owners=_owners(book, listed),
    )


@routes.get("/<int:number>")
def moves(number: int) -> bytes:
    if not (task := tasks.find(store(), homework().name, number)):
        abort(404, "This homework has no such grading.")
    return page("site/staff/moves.html", task=task, owners=_owners(gradebook(), [task]))


@routes.post("/download")
@takes_up_to(DOWNLOAD_BYTES)
def drop() -> dict[str, str]:
    download, roster = request.files.get("download"), request.files.get("roster")
    if not download:
        raise PengradeError("Choose the zip that the LMS gave you, or one student's notebook.")
    if (download.filename or "").lower().endswith(".zip") and not zipfile.is_zipfile(
        download.stream
    ):
        raise PengradeError(f"{download.filename} is damaged or cut short. Download it again.")
    download.stream.seek(0)
    if (kind := request.form.get("kind", "")) not in ("", *_KINDS):
        raise PengradeError(f"pengrade reads no download from {kind!r}.")
    kept = [
        tasks.keep_upload(store(), each.filename or "", each.stream) if each else ""
        for each in (download, roster)
    ]
    tasks.add(store(), homework().name, tasks.Order(marker(), kept[0], kept[1], kind))
    return {}


@routes.post("/again")
def again() -> dict[str, str]:
    name = homework().name
    with store().transaction():
        if all(each.order.download for each in tasks.waiting(store(), name)):
            tasks.add(store(), name, tasks.Order(marker()))
    return {}


def _graded_since(book: Gradebook, task: tasks.Task) -> int:
    """Without what students have handed in here meanwhile."""
    [(count,)] = book.database.run(
        "SELECT count(*) FROM submissions WHERE graded_at >= ?1"
        " AND (first_seen < ?1 OR json_extract(handin, '$.lms') IS NOT 'site')",
        task.at,
    )
    return int(count)


def _owners(book: Gradebook, listed: Sequence[tasks.Task]) -> dict[str, dict[int, str]]:
    """By file, the names of the students whose it is, by id."""
    if not any(each.outcome.changes for each in listed):
        return {}
    names = {each.id: each.name for each in book.members()}
    found: dict[str, dict[int, str]] = defaultdict(dict)
    query = "SELECT file, student FROM submissions JOIN owners ON submission = id"
    for file, student in book.database.run(query):
        if student in names:
            found[file][student] = names[student]
    return dict(found)
