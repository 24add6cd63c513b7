"""The staff's pages, put together."""

import threading
from contextlib import suppress
from pathlib import Path

from flask import Flask

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.standing.course_file import read_course
from pengrade.errors import PengradeError
from pengrade.web import download_view
from pengrade.web.site.limits import takes_up_to
from pengrade.web.site.staff import (
    course_view,
    extensions_view,
    grading_view,
    publish_view,
    receipts_view,
    requests_view,
)
from pengrade.web.site.staff.visit import bar, enter_homework

_VIEWS = (course_view, extensions_view, grading_view, publish_view, receipts_view, requests_view)
# An LMS's sheet for a large class, as base64.
_SHEET_BYTES = 16 * 2**20


def add_staff_pages(app: Flask) -> None:
    """They are open to all the staff, unless one says otherwise."""
    app.before_request(enter_homework)
    app.jinja_env.globals["staff_bar"] = bar
    takes_up_to(_SHEET_BYTES)(download_view.make)
    for view in _VIEWS:
        app.register_blueprint(view.routes)


def warm_up_in_background(folder: Path) -> None:
    """So that the first visit to the course's page does not have to read every gradebook."""

    def read_all() -> None:
        for homework in read_course(folder).homeworks.values():
            with suppress(PengradeError), Gradebook.open(homework.grades) as book:
                course_view.tally_of(book)

    threading.Thread(target=read_all, daemon=True).start()
