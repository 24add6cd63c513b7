"""Signing in by a personal link, and signing out."""

from flask import Blueprint, abort, redirect, render_template, request, session
from werkzeug import Response

from pengrade.classroom.site import links
from pengrade.classroom.site.accounts import Account, accounts
from pengrade.web.site.access import ANYONE, Way, open_to, visitor
from pengrade.web.site.visit import course, store

routes = Blueprint("sign_in", __name__)


@routes.route("/sign-in/<token>", methods=["GET", "POST"])
@open_to(ANYONE)
def by_link(token: str) -> Response | str:
    """A link works any number of times, so a mail scanner does not use it up."""
    if not (invited := _holder(token)):
        abort(401, "This link is not valid. Check that it is whole, or ask the staff for another.")
    current = visitor()
    if current and current != invited and request.method != "POST":
        return render_template("site/switch.html", current=current, invited=invited)
    # The same person keeps their page key, for the pages that they have open.
    if current != invited:
        session.clear()
    session.permanent = True
    # Not the link's id, with which a copy of the store would be enough to forge a cookie.
    session["link"] = token
    return redirect(f"{request.script_root}/", 303)


@routes.post("/sign-out")
@open_to(ANYONE)
def sign_out() -> Response:
    session.clear()
    return redirect(f"{request.script_root}/", 303)


def _holder(token: str) -> Account | None:
    return links.holder(store(), token, accounts(course())) if token else None


LINKS = Way(routes, lambda: _holder(session.get("link", "")), _holder)
