"""What every view needs of the current request: the gradebook, the marker and what was sent."""

import getpass
from contextlib import AbstractContextManager, ExitStack
from typing import Annotated, TypeVar
from urllib.parse import unquote

import msgspec
from flask import abort, g, render_template, request

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.entries import Entry
from pengrade.errors import PengradeError
from pengrade.notebooks.titles import question_titles
from pengrade.records import Question
from pengrade.web.guard import BROWSER_COOKIE

SignedPoints = Annotated[float, msgspec.Meta(ge=-10_000, le=10_000)]
Words = Annotated[str, msgspec.Meta(max_length=10_000)]
Id = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]
Sent = TypeVar("Sent")
Held = TypeVar("Held")


def gradebook() -> Gradebook:
    """Opened anew for each request, so a regrade shows at once."""
    if "book" not in g:
        g.book = opened(Gradebook.open(g.grades))
    book: Gradebook = g.book
    return book


def opened(resource: AbstractContextManager[Held]) -> Held:
    """It is closed when the request ends."""
    stack: ExitStack = g.setdefault("opened", ExitStack())
    return stack.enter_context(resource)


def close_opened(_: BaseException | None) -> None:
    if "opened" in g:
        g.opened.close()


def browser() -> str:
    """Tells one marker from another. On the course site it is who signed in."""
    return str(g.get("browser") or request.cookies.get(BROWSER_COOKIE, "")[:16])


def marker() -> str:
    """Who signed in, or the name typed in the page's corner, or the login with a browser's tag."""
    if "marker" in g:
        return str(g.marker)
    if typed := unquote(request.cookies.get("pengrade-marker", "")).strip()[:60]:
        return typed
    try:
        login = getpass.getuser()
    except (KeyError, OSError):
        # A container's user may have no name.
        login = "TA"
    return f"{login} {browser()[:4]}".strip()


def sent(shape: type[Sent]) -> Sent:
    try:
        return msgspec.json.decode(request.get_data(), type=shape, strict=False)
    except msgspec.DecodeError as error:
        raise PengradeError(f"That could not be saved: {error}.") from error


def attempt(number: int) -> Entry:
    return gradebook().entry(number) or abort(404, "There is no such attempt.")


def titled(question: Question | str) -> str:
    """What the handout calls a question."""
    if "titles" not in g:
        g.titles = question_titles(gradebook().release)
    name = question if isinstance(question, str) else question.name
    return str(g.titles.get(name, name))


def page(template: str, **values: object) -> bytes:
    html = render_template(template, release=gradebook().release, marker=marker(), **values)
    # A saved output can hold half of an emoji.
    return html.encode(errors="replace")
