"""Saying why not: a page for a person, JSON under /api, and plain text for the pages' scripts."""

from flask import Response, current_app, g, jsonify, render_template, request
from werkzeug.exceptions import (
    BadRequest,
    Conflict,
    HTTPException,
    InternalServerError,
    ServiceUnavailable,
    TooManyRequests,
)

from pengrade.classroom.gradebook.marks import ConflictError
from pengrade.errors import PengradeError
from pengrade.web.site.access import bearer_token, wants_page
from pengrade.web.site.limits import count_failed_sign_in

_OURS = "The site has a problem of its own. Try again, and tell the course staff if this goes on."
_TITLES = {
    401: "Sign in",
    403: "Not allowed",
    404: "Not found",
    413: "Too large",
    429: "Too many requests",
}


def explain(error: HTTPException | PengradeError) -> Response:
    refusal = _as_refusal(error)
    status, words = refusal.code or 500, refusal.description
    if request.path.startswith("/api/"):
        response = jsonify(error=words)
    elif wants_page():
        title = _TITLES.get(status, "That did not work")
        response = Response(render_template("site/error.html", title=title, words=words))
    else:
        response = Response(words, mimetype="text/plain")
    response.status_code = status
    response.headers.extend(each for each in refusal.get_headers() if each[0] != "Content-Type")
    if status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


def _as_refusal(error: HTTPException | PengradeError) -> HTTPException:
    if isinstance(error, InternalServerError) and error.original_exception:
        return InternalServerError(_OURS)
    if isinstance(error, HTTPException):
        if error.code == 401 and (bearer_token() is not None or request.blueprint == "sign_in"):
            try:
                count_failed_sign_in()
            except TooManyRequests as too_many:
                return too_many
        return error
    if "account" in g and g.account.is_staff:
        return (Conflict if isinstance(error, ConflictError) else BadRequest)(str(error))
    # It may name a path or quote a file. What a student is meant to read comes by `abort`.
    current_app.logger.error("%s: %s", request.endpoint, error)
    return ServiceUnavailable(_OURS)
