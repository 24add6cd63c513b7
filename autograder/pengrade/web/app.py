"""The Flask application, put together from its views."""

import mimetypes
from pathlib import Path

import msgspec
from flask import Flask, Response, g
from werkzeug.exceptions import HTTPException
from werkzeug.routing import IntegerConverter, Map

from pengrade.classroom.feedback import text
from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.marks import ConflictError
from pengrade.classroom.standing.sentences import TOLD_TO_STUDENTS, bearing, decision_text
from pengrade.classroom.standing.totals import standings
from pengrade.errors import PengradeError
from pengrade.notebooks.titles import question_titles
from pengrade.points import points_text
from pengrade.records import handout_cells
from pengrade.system import advice
from pengrade.system.terminal import counted
from pengrade.web import (
    class_view,
    copies_view,
    decision_view,
    download_view,
    explain_view,
    figure_view,
    marking_view,
    markup,
    search,
    student_view,
    todo_view,
    work,
)
from pengrade.web.groups import answer_groups
from pengrade.web.guard import guard
from pengrade.web.visit import close_opened, opened, titled

REVIEW_VIEWS = (
    *(class_view, todo_view, student_view, decision_view, download_view, copies_view),
    *(marking_view, figure_view, explain_view),
)


class _IdConverter(IntegerConverter):
    """Every number in an address is an id or a place, and SQLite refuses a huge one."""

    def __init__(self, url_map: Map) -> None:
        super().__init__(url_map, max=2**31 - 1)


def create_app(grades: Path, token: str) -> Flask:
    """The review pages of one gradebook, for whoever has the token."""
    app = bare_app("page")
    app.before_request(lambda: setattr(g, "grades", grades))
    guard(app, token)
    for view in REVIEW_VIEWS:
        app.register_blueprint(view.routes)
    return app


def bare_app(place: advice.Place) -> Flask:
    # The Windows registry can call scripts text/plain, which a browser refuses to run.
    mimetypes.add_type("text/javascript", ".js")
    app = Flask(__name__)
    app.url_map.converters["int"] = _IdConverter
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.globals.update(text=text, markup=markup, work=work, told_kinds=TOLD_TO_STUDENTS)
    app.jinja_env.globals["GRADE_AGAIN"] = advice.GRADE_AGAIN
    app.jinja_env.filters.update(
        points=points_text,
        counted=counted,
        titled=titled,
        decision_text=decision_text,
        bearing=bearing,
        ids_text=search.ids_text,
        as_builtins=msgspec.to_builtins,
    )
    # By gradebook.
    app.extensions["readers"] = {}
    app.before_request(lambda: opened(advice.read_on(place)))
    app.teardown_request(close_opened)
    app.register_error_handler(PengradeError, _explain)
    app.register_error_handler(HTTPException, _explain)
    for template in app.jinja_env.list_templates():
        app.jinja_env.get_template(template)
    return app


def warm_up(book: Gradebook) -> None:
    """Fill the caches with what all students share, so the first page is as quick as the rest."""
    for cell in handout_cells(book.release):
        markup.cell_html(cell.handout)
    work.homework_of(book.release)
    question_titles(book.release)
    for question in book.release.written:
        answer_groups(book, question)
    standings(book)


def _explain(error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return Response(error.description, error.code, mimetype="text/plain")
    status = 409 if isinstance(error, ConflictError) else 400
    return Response(str(error), status, mimetype="text/plain")
