"""The review application, grown to a course."""

import secrets
from pathlib import Path
from typing import Any

from flask import Flask, g
from flask_wtf.csrf import generate_csrf

from pengrade.classroom.gradebook.database import Database
from pengrade.web.app import REVIEW_VIEWS, bare_app
from pengrade.web.guard import PUBLIC, restrict
from pengrade.web.site import api_view, home_view, sign_in_view
from pengrade.web.site.access import ANYONE, STAFF, admit, open_to
from pengrade.web.site.visit import account, homework_called

REVIEW_PREFIX = "/staff/<homework>"

_VIEWS = (
    sign_in_view,
    api_view,
    home_view,
)


def create_site(course: Path, store: Database) -> Flask:
    app = bare_app()
    app.config["COURSE"] = course.resolve()
    app.secret_key = _secret(store)
    app.jinja_env.globals["page_key"] = generate_csrf
    app.before_request(admit)
    app.after_request(restrict)
    _mount_review_pages(app)
    for view in _VIEWS:
        app.register_blueprint(view.routes)
    return app


def _mount_review_pages(app: Flask) -> None:
    """Each homework's, under a prefix that their views never see."""
    for view in REVIEW_VIEWS:
        prefix = REVIEW_PREFIX + (view.routes.url_prefix or "")
        app.register_blueprint(view.routes, url_prefix=prefix)
    for endpoint, function in app.view_functions.items():
        open_to(ANYONE if endpoint in PUBLIC else STAFF)(function)

    @app.url_value_preprocessor
    def take_prefix(_endpoint: str | None, values: dict[str, Any] | None) -> None:
        if values and "homework" in values:
            g.homework = values.pop("homework")

    @app.url_defaults
    def keep_prefix(endpoint: str, values: dict[str, Any]) -> None:
        if "homework" in g and app.url_map.is_endpoint_expecting(endpoint, "homework"):
            values.setdefault("homework", g.homework)

    @app.before_request
    def choose_gradebook() -> None:
        if "homework" in g and "account" in g:
            g.grades, g.marker = homework_called(g.homework).grades, account().name


def _secret(store: Database) -> str:
    """Kept, so that a restart signs nobody out."""
    with store.transaction():
        store.set_fact_text("secret", store.fact_text("secret") or secrets.token_hex(32))
        return store.fact_text("secret")
