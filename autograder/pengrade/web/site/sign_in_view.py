"""Exchanging a personal link for a cookie."""

from flask import Blueprint, abort, redirect, request, session
from werkzeug import Response

from pengrade.classroom.site import links
from pengrade.web.site.access import ANYONE, open_to
from pengrade.web.site.visit import store

routes = Blueprint("sign_in", __name__)


@routes.get("/sign-in/<token>")
@open_to(ANYONE)
def by_link(token: str) -> Response:
    if not (link := links.by_token(store(), token)):
        abort(401, "This link is not valid. Ask the course staff for a new one.")
    session.clear()
    session["link"] = link.id
    return redirect(f"{request.script_root}/", 303)
