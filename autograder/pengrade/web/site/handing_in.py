"""Taking the signed-in student's work, whichever way it comes."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from flask import abort, current_app, request
from werkzeug.exceptions import TooManyRequests

from pengrade.classroom.site import handing_in
from pengrade.classroom.site.accounts import Account
from pengrade.classroom.site.coursework import Coursework
from pengrade.classroom.site.receipts import Receipt
from pengrade.classroom.standing.course_file import Homework
from pengrade.errors import PengradeError
from pengrade.system.zips import zip_bytes
from pengrade.web.site.visit import account, book_of, course, moment, store


def own_work(
    homework: Homework, who: Account | None = None, at: datetime | None = None
) -> Coursework:
    """The visitor's at the request's moment, unless another person or time is given."""
    return Coursework(
        store(), course(), homework, book_of(homework), who or account(), at or moment()
    )


def take_work(
    homework: Homework, file_name: str, content: bytes, agreed_days: int | None = None
) -> Receipt:
    """Applies every rule. A refusal is an HTTPException whose description names the cause."""
    # The whole file is here by now, and a wait for the store must not make it late.
    at = datetime.now(UTC)
    try:
        work = own_work(homework, at=at)
        with refusing(work):
            return handing_in.hand_in(work, file_name, content, agreed_days)
    except PengradeError as error:
        current_app.logger.error("A hand-in could not be saved: %s", error)
        abort(
            503,
            "The site could not save your file, so it has not been handed in. "
            "Try again, and tell the course staff if this goes on.",
        )


def uploaded_file() -> tuple[str, bytes]:
    """The name and content of a form's file. Several are kept as one zip, which has no name."""
    files = [each for _, each in request.files.items(multi=True)]
    if len(files) < 2:
        return (files[0].filename or "", files[0].read()) if files else ("", b"")
    members = {handing_in.safe_name(each.filename or ""): each.read() for each in files}
    if len(members) < len(files) or "" in members:
        abort(400, "Each file needs a name of its own. To keep their folders, put them in a zip.")
    return "", zip_bytes(members)


@contextmanager
def refusing(work: Coursework) -> Iterator[None]:
    try:
        yield
    except handing_in.UsedUpError as error:
        raise TooManyRequests(str(error), retry_after=work.tomorrow) from error
    except handing_in.RefusedError as error:
        status = {handing_in.EmptyError: 400, handing_in.LateError: 409}.get(type(error), 403)
        abort(status, str(error))
