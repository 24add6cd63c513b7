"""Who is asking, and who may use each route. One that does not say is open to nobody."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from flask import Blueprint, Flask, abort, current_app, g, redirect, request
from flask_wtf.csrf import validate_csrf
from werkzeug import Response
from wtforms import ValidationError

from pengrade.classroom.site.accounts import Account

View = TypeVar("View", bound=Callable[..., object])

STUDENTS = frozenset({"student"})
INSTRUCTORS = frozenset({"instructor"})
STAFF = INSTRUCTORS | {"ta"}
MEMBERS = STUDENTS | STAFF
ANYONE = MEMBERS | {"stranger"}

READING = ("GET", "HEAD", "OPTIONS")


@dataclass(frozen=True)
class Way:
    """A way of signing in. Its functions are called during a request."""

    # Its own pages. The one that signs a person in clears Flask's session, then writes to it.
    routes: Blueprint
    # Who the session says this is, if they still belong to the course.
    by_session: Callable[[], Account | None]
    # Whose bearer token this is.
    by_token: Callable[[str], Account | None] = lambda _token: None
    # Where to send a stranger who asked for a page. With None, they are told how to get in.
    entrance: Callable[[], str | None] = lambda: None


def open_to(roles: frozenset[str]) -> Callable[[View], View]:
    def mark(view: View) -> View:
        view.__dict__["roles"] = roles
        return view

    return mark


def roles_of(app: Flask, endpoint: str) -> frozenset[str]:
    roles: frozenset[str] = getattr(app.view_functions[endpoint], "roles", frozenset())
    return roles


def admit() -> Response | None:
    if request.endpoint is None:
        return None
    roles = roles_of(current_app, request.endpoint)
    if roles == ANYONE:
        return None
    if not (found := visitor()):
        return _turn_away()
    g.account = found
    if found.role not in roles:
        abort(403, "Your role in this course does not allow that.")
    return None


def visitor() -> Account | None:
    """A request with a bearer token is judged by that alone, since it needs no page key."""
    token = bearer_token()
    found = (way.by_session() if token is None else way.by_token(token) for way in _ways())
    return next(filter(None, found), None)


def bearer_token() -> str | None:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


def require_page_key() -> None:
    """A change by cookie must come from one of our pages.

    Flask-WTF's own hook would read a whole upload as a form, and wants a Referer, which our
    pages do not send.
    """
    if request.endpoint is None or request.method in READING:
        return
    if "account" in g and bearer_token() is not None:
        return
    if not has_page_key(in_form=True):
        abort(403, "This page is out of date, so nothing was changed. Reload it and try again.")


def has_page_key(*, in_form: bool) -> bool:
    """In a header, or with `in_form` among a form's fields."""
    try:
        key = request.headers.get("X-Page-Key")
        validate_csrf(key or (request.form.get("csrf_token") if in_form else None))
    except ValidationError:
        return False
    return True


def wants_page() -> bool:
    """A browser asks for HTML by name when a person will see the answer, and a script does not."""
    return not request.path.startswith("/api/") and "text/html" in request.accept_mimetypes.values()


def _turn_away() -> Response:
    if bearer_token() is not None:
        abort(401, "This token is not valid. Ask the course staff for a new link.")
    is_visit = request.method == "GET" and wants_page()
    if is_visit and (entrance := next(filter(None, (way.entrance() for way in _ways())), None)):
        return redirect(entrance)
    abort(
        401,
        "You are not signed in. Open the personal link that the course staff sent you. "
        "If you have lost it, or it no longer works, ask them for a new one.",
    )


def _ways() -> tuple[Way, ...]:
    ways: tuple[Way, ...] = current_app.extensions["ways"]
    return ways
