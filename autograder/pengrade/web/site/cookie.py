"""The session's cookie, which Flask signs."""

import hashlib
import secrets
from datetime import timedelta

from flask import Flask, Response, request
from flask.sessions import SecureCookieSessionInterface, SessionMixin

from pengrade.classroom.gradebook.database import Database

_LIFETIME = timedelta(days=200)


def keep_sessions(app: Flask, store: Database) -> None:
    # Stored, so that a restart signs nobody out.
    with store.transaction():
        secret = store.fact_text("secret") or secrets.token_hex(32)
        store.set_fact_text("secret", secret)
    app.session_interface = _Sessions()
    app.config.update(
        SECRET_KEY=secret,
        # A cookie goes to every port of a host, where there may be other courses.
        SESSION_COOKIE_NAME=f"pengrade-site-{hashlib.sha256(secret.encode()).hexdigest()[:8]}",
        SESSION_COOKIE_SAMESITE="Lax",
        PERMANENT_SESSION_LIFETIME=_LIFETIME,
        # Or a slow answer could bring back a session that has been signed out.
        SESSION_REFRESH_EACH_REQUEST=False,
        WTF_CSRF_TIME_LIMIT=None,
    )


class _Sessions(SecureCookieSessionInterface):
    def get_cookie_path(self, app: Flask) -> str:
        return request.script_root or "/"

    def get_cookie_secure(self, app: Flask) -> bool:
        return request.is_secure

    def save_session(self, app: Flask, session: SessionMixin, response: Response) -> None:
        # Another site's form comes without our cookie, and its refusal must not replace that.
        if response.status_code < 400 or self.get_cookie_name(app) in request.cookies:
            super().save_session(app, session, response)
