"""Signing in by the hub's OAuth, or with one of its API tokens."""

import secrets
from urllib.parse import quote, urlencode

from flask import Blueprint, abort, redirect, request, session
from werkzeug import Response

from pengrade.classroom.site.accounts import Account, carry_over
from pengrade.classroom.standing.site_keys import DEFAULT_INSTRUCTOR
from pengrade.web.site.access import ANYONE, open_to
from pengrade.web.site.hub.client import HubUser, hub
from pengrade.web.site.hub.members import account_of, group_names
from pengrade.web.site.visit import course, store

routes = Blueprint("hub", __name__)

# The hub changes it at each sign-out, so the next person at this browser is never the last.
_HUB_SESSION_COOKIE = "jupyterhub-session-id"
# Several tabs may be signing in at once, and all of them must fit in one cookie.
_MOST_PENDING = 4
_LONGEST_PATH = 400


def by_session() -> Account | None:
    user = _signed_in()
    return _account(user) if user else None


def by_token(token: str) -> Account | None:
    if not (user := hub().user(token)):
        return None
    if not hub().may_enter(user):
        scope = f"access:services!service={hub().settings.name}"
        abort(403, f"Use a hub token that belongs to a user and has the scope {scope}.")
    return _account(user) or abort(403, _whom_to_ask(user))


def entrance() -> str:
    if user := _signed_in():
        abort(403, _whom_to_ask(user))
    query = urlencode([*request.args.items(multi=True)])
    return address_to_sign_in(f"{quote(request.path)}?{query}".rstrip("?"))


def address_to_sign_in(wanted: str) -> str:
    """On the hub. It leads back to `wanted`, which is put behind our prefix and so stays ours."""
    verifier, challenge, method = hub().auth.generate_pkce_code_challenge()
    state = secrets.token_urlsafe(16)
    pending = [state, verifier, wanted if len(wanted) <= _LONGEST_PATH else "/"]
    session["hub_pending"] = [*session.get("hub_pending", []), pending][-_MOST_PENDING:]
    query = {"state": state, "code_challenge": challenge, "code_challenge_method": method}
    return f"{hub().auth.login_url}&{urlencode(query)}"


def own_token() -> str:
    """With which to reach their server. Empty for someone who came in another way."""
    return str(session.get("hub_token", ""))


@routes.get("/oauth_callback")
@open_to(ANYONE)
def come_back() -> Response:
    pending, code = session.get("hub_pending", []), request.args.get("code", "")
    begun = next((each for each in pending if each[0] == request.args.get("state")), None)
    if not begun:
        abort(403, "This sign-in was not begun in this browser. Open the course's link again.")
    if not code:
        abort(403, "The hub did not sign you in. Open the course's link again.")
    _, verifier, wanted = begun
    token = hub().token_for(code, verifier)
    user = hub().user(token, request.cookies.get(_HUB_SESSION_COOKIE, ""))
    # Or the hub and the site would send them to each other without end.
    if not (user and hub().may_enter(user)):
        abort(403, "The hub does not let you use this site. Ask the course staff.")
    # The same person keeps their page key, for the pages that they have open.
    if session.get("hub_user") != user.name:
        session.clear()
    others = [each for each in pending if each is not begun]
    session.update(hub_token=token, hub_user=user.name, hub_pending=others)
    return redirect(request.script_root + wanted, 303)


def _signed_in() -> HubUser | None:
    user = hub().user(own_token(), request.cookies.get(_HUB_SESSION_COOKIE, ""))
    return user if user and hub().may_enter(user) else None


def _account(user: HubUser) -> Account | None:
    found = account_of(course(), hub().settings.name, user.name, user.groups)
    if found and not found.is_staff:
        carry_over(store(), Account(user.name, user.name, "student"), found)
    return found


def _whom_to_ask(user: HubUser) -> str:
    listed = ((key, each) for key, each in course().staff.items() if each is not DEFAULT_INSTRUCTOR)
    names = " or ".join(each.name or key for key, each in listed if each.role == "instructor")
    group = group_names(course(), hub().settings.name)["student"]
    return (
        f"The hub knows you as {user.name}, and this course cannot match that name to a student. "
        f"Ask {names or 'its instructor'} to put {user.name} on the roster as your login, or to "
        f"have you added to the hub's group {group}."
    )
