"""What the site's views need of the current request: the course, its store and the visitor."""

import io
from contextlib import closing
from datetime import UTC, datetime

from flask import Response, abort, current_app, g, send_file

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.database import Database
from pengrade.classroom.site.accounts import Account
from pengrade.classroom.site.store import open_store
from pengrade.classroom.standing.course_file import Course, Homework, read_course
from pengrade.classroom.standing.last_good import problems
from pengrade.web.site.open_books import OpenBooks
from pengrade.web.visit import opened


def course() -> Course:
    """Read anew for each request, so a changed deadline or roster needs no restart."""
    if "course" not in g:
        g.course = read_course(current_app.config["COURSE"])
    found: Course = g.course
    return found


def broken_files() -> list[str]:
    """For the staff alone, since the words quote the files."""
    is_staff = "account" in g and account().is_staff
    return problems(current_app.config["COURSE"]) if is_staff else []


def store() -> Database:
    if "store" not in g:
        g.store = opened(closing(open_store(current_app.config["COURSE"])))
    found: Database = g.store
    return found


def account() -> Account:
    found: Account = g.account
    return found


def moment() -> datetime:
    """One time for the whole request."""
    found: datetime = g.setdefault("moment", datetime.now(UTC))
    return found


def homework_called(name: str) -> Homework:
    if name not in course().homeworks:
        abort(404, "There is no such homework.")
    return course().homeworks[name]


def attachment(name: str, content: bytes) -> Response:
    kind = "application/octet-stream"
    response = send_file(io.BytesIO(content), kind, as_attachment=True, download_name=name)
    response.headers["Cache-Control"] = "no-store"
    return response


def book_of(homework: Homework) -> Gradebook | None:
    """None until the grader has opened its release."""
    books: dict[str, Gradebook | None] = g.setdefault("books", {})
    if homework.name not in books:
        lender: OpenBooks = current_app.extensions["books"]
        books[homework.name] = opened(lender.lend(homework.grades))
    return books[homework.name]
