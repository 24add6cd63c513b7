"""Downloading the files that `pengrade export` writes."""

import base64
import os
import re
import tempfile
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Literal

from flask import Blueprint, current_app

from pengrade.classroom.export.run import ExportOptions, export_grades
from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.lms.registry import LMS_BY_NAME
from pengrade.classroom.standing.course_place import named_policy
from pengrade.classroom.standing.last_good import problems
from pengrade.classroom.standing.totals import Standing
from pengrade.errors import PengradeError, UnsettledError
from pengrade.records import Record
from pengrade.web.overview import marking_left
from pengrade.web.todo_view import read_queue
from pengrade.web.visit import Words, gradebook, page, sent

routes = Blueprint("download", __name__, url_prefix="/download")

_SHEETS = "given-sheet"
_ROSTER_ADVICE = (
    "--roster is an option of `pengrade grade` and `pengrade export`. The roster is remembered, "
    "so after either has been given it, you can download here."
)


class _Sheet(Record, frozen=True):
    name: Words
    content: bytes


class _Sent(Record, frozen=True):
    to: str
    assignment: Words = ""
    feedback: Literal["", "public", "published"] = ""
    allow_unmarked: bool = False
    sheet: _Sheet | None = None


@routes.get("")
def show() -> bytes:
    book = gradebook()
    queue = read_queue(book)
    to, assignment = _usual_format(book, queue.rows)
    return page(
        "download.html",
        formats={name: lms.title for name, lms in sorted(LMS_BY_NAME.items())},
        to=to,
        assignment=assignment or "",
        problems=queue.problems,
        left=sum(bool(item.waiting) for item in queue.items),
        unmarked=sum(each.left for each in marking_left(book.release, queue.rows)),
    )


@routes.post("")
def make() -> dict[str, object]:
    """The files with the export's closing words, or else its refusal."""
    book, wanted = gradebook(), sent(_Sent)
    if wanted.to not in ("csv", *LMS_BY_NAME):
        raise PengradeError(f"There is no format called {wanted.to!r}.")
    stem = re.sub(r"[^\w.-]+", "-", book.release.name)[:100]
    with tempfile.TemporaryDirectory(prefix="pengrade-") as folder:
        options = ExportOptions(
            wanted.to,
            Path(folder, f"{stem}-{'grades' if wanted.to == 'csv' else wanted.to}.csv"),
            roster=_saved(wanted.sheet, Path(folder, _SHEETS)) if wanted.sheet else None,
            assignment=wanted.assignment.strip() or None,
            late=named_policy(book),
            allow_unmarked=wanted.allow_unmarked,
            feedback=Path(folder, f"{stem}-feedback.zip") if wanted.feedback else None,
            show_hidden=wanted.feedback == "published",
        )
        return exported(partial(export_grades, book.folder), options)


def exported(export: Callable[[ExportOptions], str], options: ExportOptions) -> dict[str, object]:
    """What download.js is sent."""
    folder = options.output.parent
    if broken := problems(current_app.config.get("COURSE")):
        # Grades must not leave under rules that their author has tried to change.
        return {"words": f"Mend this first. {broken[0]}", "files": [], "can_go_on": False}
    try:
        words = export(options)
    except PengradeError as error:
        refusal = _for_the_page(str(error), folder)
        return {"words": refusal, "files": [], "can_go_on": isinstance(error, UnsettledError)}
    files = [
        {"name": path.name, "content": base64.b64encode(path.read_bytes()).decode()}
        for path in filter(None, (options.output, options.feedback))
    ]
    return {"words": _for_the_page(words, folder), "files": files, "can_go_on": False}


def _saved(sheet: _Sheet, folder: Path) -> Path:
    folder.mkdir()
    path = folder / (re.sub(r"[^\w. -]+", "_", sheet.name)[-60:].strip(". ") or "sheet.csv")
    path.write_bytes(sheet.content)
    return path


def _usual_format(book: Gradebook, rows: Sequence[Standing]) -> tuple[str, str | None]:
    """That of the last upload with its assignment, or of the roster, or of most hand-ins."""
    if last := book.database.fact("last_upload", tuple[str, str | None]):
        return last
    rosters = [lms for (lms,) in book.database.run("SELECT lms FROM rosters ORDER BY id DESC")]
    handins = Counter(row.entry.handin.lms for row in rows if row.entry)
    names = [*rosters, *(name for name, _ in handins.most_common())]
    return next((name for name in names if name in LMS_BY_NAME), "csv"), None


def _for_the_page(words: str, folder: Path) -> str:
    words = re.sub(f"{re.escape(f'{folder}{os.sep}')}({_SHEETS}.)?", "", words)
    return f"{words}\n\n{_ROSTER_ADVICE}" if "--roster" in words else words
