"""The review application, grown to a course."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from flask import Flask, g
from flask_wtf.csrf import generate_csrf
from werkzeug.exceptions import HTTPException

from pengrade.classroom.gradebook.database import Database
from pengrade.classroom.site.store import outlast_mistakes
from pengrade.classroom.standing.course_file import read_course
from pengrade.classroom.standing.course_roster import course_roster
from pengrade.errors import PengradeError
from pengrade.web.app import REVIEW_VIEWS, bare_app
from pengrade.web.guard import PUBLIC, restrict
from pengrade.web.site import api_view, home_view, homework_view, sign_in_view
from pengrade.web.site.access import ANYONE, STAFF, Way, admit, open_to, require_page_key, roles_of
from pengrade.web.site.cookie import keep_sessions
from pengrade.web.site.front import check_host, note_https
from pengrade.web.site.limits import limit_body, limit_rates
from pengrade.web.site.open_books import OpenBooks
from pengrade.web.site.refusals import explain
from pengrade.web.site.staff.pages import add_staff_pages
from pengrade.web.site.staff.visit import PREFIX
from pengrade.web.site.visit import broken_files


def create_site(course: Path, store: Database, ways: Sequence[Way] = ()) -> Flask:
    """Personal links work beside any other `ways` of signing in."""
    app = bare_app("site")
    app.config.update(COURSE=course.resolve(), ANY_HOST=False)
    outlast_mistakes(course)
    # So that there is a good copy of each from the start.
    course_roster(read_course(course))
    app.extensions["ways"] = (sign_in_view.LINKS, *ways)
    app.extensions["books"] = OpenBooks()
    keep_sessions(app, store)
    app.jinja_env.globals["page_key"] = generate_csrf
    app.jinja_env.globals["broken_files"] = broken_files
    for check in (check_host, note_https, admit, limit_body, require_page_key):
        app.before_request(check)
    limit_rates(app)
    app.register_error_handler(HTTPException, explain)
    app.register_error_handler(PengradeError, explain)
    app.after_request(restrict)
    _mount_review_pages(app)
    add_staff_pages(app)
    # Every route so far is the staff's, unless it says otherwise.
    for endpoint, function in app.view_functions.items():
        open_to(ANYONE if endpoint in PUBLIC else roles_of(app, endpoint) or STAFF)(function)
    for view in (*app.extensions["ways"], api_view, home_view, homework_view):
        app.register_blueprint(view.routes)
    return app


def _mount_review_pages(app: Flask) -> None:
    """Each homework's, under a prefix that their views never see."""
    for view in REVIEW_VIEWS:
        prefix = PREFIX + (view.routes.url_prefix or "")
        app.register_blueprint(view.routes, url_prefix=prefix)

    @app.url_value_preprocessor
    def take_prefix(_endpoint: str | None, values: dict[str, Any] | None) -> None:
        if values and "homework" in values:
            g.homework = values.pop("homework")

    @app.url_defaults
    def keep_prefix(endpoint: str, values: dict[str, Any]) -> None:
        if "homework" in g and app.url_map.is_endpoint_expecting(endpoint, "homework"):
            values.setdefault("homework", g.homework)
