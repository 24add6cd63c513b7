"""Who may use each route. One that does not say is open to nobody."""

from collections.abc import Callable
from typing import TypeVar

from flask import Flask, abort, current_app, g, request, session

from pengrade.classroom.site import links
from pengrade.classroom.site.accounts import Account, accounts
from pengrade.web.site.visit import course, store

View = TypeVar("View", bound=Callable[..., object])

STUDENTS = frozenset({"student"})
INSTRUCTORS = frozenset({"instructor"})
STAFF = INSTRUCTORS | {"ta"}
MEMBERS = STUDENTS | STAFF
ANYONE = MEMBERS | {"stranger"}


def open_to(roles: frozenset[str]) -> Callable[[View], View]:
    def mark(view: View) -> View:
        view.__dict__["roles"] = roles
        return view

    return mark


def roles_of(app: Flask, endpoint: str) -> frozenset[str]:
    roles: frozenset[str] = getattr(app.view_functions[endpoint], "roles", frozenset())
    return roles


def admit() -> None:
    if request.endpoint is None:
        return
    roles = roles_of(current_app, request.endpoint)
    if roles == ANYONE:
        return
    if not (visitor := _visitor()):
        abort(401, "Sign in with the personal link that the course staff sent you.")
    if visitor.role not in roles:
        abort(403, "Your role in this course does not allow that.")
    g.account = visitor


def _visitor() -> Account | None:
    if (given := request.authorization) and given.type == "bearer":
        link = links.by_token(store(), given.token or "")
    else:
        link = links.by_id(store(), session.get("link", 0))
    return accounts(course()).get(link.account) if link else None
