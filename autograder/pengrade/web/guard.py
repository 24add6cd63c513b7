"""Who may use the page, and what a browser may do with it."""

import hmac
import secrets

from flask import Flask, abort, redirect, request
from werkzeug import Response

# Tells markers apart before they have typed their names. It grants nothing.
BROWSER_COOKIE = "pengrade-browser"

_YEAR = 365 * 24 * 3600
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; frame-src 'self'; form-action 'self'; base-uri 'none'; "
    "font-src 'self'; frame-ancestors 'none'"
)
# These hold nothing of the gradebook, and the figure sandbox asks for them with no cookie.
PUBLIC = {"static", "figures.frame", "figures.plotly_js"}
_NO_TOKEN = "Open the whole address that `pengrade review` printed. Each run prints a new one."


def guard(app: Flask, token: str) -> None:
    """Require `token` once in the address, then in a cookie; changes also need the page's key."""
    app.config["TRUSTED_HOSTS"] = ["127.0.0.1", "localhost"]
    # A cookie goes to every port of a host, so the cookie alone must not allow a change.
    page_key = secrets.token_urlsafe(24)
    app.jinja_env.globals["page_key"] = lambda: page_key

    @app.before_request
    def admit() -> Response | None:
        # Reading the host refuses one that is not trusted.
        cookie = f"pengrade-{request.host.rpartition(':')[2]}"
        if request.endpoint in PUBLIC:
            return None
        if request.endpoint and _same(request.args.get("token"), token):
            response = redirect(request.path, 303)
            response.set_cookie(cookie, token, httponly=True, samesite="Lax")
            if BROWSER_COOKIE not in request.cookies:
                browser = secrets.token_hex(8)
                response.set_cookie(BROWSER_COOKIE, browser, _YEAR, httponly=True, samesite="Lax")
            return response
        if not _same(request.cookies.get(cookie), token):
            abort(403, _NO_TOKEN)
        if request.method == "POST" and not _same(request.headers.get("X-Page-Key"), page_key):
            abort(403, "This page is from an earlier run of `pengrade review`.")
        return None

    app.after_request(restrict)


def restrict(response: Response) -> Response:
    response.headers.setdefault("Content-Security-Policy", _POLICY)
    response.headers.setdefault("Cache-Control", "no-store")
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "no-referrer"
    return response


def _same(given: str | None, secret: str) -> bool:
    return hmac.compare_digest((given or "").encode(), secret.encode())
